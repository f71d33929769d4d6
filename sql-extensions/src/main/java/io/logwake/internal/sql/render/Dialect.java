package io.logwake.internal.sql.render;

import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Limit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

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

  /** A column or an expression, with its type. */
  record Value(String sql, ColumnType type) {}

  /** What an index on one of a view's tables is for. */
  enum Access {
    /** The conditions of {@link #same} on exactly its columns. */
    GROUP,
    /** The query's own equalities on its columns. */
    EQUALITY,
    /**
     * {@link #extreme}, whose value is its last column; there is a GROUP index that starts alike.
     */
    EXTREME,
    /** Grouping all of a delta table's rows without holding them in memory. */
    GROUPING
  }

  boolean has(Trait trait);

  /** What follows the table's name in each CREATE INDEX that serves this access; perhaps none. */
  List<String> indexes(Access access, List<Value> columns);

  /** Whether writers can keep a view at the same time, each after a {@code CLAIM} step. */
  boolean sharesMaintenance();

  /** Whether this upper-case name is a built-in aggregate. */
  boolean isAggregate(String function);

  /** Whether this upper-case name is a built-in whose value its arguments do not determine. */
  boolean isVolatile(String function, boolean hasBrackets);

  /** Whether that argument of the function is a word, as DAY is in {@code DATEADD(DAY, 1, d)}. */
  boolean takesWord(String function, int argument);

  /** Whether {@code GROUP BY 1} means the first column. */
  boolean groupsByOrdinal();

  /** Conditions that a stored row falls in the same group as the {@code probe} values. */
  List<String> same(List<Value> stored, List<String> probe);

  /**
   * A scalar subquery for the least or the greatest value, which is never NULL, in one group.
   *
   * @param from a FROM item
   * @param conditions those that pick the group
   */
  String extreme(
      String from, List<String> conditions, List<Value> group, Value value, boolean greatest);

  /** FROM and WHERE clauses for an inner join that is driven by the first table. */
  String join(List<Joined> tables);

  /**
   * Terms, each over {@code value}, whose weighted sums describe a SUM or AVG without any rounding,
   * so that a value can be taken out again.
   */
  List<String> summands(String value, ColumnType type);

  /** The SUM, from the totals of its {@link #summands}. */
  String sum(List<String> totals, ColumnType argument);

  /** The {@link #summands} of an AVG, which may need fewer. */
  default List<String> dividendSummands(String value, ColumnType type) {
    return summands(value, type);
  }

  /** The sum that {@link #average} divides, from the totals of those. */
  default String dividend(List<String> totals, ColumnType argument) {
    return sum(totals, argument);
  }

  /** The AVG exactly as the database computes it, or NULL if {@code sum} is. */
  String average(String sum, String count, ColumnType result);

  /** The same where its type matters too, as in a query's result. */
  default String typedAverage(String sum, String count, ColumnType result) {
    return average(sum, count, result);
  }

  /** Whether a value of this type may come out of a UNION, a CASE or an aggregate changed. */
  default boolean isAlteredInPassing(ColumnType type) {
    return false;
  }

  /** A derived table's constant, with the type that it has once it has left that table's query. */
  String settled(String constant);

  /** A value that came through a CASE, with the length, precision and scale of its column again. */
  String declared(String value, ColumnType type);

  /** Whether a condition on a value of this type means the same in every session. */
  boolean isSessionFree(ColumnType type);

  /** Why this very template, apart from its arguments, has no one result in this database. */
  Optional<String> objection(Expr.Template template, Function<Expr.Ref, ColumnType> types);

  /**
   * Whether a window function anywhere in a query keeps its conditions out of its derived tables.
   */
  default boolean windowsHideIndexes() {
    return false;
  }

  /** A value that is equal for two values only if their stored forms are. */
  String storedForm(String value);

  /**
   * A short value, never NULL, that is equal for two comma-separated lists of values only if their
   * stored forms are. It names each value once.
   */
  String digest(String values);

  /** The {@link #digest} of some expressions. */
  default Expr tag(List<Expr> values) {
    return values.isEmpty() ? Expr.text("0") : Expr.list(digest("%s"), ", ", values);
  }

  /**
   * An order of the rows within each group of a table.
   *
   * @param directions for each column, nothing or such as " DESC NULLS LAST"
   */
  record Order(List<Value> group, List<Value> columns, List<String> directions) {

    /** The items of an ORDER BY within one group. */
    public List<String> items() {
      return IntStream.range(0, columns.size())
          .mapToObj(i -> columns.get(i).sql() + directions.get(i))
          .toList();
    }
  }

  /**
   * What follows the table's name in each CREATE INDEX by which a group's first rows are found;
   * none if no index can. If the order starts with a number or a time, they serve {@link #same}
   * too.
   */
  List<String> ordering(Order order);

  /**
   * A query for a value of one group's row at some place in an order that has such an index.
   *
   * @param from FROM and WHERE clauses that pick the group
   */
  default String nth(String value, String from, Order order, int offset) {
    return "(SELECT %s %s ORDER BY %s%s)"
        .formatted(
            value,
            from,
            String.join(", ", order.items()),
            new Limit(offset == 0 ? null : Integer.toString(offset), "1", false).sql());
  }

  /** A FROM item with a table's rows, of which a limit keeps the same as of the whole table. */
  default String leading(String table, Order order, Limit limit) {
    return table;
  }

  /**
   * FROM and WHERE clauses for the first rows {@code r} of some groups of a table.
   *
   * @param groups a FROM item {@code g} with each of them once
   * @param inGroup the conditions that {@code r} is in group {@code g}
   */
  String firstOfEach(String groups, String table, List<String> inGroup, Order order, Limit limit);

  /**
   * A variance, or its {@code root}, of a population or a {@code sample}.
   *
   * @param count how many values are not NULL
   * @param total gives the sum of a term over them
   */
  String spread(
      Value value, String count, UnaryOperator<String> total, boolean sample, boolean root);

  /** The type of the present time that a built-in of this upper-case name gives, if it is one. */
  Optional<String> clockType(String function, boolean hasBrackets);
}
