package io.logwake.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The expressions of {@link RandomQueries}, over the tables with the given aliases. */
record RandomScalars(Random random, boolean postgres, RandomQueries queries) {
  String link(String alias, List<String> earlier) {
    String left = column(List.of(alias));
    String right = column(earlier);
    if (queries.readsClock() && oneIn(4)) {
      return left
          + " = "
          + right
          + " AND "
          + InjectedClock.comparison(this, List.of(alias, earlier.get(0)));
    }
    return switch (random.nextInt(10)) {
      case 0 -> left + " IS NOT DISTINCT FROM " + right;
      case 1 -> left + " < " + right;
      case 2 -> pick(left, left, "ABS(" + left + ")") + " = " + right + " + 1";
      case 3 -> "(" + left + " = " + right + " OR " + alias + ".s = " + earlier.get(0) + ".s)";
      case 4 -> left + " = " + right + " AND " + alias + ".s <> " + earlier.get(0) + ".s";
      default -> left + " = " + right;
    };
  }

  String condition(List<String> aliases) {
    if (queries.readsClock() && random.nextBoolean()) {
      return InjectedClock.comparison(this, aliases);
    }
    if (random.nextBoolean() && queries.mayNest()) {
      return predicate(aliases);
    }
    return switch (random.nextInt(12)) {
      case 0 -> condition(aliases) + " AND " + condition(aliases);
      case 1, 2 -> "(" + condition(aliases) + " OR " + condition(aliases) + ")";
      case 3 -> "NOT (" + condition(aliases) + ")";
      case 4, 7 -> column(aliases) + pick(" IS NULL", " IS NOT NULL");
      case 5 -> number(aliases) + " BETWEEN 1 AND " + random.nextInt(5);
      case 6 -> text(aliases) + pick(" = 'a'", " <> 'b'", " LIKE 'a%'");
      default -> number(aliases) + pick(" <= ", " <> ", " = ") + number(aliases);
    };
  }

  private String predicate(List<String> outer) {
    String not = pick("", "NOT ");
    return switch (random.nextInt(8)) {
      case 0, 1 -> not + "EXISTS (" + queries.query(outer) + ")";
      case 2, 3 -> number(outer) + " " + not + "IN (" + numbers(outer, 1) + ")";
      case 4 ->
          number(outer)
              + pick(" = ", " <> ", " != ", " < ", " >= ")
              + pick("ANY (", "SOME (", "ALL (", "ALL (")
              + numbers(outer, 1)
              + ")";
      case 5 ->
          "%s(%s, %s) %s (%s)"
              .formatted(
                  pick("", "ROW"),
                  column(outer),
                  number(outer),
                  pick("IN", "NOT IN", not + "IN", "<> ALL", "< ANY", ">= ALL"),
                  numbers(outer, 2));
      default -> number(outer) + pick(" = ", " < ", " >= ") + subquery(outer);
    };
  }

  /** A query with so many integer columns. */
  private String numbers(List<String> outer, int width) {
    List<String> own = new ArrayList<>();
    String from = queries.from(own, outer);
    return "SELECT " + number(own) + (width > 1 ? ", " + column(own) : "") + from;
  }

  /** A subquery with one integer, or no row. */
  String subquery(List<String> outer) {
    if (random.nextInt(4) == 0) {
      String sorted = numbers(outer, 1) + " ORDER BY 1" + direction();
      return pick("(%s LIMIT 1)", "(%s FETCH FIRST ROW ONLY)", "CARDINALITY(ARRAY(%s))")
          .formatted(sorted);
    }
    if (!outer.isEmpty() && random.nextInt(4) == 0) {
      String t = queries.alias();
      return "(SELECT %s.y FROM parent %1$s WHERE %1$s.k = %s)".formatted(t, column(outer));
    }
    List<String> own = new ArrayList<>();
    String from = queries.from(own, outer);
    return "(SELECT " + aggregate(own) + from + ")";
  }

