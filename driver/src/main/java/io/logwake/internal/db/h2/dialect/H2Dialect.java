package io.logwake.internal.db.h2.dialect;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Limit;
import io.logwake.internal.sql.render.Dialect;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.value.Value;

/** H2's SQL. */
record H2Dialect(org.h2.engine.Mode mode) implements Dialect {
  /**
   * These name the construct in the error. H2 itself has the last word, when the view is created.
   */
  private static final Set<String> VOLATILE_WORDS =
      H2Syntax.words(
          """
          CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP SYSDATE
          SYSTIMESTAMP CURRENT_USER SESSION_USER SYSTEM_USER USER CURRENT_ROLE CURRENT_SCHEMA
          CURRENT_CATALOG CURRENT_PATH ROWNUM _ROWID_ NEXTVAL CURRVAL""");

  private static final Set<String> VOLATILE_FUNCTIONS =
      H2Syntax.words(
          """
          NOW CURDATE CURTIME GETDATE RAND RANDOM SECURE_RAND RANDOM_UUID UUID GEN_RANDOM_UUID
          NEWID SYS_GUID SET SESSION_ID TRANSACTION_ID DATABASE SCHEMA DATABASE_PATH AUTOCOMMIT
          READONLY LOCK_MODE LOCK_TIMEOUT MEMORY_FREE MEMORY_USED DISK_SPACE_USED FILE_READ
          FILE_WRITE CSVWRITE ABORT_SESSION CANCEL_SESSION LAST_INSERT_ID LASTVAL IDENTITY
          SCOPE_IDENTITY IDENTITY_VAL_LOCAL NEWSEQUENTIALID H2VERSION ESTIMATED_ENVELOPE
          DATA_TYPE_SQL DB_OBJECT_ID DB_OBJECT_SQL DB_OBJECT_SIZE""");

  private static final Set<String> TAKE_A_FIELD =
      Set.of("EXTRACT", "DATE_TRUNC", "DATEADD", "DATEDIFF", "TIMESTAMPADD", "TIMESTAMPDIFF");

  private static final Set<String> FLOATING = Set.of("REAL", "DOUBLE PRECISION", "DECFLOAT");
  private static final Pattern UNINDEXABLE = Pattern.compile("LARGE OBJECT|\\bNULL\\b");

  /** The scale of an array or a row says nothing of its elements. */
  private static final Pattern NESTED_FRACTION = Pattern.compile("(NUMERIC|DECIMAL)\\(\\d+, [1-9]");

  /**
   * A type by the name that JDBC gives it.
   *
   * @param rescaled whether each decimal has been given the type's scale
   */
  static ColumnType type(
      String name, int precision, int scale, boolean collated, boolean rescaled) {
    boolean loose =
        name.contains("IGNORECASE")
            || (!rescaled && (hasFraction(name, scale) || NESTED_FRACTION.matcher(name).find()))
            || name.contains("WITH TIME ZONE")
            || (collated && name.contains("CHARACTER"));
    return new ColumnType(name, precision, scale, !UNINDEXABLE.matcher(name).find(), loose);
  }

  private static boolean hasFraction(String type, int scale) {
    return scale > 0 && (type.equals("NUMERIC") || type.equals("DECIMAL"));
  }

  @Override
  public boolean has(Trait trait) {
    return H2Syntax.SYNTAX.has(trait);
  }

  @Override
  public boolean isAggregate(String function) {
    return org.h2.expression.aggregate.Aggregate.getAggregateType(function) != null;
  }

  @Override
  public boolean isVolatile(String function, boolean hasBrackets) {
    return VOLATILE_WORDS.contains(function)
        || (hasBrackets && VOLATILE_FUNCTIONS.contains(function));
  }

  @Override
  public boolean takesWord(String function, int argument) {
    int convertsType = mode.swapConvertFunctionParameters ? 0 : 1;
    return function.equals("CONVERT")
        ? argument == convertsType
        : argument == 0 && TAKE_A_FIELD.contains(function);
  }

  @Override
  public boolean groupsByOrdinal() {
    return mode.groupByColumnIndex;
  }

