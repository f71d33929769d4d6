package io.logwake.internal.cli.output;

import com.fasterxml.jackson.core.io.SerializedString;
import java.io.Serializable;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One value of a result as text, with what the formats need to know about it. */
public record ResultCell(Kind kind, String text) implements Serializable {
  static final ResultCell NULL = new ResultCell(Kind.NULL, "NULL");
  private static final int OBJECT_BYTES = 64;
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");

  /** How a value is written in JSON. */
  public enum Kind {
    NULL,
    BOOLEAN,
    NUMBER,
    TEXT,
    JSON
  }

  public static ResultCell of(String text) {
    return new ResultCell(Kind.TEXT, text);
  }

  public static List<String> labels(ResultSet rows) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    List<String> labels = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      labels.add(columns.getColumnLabel(i));
    }
    return labels;
  }

  /** Reads the row that {@code rows} stands on. */
  public static List<ResultCell> row(ResultSet rows) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    List<ResultCell> cells = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      cells.add(read(rows, columns, i));
    }
    return cells;
  }

  /** Roughly the memory that a row takes. */
  public static long bytes(List<ResultCell> row) {
    long bytes = OBJECT_BYTES;
    for (ResultCell cell : row) {
      bytes += OBJECT_BYTES + 2L * cell.text.length();
    }
    return bytes;
  }

  /** Reads a column of the current row. Numbers keep the database's own digits. */
  static ResultCell read(ResultSet row, ResultSetMetaData columns, int column) throws SQLException {
    String typeName = columns.getColumnTypeName(column);
    // PostgreSQL's driver reports a boolean as a bit.
    return switch ("bool".equals(typeName) ? Types.BOOLEAN : columns.getColumnType(column)) {
      case Types.BOOLEAN -> {
        boolean value = row.getBoolean(column);
        yield row.wasNull() ? NULL : new ResultCell(Kind.BOOLEAN, value ? "TRUE" : "FALSE");
      }
      case Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.NUMERIC,
          Types.DECIMAL,
          Types.REAL,
          Types.FLOAT,
          Types.DOUBLE ->
          number(row.getString(column));
      // A driver may report a UUID as binary.
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB, Types.JAVA_OBJECT ->
          "UUID".equalsIgnoreCase(typeName)
              ? orNull(Kind.TEXT, row.getString(column))
              : binary(row.getBytes(column));
      case Types.ARRAY -> array(row.getArray(column));
      default ->
          orNull(
              "JSON".equalsIgnoreCase(typeName) || "jsonb".equals(typeName) ? Kind.JSON : Kind.TEXT,
              row.getString(column));
    };
  }

  private static ResultCell orNull(Kind kind, @Nullable String text) {
    return text == null ? NULL : new ResultCell(kind, text);
  }

  /** NaN and the infinities are text, since JSON has no such numbers. */
  private static ResultCell number(@Nullable String text) {
    return orNull(
        text != null && JSON_NUMBER.matcher(text).matches() ? Kind.NUMBER : Kind.TEXT, text);
  }

  private static ResultCell binary(byte @Nullable [] bytes) {
    return bytes == null ? NULL : of(HexFormat.of().formatHex(bytes));
  }

  private static ResultCell array(@Nullable Array array) throws SQLException {
    if (array == null) {
      return NULL;
    }
    List<@Nullable Object> json = new ArrayList<>();
    try (ResultSet elements = array.getResultSet()) {
      ResultSetMetaData columns = elements.getMetaData();
      while (elements.next()) {
        json.add(read(elements, columns, 2).json());
      }
    }
    return new ResultCell(Kind.JSON, TerminalEscaper.json(json));
  }

  /** This value as an element or a field for {@link TerminalEscaper#json}. */
  @Nullable Object json() {
    return switch (kind) {
      case NULL -> null;
      case BOOLEAN -> Boolean.valueOf(text);
      case TEXT -> text;
      // In valid JSON a raw line break or tab can only be white space.
      case NUMBER, JSON ->
          new SerializedString(text.replace('\n', ' ').replace('\r', ' ').replace('\t', ' '));
    };
  }
}
