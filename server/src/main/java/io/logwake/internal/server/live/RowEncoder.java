package io.logwake.internal.server.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.logwake.api.Column;
import io.logwake.api.Source;
import io.logwake.internal.connectors.ValueText;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TypeRules;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a result's rows as JSON that JavaScript reads without loss. Tables and records both pass
 * through it, since a client finds the row that a change means by comparing the two.
 */
final class RowEncoder {
  /** The database has accepted a JSON column's value, so nothing in it is too long or too deep. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

  private static final BigDecimal LARGEST_SAFE = BigDecimal.valueOf((1L << 53) - 1);

  /** A double gives back any decimal of so many digits, unless that is very near 0. */
  private static final int SAFE_DIGITS = 15;

  private static final int SAFE_SCALE = 300;

  private final SqlClient db;
  private final List<Column> columns;
  private final Map<String, TypeRules.ShortName> types = new HashMap<>();
  private final ByteArrayBuilder bytes = new ByteArrayBuilder();

  RowEncoder(SqlClient db, Source source) {
    this.db = db;
    columns = source.columns();
  }

  /** The current row, whose first value is in column {@code first}. */
  RowChange.Image image(ResultSet row, int first, boolean withKey)
      throws SQLException, IOException {
    return new RowChange.Image(
        object(row, first, false), withKey ? new String(object(row, first, true), UTF_8) : "");
  }

  private byte[] object(ResultSet row, int first, boolean keyOnly)
      throws SQLException, IOException {
    bytes.reset();
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      for (int i = 0; i < columns.size(); i++) {
        if (!keyOnly || columns.get(i).key()) {
          json.writeFieldName(columns.get(i).name());
          value(json, row, first + i, columns.get(i).typeName());
        }
      }
      json.writeEndObject();
    }
    return bytes.toByteArray();
  }

  private void value(JsonGenerator json, ResultSet row, int column, String typeName)
      throws SQLException, IOException {
    TypeRules.ShortName type = types.computeIfAbsent(typeName, db.types()::shortName);
    if (typeName.startsWith("ROW(") && !type.isArray()) {
      fields(json, row.getObject(column, ResultSet.class));
    } else if (type.isArray() && row.getMetaData().getColumnType(column) == Types.ARRAY) {
      elements(json, row.getArray(column));
    } else {
      switch (type.isArray() ? "text" : type.name()) {
        case "bool" -> ValueText.write(json, row.getObject(column));
        case "bytea" -> ValueText.write(json, row.getBytes(column));
        case "date" -> time(json, row.getObject(column, LocalDate.class));
        case "timestamp" -> time(json, row.getObject(column, LocalDateTime.class));
        case "timestamptz" -> time(json, row.getObject(column, OffsetDateTime.class));
        default -> text(json, row.getString(column), type.isArray() ? "text" : type.name());
      }
    }
  }

  private void time(JsonGenerator json, @Nullable Object time) throws IOException {
    ValueText.write(json, time == null ? null : db.values().spelled(time));
  }

  private static void text(JsonGenerator json, @Nullable String text, String type)
      throws IOException {
    if (text == null) {
      json.writeNull();
      return;
    }
    switch (type) {
      case "int2", "int4", "int8", "numeric" -> number(json, text, fitsDouble(text));
      case "float4", "float8" -> number(json, text, isFinite(text));
      case "json", "jsonb" -> document(json, text);
      default -> json.writeString(text);
    }
  }

  private static void number(JsonGenerator json, String digits, boolean fits) throws IOException {
    if (fits) {
      json.writeNumber(digits);
    } else {
      json.writeString(digits);
    }
  }

  private static boolean isFinite(String number) {
    return Character.isDigit(number.charAt(number.length() - 1));
  }

  /** Whether JavaScript's nearest number prints as the same value. */
  private static boolean fitsDouble(String digits) {
    try {
      BigDecimal number = new BigDecimal(digits);
      if (number.abs().compareTo(LARGEST_SAFE) > 0) {
        return false;
      }
      BigDecimal bare = number.stripTrailingZeros();
      return bare.scale() <= 0 || (bare.precision() <= SAFE_DIGITS && bare.scale() <= SAFE_SCALE);
    } catch (NumberFormatException notFinite) {
      return false;
    }
  }

  /**
   * Copied token by token, since an event's data is one line, and its numbers need the same care.
   */
  private static void document(JsonGenerator json, String text) throws IOException {
    try (JsonParser parser = JSON.createParser(text)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token.isNumeric()) {
          number(json, parser.getText(), fitsDouble(parser.getText()));
        } else {
          json.copyCurrentEvent(parser);
        }
      }
    }
  }

  private void elements(JsonGenerator json, @Nullable Array array)
      throws SQLException, IOException {
    if (array == null) {
      json.writeNull();
      return;
    }
    json.writeStartArray();
    try (ResultSet elements = array.getResultSet()) {
      while (elements.next()) {
        value(json, elements, 2, elements.getMetaData().getColumnTypeName(2));
      }
    }
    json.writeEndArray();
  }

  private void fields(JsonGenerator json, @Nullable ResultSet value)
      throws SQLException, IOException {
    try (ResultSet fields = value) {
      if (fields == null || !fields.next()) {
        json.writeNull();
        return;
      }
      json.writeStartArray();
      for (int i = 1; i <= fields.getMetaData().getColumnCount(); i++) {
        value(json, fields, i, fields.getMetaData().getColumnTypeName(i));
      }
      json.writeEndArray();
    }
  }
}
