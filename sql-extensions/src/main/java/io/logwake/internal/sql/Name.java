package io.logwake.internal.sql;

import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The exact, already folded name of a relation. All identifiers reach SQL through this type. */
public record Name(@Nullable String schema, String name) {
  public static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  /** A string literal, for the places where SQL takes no parameter. */
  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** This name, placed in {@code fallback} if it has no schema. */
  public Name in(String fallback) {
    return schema == null ? new Name(fallback, name) : this;
  }

  public String sql() {
    return schema == null ? quote(name) : quote(schema) + "." + quote(name);
  }

  /** A record's own takes 10 ms to link, which the first write would wait for. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Name that
        && name.equals(that.name)
        && Objects.equals(schema, that.schema);
  }

  @Override
  public int hashCode() {
    return 31 * Objects.hashCode(schema) + name.hashCode();
  }

  @Override
  public String toString() {
    return schema == null ? name : schema + "." + name;
  }

  /** A text as a JSON string, in the one spelling that a record's list of changed columns has. */
  public static String json(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      int point = text.codePointAt(i);
      int escape = point > '\\' ? -1 : "\"\\\b\f\n\r\t".indexOf(point);
      if (escape >= 0) {
        json.append('\\').append("\"\\bfnrt".charAt(escape));
      } else if (point < ' ' || Character.getType(point) == Character.SURROGATE) {
        json.append("\\u").append(HexFormat.of().toHexDigits((char) point));
      } else {
        json.appendCodePoint(point);
      }
    }
    return json.append('"').toString();
  }
}
