package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.db.Sql;
import io.logwake.internal.db.postgres.Determinism;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Judges a view's query as PostgreSQL has parsed it, with its overloads, casts and operators
 * resolved.
 */
record Admission(Sql sql, Layout layout, String query) {
  /** The parse trees of the query and of the ordinary views that it reads. */
  static final String TREES =
      """
      WITH RECURSIVE used(id) AS (
        SELECT ?::regclass::oid
        UNION SELECT d.refobjid FROM used JOIN pg_catalog.pg_rewrite r ON r.ev_class = id
          JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid AND d.refclassid = 'pg_catalog.pg_class'::regclass),
      trees AS (SELECT ev_action::text AS tree FROM used JOIN pg_catalog.pg_rewrite ON ev_class = id),
      called AS (SELECT p.* FROM trees, pg_catalog.regexp_matches(tree, ':(?:funcid|opfuncid|aggfnoid|winfnoid) ([0-9]+)', 'g') m
        JOIN pg_catalog.pg_proc p ON p.oid = m[1]::oid)
      """;

  /**
   * Whether the query or its tables use more than what is built in. Upkeep resolves names anew, as
   * Logwake's owner, so whoever can create in a schema on its path could add a closer overload.
   */
  private static final String NEEDS_PATH =
      """
      SELECT EXISTS (SELECT FROM used JOIN pg_catalog.pg_rewrite r ON r.ev_class = id
          JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid WHERE d.refclassid <> 'pg_catalog.pg_class'::regclass)
        OR EXISTS (SELECT FROM used JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_class'::regclass AND d.objid = id
          WHERE d.objsubid > 0 AND d.refclassid <> d.classid)
        OR EXISTS (SELECT FROM trees WHERE tree ~ 'type 2205 ')""";

  private static final Pattern MOVING_TIME =
      Pattern.compile("(?i)\\s*(now|(today|tomorrow|yesterday)( [\\d:.]+)?)\\s*");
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

  /** Fails with 0A000 if the query's result can change while its tables do not. */
  void check() throws SQLException {
    String anchor = layout.object("query");
    Optional<String> function =
        sql.text(
            TREES
                + "SELECT p.proname FROM called p WHERE NOT "
                + Determinism.OF_FUNCTION
                + " LIMIT 1",
            anchor);
    if (function.isPresent()) {
      throw refusal("it calls " + function.get() + ", which is not deterministic");
    }

    // PostgreSQL turns 'today' into a date as it parses, so the stored query has fewer such
    // strings.
    if (movingTimes(query)
        > movingTimes(
            sql.text("SELECT pg_catalog.pg_get_viewdef(?::regclass)", anchor).orElseThrow())) {
      throw refusal("a time such as 'now' or 'today' is not deterministic");
    }
  }

  private long movingTimes(String text) {
    return Lexer.tokens(text, layout.syntax()).stream()
        .filter(t -> t.kind() == Token.Kind.STRING && MOVING_TIME.matcher(t.content()).matches())
        .count();
  }

  /** Fails unless the compiled form has the query's types. */
  void checkTypes(String delta) throws SQLException {
    String types =
        "ARRAY(SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = ?::regclass AND attnum > ? ORDER BY attnum)";
    if (!sql.holds(
        "SELECT " + types + " = " + types, layout.object("query"), 0, "logwake." + delta, 1)) {
      throw refusal("its compiled form gives other types than its query");
    }
  }

  /**
   * SET clauses that give the view's functions this session's settings, whoever writes. Each costs
   * every upkeep a little, so only those are pinned that the query can depend on.
   */
  String settings() throws SQLException {
    // Otherwise the function inherits the path that Logwake's own functions pin.
    String path =
        !sql.holds(TREES + NEEDS_PATH, layout.object("query"))
            ? ""
            : sql
                .list(
                    "SELECT s FROM pg_catalog.unnest(pg_catalog.current_schemas(false)) s WHERE NOT s ^@ 'pg_temp_'",
                    row -> Name.quote(row.getString(1)) + ", ")
                .stream()
                .collect(joining("", " SET search_path = ", "pg_temp"));
    boolean locales =
        sql.holds(
            TREES
                + "SELECT EXISTS (SELECT FROM called WHERE provolatile <> 'i' AND NOT proname ~ '^(timestamp|date|extract)')"
                + " OR EXISTS (SELECT FROM trees WHERE tree ~ 'type 790 ')",
            layout.object("query"));
    boolean formats =
        locales
            || sql.holds(
                TREES
                    + "SELECT EXISTS (SELECT FROM called WHERE provolatile <> 'i') OR EXISTS (SELECT FROM trees WHERE tree ~ 'COERCEVIAIO|consttype')",
                layout.object("query"))
            || layout.program().steps().stream()
                .anyMatch(step -> step.query().contains(" AS text)"));
    return path
        + Stream.concat(
                formats ? FORMATS.stream() : Stream.empty(),
                locales ? LOCALES.stream() : Stream.empty())
            .map(setting -> " SET " + Name.quote(setting) + " FROM CURRENT")
            .collect(joining());
  }

  SQLException refusal(String reason) {
    return State.UNSUPPORTED.error(
        "View "
            + layout.name()
            + " cannot be kept, because "
            + reason
            + "; rewrite the query or use an ordinary view");
  }
}
