package io.logwake.internal.db.postgres;

import io.logwake.internal.catalog.Migration;
import io.logwake.internal.catalog.StoredFormat;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.dialect.PostgresSyntax;
import io.logwake.internal.db.postgres.rights.PostgresRights;
import io.logwake.internal.retention.RetentionRules;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Creates schema {@code logwake}, within the open transaction. */
record PostgresInstallation(SqlRunner sql, TransactionControl control) {
  /**
   * They hold no state, and may run over an older version of themselves. Each may name only what an
   * earlier one has created, except within PL/pgSQL.
   */
  private static final List<String> ROUTINES =
      List.of(
          "runtime/errors",
          "log/large-values",
          "dialect/code-generation",
          "dialect/exact-floats",
          "dialect/catalog-lookups",
          "runtime/locks",
          "rights/role-checks",
          "rights/default-privileges",
          "runtime/alerts",
          "runtime/progress",
          "catalog/cascades",
          "catalog/copies",
          "catalog/disturbances",
          "catalog/saved-definitions",
          "catalog/equipment",
          "catalog/restoration",
          "capture/origin-tags",
          "log/output-formats",
          "log/filter-functions",
          "log/recovery",
          "ddl/dependencies",
          "view/basis",
          "view/states",
          "view/maintenance",
          "capture/logical-replication",
          "log/netting",
          "capture/source-tables",
          "capture/loose-images",
          "capture/triggers",
          "log/reservations",
          "log/sealing",
          "ddl/drift",
          "log/bookmark-lookups",
          "capture/truncate-and-partitions",
          "log/snapshots",
          "capture/start-and-stop",
          "ddl/change-table-columns",
          "ddl/column-changes",
          "view/guards",
          "view/load-and-drop",
          "view/deferred-refresh",
          "view/query-text",
          "log/reader-basis",
          "capture/storage",
          "log/operations",
          "log/history",
          "rights/masked-logs",
          "ddl/all-tables",
          "log/purging",
          "log/watches",
          "log/lag",
          "log/change-tables",
          "view/unnoticed-changes",
          "view/kept-plans",
          "view/on-read",
          "view/clock",
          "view/computed-reads",
          "view/rewrite",
          "view/reconcile-views",
          "ddl/reconcile",
          "ddl/alterations",
          "runtime/background-work",
          "runtime/status-relations",
          "uninstall");

  /**
   * Writers must not run an old trigger against new tables, nor meet the migration's locks one by
   * one.
   */
  private static final String STOP_WRITERS =
      """
      SELECT logwake.acquire(
        ARRAY(SELECT format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE', relation) FROM logwake.source_table JOIN pg_class c ON c.oid = relation)
        || ARRAY(SELECT format('LOCK TABLE %s', oid::regclass) FROM pg_class
                 WHERE relnamespace = 'logwake'::regnamespace AND relkind = 'r' AND relname !~ '[0-9]'), true)
      OR logwake.busy('captured tables, which the upgrade of schema logwake must lock')""";

  /** The value of {@code logwake.lock_key('define')}. */
  private static final long DEFINE_LOCK = 19543L << 48;

  /** Returns false if another connection has just done it. */
  boolean install() throws SQLException {
    sql.run("SELECT pg_catalog.pg_advisory_xact_lock(" + DEFINE_LOCK + ")");
    if (PostgresSql.isInstalled(sql)) {
      return false;
    }
    Optional<String> schema =
        sql.text("SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = 'logwake'");
    if (schema.isPresent()
        && sql.holds(
            "SELECT true FROM pg_catalog.pg_class WHERE relnamespace = ?::oid LIMIT 1",
            schema.get())) {
      throw SqlState.WOULD_BREAK.error(
          "Schema logwake holds tables that are not Logwake's; rename that schema");
    }
    if (!sql.holds(PostgresRights.MAY_INSTALL)) {
      throw SqlState.NO_RIGHT.error(
          "Logwake is not installed in this database, and installing it needs CREATE on the database, or on an empty schema logwake");
    }
    String path = sql.text("SELECT pg_catalog.current_setting('search_path')").orElse("");
    sql.run("SET LOCAL search_path = pg_catalog, pg_temp");
    if (schema.isEmpty()) {
      sql.run("CREATE SCHEMA logwake");
    }
    sql.script(StoredFormat.class, "tables.sql", PostgresSyntax.SYNTAX);
    sql.script(PostgresInstallation.class, "tables.sql", PostgresSyntax.SYNTAX);
    sql.run("INSERT INTO logwake.format VALUES (" + StoredFormat.VERSION + ", 0)");
    installRoutines();
    sql.run("SELECT pg_catalog.set_config('search_path', ?, true)", path);
    return true;
  }

