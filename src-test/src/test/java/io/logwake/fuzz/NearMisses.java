package io.logwake.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Random views over a shop, and queries that differ from one by a little, each spelled in its own
 * way.
 */
final class NearMisses {
  private static final List<String> ORDER_VALUES =
      List.of(
          "{o}.status",
          "{o}.qty",
          "{o}.customer_id",
          "{o}.placed",
          "{o}.price",
          "{o}.tag",
          "EXTRACT(YEAR FROM {o}.placed)",
          "{o}.qty * 2 + 1",
          "UPPER({o}.status)",
          "CASE WHEN {o}.qty > 2 THEN 'many' ELSE 'few' END",
          "COALESCE({o}.qty, 0)");
  private static final List<String> CUSTOMER_VALUES =
      List.of("{c}.id", "{c}.name", "{c}.tier", "{c}.region");
  private static final List<String> ARGUMENTS =
      List.of(
          "{o}.qty",
          "{o}.price",
          "{o}.price * {o}.qty",
          "{o}.id",
          "{o}.price * (1 - {o}.qty)",
          "{o}.weight",
          "CASE WHEN {o}.qty > 1 THEN {o}.price ELSE 0 END");
  private static final List<String> ORDER_TESTS =
      List.of(
          "{o}.status = 'paid'",
          "{o}.status <> 'open'",
          "{o}.qty > 1",
          "{o}.qty >= 1",
          "2 > {o}.qty",
          "{o}.qty IS NOT NULL",
          "{o}.qty IS NULL",
          "{o}.qty BETWEEN 1 AND 3",
          "{o}.qty IN (1, 2)",
          "{o}.qty NOT IN (1, 2)",
          "({o}.qty = 1 OR {o}.status = 'paid')",
          "NOT ({o}.qty = 1 AND {o}.status = 'paid')",
          "{o}.price < 5.5",
          "{o}.placed >= DATE '2021-01-01'",
          "{o}.status LIKE 'p%'",
          "{o}.customer_id = 2",
          "{o}.qty * 2 + 1 > 4",
          "{o}.qty * (2 + 1) > 4",
          "CAST({o}.tag AS VARCHAR(9)) = '1.0'",
          "{o}.qty = {o}.customer_id",
          "{o}.qty = {o}.qty",
          "6 / ({o}.qty + 7) < 1",
          "1 = 0",
          "EXISTS (SELECT 1 FROM orders x WHERE x.customer_id = {o}.customer_id AND x.id < {o}.id)",
          "EXISTS (SELECT 1 FROM orders x WHERE x.customer_id = {o}.customer_id AND {o}.id < x.id)",
          "{o}.price > (SELECT MIN(price) FROM orders)");
  private static final List<String> CUSTOMER_TESTS =
      List.of(
          "{c}.tier = 1",
          "{c}.tier IS NULL",
          "{c}.region = 'north'",
          "{c}.id < 4",
          "{c}.id = {o}.qty");
  private static final List<String> JOINS =
      List.of("", "", "JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "SELF");
  private static final Pattern LITERAL = Pattern.compile("(?<=[=<>] )('[a-z]+'|\\d+)$");

  /** A query before it is spelled. */
  static final class Shape {
    String join = "";
    List<String> on = new ArrayList<>();
    List<String> where = new ArrayList<>();
    List<String> values = new ArrayList<>();
    List<String> totals = new ArrayList<>();
    List<String> having = new ArrayList<>();
    boolean grouped;
    boolean distinct;
    boolean sorted;
    int limit;
    int hidden;

    Shape copy() {
      Shape copy = new Shape();
      copy.join = join;
      copy.on.addAll(on);
      copy.where.addAll(where);
      copy.values.addAll(values);
      copy.totals.addAll(totals);
      copy.having.addAll(having);
      copy.grouped = grouped;
      copy.distinct = distinct;
      copy.sorted = sorted;
      copy.limit = limit;
      return copy;
    }
  }

  record Query(String sql, List<Object> parameters, boolean sorted) {}

  private final Random random;
  private final boolean postgres;
  private int ids = 100;

  NearMisses(Random random, boolean postgres) {
    this.random = random;
    this.postgres = postgres;
  }

  /** Two tags may be equal and yet spelled differently. */
  List<String> schema() {
    List<String> statements =
        new ArrayList<>(
            List.of(
                "CREATE TABLE customers(id INT PRIMARY KEY, name VARCHAR(9) NOT NULL, tier INT, region VARCHAR(9))",
                "CREATE TABLE orders(id INT PRIMARY KEY, customer_id INT, status VARCHAR(9) NOT NULL, qty INT, price NUMERIC(8, 2), placed DATE, weight DOUBLE PRECISION, tag "
                    + (postgres ? "NUMERIC" : "VARCHAR_IGNORECASE(9)")
                    + ")",
                "INSERT INTO customers VALUES (1, 'ann', 1, 'north'), (2, 'bo', NULL, 'north'), (3, 'ann', 2, 'south'), (4, 'cy', 1, NULL)"));
    Stream.generate(this::insert).limit(20).forEach(statements::add);
    return statements;
  }

  private String insert() {
    return "INSERT INTO orders VALUES (%s, %s, %s, %s, %s, %s, %s, %s)"
        .formatted(
            ids++,
            pick("1", "2", "3", "9", "NULL"),
            pick("'paid'", "'open'", "'Paid'"),
            pick("0", "1", "2", "3", "7", "NULL"),
            pick("1.25", "5.5", "10", "0.01", "NULL"),
            pick("DATE '2020-05-01'", "DATE '2021-01-01'", "NULL"),
            pick("0.1", "0.7", "1e9", "NULL"),
            postgres ? pick("1.0", "1.00", "2") : pick("'a'", "'A'", "'1.0'"));
  }

  String write() {
    return pick(
        insert(),
        insert(),
        "DELETE FROM orders WHERE MOD(id, 7) = " + random.nextInt(7),
        "UPDATE orders SET qty = "
            + pick("1", "3", "NULL")
            + ", status = "
            + pick("'paid'", "'open'")
            + " WHERE MOD(id, 5) = "
            + random.nextInt(5),
        "UPDATE customers SET tier = "
            + pick("1", "2", "NULL")
            + ", region = "
            + pick("'north'", "'south'")
            + " WHERE id = "
            + random.nextInt(5));
  }

  Shape view() {
    Shape shape = new Shape();
    shape.join = pick(JOINS);
    if (!shape.join.isEmpty()) {
      shape.on.add(
          shape.join.equals("SELF") ? "{o}.customer_id = {c}.qty" : "{o}.customer_id = {c}.id");
      some(shape.on, 0, 1, () -> test(shape));
    }
    some(shape.where, 0, 2, () -> test(shape));
    shape.grouped = random.nextInt(5) > 0;
    some(shape.values, shape.grouped ? 0 : 3, shape.grouped ? 4 : 7, () -> value(shape));
    if (shape.grouped) {
      String argument = pick(ARGUMENTS);
      shape.totals.addAll(List.of("COUNT(*)", "SUM(" + argument + ")", "COUNT(" + argument + ")"));
      some(shape.totals, 0, 3, this::total);
      if (random.nextInt(8) == 0) {
        shape.having.add("COUNT(*) > 1");
      }
    }
    shape.distinct = random.nextInt(15) == 0;
    shape.sorted = random.nextInt(10) == 0;
    shape.limit = shape.sorted && random.nextBoolean() ? 4 : 0;
    return shape;
  }

  Shape near(Shape view) {
    Shape shape = view.copy();
    for (int n = random.nextInt(4); n > 0; n--) {
      switch (random.nextInt(20)) {
        case 0 -> drop(shape.where);
        case 1, 2 -> shape.where.add(test(shape));
        case 3, 4 ->
            shape.where.add(
                shape.values.isEmpty()
                    ? "1 = 0"
                    : pick(
                            "%s IS NULL",
                            "%s IS NOT NULL", "%s = %1$s", "CAST(%s AS VARCHAR(20)) > '2'")
                        .formatted(pick(shape.values)));
        case 5, 6, 7 -> drop(shape.values);
        case 8 -> shape.values.add(value(shape));
        case 9 -> drop(shape.totals);
        case 10 -> shape.totals.add(total());
        case 11 ->
            shape.totals.replaceAll(
                total ->
                    total
                        .replace("SUM(", "AVG(")
                        .replace("COUNT(*)", pick("COUNT({o}.id)", "COUNT({o}.qty)", "COUNT(1)")));
        case 12 ->
            shape.totals.add(
                shape.totals.isEmpty()
                    ? "COUNT(*)"
                    : pick(shape.totals)
                        + pick(" * 2", " + " + pick(shape.totals), " / 3", " / COUNT(*)"));
        case 13 ->
            shape.having.add(
                pick("COUNT(*) > 1", "COUNT(*) > 2", "SUM({o}.qty) > 3", "MAX({o}.price) < 10"));
        case 14 -> drop(shape.having);
        case 15 ->
            shape.join =
                shape.join.contains("JOIN") ? pick("JOIN", "LEFT JOIN", "RIGHT JOIN") : shape.join;
        case 16 -> {
          shape.on.addAll(shape.join.isEmpty() ? List.of() : shape.where);
          shape.where.clear();
        }
        case 17 -> shape.distinct = !shape.distinct;
        case 18 -> {
          shape.totals.add(
              shape.values.isEmpty()
                  ? "COUNT(*)"
                  : pick("COUNT(DISTINCT ", "MAX(", "COUNT(") + pick(shape.values) + ")");
          shape.hidden = random.nextInt(2);
        }
        default -> {
          shape.sorted = true;
          shape.limit = random.nextInt(6);
        }
      }
    }
    shape.grouped =
        !shape.totals.isEmpty()
            || !shape.having.isEmpty()
            || (shape.grouped && random.nextInt(8) > 0);
    if (shape.join.equals("JOIN") && random.nextInt(4) == 0) {
      shape.values.replaceAll(value -> value.equals("{c}.id") ? "{o}.customer_id" : value);
    }
    return shape;
  }

  /** Only a query that is {@code free} has parameters, unnamed columns and derived tables. */
  Query spell(Shape shape, boolean free) {
    List<Object> parameters = new ArrayList<>();
    List<String> items =
        new ArrayList<>(
            shape.values.subList(
                Math.min(shape.grouped ? shape.hidden : 0, shape.values.size()),
                shape.values.size()));
    items.addAll(shape.totals);
    if (items.isEmpty()) {
      items.add(shape.grouped ? "COUNT(*)" : "{o}.qty");
    }
    if (!shape.sorted) {
      Collections.shuffle(items, random);
    }
    boolean wraps = free && random.nextInt(8) == 0;
    String list =
        IntStream.range(0, items.size())
            .mapToObj(
                i ->
                    bracketed(items.get(i))
                        + (free && !wraps && random.nextInt(3) == 0 ? "" : pick(" AS k", " k") + i))
            .collect(joining(", "));
    List<String> where = new ArrayList<>(shape.where);
    String other = shape.join.equals("SELF") ? "orders {c}" : "customers {c}";
    List<String> tables =
        new ArrayList<>(
            shape.join.isEmpty() ? List.of("orders {o}") : List.of("orders {o}", other));
    boolean inner = !shape.join.contains(" ");
    if (inner) {
      Collections.shuffle(tables, random);
    }
    String from;
    if (shape.join.isEmpty() || (inner && random.nextBoolean())) {
      where.addAll(shape.on);
      from = String.join(", ", tables);
    } else {
      from =
          String.join(inner ? pick(" JOIN ", " INNER JOIN ") : " " + shape.join + " ", tables)
              + " ON "
              + conditions(shape.on, null);
    }
    String sql =
        "SELECT "
            + (shape.distinct ? "DISTINCT " : "")
            + list
            + " FROM "
            + from
            + (where.isEmpty() ? "" : " WHERE " + conditions(where, free ? parameters : null))
            + (shape.grouped && !shape.values.isEmpty()
                ? " GROUP BY " + String.join(", ", shuffled(shape.values))
                : "")
            + (shape.grouped && !shape.having.isEmpty()
                ? " HAVING " + conditions(shape.having, free ? parameters : null)
                : "")
            + (shape.sorted
                ? IntStream.rangeClosed(1, items.size())
                    .mapToObj(i -> i + (i == 1 ? " DESC" : ""))
                    .collect(joining(", ", " ORDER BY ", ""))
                : "")
            + (shape.limit == 0
                ? ""
                : pick(" LIMIT %s", " FETCH FIRST %s ROWS ONLY").formatted(shape.limit));
    String[] aliases = pick("o c", "o1_0 c1_0", "c o", "a b").split(" ", -1);
    sql = sql.replace("{o}", aliases[0]).replace("{c}", aliases[1]);
    sql =
        wraps
            ? pick(
                    "SELECT * FROM (%s) t",
                    "WITH t AS (%s) SELECT k0 FROM t",
                    "SELECT COUNT(k0) FROM (%s) t, customers",
                    shape.sorted ? "(%s)" : "%s UNION ALL %1$s")
                .formatted(sql)
            : sql;
    if (sql.contains(" UNION ALL ")) {
      parameters.addAll(List.copyOf(parameters));
    }
    return new Query(
        random.nextBoolean() ? sql : sql.toLowerCase(Locale.ROOT).replace(" from ", "\n  from "),
        parameters,
        shape.sorted && !wraps);
  }

  private String conditions(List<String> tests, List<Object> parameters) {
    List<String> spelled = new ArrayList<>();
    for (String test : shuffled(tests)) {
      Matcher literal = LITERAL.matcher(test);
      if (parameters != null && literal.find() && !test.equals("1 = 0") && random.nextInt(3) == 0) {
        String value = literal.group();
        boolean other = random.nextInt(4) == 0;
        parameters.add(
            value.startsWith("'")
                ? (other ? "Paid" : value.replace("'", ""))
                : (Object) (Integer.parseInt(value) + (other ? 1 : 0)));
        test = literal.replaceFirst("?");
      } else if (random.nextBoolean()) {
        test =
            test.replaceFirst("^(\\S+) = (\\S+)$", "$2 = $1")
                .replaceFirst("^([^ (]+) > (\\S+)$", "$2 < $1");
      }
      spelled.add(bracketed(test));
    }
    return String.join(" AND ", spelled);
  }

  private String bracketed(String expression) {
    return random.nextInt(5) == 0 ? "(" + expression + ")" : expression;
  }

  private List<String> shuffled(List<String> items) {
    List<String> copy = new ArrayList<>(items);
    Collections.shuffle(copy, random);
    return copy;
  }

  private String value(Shape shape) {
    String value = pick(ORDER_VALUES);
    return shape.join.isEmpty() || random.nextInt(3) > 0
        ? value
        : shape.join.equals("SELF") ? value.replace("{o}", "{c}") : pick(CUSTOMER_VALUES);
  }

  private String test(Shape shape) {
    String test = pick(ORDER_TESTS);
    return shape.join.isEmpty() || random.nextInt(3) > 0
        ? test
        : shape.join.equals("SELF") ? test.replace("{o}", "{c}") : pick(CUSTOMER_TESTS);
  }

  private String total() {
    return pick("SUM(", "MIN(", "MAX(", "AVG(", "COUNT(", "COUNT(DISTINCT ", "SUM(DISTINCT ")
        + pick(ARGUMENTS)
        + ")"
        + (random.nextInt(8) == 0 ? " FILTER (WHERE {o}.qty > 1)" : "");
  }

  private void some(List<String> list, int least, int most, Supplier<String> maker) {
    Stream.generate(maker)
        .limit(least + random.nextInt(most - least + 1))
        .distinct()
        .forEach(list::add);
  }

  private void drop(List<String> list) {
    if (!list.isEmpty()) {
      list.remove(random.nextInt(list.size()));
    }
  }

  private String pick(String... choices) {
    return pick(List.of(choices));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