  @Override
  public boolean sharesMaintenance() {
    return false;
  }

  @Override
  public List<String> indexes(Access access, List<Value> columns) {
    return access == Access.EXTREME || columns.isEmpty()
        ? List.of()
        : List.of(columns.stream().map(Value::sql).collect(joining(", ", "(", ")")));
  }

  @Override
  public List<String> same(List<Value> stored, List<String> probe) {
    return IntStream.range(0, stored.size())
        .mapToObj(i -> stored.get(i).sql() + " IS NOT DISTINCT FROM " + probe.get(i))
        .toList();
  }

  /** H2 reads in an index's order only if ORDER BY names its columns from the first. */
  @Override
  public String extreme(
      String from, List<String> conditions, List<Value> group, Value value, boolean greatest) {
    String order =
        Stream.concat(group.stream(), Stream.of(value))
            .map(column -> column.sql() + (greatest ? " DESC" : ""))
            .collect(joining(", "));
    return "(SELECT %s FROM %s WHERE %s ORDER BY %s FETCH FIRST ROW ONLY)"
        .formatted(value.sql(), from, all(conditions, List.of()), order);
  }

  @Override
  public String settled(String constant) {
    return constant;
  }

  @Override
  public String declared(String value, ColumnType type) {
    if (!isAlteredInPassing(type)) {
      return value;
    }
    String length = type.name().equals("CHARACTER") ? "(" + type.precision() + ")" : "";
    return "CAST(" + value + " AS " + type.name() + length + ")";
  }

  @Override
  public boolean isSessionFree(ColumnType type) {
    return !type.name().toUpperCase(Locale.ROOT).contains("TIME");
  }

  /**
   * H2 would order an inner join by row counts, and keep a plan made while the tables were empty.
   * It never reorders LEFT JOINs, so those are used, and rows without a match are filtered out.
   */
  @Override
  public String join(List<Joined> tables) {
    StringBuilder sql =
        new StringBuilder("FROM " + tables.get(0).table() + " " + tables.get(0).alias());
    List<String> matched = List.of();
    for (Joined table : tables.subList(1, tables.size())) {
      String on = all(matched, table.conditions());
      sql.append(" LEFT JOIN %s %s ON %s".formatted(table.table(), table.alias(), on));
      matched = List.of(isMatch(table));
    }
    return sql + " WHERE " + all(matched, tables.get(0).conditions());
  }

  /** A missing row has row id 0, and so has the one whose integer primary key is 0. */
  private static String isMatch(Joined table) {
    String alias = table.alias();
    if (table.weighted()) {
      // Adding 0 keeps H2 from pushing the test into the derived table.
      return alias + ".w + 0 IS NOT NULL";
    }
    return table.columns().isEmpty()
        ? alias + "._ROWID_ <> 0"
        : table.columns().stream()
            .map(column -> alias + "." + column)
            .collect(joining(", ", "(" + alias + "._ROWID_ <> 0 OR NOT (ROW(", ") IS NULL))"));
  }

  private static String all(List<String> first, List<String> second) {
    return first.isEmpty() && second.isEmpty()
        ? "TRUE"
        : Stream.concat(first.stream(), second.stream()).collect(joining(" AND "));
  }

  /** A sum of decimals has the largest scale among them, so the scales are counted. */
  @Override
  public List<String> summands(String value, ColumnType type) {
    return hasFraction(type.name(), type.scale())
        ? List.of(value, "CAST(logwake.scale_mark(" + value + ") AS NUMERIC(30000))")
        : dividendSummands(value, type);
  }

  @Override
  public String sum(List<String> totals, ColumnType argument) {
    String name = argument.name();
    if (name.startsWith("INTERVAL")) {
      String widest =
          name.equals("INTERVAL SECOND")
              ? name + "(18, 9)"
              : name.replaceFirst("^INTERVAL \\w+", "$0(18)").replace("TO SECOND", "TO SECOND(9)");
      return "CAST(" + average(totals.get(0), "1", argument) + " AS " + widest + ")";
    }
    return hasFraction(name, argument.scale())
        ? "logwake.in_largest_scale(" + String.join(", ", totals) + ")"
        : dividend(totals, argument);
  }

