package io.logwake.harness;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads values as text that is equal exactly when the values are; SQL's NULL reads as null. */
public final class Cells {
  /** pgjdbc spells these in more than one way, or, for numeric, with a scale that matters. */
  private static final Set<String> POSTGRES_TYPES = Set.of("bool", "float4", "float8", "numeric");

  /** pgjdbc takes a column's default for a part of its type. */
  private static final Map<String, String> SERIALS =
      Map.of("smallserial", "int2", "serial", "int4", "bigserial", "int8");

  private Cells() {}

  public static List<List<String>> rows(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      rows.add(row(result, 1, result.getMetaData().getColumnCount()));
    }
    return rows;
  }

  public static List<String> row(ResultSet result, int first, int count) throws SQLException {
    List<String> row = new ArrayList<>();
    for (int column = first; column < first + count; column++) {
      row.add(cell(result, column));
    }
    return row;
  }

  private static String cell(ResultSet result, int column) throws SQLException {
    String type = result.getMetaData().getColumnTypeName(column);
    if (POSTGRES_TYPES.contains(type) && result.getString(column) == null) {
      return null;
    }
    return switch (type) {
      case "bool" -> result.getBoolean(column) ? "TRUE" : "FALSE";
      case "float4" -> Float.toString(result.getFloat(column));
      case "float8" -> Double.toString(result.getDouble(column));
      case "numeric" -> finite(result.getString(column), BigDecimal::toPlainString);
      default -> standardCell(result, column);
    };
  }

  private static String standardCell(ResultSet result, int column) throws SQLException {
    return switch (result.getMetaData().getColumnType(column)) {
      case Types.BINARY, Types.VARBINARY, Types.BLOB, Types.JAVA_OBJECT ->
          Optional.ofNullable(result.getBytes(column)).map(HexFormat.of()::formatHex).orElse(null);
      case Types.BOOLEAN ->
          result.getString(column) == null ? null : result.getBoolean(column) ? "TRUE" : "FALSE";
      case Types.NUMERIC, Types.DECIMAL -> shortest(result.getString(column));
      default -> result.getString(column);
    };
  }

  /** A decimal number without trailing zeros. */
  public static String shortest(String number) {
    return finite(number, value -> value.stripTrailingZeros().toPlainString());
  }

  private static String finite(String number, Function<BigDecimal, String> spelling) {
    boolean finite = number != null && Character.isDigit(number.charAt(number.length() - 1));
    return finite ? spelling.apply(new BigDecimal(number)) : number;
  }

  public static String join(List<String> row) {
    return row.stream().map(cell -> cell == null ? "NULL" : cell).collect(joining(","));
  }

  /** How often each row occurs. */
  public static Map<List<String>, Long> bag(List<List<String>> rows) {
    return rows.stream()
        .collect(Collectors.groupingBy(row -> row, HashMap::new, Collectors.counting()));
  }

  /** Each column's name and full type. */
  public static List<String> columns(ResultSetMetaData columns) throws SQLException {
    List<String> described = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      described.add(
          columns.getColumnLabel(i)
              + " "
              + SERIALS.getOrDefault(columns.getColumnTypeName(i), columns.getColumnTypeName(i))
              + " "
              + columns.getPrecision(i)
              + " "
              + columns.getScale(i));
    }
    return described;
  }
}
