package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Gives a view's functions this session's settings, whoever writes. Each costs every commit a
 * little, so only those are pinned that the query can depend on.
 */
record PinnedSettingsClause(SqlRunner sql, ViewFunctionSql viewSql) {
  /**
   * Whether the query or its tables use more than what is built in. Maintenance resolves names
   * anew, as Logwake's owner, so whoever can create in a schema on its path could add a closer
   * overload.
   */
  private static final String NEEDS_PATH =
      """
      SELECT EXISTS (SELECT FROM used JOIN pg_catalog.pg_rewrite r ON r.ev_class = id
          JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid WHERE d.refclassid <> 'pg_catalog.pg_class'::regclass)
        OR EXISTS (SELECT FROM used JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_class'::regclass AND d.objid = id
          WHERE d.objsubid > 0 AND d.refclassid <> d.classid)
        OR EXISTS (SELECT FROM trees WHERE tree ~ 'type 2205 ')""";

  private static final String NEEDS_LOCALES =
      """
      SELECT EXISTS (SELECT FROM called WHERE provolatile <> 'i' AND NOT proname ~ '^(timestamp|date|extract)')
        OR EXISTS (SELECT FROM trees WHERE tree ~ 'type 790 ')""";

  /** SQL/XML and SQL/JSON convert values without a call that the parse tree shows. */
  private static final String NEEDS_FORMATS =
      """
      SELECT EXISTS (SELECT FROM called WHERE provolatile <> 'i')
        OR EXISTS (SELECT FROM trees WHERE tree ~ 'COERCEVIAIO|consttype|XMLEXPR|TABLEFUNC|JSON[A-Z]*EXPR')""";

  private static final String HAS_XML =
      "SELECT EXISTS (SELECT FROM trees WHERE tree ~ 'XMLEXPR|type 142 ')";

  /** Whether a row's text may be read as an array, or as something that holds one. */
  private static final String READS_ARRAYS =
      """
      SELECT EXISTS (SELECT FROM called WHERE proname ~ '^jsonb?_(populate|to)_record')
        OR EXISTS (SELECT FROM trees WHERE tree ~ 'TABLEFUNC|JSONEXPR')
        OR EXISTS (SELECT FROM trees, pg_catalog.regexp_matches(tree, ':resulttype ([0-9]+) :resultcollid [0-9]+ :coerceformat', 'g') m
          JOIN pg_catalog.pg_type t ON t.oid = m[1]::oid WHERE t.typcategory IN ('A', 'C'))""";

  /**
   * Whether a row's text may be read as a time with a zone, and whether a function takes a zone's
   * name.
   */
  private static final String READS_ZONES =
      "SELECT EXISTS (SELECT FROM trees WHERE tree ~ ':resulttype (1184|1266) :resultcollid [0-9]+ :coerceformat')";

  private static final String TAKES_ZONE =
      "SELECT EXISTS (SELECT FROM called WHERE proname IN ('timezone', 'make_timestamptz', 'to_timestamp') OR (proname = 'date_trunc' AND pronargs = 3))";

  private static final Pattern TIME_WITH_ABBREVIATION =
      Pattern.compile("(?i)\\d\\d[:-]\\d\\d.*(?<![a-z/])(?!utc)[a-z]{3,5}(?![a-z/])");
  private static final Pattern ABBREVIATION = Pattern.compile("(?i)(?!utc)[a-z]{3,5}");
  private static final Pattern FULL_ZONE = Pattern.compile("(?i)utc|\\w+/.+");
  private static final Pattern ARRAY_WITH_NULL = Pattern.compile("(?is)\\{.*null");
  private static final List<String> FORMATS =
      List.of(
          "TimeZone",
          "DateStyle",
          "IntervalStyle",
          "extra_float_digits",
          "bytea_output",
          "standard_conforming_strings");
  private static final List<String> LOCALES =
      List.of("lc_monetary", "lc_numeric", "lc_time", "default_text_search_config");

  /** The SET clauses of a function, where {@code schemas} is the session's search path. */
  String clauses(String schemas) throws SQLException {
    List<String> settings = new ArrayList<>();
    boolean locales = holds(NEEDS_LOCALES);
    if (locales
        || viewSql.program().readsClock()
        || holds(NEEDS_FORMATS)
        || viewSql.program().steps().stream()
            .anyMatch(step -> step.query().contains(" AS text)"))) {
      settings.addAll(FORMATS);
    }
    if (locales) {
      settings.addAll(LOCALES);
    }
    if (holds(HAS_XML)) {
      settings.addAll(List.of("xmlbinary", "xmloption"));
    }
    // The steps are parsed in each writer's session.
    List<Token> tokens =
        viewSql.program().steps().stream()
            .flatMap(step -> Lexer.tokens(step.query(), viewSql.syntax()).stream())
            .filter(token -> !token.opens() && !token.closes())
            .toList();
    if (holds(READS_ARRAYS) || tokens.stream().anyMatch(PinnedSettingsClause::isArrayWithNull)) {
      settings.add("array_nulls");
    }
    if (IntStream.range(1, tokens.size())
        .anyMatch(i -> equatesNull(tokens.get(i - 1), tokens.get(i)))) {
      settings.add("transform_null_equals");
    }
    if (needsAbbreviations(tokens)) {
      settings.add("timezone_abbreviations");
    }
    return path(schemas)
        + settings.stream()
            .map(setting -> " SET " + Name.quote(setting) + " FROM CURRENT")
            .collect(joining());
  }

  /** Setting these reads a file, so a query that names its zones in full is spared that. */
  private boolean needsAbbreviations(List<Token> tokens) throws SQLException {
    List<String> strings =
        tokens.stream()
            .filter(token -> token.kind() == Token.Kind.STRING)
            .map(Token::content)
            .toList();
    return strings.stream().anyMatch(TIME_WITH_ABBREVIATION.asPredicate())
        || holds(READS_ZONES)
        || (holds(TAKES_ZONE)
            && (strings.stream().anyMatch(ABBREVIATION.asMatchPredicate())
                || strings.stream().noneMatch(FULL_ZONE.asMatchPredicate())));
  }

  private static boolean isArrayWithNull(Token token) {
    return token.kind() == Token.Kind.STRING && ARRAY_WITH_NULL.matcher(token.content()).find();
  }

  private static boolean equatesNull(Token first, Token second) {
    return (first.is("=") && second.is("NULL")) || (first.is("NULL") && second.is("="));
  }

  /** Without one, the function inherits the path that Logwake's own functions pin. */
  private String path(String schemas) throws SQLException {
    String path = schemas.isEmpty() ? "pg_temp" : schemas + ", pg_temp";
    return holds(NEEDS_PATH) ? " SET search_path = " + path : "";
  }

  private boolean holds(String question) throws SQLException {
    return sql.holds(ViewQueryValidator.TREES + question, viewSql.object("query"));
  }
}
