package io.logwake.internal.connectors.db.h2;

import io.logwake.internal.connectors.db.TypeRules;
import io.logwake.internal.connectors.db.TypeRules.ArraySyntax;
import io.logwake.internal.connectors.db.TypeRules.Rule;
import java.util.List;

/** H2's types have the standard's names. Text keeps no length, as some characters count twice. */
final class H2TypeRules {
  private static final List<Rule> COUNTERPARTS =
      List.of(
          new Rule("BOOLEAN|SMALLINT|INTEGER|BIGINT|REAL|DOUBLE PRECISION|DATE|UUID", "$0"),
          new Rule("NUMERIC\\(\\d+,\\d+\\)", "$0"),
          new Rule("NUMERIC.*", "DECFLOAT"),
          new Rule("JSONB?", "JSON"),
          new Rule("BYTEA", "VARBINARY"),
          new Rule(
              "(TIME|TIMESTAMP)(?:\\(\\d\\))?(?:( WITH TIME ZONE)| WITHOUT TIME ZONE)", "$1(6)$2"));

  private static final List<Rule> SHORT_NAMES =
      List.of(
          new Rule("BOOLEAN", "bool"),
          new Rule("TINYINT|SMALLINT", "int2"),
          new Rule("INTEGER", "int4"),
          new Rule("BIGINT", "int8"),
          new Rule("REAL", "float4"),
          new Rule("DOUBLE PRECISION|FLOAT", "float8"),
          new Rule("NUMERIC|DECIMAL|DECFLOAT", "numeric"),
          new Rule("BINARY|BINARY VARYING|BINARY LARGE OBJECT|JAVA_OBJECT", "bytea"),
          new Rule("DATE", "date"),
          new Rule("TIME", "time"),
          new Rule("TIMESTAMP", "timestamp"),
          new Rule("TIME WITH TIME ZONE", "timetz"),
          new Rule("TIMESTAMP WITH TIME ZONE", "timestamptz"),
          new Rule("UUID", "uuid"),
          new Rule("JSON", "json"),
          new Rule("INTERVAL .*", "interval"));

  /**
   * A cast would take a text's bytes as binary, and the text itself as a JSON string or an element.
   */
  private static final List<Rule> COMPARANDS =
      List.of(
          new Rule("(?s).* ARRAY(\\[\\d+])?|(ROW|BINARY|JAVA_OBJECT|JSON).*", ""),
          new Rule("TINYINT|SMALLINT|INTEGER|BIGINT", TypeRules.WHOLE_NUMBER),
          new Rule("(NUMERIC|DECIMAL|DECFLOAT).*", "DECFLOAT"),
          new Rule("(CHARACTER|VARCHAR_IGNORECASE).*", "VARCHAR_CASESENSITIVE"),
          new Rule("(TIME|TIMESTAMP)(?:\\(\\d\\))?( WITH TIME ZONE)?", "$1(9)$2"));

  static final TypeRules RULES =
      new TypeRules(
          COUNTERPARTS,
          SHORT_NAMES,
          COMPARANDS,
          "VARCHAR",
          new ArraySyntax(" ARRAY", " ARRAY(\\[\\d+])?$", " ARRAY$"),
          /* hasUnboundedNumeric= */ false,
          /* defaultTimeDigits= */ 0,
          /* hasNanoseconds= */ true);

  private H2TypeRules() {}
}
