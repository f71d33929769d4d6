package io.logwake.internal.db.h2;

import io.logwake.internal.catalog.Migration;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredFormat;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.dialect.H2Syntax;
import io.logwake.internal.db.h2.rights.OwnerMarkerTables;
import io.logwake.internal.db.h2.runtime.CatalogCache;
import io.logwake.internal.retention.RetentionRules;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Pattern;
import org.h2.api.ErrorCode;

/**
 * Creates and migrates schema {@code logwake}: first enough to take the schema lock, then the rest
 * under it.
 */
record H2Installation(SqlRunner sql, NamingRules naming) {
  private static final int BOOTSTRAP_TRIES = 3;
  private static final String ROUTINES_CLASS = "io.logwake.internal.db.h2.hook.Routines";

  /** Each calls the method of that class which has its name, in camel case. */
  private static final String ROUTINES =
      """
      start secure attach detach seal seal_for catch_up await snapshot net
      session_token watch_position move_watch set_local_origin bound_test holds_in
      source_problem lasting_problem feed_version log_size backlog
      reconcile alter_table repair_source renew_change_tables sweep_logs resolved_query
      compile_view compile_if_outdated
      upkeep upkeep_for time_zone admit_view load_view refresh_view replace_view view_reads
      compare_view view_table view_unloaded reader_of drop_storage
      swap_parser_settings settings_objection
      set_storage all_tables kept_at refresh_chain note_progress progress_rows on_read_names prepare_read take_in computed release_computed
      rewrite_state answered answers
      may_read is_user owner_name admit harmless run_for_user raise_alert""";

  /** Those that are pure, and which generated SQL calls. */
  private static final String FUNCTIONS =
      "row_json require stored_form exact_value mean scale_mark in_largest_scale interval_units";

  void bootstrap() throws SQLException {
    if (sql.holds(
        "SELECT EXISTS(SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ?1)"
            + " AND NOT EXISTS(SELECT 1 FROM INFORMATION_SCHEMA.ROUTINES WHERE ROUTINE_SCHEMA = ?1 AND ROUTINE_NAME = ?2)",
        naming.fold("logwake"),
        naming.fold("lock_schema"))) {
      throw SqlState.WOULD_BREAK.error(
          "Schema logwake holds tables that are not Logwake's; rename that schema");
    }
    if (sql.holds(
        "SELECT TRUE FROM INFORMATION_SCHEMA.SCHEMATA WHERE SCHEMA_NAME = ?"
            + " AND SCHEMA_OWNER IN (SELECT USER_NAME FROM INFORMATION_SCHEMA.USERS WHERE NOT IS_ADMIN"
            + " UNION SELECT ROLE_NAME FROM INFORMATION_SCHEMA.ROLES)",
        naming.fold("logwake"))) {
      throw SqlState.NO_RIGHT.error(
          "Schema logwake is not owned by an administrator, so its owner could read every log; rename or drop that schema");
    }
    boolean hadSchema =
        sql.holds(
            "SELECT TRUE FROM INFORMATION_SCHEMA.SCHEMATA WHERE SCHEMA_NAME = ?",
            naming.fold("logwake"));
    for (int tries = 1; ; tries++) {
      try {
        sql.script(H2Installation.class, "bootstrap.sql", H2Syntax.SYNTAX);
        return;
      } catch (SQLException e) {
        if (e.getErrorCode() == ErrorCode.CLASS_NOT_FOUND_1) {
          SqlWork.cleanUp(e, hadSchema ? () -> {} : () -> sql.run("DROP SCHEMA logwake CASCADE"));
          throw SqlState.WOULD_BREAK.error(
              "The process that owns this H2 database cannot load Logwake's triggers; put the Logwake driver jar on its class path");
        }
        // IF NOT EXISTS does not hold against another connection that installs at the same moment.
        if (tries == BOOTSTRAP_TRIES) {
          throw e;
        }
      }
    }
  }

