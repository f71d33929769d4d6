package io.logwake.internal.db.postgres.dialect;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Limit;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.value.Value;

/**
 * PostgreSQL's SQL. No index serves IS NOT DISTINCT FROM, and a B-tree refuses a long value, so
 * groups are found by a hash of their columns.
 */
public record PostgresDialect() implements Dialect {
  private static final Set<String> VOLATILE_WORDS =
      Token.words(
          "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP "
              + "CURRENT_USER SESSION_USER SYSTEM_USER USER CURRENT_ROLE CURRENT_SCHEMA "
              + "CURRENT_CATALOG CTID XMIN XMAX CMIN CMAX TABLEOID");
  private static final Set<String> AGGREGATES =
      Token.words(
          "COUNT SUM AVG MIN MAX STRING_AGG ARRAY_AGG BOOL_AND BOOL_OR JSON_ARRAYAGG "
              + "JSON_OBJECTAGG");

  /** Types whose values always fit a B-tree. */
  private static final Pattern SHORT =
      Pattern.compile(
          "smallint|integer|bigint|oid|boolean|real|double precision|money|uuid|date|(time|interval)[^\\[]*|inet|cidr|macaddr8?|numeric\\(.*\\)|character( varying)?\\(\\d\\d?\\)");

  private static final Pattern TEXT =
      Pattern.compile("text|bpchar|character( varying)?(\\(\\d+\\))?");
  private static final Pattern SESSION_FREE =
      Pattern.compile(
          "smallint|integer|bigint|boolean|uuid|jsonb|numeric(\\(.*\\))?|" + TEXT.pattern());

  /** Text up to this length fits a B-tree beside a hash. */
  private static final int SHORT_BYTES = 2_000;

  @Override
  public boolean has(Trait trait) {
    return PostgresSyntax.SYNTAX.has(trait);
  }

  @Override
  public boolean isAggregate(String function) {
    return AGGREGATES.contains(function);
  }

  @Override
  public boolean isVolatile(String function, boolean hasBrackets) {
    return VOLATILE_WORDS.contains(function);
  }

  @Override
  public boolean takesWord(String function, int argument) {
    return Set.of("EXTRACT", "XMLELEMENT", "XMLPI").contains(function)
        ? argument == 0
        : function.equals("NORMALIZE") && argument == 1;
  }

  @Override
  public boolean groupsByOrdinal() {
    return true;
  }

  @Override
  public boolean sharesMaintenance() {
    return true;
  }

  /** A hash that is equal for equal values, NULL included. */
  public static String hash(List<String> values) {
    return "pg_catalog.hash_record(ROW(" + String.join(", ", values) + "))";
  }

  private static List<String> hashed(List<Value> columns) {
    return columns.isEmpty() ? List.of() : List.of(hash(columns.stream().map(Value::sql).toList()));
  }

  private static boolean is(Pattern kind, Value value) {
    return kind.matcher(value.type().name()).matches();
  }

  @Override
  public List<String> indexes(Access access, List<Value> columns) {
    if (columns.isEmpty()) {
      return List.of();
    }
    return switch (access) {
      case GROUP -> List.of("(" + hashed(columns).get(0) + ")");
      case EQUALITY -> {
        List<String> fitting =
            columns.stream().filter(column -> is(SHORT, column)).map(Value::sql).limit(6).toList();
        yield List.of(
            fitting.isEmpty()
                ? "USING hash (" + columns.get(0).sql() + ")"
                : "(" + String.join(", ", fitting) + ")");
      }
      case EXTREME ->
          extremeIndexes(
              hashed(columns.subList(0, columns.size() - 1)), columns.get(columns.size() - 1));
      case GROUPING -> List.of();
    };
  }

  private static List<String> extremeIndexes(List<String> group, Value value) {
    String ordered =
        Stream.concat(group.stream(), Stream.of(value.sql())).collect(joining(", ", "(", ")"));
    String unordered = "(" + (group.isEmpty() ? "(0)" : group.get(0)) + ")";
    Optional<String> fits = fits(value);
    if (fits.isPresent()) {
      return List.of(ordered + " WHERE " + fits.get(), unordered + " WHERE NOT " + fits.get());
    }
    return is(SHORT, value) || value.type().name().equals("numeric")
        ? List.of(ordered)
        : group.isEmpty() ? List.of() : List.of(unordered);
  }

