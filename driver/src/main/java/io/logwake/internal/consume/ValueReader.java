package io.logwake.internal.consume;

import io.logwake.api.Row;
import java.nio.ByteBuffer;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Takes one column's values out of a result, as the types that {@link Row} lists. */
interface ValueReader {
  @Nullable Object read(ResultSet row, int column) throws SQLException;

  static ValueReader of(ResultSetMetaData columns, int column) throws SQLException {
    String name = columns.getColumnTypeName(column);
    // The drivers report these under the JDBC type of something else.
    return switch (name) {
      case "bool" -> ResultSet::getObject;
      case "uuid", "UUID" -> as(UUID.class);
      case "timestamptz" -> as(OffsetDateTime.class);
      case "time" -> ValueReader::postgresTime;
      case "timetz" -> ValueReader::postgresZonedTime;
      case "money" -> ResultSet::getString;
      default ->
          name.startsWith("ROW") && !name.endsWith("ARRAY")
              ? ValueReader::fields
              : of(columns.getColumnType(column));
    };
  }

  private static ValueReader of(int type) {
    return switch (type) {
      case Types.BOOLEAN, Types.INTEGER, Types.BIGINT, Types.REAL, Types.FLOAT, Types.DOUBLE ->
          ResultSet::getObject;
      case Types.TINYINT, Types.SMALLINT -> as(Integer.class);
      case Types.NUMERIC, Types.DECIMAL -> ValueReader::decimal;
      case Types.DATE -> as(LocalDate.class);
      case Types.TIME -> as(LocalTime.class);
      case Types.TIMESTAMP -> as(LocalDateTime.class);
      case Types.TIME_WITH_TIMEZONE -> as(OffsetTime.class);
      case Types.TIMESTAMP_WITH_TIMEZONE -> as(OffsetDateTime.class);
      // A stored Java object stays bytes, since deserializing it would run its writer's code.
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB, Types.JAVA_OBJECT ->
          ResultSet::getBytes;
      case Types.ARRAY -> ValueReader::array;
      default -> ResultSet::getString;
    };
  }

  private static ValueReader as(Class<?> type) {
    return (row, column) -> row.getObject(column, type);
  }

  /** {@code 24:00} is the day's last nanosecond. In binary form pgjdbc cannot read it. */
  private static @Nullable Object postgresTime(ResultSet row, int column) throws SQLException {
    try {
      return row.getObject(column, LocalTime.class);
    } catch (DateTimeException endOfDay) {
      return LocalTime.MAX;
    }
  }

  /** The same with its offset, which in text form pgjdbc drops. */
  private static @Nullable Object postgresZonedTime(ResultSet row, int column) throws SQLException {
    try {
      OffsetTime time = row.getObject(column, OffsetTime.class);
      return OffsetTime.MAX.equals(time)
          ? LocalTime.MAX.atOffset(
              ZoneOffset.of(row.getString(column).substring("24:00:00".length())))
          : time;
    } catch (DateTimeException endOfDay) {
      int secondsWest = ByteBuffer.wrap(row.getBytes(column)).getInt(Long.BYTES);
      return LocalTime.MAX.atOffset(ZoneOffset.ofTotalSeconds(-secondsWest));
    }
  }

  private static @Nullable Object decimal(ResultSet row, int column) throws SQLException {
    try {
      return row.getBigDecimal(column);
    } catch (SQLException notFinite) {
      return Double.valueOf(row.getString(column));
    }
  }

  private static @Nullable Object array(ResultSet row, int column) throws SQLException {
    Array array = row.getArray(column);
    if (array == null) {
      return null;
    }
    // Taken first, since pgjdbc reads the elements through the same object.
    String text = row.getString(column);
    List<@Nullable Object> values = new ArrayList<>();
    try (ResultSet elements = array.getResultSet()) {
      while (elements.next()) {
        values.add(of(elements.getMetaData(), 2).read(elements, 2));
      }
    }
    return new Elements(values, text);
  }

  private static @Nullable Object fields(ResultSet row, int column) throws SQLException {
    try (ResultSet fields = row.getObject(column, ResultSet.class)) {
      if (fields == null || !fields.next()) {
        return null;
      }
      List<@Nullable Object> values = new ArrayList<>();
      for (int i = 1; i <= fields.getMetaData().getColumnCount(); i++) {
        values.add(of(fields.getMetaData(), i).read(fields, i));
      }
      return new Elements(values, row.getString(column));
    }
  }

  /** An array, whose text keeps what a list cannot: PostgreSQL's lower bounds. */
  final class Elements extends AbstractList<@Nullable Object> {
    private final List<@Nullable Object> values;
    private final String text;

    private Elements(List<@Nullable Object> values, String text) {
      this.values = values;
      this.text = text;
    }

    @Override
    public @Nullable Object get(int index) {
      return values.get(index);
    }

    @Override
    public int size() {
      return values.size();
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
