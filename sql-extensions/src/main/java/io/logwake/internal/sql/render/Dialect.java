package io.logwake.internal.sql.render;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Expr;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The vocabulary of a database's SQL, and the pieces of delta SQL that differ between databases.
 */
public interface Dialect {
  /**
   * One table of a join.
   *
   * @param weighted whether it has a weight column {@code w}, as opposed to being a stored table
   * @param columns a source's columns, by SQL name; empty for the view's own tables
   * @param conditions those that need no later table
   */
  record Joined(
      String table,
      String alias,
      boolean weighted,
      List<String> columns,
      List<String> conditions) {}

  /** Whether this upper-case name is a built-in aggregate. */
  boolean isAggregate(String function);

  /** Whether this upper-case name is a built-in whose value its arguments do not determine. */
  boolean isVolatile(String function, boolean hasBrackets);

  /** Whether that argument of the function is a word, as DAY is in {@code DATEADD(DAY, 1, d)}. */
  boolean takesWord(String function, int argument);

  /** Whether {@code GROUP BY 1} means the first column. */
  boolean groupsByOrdinal();

  /** A condition, able to use an index, that two values fall in the same group. */
  String same(String left, String right);

  /** FROM and WHERE clauses for an inner join that is driven by the first table. */
  String join(List<Joined> tables);

  /**
   * Terms, each over {@code value}, whose weighted sums describe a SUM or AVG without any rounding,
   * so that a value can be taken out again.
   */
  List<String> summands(String value, ColumnType type);

  /** The SUM, from the totals of its {@link #summands}. */
  String sum(List<String> totals, ColumnType argument);

  /** The AVG exactly as the database computes it, or NULL if {@code sum} is. */
  String average(String sum, String count, ColumnType result);

  /** A stored value as it was before it passed through a UNION or a CASE, which may alter it. */
  String restored(String value, ColumnType type);

  /** Why this very template, apart from its arguments, has no one result in this database. */
  Optional<String> objection(Expr.Template template, Function<Expr.Ref, ColumnType> types);

  /** A value that is equal for two values only if their stored forms are. */
  String storedForm(String value);
}