  /** For text of any length, a condition that it fits a B-tree. */
  private static Optional<String> fits(Value value) {
    return Optional.of("pg_catalog.octet_length(" + value.sql() + ") <= " + SHORT_BYTES)
        .filter(c -> is(TEXT, value) && !is(SHORT, value));
  }

  @Override
  public String extreme(
      String from, List<String> conditions, List<Value> group, Value value, boolean greatest) {
    String select = "(SELECT " + value.sql() + " FROM " + from + " WHERE " + all(conditions);
    String first = " ORDER BY 1" + (greatest ? " DESC" : "") + " LIMIT 1)";
    String either = "(SELECT * FROM (%1$s AND %2$s%3$s UNION ALL %1$s AND NOT %2$s%3$s) e%3$s";
    return fits(value).map(fits -> either.formatted(select, fits, first)).orElse(select + first);
  }

  @Override
  public List<String> same(List<Value> stored, List<String> probe) {
    List<String> conditions = new ArrayList<>();
    List<Integer> hashable =
        IntStream.range(0, stored.size())
            .filter(i -> stored.get(i).type().indexable())
            .boxed()
            .toList();
    if (!hashable.isEmpty()) {
      conditions.add(
          hash(hashable.stream().map(i -> stored.get(i).sql()).toList())
              + " = "
              + hash(hashable.stream().map(probe::get).toList()));
    }
    for (int i = 0; i < stored.size(); i++) {
      Value value = stored.get(i);
      // Another type's own = need not be on the search path, but rows compare as GROUP BY does.
      conditions.add(
          is(SHORT, value) || is(SESSION_FREE, value)
              ? value.sql() + " IS NOT DISTINCT FROM " + probe.get(i)
              : "pg_catalog.record_eq(ROW(" + value.sql() + "), ROW(" + probe.get(i) + "))");
    }
    return conditions;
  }

  /** The planner flattens these subqueries, unless a small run makes each a lookup by an OFFSET. */
  @Override
  public String join(List<Joined> tables) {
    StringBuilder sql =
        new StringBuilder("FROM " + tables.get(0).table() + " " + tables.get(0).alias());
    for (Joined table : tables.subList(1, tables.size())) {
      sql.append(
          " JOIN LATERAL (SELECT * FROM %s %s WHERE %s) %2$s ON TRUE"
              .formatted(table.table(), table.alias(), all(table.conditions())));
    }
    return sql + " WHERE " + all(tables.get(0).conditions());
  }

  private static String all(List<String> conditions) {
    return conditions.isEmpty() ? "TRUE" : String.join(" AND ", conditions);
  }

  @Override
  public List<String> summands(String value, ColumnType type) {
    return ReversibleSum.summands(value, type);
  }

  @Override
  public String sum(List<String> totals, ColumnType argument) {
    return ReversibleSum.sum(totals, argument);
  }

  @Override
  public String average(String sum, String count, ColumnType result) {
    String type = result.name().equals("numeric") ? "numeric" : "double precision";
    return "(" + sum + ") / CAST(" + count + " AS " + type + ")";
  }

  /** A string or NULL takes its type from its context, but from there on it is text. */
  @Override
  public String settled(String constant) {
    List<Token> tokens =
        Lexer.tokens(constant, PostgresSyntax.SYNTAX).stream()
            .filter(t -> !t.opens() && !t.closes())
            .toList();
    boolean untyped =
        tokens.size() == 1
            && (tokens.get(0).is("NULL") || tokens.get(0).kind() == Token.Kind.STRING);
    return untyped ? "CAST(" + constant + " AS text)" : constant;
  }

  @Override
  public String declared(String value, ColumnType type) {
    return type.name().contains("(") || type.name().startsWith("interval ")
        ? "CAST(" + value + " AS " + type.name() + ")"
        : value;
  }

  @Override
  public boolean isSessionFree(ColumnType type) {
    return SESSION_FREE.matcher(type.name()).matches();
  }

  @Override
  public Optional<String> objection(Expr.Template template, Function<Expr.Ref, ColumnType> types) {
    return Optional.empty();
  }

  /** A UUID is short enough for a B-tree, which takes many equal values better than a hash does. */
  @Override
  public String digest(String values) {
    return "CAST(pg_catalog.encode(pg_catalog.substr(pg_catalog.sha256(pg_catalog.convert_to(CAST(ROW("
        + values
        + ") AS text), pg_catalog.getdatabaseencoding())), 1, 16), 'hex') AS uuid)";
  }