  /** Floating-point values are added as exact decimals, and NaN and the infinities are counted. */
  @Override
  public List<String> dividendSummands(String value, ColumnType type) {
    if (type.name().startsWith("INTERVAL")) {
      return List.of("CAST(logwake.interval_units(" + value + ") AS NUMERIC(40))");
    }
    if (FLOATING.contains(type.name())) {
      String exact =
          "CAST("
              + (type.name().equals("REAL") ? "logwake.exact_value(" + value + ")" : value)
              + " AS DECFLOAT)";
      String plus = "CAST('Infinity' AS " + type.name() + ")";
      String minus = "CAST('-Infinity' AS " + type.name() + ")";
      // H2 sorts NaN above all else. It counts as both infinities, whose sum is NaN too.
      return List.of(
          "CASE WHEN %1$s > %2$s AND %1$s < %3$s THEN %4$s END"
              .formatted(value, minus, plus, exact),
          "CASE WHEN %s >= %s THEN 1 END".formatted(value, plus),
          "CASE WHEN %1$s = %2$s OR %1$s > %3$s THEN 1 END".formatted(value, minus, plus));
    }
    return List.of(
        switch (type.name()) {
          case "BOOLEAN" -> "CAST(" + value + " AS INTEGER)";
          case "BIGINT" -> "CAST(" + value + " AS NUMERIC(19))";
          default -> value;
        });
  }

  @Override
  public String dividend(List<String> totals, ColumnType argument) {
    if (totals.size() == 1) {
      return totals.get(0);
    }
    return ("CASE WHEN %2$s > 0 AND %3$s > 0 THEN CAST('NaN' AS DECFLOAT)"
            + " WHEN %2$s > 0 THEN CAST('Infinity' AS DECFLOAT)"
            + " WHEN %3$s > 0 THEN CAST('-Infinity' AS DECFLOAT) ELSE %1$s END")
        .formatted(totals.get(0), totals.get(1), totals.get(2));
  }

  @Override
  public String average(String sum, String count, ColumnType result) {
    if (result.name().equals("DOUBLE PRECISION")) {
      return "CAST(" + sum + " AS DOUBLE PRECISION) / CAST(" + count + " AS DOUBLE PRECISION)";
    }
    return "logwake.mean(%s, %s, %s, %s, %s)"
        .formatted(sum, count, Name.literal(result.name()), result.precision(), result.scale());
  }

  /** H2 trims a CHAR on the way. */
  @Override
  public boolean isAlteredInPassing(ColumnType type) {
    return type.name().equals("CHARACTER")
        || (type.name().contains("CHARACTER(") && !type.name().startsWith("ENUM"));
  }

  @Override
  public Optional<String> objection(Expr.Template template, Function<Expr.Ref, ColumnType> types) {
    Set<String> enums = new HashSet<>();
    for (int i = 0; i < template.arguments().size(); i++) {
      if (template.arguments().get(i) instanceof Expr.Ref column) {
        String type = types.apply(column).name();
        if (type.startsWith("ENUM") && template.inputs().size() > 1) {
          enums.add(type);
        }
      }
    }
    // H2 searches an index by the other type's numbering, so the result depends on the join order.
    return enums.size() > 1
        ? Optional.of("comparing different ENUM types without a cast")
        : Optional.empty();
  }

  @Override
  public String storedForm(String value) {
    return "logwake.stored_form(" + value + ")";
  }

  /** H2 first reads a recursive CTE's columns as strings, which compare with a UUID. */
  @Override
  public String digest(String values) {
    return "CAST(SUBSTRING(" + storedForm("ROW(" + values + ")") + " FROM 1 FOR 16) AS UUID)";
  }

  @Override
  public List<String> ordering(Order order) {
    return Stream.concat(order.group().stream(), order.columns().stream())
            .allMatch(column -> column.type().indexable())
        ? List.of("(" + byGroup(order, "") + ")")
        : List.of();
  }

  /** H2 reads in an index's order only if ORDER BY names its columns from the first. */
  private static String byGroup(Order order, String direction) {
    return Stream.concat(
            order.group().stream().map(column -> column.sql() + direction), order.items().stream())
        .collect(joining(", "));
  }

