package io.logwake.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Seeded nested queries over the tables of {@link RandomWrites}. Every table and query has the
 * integer columns k, x and y and the string column s, and no query leaves a choice among ties
 * unless it is asked to.
 */
final class RandomQueries {
  /** How many queries one view may nest, in all. */
  private static final int NESTED = 5;

  private final Random random;
  private final boolean postgres;
  private final RandomScalars scalars;
  private final List<String> relations = new ArrayList<>(RandomWrites.TABLES);
  private int budget;
  private int names;
  private int cteReads;
  private boolean ties;
  private boolean clock;

  RandomQueries(Random random, boolean postgres) {
    this.random = random;
    this.postgres = postgres;
    this.scalars = new RandomScalars(random, postgres, this);
  }

  /** Makes later queries sort by too few columns, so that they have several right answers. */
  RandomQueries withTies() {
    ties = true;
    return this;
  }

  /** Lets later queries read the clock, which {@link InjectedClock} then stands for. */
  void withClock() {
    clock = true;
  }

  boolean readsClock() {
    return clock;
  }

  boolean leavesTies() {
    return ties;
  }

  /** Lets later queries read a view of the usual shape. */
  void offer(String view) {
    relations.add(view);
  }

  String query() {
    budget = random.nextInt(NESTED + 1);
    names = 0;
    if (random.nextInt(7) > 0) {
      return query(List.of());
    }
    boolean recursive = random.nextBoolean();
    String definition = recursive ? recursion() : query(List.of());
    relations.addAll(Collections.nCopies(recursive ? 12 : 3, "cte"));
    // A recursion has many rows, so a join with itself would take too long.
    cteReads = recursive ? 1 : NESTED;
    String main = query(List.of());
    relations.removeIf("cte"::equals);
    return (recursive
            ? "WITH RECURSIVE cte(k, x, y, s)"
            : scalars.pick("WITH cte", "WITH cte(k, x, y, s)"))
        + (postgres
            ? scalars.pick(" AS (", " AS MATERIALIZED (", " AS NOT MATERIALIZED (")
            : " AS (")
        + definition
        + ") "
        + main;
  }

  /** It ends at a depth, or under PostgreSQL's UNION when it meets no new row. */
  private String recursion() {
    String row = "SELECT CAST(%s AS INT), CAST(%s AS INT), %s, CAST(%s.s AS VARCHAR)";
    List<String> own = new ArrayList<>();
    String from = from(own, List.of());
    String base = row.formatted(scalars.column(own), scalars.number(own), "0", own.get(0)) + from;
    List<String> joined = new ArrayList<>(List.of("r"));
    StringBuilder step = new StringBuilder(" FROM cte r");
    for (int i = 1 + random.nextInt(4) / 3; i > 0; i--) {
      String t = alias();
      step.append(" JOIN %s %s ON %s".formatted(relation(List.of()), t, scalars.link(t, joined)));
      joined.add(t);
    }
    boolean all = random.nextBoolean();
    boolean cycles = postgres && !all;
    return base
        + (all ? " UNION ALL " : scalars.pick(" UNION ", " UNION DISTINCT "))
        + row.formatted(
            scalars.column(joined.subList(1, 2)),
            scalars.column(joined),
            cycles ? "0" : "r.y + 1",
            joined.get(1))
        + step
        + (cycles ? "" : " WHERE r.y < 2");
  }

  /** Takes one nested query from the budget, if one is left. */
  boolean mayNest() {
    return budget-- > 0;
  }

  /** A query that may read the tables of the queries around it. */
  String query(List<String> outer) {
    int kind = random.nextInt(ties ? 12 : 20);
    if (kind < 3 && mayNest()) {
      String union = setOperation(outer);
      // H2 may test the conditions around a union before its limit.
      return postgres && scalars.oneIn(5) ? limited(union) : union;
    }
    if (kind < 6) {
      return limited(select(outer));
    }
    if (kind < 8) {
      String t = alias();
      return numbered(t, relation(outer) + " " + t);
    }
    // An order without a limit changes nothing.
    return select(outer) + (scalars.oneIn(12) ? " ORDER BY " + order("1", "3") : "");
  }

