package io.logwake.internal.db.h2.engine;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.h2.value.Value;
import org.h2.value.ValueCollectionBase;

/** Writes values as JSON. H2's own functions fail on NaN and take binary data for JSON text. */
public final class RowJson {
  private RowJson() {}

  public static String object(List<String> names, Value[] values) {
    return IntStream.range(0, values.length)
        .mapToObj(i -> Name.json(names.get(i)) + ":" + value(values[i]))
        .collect(joining(",", "{", "}"));
  }

  private static String value(Value value) {
    return switch (value.getValueType()) {
      case Value.NULL -> "null";
      case Value.BOOLEAN -> Boolean.toString(value.getBoolean());
      case Value.TINYINT, Value.SMALLINT, Value.INTEGER, Value.BIGINT, Value.NUMERIC, Value.JSON ->
          value.getString();
      case Value.REAL, Value.DOUBLE, Value.DECFLOAT -> {
        String number = value.getString();
        yield number.equals("NaN") || number.endsWith("Infinity") ? Name.json(number) : number;
      }
      case Value.BINARY, Value.VARBINARY, Value.BLOB, Value.JAVA_OBJECT ->
          Name.json(Base64.getEncoder().encodeToString(value.getBytesNoCopy()));
      case Value.TIMESTAMP -> Name.json(value.getString().replace(' ', 'T'));
      case Value.TIME_TZ, Value.TIMESTAMP_TZ ->
          Name.json(
              value
                  .getString()
                  .replace(' ', 'T')
                  .replaceFirst("(?<=:\\d\\d(?:\\.\\d{1,9})?)([+-]\\d\\d)$", "$1:00"));
      case Value.ARRAY, Value.ROW ->
          Arrays.stream(((ValueCollectionBase) value).getList())
              .map(RowJson::value)
              .collect(joining(",", "[", "]"));
      default -> Name.json(value.getString());
    };
  }
}
