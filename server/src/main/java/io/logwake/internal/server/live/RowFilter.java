package io.logwake.internal.server.live;

import static java.util.stream.Collectors.joining;

import io.logwake.api.Column;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TypeRules;
import io.logwake.internal.retry.ConnectionLoss;
import io.logwake.internal.server.http.HttpRefusal;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The conditions that a client's rows must all meet. They follow its types and collations.
 *
 * @param conditions in the order of their columns
 */
record RowFilter(List<Condition> conditions) {
  /** As in a feed's ids, {@code \N} is NULL, and that very text gets one more backslash. */
  private static final Pattern LIKE_NULL = Pattern.compile("\\\\+N");

  /**
   * A column's equality with a value.
   *
   * @param value as the database spells it; null for {@code IS NULL}
   */
  record Condition(int column, @Nullable String value) {}

  /** Checks a query string's parameters. */
  static RowFilter of(SqlClient db, SourceShape shape, Map<String, String> parameters)
      throws HttpRefusal, SQLException {
    Map<Integer, Condition> conditions = new TreeMap<>();
    for (Map.Entry<String, String> parameter : parameters.entrySet()) {
      int column = shape.source().indexOf(parameter.getKey());
      if (column < 0) {
        throw new HttpRefusal(
            400,
            "There is no column '%s'; the columns are %s"
                .formatted(
                    parameter.getKey(),
                    shape.source().columns().stream().map(Column::name).collect(joining(", "))));
      }
      String text = parameter.getValue();
      String value =
          text.equals("\\N")
              ? null
              : spelled(
                  db, shape, column, LIKE_NULL.matcher(text).matches() ? text.substring(1) : text);
      if (conditions.put(column, new Condition(column, value)) != null) {
        throw repeated(parameter.getKey());
      }
    }
    return new RowFilter(List.copyOf(conditions.values()));
  }

  static HttpRefusal repeated(String column) {
    return new HttpRefusal(
        400, "Column '" + column + "' is given twice; a filter has one value for each column");
  }

  /** The database's own spelling also fixes a value such as {@code today}, which would drift. */
  private static String spelled(SqlClient db, SourceShape shape, int column, String text)
      throws HttpRefusal, SQLException {
    Column described = shape.source().columns().get(column);
    SourceShape.Field field = shape.fields().get(column);
    String name = "Column '%s' has type %s".formatted(described.name(), described.typeName());
    HttpRefusal incomparable =
        new HttpRefusal(
            400, name + ", which takes no filter but \\N; serve a view that casts it to text");
    if (field.comparand().isEmpty()) {
      throw incomparable;
    }
    String value = field.comparand().equals(TypeRules.WHOLE_NUMBER) ? withoutFraction(text) : text;
    try {
      return db.texts(
              "SELECT CAST(%1$s AS VARCHAR), %1$s = %1$s".formatted(parameter(field)),
              value,
              value,
              value)
          .get(0);
    } catch (SQLException e) {
      if (ConnectionLoss.shownBy(e) || ConnectionLoss.of(db.connection())) {
        throw e;
      }
      throw String.valueOf(e.getSQLState()).startsWith("42")
          ? incomparable
          : new HttpRefusal(
              400, name + ", and '" + text + "' is no value of that; write \\N for NULL");
    }
  }

  /** {@code 1.0} equals an integer, though no cast reads it as one. */
  private static String withoutFraction(String text) {
    try {
      return Long.toString(new BigDecimal(text).longValueExact());
    } catch (ArithmeticException | NumberFormatException notWhole) {
      return text;
    }
  }

  private static String parameter(SourceShape.Field field) {
    return "CAST(CAST(? AS VARCHAR) AS " + field.comparand() + ")";
  }

  /** A test that a column holds no value. {@code IS NULL} would hold for a row of NULLs too. */
  static String isNull(String column) {
    return column + " IS NOT DISTINCT FROM NULL";
  }

  /** As a condition over the columns' names, with a parameter for each of {@link #values}. */
  String sql(SourceShape shape, Function<SourceShape.Field, String> name) {
    StringJoiner all = new StringJoiner(" AND ").setEmptyValue("1 = 1");
    for (Condition condition : conditions) {
      SourceShape.Field field = shape.fields().get(condition.column());
      all.add(
          condition.value() == null
              ? isNull(name.apply(field))
              : name.apply(field) + " = " + parameter(field));
    }
    return all.toString();
  }

  Object[] values() {
    return conditions.stream().map(Condition::value).filter(Objects::nonNull).toArray();
  }
}