  private String setOperation(List<String> outer) {
    String first = select(outer);
    if (postgres && first.matches(".*\\b(child|cte|v\\d+)\\b.*")) {
      // The union would be a CHAR, in which 'a' and 'a  ' are equal, and might show either.
      first = "SELECT k, x, y, CAST(s AS TEXT) s FROM (" + first + ") " + alias();
    }
    StringBuilder union = new StringBuilder(scalars.pick(first, "(" + first + ")"));
    do {
      union.append(
          postgres
              ? scalars.pick(" UNION", " UNION", " EXCEPT", " INTERSECT")
                  + scalars.pick(" ", " ALL ", " DISTINCT ")
              : scalars.pick(
                  " UNION ALL ",
                  " UNION ",
                  " UNION DISTINCT ",
                  " EXCEPT ",
                  " MINUS ",
                  " INTERSECT "));
      union.append(
          switch (random.nextInt(8)) {
            case 0 ->
                scalars.pick(
                    "(TABLE parent OFFSET 0)",
                    postgres ? "TABLE bag" : "SELECT * FROM bag",
                    "VALUES (1, 2, 0, 'a')");
            case 1, 2 -> select(outer);
            default -> "(" + query(outer) + ")";
          });
    } while (scalars.oneIn(3) && mayNest());
    return union.toString();
  }

  private String limited(String query) {
    // To H2 a name in ORDER BY may also mean an item that is that column under another alias.
    String keys =
        postgres && scalars.oneIn(3) ? order("k", "x", "y", "s") : order("1", "2", "3", "4");
    return new RandomLimits(scalars).around(query, keys);
  }

  /** Functions that tell tied rows apart, so their order has all columns. */
  private String numbered(String t, String from) {
    String order = order(t + ".k", t + ".x", t + ".y", t + ".s");
    if (random.nextInt(4) == 0) {
      String key = t + scalars.pick(".k", ".x", ".s");
      return "SELECT DISTINCT ON (%s) %s FROM %s ORDER BY %s, %s"
          .formatted(key, scalars.pick("*", t + ".*"), from, key, order);
    }
    if (scalars.oneIn(4)) {
      String ranking =
          scalars.pick(
              "ROW_NUMBER() OVER (%sORDER BY " + order + ")",
              "RANK() OVER (%sORDER BY "
                  + t
                  + scalars.pick(".x", ".s")
                  + scalars.direction()
                  + ")");
      return "SELECT * FROM (SELECT k, x, %s y, s FROM %s OFFSET 0) %s WHERE y %s"
          .formatted(
              ranking.formatted(scalars.partition(List.of(t))),
              from,
              alias(),
              scalars.pick("<= 2", "= 1", "< 3", "= 2"));
    }
    RandomWindows windows = new RandomWindows(scalars);
    String call = windows.ofRows(t, order);
    if (!postgres && scalars.oneIn(5)) {
      // Without the offset H2 may drop the QUALIFY of an inner query.
      return "SELECT * EXCEPT (y, s), y, s FROM %s%s QUALIFY %s < 2 OFFSET 0"
          .formatted(from, windows.clause(), call);
    }
    String x = ties && scalars.oneIn(2) ? windows.ofRows(t, order(t + ".k", t + ".y")) + " x" : "x";
    return "SELECT k, %s, %s y, s FROM %s%s".formatted(x, call, from, windows.clause());
  }

  String order(String... columns) {
    List<String> items = new ArrayList<>();
    for (String column : columns) {
      items.add(random.nextInt(items.size() + 1), column + scalars.direction());
    }
    return String.join(", ", ties ? items.subList(0, 1 + random.nextInt(2)) : items);
  }

