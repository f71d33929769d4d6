package io.logwake.internal.connectors.db.postgres;

import io.logwake.internal.connectors.db.TypeRules;
import io.logwake.internal.connectors.db.TypeRules.ArraySyntax;
import io.logwake.internal.connectors.db.TypeRules.Rule;
import java.util.List;

/** PostgreSQL's types, most of whose names in a record are the short ones already. */
final class PostgresTypeRules {
  private static final List<Rule> COUNTERPARTS =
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

  private static final List<Rule> SHORT_NAMES =
      List.of(
          new Rule("smallserial", "int2"),
          new Rule("serial", "int4"),
          new Rule("bigserial", "int8"),
          // A cast to bit would keep the first bit alone.
          new Rule("bit", "varbit"));

  /** Without a length, {@code character} and {@code bit} would have one of 1. */
  private static final List<Rule> COMPARANDS =
      List.of(
          new Rule("(?s).*\\[]|bytea", ""),
          new Rule("smallint|integer|bigint", TypeRules.WHOLE_NUMBER),
          new Rule("character(\\(\\d+\\))?", "bpchar"),
          new Rule("bit( varying)?(\\(\\d+\\))?", "varbit"),
          new Rule("interval[ (].*", "interval"),
          new Rule("(numeric|character varying|time|timestamp)\\([-\\d,]+\\)(.*)", "$1$2"));

  static final TypeRules RULES =
      new TypeRules(
          COUNTERPARTS,
          SHORT_NAMES,
          COMPARANDS,
          "text",
          new ArraySyntax("[]", "\\[]$", "^_"),
          /* hasUnboundedNumeric= */ true,
          /* defaultTimeDigits= */ 6,
          /* hasNanoseconds= */ false);

  private PostgresTypeRules() {}
}