  private void installRoutines() throws SQLException {
    for (String script : ROUTINES) {
      sql.script(PostgresInstallation.class, script + ".sql", PostgresSyntax.SYNTAX);
    }
    new RetentionRules(sql).install(PostgresSyntax.SYNTAX, "::varchar");
    sql.script(PostgresInstallation.class, "rights/grants.sql", PostgresSyntax.SYNTAX);
    sql.run(
        """
        SELECT logwake.equip_tables();
        UPDATE logwake.setting SET timeline = logwake.timeline() WHERE timeline IS NULL;
        SELECT logwake.define_capture(source_id) FROM logwake.source_table JOIN pg_class c ON c.oid = relation;
        SELECT logwake.define_keep()""");
  }

  /** Removes what a failed statement had already committed; with {@code first}, the schema too. */
  void cleanUp(boolean first) throws SQLException {
    if (PostgresSql.isInstalled(sql)) {
      PostgresSql.commit(sql, 10_000, "SELECT logwake.retire_unused(true)");
      if (first) {
        PostgresSql.commit(
            sql,
            10_000,
            "DO 'BEGIN PERFORM logwake.begin_define(); IF NOT EXISTS (SELECT FROM logwake.holder) AND NOT EXISTS (SELECT FROM logwake.view_def)"
                + " THEN PERFORM logwake.uninstall(); END IF; END'; SELECT NULL");
      }
    }
  }

  /**
   * Restores the catalog if a cleaner or a dump has disturbed it. That takes this format's
   * routines.
   */
  void restore() throws SQLException {
    sql.run("SELECT logwake.reconcile_catalog() WHERE logwake.is_disturbed()");
  }

  /** The version of the stored format, or 0 while a restore has yet to load it. */
  int restoredVersion() throws SQLException {
    int version = StoredFormat.stored(sql);
    if (version == 0
        && sql.holds("SELECT pg_catalog.to_regproc('logwake.reconcile_catalog') IS NULL")) {
      throw SqlState.WOULD_BREAK.error(
          "Schema logwake has format version 1 and no rows, as after a schema-only dump; dump the original again once this driver has migrated it, or DROP SCHEMA logwake CASCADE without Logwake");
    }
    if (version == 0 || version == StoredFormat.VERSION) {
      restore();
    }
    return version == 0 ? StoredFormat.stored(sql) : version;
  }

  boolean mayMigrate() throws SQLException {
    return sql.holds(
        "SELECT pg_catalog.pg_has_role(relowner, 'USAGE') AND NOT pg_catalog.pg_is_in_recovery() FROM pg_catalog.pg_class WHERE oid = 'logwake.format'::regclass");
  }

  /** Migrates in one transaction. The connection is in autocommit mode. */
  void migrate() throws SQLException {
    control.inTransaction(
        "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE", SqlWork.of(this::runMigration));
  }

  private void runMigration() throws SQLException {
    sql.run("SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL client_min_messages = warning");
    sql.run(
        "SELECT pg_advisory_xact_lock(logwake.lock_key('define')), pg_advisory_xact_lock_shared(logwake.lock_key('purge'))");
    if (StoredFormat.stored(sql) < StoredFormat.VERSION) {
      sql.run(STOP_WRITERS);
      // In format 1 it has no replica identity, so a publication would make its update fail.
      sql.run("ALTER TABLE logwake.format REPLICA IDENTITY FULL; SELECT logwake.begin_define()");
      new Migration(sql, PostgresInstallation.class, PostgresSyntax.SYNTAX, this::installRoutines)
          .run();
    }
    sql.run("SELECT logwake.save_definitions(), logwake.adopt()");
  }
}
