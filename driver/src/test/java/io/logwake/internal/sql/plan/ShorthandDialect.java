package io.logwake.internal.sql.plan;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.render.Dialect;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes what differs between databases briefly, for people to read. */
record ShorthandDialect(Syntax syntax) implements Dialect {
  @Override
  public boolean has(Trait trait) {
    return syntax.has(trait);
  }

  @Override
  public List<String> indexes(Access access, List<Value> columns) {
    return columns.isEmpty()
        ? List.of()
        : List.of(
            access.name().toLowerCase(Locale.ROOT)
                + columns.stream().map(Value::sql).collect(joining(", ", "(", ")")));
  }

  @Override
  public boolean sharesMaintenance() {
    return true;
  }

  @Override
  public boolean isAggregate(String function) {
    return Set.of("COUNT", "SUM", "AVG", "MIN", "MAX", "ARRAY_AGG").contains(function);
  }

  @Override
  public boolean isVolatile(String function, boolean hasBrackets) {
    return false;
  }

  @Override
  public boolean takesWord(String function, int argument) {
    return false;
  }

  @Override
  public boolean groupsByOrdinal() {
    return false;
  }

  @Override
  public List<String> same(List<Value> stored, List<String> probe) {
    return IntStream.range(0, stored.size())
        .mapToObj(i -> stored.get(i).sql() + " <=> " + probe.get(i))
        .toList();
  }

  @Override
  public String extreme(
      String from, List<String> conditions, List<Value> group, Value value, boolean greatest) {
    return "(SELECT %s(%s) FROM %s%s)"
        .formatted(greatest ? "MAX" : "MIN", value.sql(), from, clause(" WHERE ", conditions));
  }

  @Override
  public String join(List<Joined> tables) {
    return tables.stream()
        .map(table -> table.table() + " " + table.alias() + clause(" ON ", table.conditions()))
        .collect(joining(" JOIN ", "FROM ", ""));
  }

  private static String clause(String word, List<String> conditions) {
    return conditions.isEmpty() ? "" : word + String.join(" AND ", conditions);
  }

  @Override
  public List<String> summands(String value, ColumnType type) {
    return List.of(value);
  }

  @Override
  public String sum(List<String> totals, ColumnType argument) {
    return totals.get(0);
  }

  @Override
  public String average(String sum, String count, ColumnType result) {
    return "mean(" + sum + ", " + count + ")";
  }

  @Override
  public String settled(String constant) {
    return constant;
  }

  @Override
  public String declared(String value, ColumnType type) {
    return value;
  }

  @Override
  public boolean isSessionFree(ColumnType type) {
    return true;
  }

  @Override
  public Optional<String> objection(Expr.Template template, Function<Expr.Ref, ColumnType> types) {
    return Optional.empty();
  }

  @Override
  public String storedForm(String value) {
    return "stored_form(" + value + ")";
  }

  @Override
  public String digest(String values) {
    return "tag(" + values + ")";
  }

  @Override
  public List<String> ordering(Order order) {
    return List.of(
        Stream.concat(order.group().stream().map(Value::sql), order.items().stream())
            .collect(joining(", ", "order(", ")")));
  }

  @Override
  public String firstOfEach(
      String groups, String table, List<String> inGroup, Order order, Limit limit) {
    return "FROM %s g JOIN (%s r%s ORDER BY %s%s) r"
        .formatted(
            groups,
            table,
            clause(" WHERE ", inGroup),
            String.join(", ", order.items()),
            limit.sql());
  }

  @Override
  public String spread(
      Value value, String count, UnaryOperator<String> total, boolean sample, boolean root) {
    return "spread(%s, %s, %s)"
        .formatted(count, total.apply(value.sql()), total.apply(value.sql() + " * " + value.sql()));
  }

  @Override
  public Optional<String> clockType(String function, boolean hasBrackets) {
    return Optional.of("TIMESTAMP WITH TIME ZONE")
        .filter(type -> function.equals("CURRENT_TIMESTAMP"));
  }
}