  /** A number for a select list. */
  String value(List<String> aliases) {
    if (random.nextInt(4) > 0 || !queries.mayNest()) {
      return number(aliases);
    }
    if (random.nextBoolean()) {
      return subquery(aliases);
    }
    return "CASE (" + predicate(aliases) + ") WHEN TRUE THEN 1 WHEN FALSE THEN 0 END";
  }

  String aggregate(List<String> aliases) {
    String filter = filter(aliases);
    String value = number(aliases);
    if (queries.leavesTies() && oneIn(3)) {
      String order = pick("", " ORDER BY " + column(aliases) + direction());
      return "(ARRAY_AGG(%s%s)%s)[1]".formatted(value, order, filter);
    }
    return switch (random.nextInt(15)) {
      case 13 ->
          "CAST(%s(%s > 1)%s AS INT)"
              .formatted(pick("BOOL_OR", "BOOL_AND", "EVERY"), value, filter);
      case 14 ->
          "CAST(%s(%s)%s * 7.01 AS INT)"
              .formatted(pick("VAR_POP", "VAR_SAMP", "STDDEV_POP", "STDDEV_SAMP"), value, filter);
      case 7 -> "PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY " + value + direction() + ")" + filter;
      case 0 -> "COUNT(*)" + filter;
      case 1 -> "SUM(" + value + ") - COUNT(*)";
      case 2 -> "CAST(AVG(" + value + ") * 3 AS INT)";
      case 3, 4 -> pick("COUNT", "SUM") + "(DISTINCT " + value + ")" + filter;
      case 5 -> (postgres ? "BIT_XOR" : "BIT_XOR_AGG") + "(CAST(" + value + " AS INT))" + filter;
      case 6 -> "(ARRAY_AGG(%s ORDER BY %1$s DESC)%s)[1]".formatted(value, filter);
      default ->
          pick("COUNT(", "SUM(", "MIN(", "MAX(") + pick("", "", "ALL ") + value + ")" + filter;
    };
  }

  String filter(List<String> aliases) {
    if (queries.readsClock() && oneIn(4)) {
      return " FILTER (WHERE " + InjectedClock.comparison(this, aliases) + ")";
    }
    return oneIn(6) ? " FILTER (WHERE " + column(aliases) + " > 1)" : "";
  }

  String partition(List<String> aliases) {
    return random.nextInt(4) == 0
        ? ""
        : "PARTITION BY " + (random.nextInt(4) == 0 ? text(aliases) : number(aliases)) + " ";
  }

  String direction() {
    return postgres && oneIn(10)
        ? pick(" USING <", " USING > NULLS LAST")
        : pick("", "", " ASC", " DESC", " NULLS FIRST", " DESC NULLS LAST", " ASC NULLS LAST");
  }

  String number(List<String> aliases) {
    if (queries.readsClock() && oneIn(12)) {
      return oneIn(3)
          ? "(" + column(aliases) + " - CAST(EXTRACT(DAY FROM CURRENT_DATE) AS INT))"
          : "CASE WHEN " + InjectedClock.comparison(this, aliases) + " THEN 1 ELSE 0 END";
    }
    return switch (random.nextInt(9)) {
      case 0 -> column(aliases) + pick(" + ", " - ", " * ") + column(aliases);
      case 1 -> "COALESCE(" + column(aliases) + ", 0)";
      case 2 -> "CASE WHEN " + column(aliases) + " > 1 THEN " + column(aliases) + " ELSE 1 END";
      default -> column(aliases);
    };
  }

  String text(List<String> aliases) {
    String column = aliases.get(random.nextInt(aliases.size())) + ".s";
    return switch (random.nextInt(8)) {
      case 0 -> "UPPER(" + column + ")";
      case 1 -> column + " || '#'";
      default -> column;
    };
  }

  String column(List<String> aliases) {
    return aliases.get(random.nextInt(aliases.size())) + pick(".k", ".x", ".y");
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