  @Override
  public String nth(String value, String from, Order order, int offset) {
    return "(SELECT %s %s ORDER BY %s OFFSET %s ROWS FETCH FIRST ROW ONLY)"
        .formatted(value, from, byGroup(order, order.directions().get(0)), offset);
  }

  /**
   * H2 has no LATERAL, so an array passes on the rows' ids. An array is short, so the rows that tie
   * with those are looked up by their values.
   */
  @Override
  public String firstOfEach(
      String groups, String table, List<String> inGroup, Order order, Limit limit) {
    String first =
        ("FROM (SELECT ARRAY(SELECT r._ROWID_ FROM %2$s r WHERE %3$s ORDER BY %4$s FETCH FIRST %5$s ROWS ONLY) AS ids FROM %1$s g) g"
                + " LEFT JOIN SYSTEM_RANGE(1, %5$s) i(n) ON i.n <= CARDINALITY(g.ids)"
                + " LEFT JOIN %2$s r USE INDEX () ON r._ROWID_ = g.ids[i.n] WHERE r._ROWID_ + 0 <> 0")
            .formatted(groups, table, all(inGroup, List.of()), byGroup(order, ""), limit.count());
    if (!limit.withTies()) {
      return first;
    }
    List<Value> key =
        Stream.concat(order.group().stream(), order.columns().stream()).distinct().toList();
    return "FROM (SELECT DISTINCT %s %s) g LEFT JOIN %s r ON %s WHERE r._ROWID_ + 0 <> 0"
        .formatted(
            key.stream().map(Value::sql).collect(joining(", ")),
            first,
            table,
            all(
                same(key, key.stream().map(column -> column.sql().replace("r.", "g.")).toList()),
                List.of()));
  }

  /** H2 takes each value as a double, and gives 0 for a population of one whatever that is. */
  @Override
  public String spread(
      Value value, String count, UnaryOperator<String> total, boolean sample, boolean root) {
    List<String> summands =
        dividendSummands(
            "CAST(" + value.sql() + " AS DOUBLE PRECISION)",
            type("DOUBLE PRECISION", 53, 0, false, false));
    List<String> totals = summands.stream().map(total).toList();
    String variance =
        ("CASE WHEN %1$s = 1 THEN CAST(%2$s AS DOUBLE PRECISION) WHEN %3$s > 0 OR %4$s > 0 THEN CAST('NaN' AS DOUBLE PRECISION)"
                + " WHEN %1$s > 1 THEN CAST(%1$s * %6$s - %5$s * %5$s AS DOUBLE PRECISION) / CAST(%1$s * (%1$s - %7$s) AS DOUBLE PRECISION) END")
            .formatted(
                count,
                sample ? "NULL" : "0",
                totals.get(1),
                totals.get(2),
                totals.get(0),
                total.apply(summands.get(0) + " * " + summands.get(0)),
                sample ? 1 : 0);
    return root ? "SQRT(" + variance + ")" : variance;
  }

  @Override
  public Optional<String> clockType(String function, boolean hasBrackets) {
    return Optional.ofNullable(
        switch (function) {
          case "CURRENT_DATE" -> "DATE";
          case "CURDATE" -> hasBrackets ? "DATE" : null;
          case "LOCALTIMESTAMP" -> "TIMESTAMP";
          case "NOW" -> hasBrackets ? "TIMESTAMP" : null;
          case "CURRENT_TIMESTAMP" -> "TIMESTAMP WITH TIME ZONE";
          default -> null;
        });
  }

  @Override
  public boolean windowsHideIndexes() {
    return true;
  }

  @Override
  public String typedAverage(String sum, String count, ColumnType result) {
    String size =
        switch (result.name()) {
          case "NUMERIC", "DECIMAL" -> "(" + result.precision() + ", " + result.scale() + ")";
          case "DECFLOAT" -> "(" + result.precision() + ")";
          default -> "";
        };
    return "CAST(" + average(sum, count, result) + " AS " + result.name() + size + ")";
  }
}