  private String select(List<String> outer) {
    List<String> own = new ArrayList<>();
    String from = from(own, outer);
    List<String> all = Stream.concat(own.stream(), outer.stream()).toList();
    RandomWindows windows = new RandomWindows(scalars);
    if (random.nextInt(5) < 3) {
      boolean windowed = random.nextInt(5) == 0;
      return list(
              scalars.pick("", "", "ALL ", "DISTINCT "),
              scalars.number(own),
              windowed && random.nextBoolean() ? windows.ofPeers(own) : scalars.value(all),
              windowed ? windows.ofPeers(own) : scalars.value(own),
              scalars.text(own))
          + from
          + windows.clause();
    }
    List<String> groups = new ArrayList<>();
    String k = random.nextInt(4) == 0 ? scalars.aggregate(own) : add(groups, scalars.number(own));
    String s =
        random.nextInt(3) == 0
            ? add(groups, scalars.text(own))
            : scalars.pick("MIN(", "MAX(") + scalars.text(own) + ")";
    String by = String.join(", ", groups);
    String y = scalars.aggregate(own);
    if (postgres && !groups.isEmpty() && random.nextInt(4) == 0) {
      y = random.nextBoolean() ? y : "GROUPING(" + by + ")";
      by = groupingSets(by, groups.get(0));
    } else if ((postgres || !groups.isEmpty()) && random.nextInt(8) == 0) {
      // H2 itself can fail on a window over the one group of a query without GROUP BY.
      y = "RANK() OVER (ORDER BY " + y + scalars.direction() + ")";
    } else if (postgres && scalars.oneIn(4)) {
      by = groups.stream().map(group -> group.equals(k) ? "1" : "4").collect(joining(", "));
    } else if (scalars.oneIn(5)) {
      by = "(" + by + ")";
    }
    return list("", k, scalars.aggregate(own), y, s)
        + from
        + (by.isEmpty() ? "" : " GROUP BY " + by)
        + having(own, outer)
        + windows.clause();
  }

  private String list(String quantifier, String k, String x, String y, String s) {
    String as = scalars.pick(" ", " AS ");
    return "SELECT "
        + quantifier
        + String.join(", ", k + as + "k", x + as + "x", y + as + "y", s + as + "s");
  }

  private String groupingSets(String all, String first) {
    return scalars.pick("", "", "ALL ", "DISTINCT ")
        + scalars
            .pick(
                "ROLLUP (%s)",
                "CUBE (%s)",
                "GROUPING SETS (%s)",
                "ROLLUP ((%s))",
                "GROUPING SETS ((%s), (), ROLLUP (%s))",
                "ROLLUP (%s), CUBE (%s)")
            .formatted(all, first);
  }

  private String having(List<String> own, List<String> outer) {
    if (random.nextInt(4) > 0) {
      return "";
    }
    String test =
        random.nextBoolean() && mayNest()
            ? scalars.pick(" > ", " <= ", " = ") + scalars.subquery(outer)
            : scalars.pick(" > 1", " < 4", " IS NOT NULL");
    return " HAVING " + scalars.aggregate(own) + test;
  }

  /** FROM and WHERE. The tables' aliases are added to {@code own}. */
  String from(List<String> own, List<String> outer) {
    String from =
        new RandomJoins(scalars, this).from(random.nextInt(names == 0 ? 3 : 2), own, outer);
    List<String> conditions = new ArrayList<>();
    if (!outer.isEmpty() && random.nextInt(4) > 0) {
      conditions.add(scalars.link(own.get(random.nextInt(own.size())), outer));
    }
    if (random.nextBoolean()) {
      conditions.add(scalars.condition(Stream.concat(own.stream(), outer.stream()).toList()));
    }
    return from + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
  }

  /** On H2 a derived table sees no other query's tables. */
  String relation(List<String> outer) {
    if (random.nextInt(40) == 0) {
      return "(SELECT * FROM (VALUES (1, 2, 0, 'a'), (2, NULL, 1, 'b')) c(k, x, y, s))";
    }
    if (random.nextInt(40) == 0) {
      // The offset keeps H2 from moving conditions into a TABLE, where it mixes them up.
      return scalars.pick(
          "(TABLE bag OFFSET 0)", "(WITH own AS (SELECT * FROM parent) SELECT * FROM own)");
    }
    if (random.nextInt(3) == 0 && mayNest()) {
      return "(" + query(postgres ? outer : List.of()) + ")";
    }
    String name = relations.get(random.nextInt(relations.size()));
    return name.equals("cte") && cteReads-- <= 0 ? relation(outer) : name;
  }

  String alias() {
    return "t" + names++;
  }

  private static String add(List<String> groups, String expression) {
    groups.add(expression);
    return expression;
  }
}
