package io.logwake.internal.connectors.kafka;

import io.logwake.internal.connectors.Texts;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A column's type in Connect. These are Debezium's types with {@code decimal.handling.mode=string}
 * and {@code time.precision.mode=isostring}, the only ones that round no value and refuse none.
 */
enum FieldType {
  BOOLEAN(Schema.Type.BOOLEAN, null),
  INT16(Schema.Type.INT16, null),
  INT32(Schema.Type.INT32, null),
  INT64(Schema.Type.INT64, null),
  FLOAT32(Schema.Type.FLOAT32, null),
  FLOAT64(Schema.Type.FLOAT64, null),
  BYTES(Schema.Type.BYTES, null),
  DATE(Schema.Type.STRING, "io.debezium.time.IsoDate"),
  TIME(Schema.Type.STRING, "io.debezium.time.IsoTime"),
  TIMESTAMP(Schema.Type.STRING, "io.debezium.time.IsoTimestamp"),
  ZONED_TIME(Schema.Type.STRING, "io.debezium.time.ZonedTime"),
  ZONED_TIMESTAMP(Schema.Type.STRING, "io.debezium.time.ZonedTimestamp"),
  UUID(Schema.Type.STRING, "io.debezium.data.Uuid"),
  JSON(Schema.Type.STRING, "io.debezium.data.Json"),
  TEXT(Schema.Type.STRING, null);

  /** How PostgreSQL's driver gives an infinite date or timestamp. */
  private static final Map<Object, String> INFINITIES =
      Map.of(
          LocalDate.MAX,
          "infinity",
          LocalDateTime.MAX,
          "infinity",
          OffsetDateTime.MAX,
          "infinity",
          LocalDate.MIN,
          "-infinity",
          LocalDateTime.MIN,
          "-infinity",
          OffsetDateTime.MIN,
          "-infinity");

  private final Schema.Type type;
  private final @Nullable String logicalName;

  FieldType(Schema.Type type, @Nullable String logicalName) {
    this.type = type;
    this.logicalName = logicalName;
  }

  /** H2's names are in upper case, and PostgreSQL's in lower. */
  static FieldType of(String typeName) {
    return switch (typeName) {
      case "BOOLEAN", "bool" -> BOOLEAN;
      case "TINYINT", "SMALLINT", "int2", "smallserial" -> INT16;
      case "INTEGER", "int4", "serial" -> INT32;
      case "BIGINT", "int8", "bigserial" -> INT64;
      case "REAL", "float4" -> FLOAT32;
      case "DOUBLE PRECISION", "float8" -> FLOAT64;
      case "BINARY", "BINARY VARYING", "BINARY LARGE OBJECT", "JAVA_OBJECT", "bytea" -> BYTES;
      case "DATE", "date" -> DATE;
      case "TIME", "time" -> TIME;
      case "TIMESTAMP", "timestamp" -> TIMESTAMP;
      case "TIME WITH TIME ZONE", "timetz" -> ZONED_TIME;
      case "TIMESTAMP WITH TIME ZONE", "timestamptz" -> ZONED_TIMESTAMP;
      case "UUID", "uuid" -> UUID;
      case "JSON", "json", "jsonb" -> JSON;
      default -> TEXT;
    };
  }

  Schema schema() {
    SchemaBuilder schema = SchemaBuilder.type(type).optional();
    return (logicalName == null ? schema : schema.name(logicalName).version(1)).build();
  }

  Object convert(Object value) {
    return switch (this) {
      case BOOLEAN, INT32, INT64, FLOAT32, FLOAT64, BYTES -> value;
      case INT16 -> ((Number) value).shortValue();
      case DATE, TIMESTAMP -> INFINITIES.getOrDefault(value, Texts.of(value) + "Z");
      case TIME -> DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value) + "Z";
      case ZONED_TIME -> DateTimeFormatter.ISO_OFFSET_TIME.format((OffsetTime) value);
      case ZONED_TIMESTAMP -> INFINITIES.getOrDefault(value, Texts.of(value));
      case UUID, JSON, TEXT -> Texts.of(value);
    };
  }
}
