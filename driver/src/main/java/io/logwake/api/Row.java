package io.logwake.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of a source. It needs no connection.
 *
 * <p>A value is a {@code Boolean}, {@code Integer}, {@code Long}, {@code BigDecimal}, {@code
 * Float}, {@code Double}, {@code String}, {@code byte[]}, {@code UUID}, one of {@code java.time}'s
 * local and offset types, or a {@code List} for an array. A decimal NaN or infinity is a {@code
 * Double}. Any other type comes as the database's text for it, and so does an array's {@code
 * toString} on PostgreSQL.
 *
 * <p>It prints as {@code {ID=1, AMOUNT=50}}, with long values cut short.
 */
public interface Row {
  /** The values, in the order of {@link Source#columns}. */
  List<@Nullable Object> values();

  /**
   * A column's value, found as by {@link Source#indexOf}.
   *
   * @throws IllegalArgumentException if there is no such column
   */
  @Nullable Object get(String column);

  /**
   * The same as a given type. A number converts to any other that holds it exactly, and to {@code
   * Double}.
   *
   * @throws ClassCastException if the value is not of that type
   */
  <T> @Nullable T get(String column, Class<T> type);

  /** The values under their columns' exact names, in the columns' order. It cannot be changed. */
  Map<String, @Nullable Object> toMap();

  /**
   * The same as a JSON object. Numbers keep all their digits, binary values are Base64, times are
   * ISO 8601, NaN and the infinities are strings, and a JSON column's value is nested as it is.
   */
  String toJson();
}
