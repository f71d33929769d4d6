package io.logwake.internal.db.postgres.view;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.ClockLiterals;
import io.logwake.internal.db.DatabaseCatalog;
import io.logwake.internal.db.postgres.dialect.DeterminismCondition;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Judges a view's query as PostgreSQL has parsed it, with its overloads, casts and operators
 * resolved.
 */
record ViewQueryValidator(
    SqlRunner sql, DatabaseCatalog metadata, ViewFunctionSql viewSql, String query) {
  /** The parse trees of the query and of the ordinary views that it reads. */
  static final String TREES =
      """
      WITH RECURSIVE used(id) AS (
        SELECT ?::regclass::oid
        UNION SELECT d.refobjid FROM used JOIN pg_catalog.pg_rewrite r ON r.ev_class = id
          JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid AND d.refclassid = 'pg_catalog.pg_class'::regclass),
      trees AS (SELECT ev_action::text AS tree FROM used JOIN pg_catalog.pg_rewrite ON ev_class = id),
      called AS (SELECT * FROM pg_catalog.pg_proc WHERE oid IN (
        SELECT m[1]::oid FROM trees, pg_catalog.regexp_matches(tree, ':(?:funcid|opfuncid|aggfnoid|winfnoid|(?:start|end)InRangeFunc) ([0-9]+)', 'g') m
        UNION SELECT oprcode::oid FROM trees, pg_catalog.regexp_matches(tree, ':opnos [(]o ([0-9 ]+)', 'g') m
          JOIN pg_catalog.pg_operator o ON o.oid = ANY (pg_catalog.string_to_array(m[1], ' ')::oid[])))
      """;

  /** Fails with 0A000 if the query's result can change while its tables do not. */
  void check() throws SQLException {
    String anchor = viewSql.object("query");
    Optional<String> function =
        sql.text(
            "%sSELECT p.proname FROM called p WHERE NOT %s AND NOT (p.pronamespace = 'pg_catalog'::regnamespace AND p.proname IN ('now', 'transaction_timestamp', 'statement_timestamp')) LIMIT 1"
                .formatted(TREES, DeterminismCondition.OF_FUNCTION),
            anchor);
    if (function.isPresent()) {
      throw refusal(
          "it calls "
              + function.get()
              + ", which is not deterministic; "
              + (function.get().equals("age")
                  ? "name the time, as in age(current_date, born)"
                  : "if its result depends on its arguments alone, and not on the time, wrap it in a function of your own that is declared IMMUTABLE, and call that"));
    }
    // The compiler knows a call only by its name, and has taken this one for an aggregate.
    Optional<String> overload =
        sql.text(
            TREES
                + "SELECT p.proname FROM called p WHERE p.prokind = 'f' AND EXISTS (SELECT FROM pg_catalog.pg_proc a WHERE a.proname = p.proname AND a.prokind = 'a'"
                + " AND (a.pronamespace = p.pronamespace OR (pg_catalog.pg_function_is_visible(a.oid) AND pg_catalog.pg_function_is_visible(p.oid)))) LIMIT 1",
            anchor);
    if (overload.isPresent()) {
      throw refusal(
          "it calls the function " + overload.get() + ", whose name is also an aggregate's");
    }
    if (new ClockLiterals(sql, metadata).in(query)) {
      throw refusal("a time such as 'now' or 'today' is not deterministic");
    }
  }

  /** Fails unless the compiled form has the query's types. */
  void checkTypes(String delta) throws SQLException {
    String types =
        "ARRAY(SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = ?::regclass AND attnum > ? ORDER BY attnum)";
    if (!sql.holds(
        "SELECT " + types + " = " + types, viewSql.object("query"), 0, "logwake." + delta, 1)) {
      throw refusal("its compiled form gives other types than its query");
    }
  }

  SQLException refusal(String reason) {
    return SqlState.UNSUPPORTED.error(
        "View %s cannot be kept, because %s; rewrite the query or use an ordinary view",
        viewSql.name(), reason);
  }
}
