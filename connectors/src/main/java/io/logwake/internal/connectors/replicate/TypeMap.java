package io.logwake.internal.connectors.replicate;

import java.util.List;

/** The nearest type in the other kind of database. What has no counterpart becomes text. */
final class TypeMap {
  private record Rule(String from, String to) {}

  private static final List<Rule> TO_POSTGRES =
      List.of(
          new Rule("BOOLEAN|SMALLINT|INTEGER|BIGINT|REAL|DOUBLE PRECISION|DATE|UUID|JSON", "$0"),
          new Rule("TINYINT", "smallint"),
          new Rule("FLOAT\\((1?\\d|2[0-4])\\)", "real"),
          new Rule("FLOAT.*", "double precision"),
          new Rule("(?:NUMERIC|DECIMAL)(\\(\\d{1,3}(, ?\\d{1,3})?\\))", "numeric$1"),
          new Rule("(NUMERIC|DECIMAL|DECFLOAT).*", "numeric"),
          new Rule("CHARACTER( VARYING)?(\\(\\d{1,7}\\))?", "$0"),
          new Rule("(BINARY|JAVA_OBJECT).*", "bytea"),
          new Rule("(TIME|TIMESTAMP)(?:\\(\\d\\))?( WITH TIME ZONE)?", "$1$2"));

  private static final List<Rule> TO_H2 =
      List.of(
          new Rule("boolean|smallint|integer|bigint|real|double precision|date|uuid", "$0"),
          new Rule("numeric\\(\\d+,\\d+\\)", "$0"),
          new Rule("numeric.*", "DECFLOAT"),
          new Rule("jsonb?", "JSON"),
          new Rule("bytea", "VARBINARY"),
          new Rule(
              "(time|timestamp)(?:\\(\\d\\))?(?:( with time zone)| without time zone)", "$1(6)$2"));

  private TypeMap() {}

  static String translate(String type, boolean fromPostgres, boolean toPostgres) {
    if (fromPostgres == toPostgres) {
      return type;
    }
    // PostgreSQL's arrays of several dimensions must be rectangular, and H2's need not be.
    if (toPostgres && type.matches("(?s).*( ARRAY(\\[\\d+])?){2}")) {
      return "text";
    }
    String element = type.replaceFirst(toPostgres ? " ARRAY(\\[\\d+])?$" : "\\[]$", "");
    if (!element.equals(type)) {
      return translate(element, fromPostgres, toPostgres) + (toPostgres ? "[]" : " ARRAY");
    }
    for (Rule rule : toPostgres ? TO_POSTGRES : TO_H2) {
      if (type.matches(rule.from())) {
        return type.replaceFirst("^(?:" + rule.from() + ")$", rule.to());
      }
    }
    // No length is kept for H2, which counts some characters twice.
    return toPostgres ? "text" : "VARCHAR";
  }
}
