package io.logwake.fuzz;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Seeded nested queries over the tables of {@link RandomWrites}. Every table and query has the
 * integer columns k, x and y and the string column s, and no query leaves a choice among ties.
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

  RandomQueries(Random random, boolean postgres) {
    this.random = random;
    this.postgres = postgres;
    this.scalars = new RandomScalars(random, postgres, this);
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
    return (recursive ? "WITH RECURSIVE cte(k, x, y, s)" : "WITH cte")
        + " AS ("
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
        + (all ? " UNION ALL " : " UNION ")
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
    int kind = random.nextInt(20);
    if (kind < 3 && mayNest()) {
      String operator = scalars.pick("UNION ALL", "UNION", "EXCEPT", "INTERSECT");
      boolean all = postgres && !operator.startsWith("UNION") && random.nextBoolean();
      return "(%s) %s (%s)".formatted(select(outer), operator + (all ? " ALL" : ""), query(outer));
    }
    if (kind < 6) {
      return select(outer) + " ORDER BY " + order("1", "2", "3", "4") + limit();
    }
    if (kind < 8) {
      String t = alias();
      return numbered(t, relation(outer) + " " + t);
    }
    return select(outer);
  }

  /** Functions that tell tied rows apart, so their order has all columns. */
  private String numbered(String t, String from) {
    String order = order(t + ".k", t + ".x", t + ".y", t + ".s");
    if (random.nextInt(4) == 0) {
      String key = t + scalars.pick(".k", ".x", ".s");
      return "SELECT DISTINCT ON (%s) * FROM %s ORDER BY %s, %s".formatted(key, from, key, order);
    }
    String function =
        scalars.pick("ROW_NUMBER()", "LAG(%s.y)", "NTILE(2)", "SUM(%s.x)").formatted(t);
    String frame = function.startsWith("SUM") ? " ROWS 1 PRECEDING" : "";
    return "SELECT k, x, %s OVER (%sORDER BY %s%s) y, s FROM %s"
        .formatted(function, scalars.partition(List.of(t)), order, frame, from);
  }

  private String order(String... columns) {
    List<String> items = new ArrayList<>();
    for (String column : columns) {
      items.add(random.nextInt(items.size() + 1), column + scalars.direction());
    }
    return String.join(", ", items);
  }

  private String limit() {
    int count = 1 + random.nextInt(4);
    return scalars.pick(
        " LIMIT " + count,
        " LIMIT " + count + " OFFSET 1",
        " FETCH FIRST " + count + " ROWS WITH TIES",
        " OFFSET 2 ROWS");
  }

  private String select(List<String> outer) {
    List<String> own = new ArrayList<>();
    String from = from(own, outer);
    List<String> all = Stream.concat(own.stream(), outer.stream()).toList();
    if (random.nextInt(5) < 3) {
      boolean windows = random.nextInt(6) == 0;
      return "SELECT %s%s k, %s x, %s y, %s s%s"
          .formatted(
              random.nextInt(4) == 0 ? "DISTINCT " : "",
              scalars.number(own),
              windows && random.nextBoolean() ? scalars.window(own) : scalars.value(all),
              windows ? scalars.window(own) : scalars.value(own),
              scalars.text(own),
              from);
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
      by = scalars.pick("ROLLUP (", "CUBE (", "GROUPING SETS (") + by + ")";
    } else if ((postgres || !groups.isEmpty()) && random.nextInt(8) == 0) {
      // H2 itself can fail on a window over the one group of a query without GROUP BY.
      y = "RANK() OVER (ORDER BY " + y + scalars.direction() + ")";
    }
    return "SELECT %s k, %s x, %s y, %s s%s%s%s"
        .formatted(
            k,
            scalars.aggregate(own),
            y,
            s,
            from,
            by.isEmpty() ? "" : " GROUP BY " + by,
            having(own, outer));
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
    own.add(alias());
    StringBuilder from = new StringBuilder(" FROM " + relation(outer) + " " + own.get(0));
    for (int i = random.nextInt(names == 1 ? 3 : 2); i > 0; i--) {
      String alias = alias();
      String kind = scalars.pick("", "", "", " LEFT", " LEFT", " RIGHT", postgres ? " FULL" : "");
      boolean lateral =
          postgres && !kind.matches(" RIGHT| FULL") && random.nextInt(5) == 0 && mayNest();
      String table = lateral ? "LATERAL (" + query(List.copyOf(own)) + ")" : relation(outer);
      // PostgreSQL needs an equality in a FULL JOIN.
      String on =
          kind.equals(" FULL")
              ? scalars.column(List.of(alias)) + " = " + scalars.column(own)
              : scalars.link(alias, own);
      own.add(alias);
      from.append("%s JOIN %s %s ON %s".formatted(kind, table, alias, on));
      if (random.nextInt(5) == 0) {
        from.append(" AND ").append(scalars.condition(own));
      }
    }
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