  /**
   * The index ends before a column that may be too long, and only its ties are then sorted. If that
   * is the first, the few rows with a long value have an index of their own.
   */
  @Override
  public List<String> ordering(Order order) {
    Optional<String> fits = startsShort(order);
    List<String> items = new ArrayList<>(hashed(hashable(order.group())));
    int group = items.size();
    IntStream.range(0, Math.min(order.columns().size(), 6))
        .takeWhile(i -> isShort(order.columns().get(i)) || (i == 0 && fits.isPresent()))
        .forEach(i -> items.add(order.items().get(i)));
    String ordered = "(" + String.join(", ", items) + ")";
    if (fits.isPresent()) {
      String unordered = "(" + (group == 0 ? "(0)" : items.get(0)) + ")";
      return List.of(ordered + " WHERE " + fits.get(), unordered + " WHERE NOT " + fits.get());
    }
    return items.size() == group ? List.of() : List.of(ordered);
  }

  /** Whether a value always fits a B-tree. */
  public static boolean isShort(Value value) {
    return is(SHORT, value) || value.type().name().equals("numeric");
  }

  private static List<Value> hashable(List<Value> columns) {
    return columns.stream().filter(column -> column.type().indexable()).toList();
  }

  /** For an order that starts with text of any length, a condition that this fits a B-tree. */
  private static Optional<String> startsShort(Order order) {
    return order.columns().stream()
        .limit(1)
        .filter(first -> fits(first).isPresent())
        .map(first -> "COALESCE(pg_catalog.octet_length(" + first.sql() + "), 0) <= " + SHORT_BYTES)
        .findFirst();
  }

  @Override
  public String leading(String table, Order order, Limit limit) {
    return leading(table, List.of(), order, limit);
  }

  private static String leading(String table, List<String> inGroup, Order order, Limit limit) {
    Optional<String> fits = startsShort(order);
    if (fits.isEmpty() || limit.count() == null) {
      return table;
    }
    String count =
        limit.offset() == null ? limit.count() : "(" + limit.count() + " + " + limit.offset() + ")";
    return "((SELECT * FROM %1$s r WHERE %2$s AND %3$s ORDER BY %4$s%5$s) UNION ALL SELECT * FROM %1$s r WHERE %2$s AND NOT %3$s)"
        .formatted(
            table,
            all(inGroup),
            fits.get(),
            String.join(", ", order.items()),
            new Limit(null, count, limit.withTies()).sql());
  }

  @Override
  public String firstOfEach(
      String groups, String table, List<String> inGroup, Order order, Limit limit) {
    return "FROM %s g, LATERAL (SELECT * FROM %s r WHERE %s ORDER BY %s%s) r"
        .formatted(
            groups,
            leading(table, inGroup, order, limit),
            all(inGroup),
            String.join(", ", order.items()),
            limit.sql());
  }

  @Override
  public String spread(
      Value value, String count, UnaryOperator<String> total, boolean sample, boolean root) {
    List<String> summands = summands(value.sql(), value.type());
    List<String> totals = summands.stream().map(total).toList();
    String squares = total.apply(summands.get(0) + " * " + summands.get(0));
    if (!value.type().isFloating()) {
      return "logwake.spread(%s, %s, %s, %s, %s)"
          .formatted(count, sum(totals, value.type()), squares, sample, root);
    }
    String sum =
        "CASE WHEN %s > 0 OR %s > 0 THEN 'NaN' ELSE %s END"
            .formatted(totals.get(1), totals.get(2), totals.get(0));
    return "CAST(logwake.spread(%s, %s, %s, %s, %s) AS double precision)"
        .formatted(count, sum, squares, sample, root);
  }

  @Override
  public Optional<String> clockType(String function, boolean hasBrackets) {
    return Optional.ofNullable(
        switch (function) {
          case "CURRENT_DATE" -> "DATE";
          case "LOCALTIMESTAMP" -> "TIMESTAMP";
          case "CURRENT_TIMESTAMP" -> "TIMESTAMP WITH TIME ZONE";
          case "NOW", "TRANSACTION_TIMESTAMP", "STATEMENT_TIMESTAMP" ->
              hasBrackets ? "TIMESTAMP WITH TIME ZONE" : null;
          default -> null;
        });
  }

  @Override
  public String storedForm(String value) {
    return "(CAST(ROW(" + value + ") AS text) COLLATE \"C\")";
  }
}
