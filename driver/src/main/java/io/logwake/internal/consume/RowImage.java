package io.logwake.internal.consume;

import io.logwake.api.Column;
import io.logwake.api.Row;
import io.logwake.api.RowKey;
import io.logwake.api.Source;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A row's values, under their source's column names. */
record RowImage(Source source, List<@Nullable Object> values) implements Row {
  private static final int LONGEST_SHOWN = 200;

  static RowImage empty(Source source) {
    return new RowImage(
        source, Collections.<@Nullable Object>nCopies(source.columns().size(), null));
  }

  @Override
  public @Nullable Object get(String column) {
    int index = source.indexOf(column);
    if (index < 0) {
      throw new IllegalArgumentException(source + " has no column " + column);
    }
    return values.get(index);
  }

  @Override
  public <T> @Nullable T get(String column, Class<T> type) {
    Object value = get(column);
    if (value == null || type.isInstance(value)) {
      return type.cast(value);
    }
    try {
      return type.cast(value instanceof Number number ? converted(number, type) : value);
    } catch (ArithmeticException | NumberFormatException | ClassCastException e) {
      throw new ClassCastException(
          "Column %s of %s has a %s that is no %s"
              .formatted(column, source, value.getClass().getSimpleName(), type.getSimpleName()));
    }
  }

  private static Object converted(Number number, Class<?> type) {
    if (type == Double.class) {
      return number.doubleValue();
    }
    BigDecimal exact = new BigDecimal(number.toString());
    if (type == Long.class) {
      return exact.longValueExact();
    }
    if (type == Integer.class) {
      return exact.intValueExact();
    }
    return type == Short.class ? (Object) exact.shortValueExact() : exact;
  }

  RowKey key() {
    List<Column> columns = source.columns();
    List<@Nullable Object> key = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).key()) {
        key.add(comparable(values.get(i)));
      }
    }
    if (key.isEmpty()) {
      values.forEach(value -> key.add(comparable(value)));
    }
    return new RowKey(source.schema(), source.name(), key);
  }

  private static @Nullable Object comparable(@Nullable Object value) {
    if (value instanceof List<?> elements) {
      return elements.stream().map(RowImage::comparable).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes).asReadOnlyBuffer() : value;
  }

  @Override
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < values.size(); i++) {
      map.put(source.columns().get(i).name(), values.get(i));
    }
    return Collections.unmodifiableMap(map);
  }

  @Override
  public String toJson() {
    return ChangeJson.of(this);
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", "{", "}");
    toMap().forEach((name, value) -> text.add(name + "=" + cut(shown(value))));
    return text.toString();
  }

  private static String shown(@Nullable Object value) {
    if (value instanceof List<?> elements) {
      return elements.stream().limit(LONGEST_SHOWN).map(RowImage::shown).toList().toString();
    }
    return value instanceof byte[] bytes
        ? "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, LONGEST_SHOWN))
        : String.valueOf(value);
  }

  private static String cut(String text) {
    return text.codePointCount(0, text.length()) <= LONGEST_SHOWN
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_SHOWN)) + "…";
  }
}
