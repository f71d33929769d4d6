package io.logwake.fuzz;

import java.util.ArrayList;
import java.util.List;

/** The window functions of one SELECT of {@link RandomQueries}, and its WINDOW clause. */
final class RandomWindows {
  private final RandomScalars scalars;
  private final List<String> definitions = new ArrayList<>();

  RandomWindows(RandomScalars scalars) {
    this.scalars = scalars;
  }

  /** The clause for the calls so far, which may be empty, or define a window that none uses. */
  String clause() {
    if (scalars.oneIn(30)) {
      name("ROWS 1 PRECEDING");
    }
    return definitions.isEmpty() ? "" : " WINDOW " + String.join(", ", definitions);
  }

  /** A call that gives tied rows the same value. */
  String ofPeers(List<String> aliases) {
    String order = "ORDER BY " + scalars.column(aliases) + scalars.direction();
    if (scalars.oneIn(3)) {
      return scalars.pick("RANK()", "DENSE_RANK()") + over(scalars.partition(aliases), order, "");
    }
    String frame = scalars.pick("", "", frame("RANGE"), frame("GROUPS"));
    return aggregate(aliases)
        + over(scalars.partition(aliases), frame.isEmpty() && scalars.oneIn(2) ? "" : order, frame);
  }

  /** A call that tells tied rows apart, for an order that leaves none but copies of a row. */
  String ofRows(String alias, String order) {
    List<String> aliases = List.of(alias);
    String value = scalars.column(aliases);
    String nulls = scalars.postgres() ? "" : scalars.pick("", " IGNORE NULLS", " RESPECT NULLS");
    String from = scalars.postgres() ? "" : scalars.pick("", " FROM FIRST", " FROM LAST");
    boolean framed = scalars.oneIn(2);
    String function =
        framed
            ? scalars.pick(
                aggregate(aliases),
                aggregate(aliases),
                scalars.pick("FIRST", "LAST") + "_VALUE(" + value + ")" + nulls,
                "NTH_VALUE(" + value + ", 2)" + from + nulls)
            : scalars.pick(
                "ROW_NUMBER()",
                "NTILE(2)",
                scalars.pick("LAG(", "LEAD(")
                    + value
                    + scalars.pick(")", ", 2)", ", 1, 9)")
                    + nulls);
    return function
        + over(scalars.partition(aliases), "ORDER BY " + order, framed ? frame("ROWS") : "");
  }

  private String aggregate(List<String> aliases) {
    return scalars.pick("SUM(", "COUNT(", "MAX(")
        + scalars.number(aliases)
        + ")"
        + scalars.filter(aliases);
  }

  private String frame(String unit) {
    String start =
        scalars.pick("UNBOUNDED PRECEDING", "1 PRECEDING", "(1 + 1) PRECEDING", "CURRENT ROW");
    String bounds =
        scalars.pick(
            start,
            "BETWEEN "
                + start
                + " AND "
                + scalars.pick("CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING"),
            scalars.pick(
                "BETWEEN 2 PRECEDING AND 1 PRECEDING", "BETWEEN 1 FOLLOWING AND 2 FOLLOWING"));
    String excluded = scalars.pick("CURRENT ROW", "GROUP", "TIES", "NO OTHERS");
    return unit + " " + bounds + (scalars.oneIn(3) ? " EXCLUDE " + excluded : "");
  }

  /** Each clause may go to a named window, on which the later ones then build. */
  private String over(String... clauses) {
    boolean names = scalars.oneIn(2);
    String window = "";
    for (String clause : clauses) {
      window = (window + " " + clause).strip();
      // PostgreSQL lets no window build on one that has a frame.
      if (names && scalars.oneIn(2) && !window.matches("w\\d+")) {
        window = name(window);
      }
    }
    boolean bare =
        window.matches("w\\d+") && (!clauses[clauses.length - 1].isEmpty() || scalars.oneIn(2));
    return " OVER " + (bare ? window : "(" + window + ")");
  }

  private String name(String definition) {
    String name = "w" + definitions.size();
    definitions.add(name + " AS (" + definition + ")");
    return name;
  }
}
