package io.logwake.internal.connectors.db;

import io.logwake.api.Column;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A database's data types, and their counterparts in others.
 *
 * @param counterparts its types for other databases' types, which are matched in upper case
 * @param shortNames for its types in a record's {@link Column}, the names that Debezium's sink
 *     knows
 * @param comparands for the types of its columns, those that read a text without rounding or
 *     cutting it
 * @param text its type for text of any length
 * @param hasUnboundedNumeric whether a {@code NUMERIC} without a precision keeps any fraction
 * @param defaultTimeDigits the digits of a second that a {@code TIME} without a precision keeps
 * @param hasNanoseconds whether times and intervals can be finer than a microsecond
 */
public record TypeRules(
    List<Rule> counterparts,
    List<Rule> shortNames,
    List<Rule> comparands,
    String text,
    ArraySyntax arrays,
    boolean hasUnboundedNumeric,
    int defaultTimeDigits,
    boolean hasNanoseconds) {
  /** The comparand of all integer types. */
  public static final String WHOLE_NUMBER = "BIGINT";

  /** A pattern of types, and its replacement. In a list, the first that matches counts. */
  public record Rule(String from, String to) {}

  /** What is added to an element's type, and the patterns of that in SQL and in a record. */
  public record ArraySyntax(String suffix, String inSql, String inRecord) {}

  /** The short name of a type, such as {@code int4}, or of its elements' type. */
  public record ShortName(String name, boolean isArray) {}

  /** The nearest type to one of another database's. What has no counterpart becomes text. */
  public String nearest(String type, TypeRules source) {
    if (source.equals(this)) {
      return type;
    }
    String element = type.replaceFirst(source.arrays.inSql, "");
    if (element.equals(type)) {
      return apply(counterparts, type.toUpperCase(Locale.ROOT)).orElse(text);
    }
    // Some databases' arrays of several dimensions must be rectangular, and others' need not be.
    boolean flat = element.replaceFirst(source.arrays.inSql, "").equals(element);
    return flat ? nearest(element, source) + arrays.suffix : text;
  }

  /** A type without a short name keeps its own. */
  public ShortName shortName(String typeName) {
    String element = typeName.replaceFirst(arrays.inRecord, "");
    String bare = element.replaceAll("\\([\\d, ]*\\)", "");
    return new ShortName(apply(shortNames, bare).orElse(element), !element.equals(typeName));
  }

  /**
   * The type to cast a text to, for comparing it with a column of this one. Empty if no text can
   * be.
   */
  public String comparand(String type) {
    return apply(comparands, type).orElse(type);
  }

  private static Optional<String> apply(List<Rule> rules, String type) {
    return rules.stream()
        .filter(rule -> type.matches(rule.from))
        .findFirst()
        .map(rule -> type.replaceFirst("^(?:" + rule.from + ")$", rule.to));
  }
}
