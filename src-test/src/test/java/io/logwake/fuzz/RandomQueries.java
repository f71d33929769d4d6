package io.logwake.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded queries over the tables of {@link RandomWrites}, in the SQL that views support. */
final class RandomQueries {
  /** A relation with three integer columns k, x and y, and a string column s. */
  private static final List<String> COLUMNS = List.of("k", "x", "y");

  private final Random random;
  private final List<String> relations = new ArrayList<>(RandomWrites.TABLES);

  RandomQueries(Random random) {
    this.random = random;
  }

  /** Lets later queries read a view of the usual shape. */
  void offer(String view) {
    relations.add(view);
  }

  /** A query with columns k, x, y and s. */
  String query(int depth) {
    int count = 1 + random.nextInt(depth == 0 ? 3 : 2);
    List<String> aliases = IntStream.range(0, count).mapToObj(i -> "t" + depth + i).toList();
    StringBuilder from = new StringBuilder(" FROM " + relation(depth) + " " + aliases.get(0));
    for (int i = 1; i < count; i++) {
      from.append(
          " JOIN "
              + relation(depth)
              + " "
              + aliases.get(i)
              + " ON "
              + link(aliases.get(i), aliases.subList(0, i)));
    }
    if (random.nextBoolean()) {
      from.append(" WHERE ").append(condition(aliases));
    }
    if (random.nextInt(5) < 2) {
      String select = random.nextInt(3) == 0 ? "SELECT DISTINCT " : "SELECT ";
      return select
          + number(aliases)
          + " k, "
          + number(aliases)
          + " x, "
          + number(aliases)
          + " y, "
          + text(aliases)
          + " s"
          + from;
    }
    List<String> groups = new ArrayList<>();
    String k = random.nextInt(4) == 0 ? aggregate(aliases) : add(groups, number(aliases));
    String s =
        random.nextInt(3) == 0
            ? add(groups, text(aliases))
            : pick("MIN(", "MAX(") + text(aliases) + ")";
    return "SELECT "
        + k
        + " k, "
        + aggregate(aliases)
        + " x, "
        + aggregate(aliases)
        + " y, "
        + s
        + " s"
        + from
        + (groups.isEmpty() ? "" : " GROUP BY " + String.join(", ", groups))
        + (random.nextInt(4) == 0
            ? " HAVING " + aggregate(aliases) + pick(" > 1", " < 4", " IS NOT NULL")
            : "");
  }

  private static String add(List<String> groups, String expression) {
    groups.add(expression);
    return expression;
  }

  private String relation(int depth) {
    return depth < 2 && random.nextInt(4) == 0
        ? "(" + query(depth + 1) + ")"
        : relations.get(random.nextInt(relations.size()));
  }

  private String link(String alias, List<String> earlier) {
    String left = column(List.of(alias));
    String right = column(earlier);
    return switch (random.nextInt(9)) {
      case 0 -> left + " IS NOT DISTINCT FROM " + right;
      case 1 -> left + " < " + right;
      case 2 -> left + " = " + right + " + 1";
      case 3 -> "(" + left + " = " + right + " OR " + alias + ".s = " + earlier.get(0) + ".s)";
      case 4 -> left + " = " + right + " AND " + alias + ".s <> " + earlier.get(0) + ".s";
      default -> left + " = " + right;
    };
  }

  private String condition(List<String> aliases) {
    return switch (random.nextInt(8)) {
      case 0 -> condition(aliases) + " AND " + condition(aliases);
      case 1 -> "(" + condition(aliases) + " OR " + condition(aliases) + ")";
      case 2 -> "NOT (" + condition(aliases) + ")";
      case 3 -> column(aliases) + pick(" IS NULL", " IS NOT NULL");
      case 4 -> number(aliases) + " BETWEEN 1 AND " + random.nextInt(5);
      case 5 -> text(aliases) + pick(" = 'a'", " <> 'b'", " LIKE 'a%'");
      default -> number(aliases) + pick(" <= ", " <> ", " = ") + number(aliases);
    };
  }

  private String aggregate(List<String> aliases) {
    return switch (random.nextInt(8)) {
      case 0 -> "COUNT(*)";
      case 1 -> "SUM(" + number(aliases) + ") - COUNT(*)";
      case 2 -> "CAST(AVG(" + number(aliases) + ") * 3 AS INT)";
      default -> pick("COUNT(", "SUM(", "MIN(", "MAX(") + number(aliases) + ")";
    };
  }

  private String number(List<String> aliases) {
    return switch (random.nextInt(9)) {
      case 0 -> column(aliases) + pick(" + ", " - ", " * ") + column(aliases);
      case 1 -> "COALESCE(" + column(aliases) + ", 0)";
      case 2 -> "CASE WHEN " + column(aliases) + " > 1 THEN " + column(aliases) + " ELSE 1 END";
      default -> column(aliases);
    };
  }

  private String text(List<String> aliases) {
    String column = aliases.get(random.nextInt(aliases.size())) + ".s";
    return switch (random.nextInt(8)) {
      case 0 -> "UPPER(" + column + ")";
      case 1 -> column + " || '#'";
      default -> column;
    };
  }

  private String column(List<String> aliases) {
    return aliases.get(random.nextInt(aliases.size()))
        + "."
        + COLUMNS.get(random.nextInt(COLUMNS.size()));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
