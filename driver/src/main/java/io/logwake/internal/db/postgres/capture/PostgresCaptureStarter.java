package io.logwake.internal.db.postgres.capture;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Puts the triggers and tables of capture on relations; see start-and-stop.sql. */
public record PostgresCaptureStarter(SqlRunner sql, TransactionControl control, Set<Name> listed) {
  /**
   * Under writers that take two tables in either order, both can hardly be locked at once, and the
   * writers of a large table should not wait while it is read. So a transaction of Logwake's own
   * first commits the capture of each by itself.
   */
  public List<Integer> capture(List<Relation> relations, boolean logged) throws SQLException {
    if (!control.ownsTransaction()) {
      return start(relations, logged);
    }
    boolean large =
        sql.holds(
            "SELECT logwake.are_large(?::text[]::regclass[]) FROM pg_catalog.set_config('logwake.loads_copies', 'false', true)",
            names(relations));
    for (Relation relation : large || relations.size() > 1 ? relations : List.<Relation>of()) {
      start(List.of(relation), logged);
      if (large && !logged) {
        start(List.of(relation), true);
      }
      commitAndKeepSettings();
    }
    // Capture for a holder leaves the writers' gates open.
    return start(
        relations,
        logged
            || (large
                && sql.holds(
                    "SELECT logwake.choose_copies(?::text[]::regclass[])", names(relations))));
  }

  private static Object names(List<Relation> relations) {
    return relations.stream().map(relation -> relation.name().sql()).toArray(String[]::new);
  }

  /** A view that is being replaced is built in its first creator's settings, which are local. */
  private void commitAndKeepSettings() throws SQLException {
    String settings =
        sql.text(
                "SELECT logwake.session_settings() || pg_catalog.jsonb_object_agg(name, COALESCE(pg_catalog.current_setting(name, true), ''))"
                    + " FROM pg_catalog.unnest('{search_path,lock_timeout,logwake.replacing}'::text[]) name")
            .orElseThrow();
    control.commitAndGoOn();
    sql.run("SELECT logwake.swap_settings(?::jsonb)", settings);
  }

  private List<Integer> start(List<Relation> relations, boolean logged) throws SQLException {
    return sql.list(
        "SELECT pg_catalog.unnest(logwake.capture(?::text[]::regclass[], ?, ?::text[]::regclass[]))",
        row -> row.getInt(1),
        names(relations),
        logged,
        listed.stream().map(Name::sql).toArray(String[]::new));
  }
}