  /** The format table comes last, and marks the installation as whole. */
  void install() throws SQLException {
    sql.script(H2Installation.class, "bootstrap.sql", H2Syntax.SYNTAX);
    createTables(StoredFormat.class);
    createTables(H2Installation.class);
    installRoutines();
    sql.run(
        "INSERT INTO logwake.log_end SELECT 1, ? WHERE NOT EXISTS (SELECT 1 FROM logwake.log_end)",
        System.currentTimeMillis() * 1000);
    sql.run(
        "CREATE TABLE logwake.format(version INTEGER NOT NULL, last_id INTEGER NOT NULL) AS VALUES ("
            + StoredFormat.VERSION
            + ", 0)");
    sql.run("GRANT SELECT ON logwake.format TO PUBLIC");
  }

  /**
   * Under IGNORECASE, H2 takes VARCHAR for VARCHAR_IGNORECASE, also when ALTER TABLE copies a
   * table. So {@code owner_id}, the number in the name of an owner's table ({@link
   * OwnerMarkerTables}), is there from the start.
   */
  private void createTables(Class<?> owner) throws SQLException {
    String script =
        SqlRunner.resource(owner, "tables.sql")
            .replaceAll("\\bVARCHAR\\b", "VARCHAR_CASESENSITIVE")
            .replaceFirst("(EXISTS logwake\\.holder\\([^;]*)\\);", "$1, owner_id INTEGER);");
    for (SqlPart part : SqlPart.split(script, H2Syntax.SYNTAX)) {
      sql.run(part.text());
    }
  }

  /** Each statement may run over an older version of itself. */
  private void installRoutines() throws SQLException {
    for (String name : ROUTINES.split("\\s", -1)) {
      createAlias(name, name);
    }
    for (String name : FUNCTIONS.split(" ", -1)) {
      createAlias(name + " DETERMINISTIC", name);
    }
    createAlias("waiting", "backlog");
    sql.script(H2Installation.class, "recovery.sql", H2Syntax.SYNTAX);
    sql.script(H2Installation.class, "status.sql", H2Syntax.SYNTAX);
    new RetentionRules(sql).install(H2Syntax.SYNTAX, "");
    sql.script(H2Installation.class, "rights.sql", H2Syntax.SYNTAX);
  }

  private void createAlias(String declaration, String routine) throws SQLException {
    String method =
        Pattern.compile("_(.)")
            .matcher(routine)
            .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
    sql.run(
        "CREATE ALIAS IF NOT EXISTS logwake.%s FOR '%s.%s'"
            .formatted(declaration, ROUTINES_CLASS, method));
  }

  /** For a connection with an administrator's rights, which is not in autocommit. */
  void migrateIfOlder() throws SQLException {
    int stored = StoredFormat.stored(sql);
    // An installer shows the table before its row. It holds the schema lock, and waits for this.
    if (stored > 0 && stored < StoredFormat.VERSION) {
      lock();
      try {
        new Migration(sql, H2Installation.class, H2Syntax.SYNTAX, this::reinstall).run();
        sql.connection().commit();
      } finally {
        sql.connection().rollback();
        unlock(false);
      }
    }
  }

  private void reinstall() throws SQLException {
    if (StoredFormat.stored(sql) == 1) {
      new OwnerMarkerTables(sql, naming).bindByName();
      // Their foreign keys made H2 refuse TRUNCATE and DROP.
      for (StoredSource source : new SourceCatalog(sql).all()) {
        sql.run("DROP TABLE IF EXISTS logwake.anchor_" + source.id() + " CASCADE");
      }
    }
    installRoutines();
  }

  void lock() throws SQLException {
    sql.run("CALL logwake.lock_schema()");
  }

  void unlock(boolean uninstall) throws SQLException {
    sql.run("CALL logwake.unlock_schema(?)", uninstall);
    CatalogCache.expire();
  }
}
