package io.logwake.internal.sql.delta;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.plan.Expr;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names of a program's tables and columns, and pieces of the queries over them. */
final class DeltaSql {
  static final String WEIGHT = "CAST(1 AS BIGINT) AS w";

  private DeltaSql() {}

  static String qualified(String table) {
    return "logwake." + table;
  }

  /** The name of a column in a delta or state table. */
  static String column(int number) {
    return "c" + number;
  }

  /** The inverse of {@link #column}. */
  static int number(String column) {
    return Integer.parseInt(column.substring(1));
  }

  /** So many first columns, each after a {@code qualifier} such as "s.". */
  static List<String> columns(String qualifier, int count) {
    return IntStream.range(0, count).mapToObj(i -> qualifier + column(i)).toList();
  }

  /** The expressions as a select list that names them as columns. */
  static List<String> named(List<String> expressions) {
    return IntStream.range(0, expressions.size())
        .mapToObj(i -> expressions.get(i) + " AS " + column(i))
        .toList();
  }

  static String select(String first, List<String> rest) {
    return "SELECT " + Stream.concat(Stream.of(first), rest.stream()).collect(joining(", "));
  }

  /** The rows of a query with so many columns, each with weight 1. */
  static String weighted(String query, String alias, int width) {
    String names = String.join(", ", columns("", width));
    return "SELECT " + WEIGHT + ", " + names + " FROM (" + query + ") " + alias + "(" + names + ")";
  }

  static List<String> sql(List<Expr> expressions, Function<Expr.Ref, String> columns) {
    return expressions.stream().map(expression -> expression.sql(columns)).toList();
  }

  static String where(List<Expr> conditions, Function<Expr.Ref, String> columns) {
    return conditions.isEmpty()
        ? ""
        : sql(conditions, columns).stream().collect(joining(") AND (", " WHERE (", ")"));
  }

  /** Unlike IS NOT NULL, this holds for a row value with a NULL field, which aggregates count. */
  static String isSet(String value) {
    return value + " IS DISTINCT FROM NULL";
  }
}
