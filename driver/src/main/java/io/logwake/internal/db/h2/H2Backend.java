package io.logwake.internal.db.h2;

import io.logwake.internal.catalog.Format;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.Log;
import io.logwake.internal.db.Metadata;
import io.logwake.internal.db.Rights;
import io.logwake.internal.db.SchemaChange;
import io.logwake.internal.db.Sql;
import io.logwake.internal.db.Transactions;
import io.logwake.internal.db.ViewStore;
import io.logwake.internal.db.Work;
import io.logwake.internal.db.h2.engine.Embedded;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.syntax.Part;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import org.h2.api.ErrorCode;
import org.h2.jdbc.JdbcConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * H2. Whatever must happen inside the database is a call of a function in schema {@code logwake}.
 */
public final class H2Backend implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(H2Backend.class);
  private static final int BOOTSTRAP_TRIES = 3;

  private final Sql sql;
  private final Facts facts;
  private final H2Transactions transactions;
  private final H2Metadata metadata;
  private final H2Log log;

  public H2Backend(Connection connection) throws SQLException {
    JdbcConnection h2 = connection.unwrap(JdbcConnection.class);
    Naming naming = Embedded.naming(h2);
    Embedded embedded = Embedded.of(h2).orElse(null);
    this.sql = new Sql(connection, H2Backend::withoutStatement);
    this.facts = new Facts(sql, naming, embedded);
    this.transactions = new H2Transactions(sql, naming, facts, embedded);
    this.metadata = new H2Metadata(sql, h2, naming);
    this.log = new H2Log(sql, transactions);
  }

  /** H2 appends the statement to an error from one of Logwake's functions, which has code 0. */
  private static SQLException withoutStatement(SQLException error) {
    String message = String.valueOf(error.getMessage());
    int end = message.indexOf("; SQL statement:");
    if (error.getErrorCode() != 0 || end < 0) {
      return error;
    }
    String text = message.substring(0, end);
    return Arrays.stream(State.values())
        .filter(state -> state.matches(error))
        .findFirst()
        .map(state -> state.error(text))
        .orElseGet(() -> new SQLException(text, error.getSQLState()));
  }

  @Override
  public void start() throws SQLException {
    if (installed()) {
      Format.check(sql);
      sql.run("CALL logwake.start()");
    }
  }

  @Override
  public Sql sql() {
    return sql;
  }

  @Override
  public Transactions transactions() {
    return transactions;
  }

  @Override
  public Metadata metadata() {
    return metadata;
  }

  @Override
  public Rights rights() {
    return new H2Rights(sql);
  }

  @Override
  public boolean continuesBatches() {
    return true;
  }

  @Override
  public boolean showsEachResult() {
    return false;
  }

  /** The background thread lives in the database's JVM, and ends with its last connection. */
  @Override
  public void stop() {}

  @Override
  public int nextId() throws SQLException {
    return new H2Captures(sql).nextId();
  }

  /** What is left on a table without users does not hinder H2's DDL. */
  @Override
  public void release(Name relation) {}

  @Override
  public Log log() {
    return log;
  }

  @Override
  public ViewStore views() {
    return new H2ViewStore(sql);
  }

  @Override
  public boolean installed() throws SQLException {
    return facts.installedNow();
  }

  @Override
  public void define(Work.Action work) throws SQLException {
    rights().requireAdmin("create or change Logwake's objects");
    transactions.ownTransaction(
        () -> {
          if (!installed()) {
            bootstrap();
          }
          sql.run("CALL logwake.lock_schema()");
          boolean first = false;
          try {
            first = !installed();
            if (first) {
              install();
            }
            Format.check(sql);
            sweep();
            work.run();
            publish();
            sweep();
          } catch (SQLException | RuntimeException | Error e) {
            boolean uninstall = first;
            Work.cleanUp(e, sql.connection()::rollback);
            Work.cleanUp(e, uninstall ? () -> {} : this::sweep);
            Work.cleanUp(e, () -> unlock(uninstall));
            throw e;
          }
          unlock(false);
        });
  }

  private void unlock(boolean uninstall) throws SQLException {
    sql.run("CALL logwake.unlock_schema(?)", uninstall);
    Facts.expire();
  }

  /** What cannot be removed now is left to the background worker, and fails no statement. */
  private void sweep() throws SQLException {
    try {
      new H2Captures(sql).sweep();
    } catch (SQLException e) {
      sql.connection().rollback();
      LOG.warn("Unused Logwake objects could not be removed yet (SQLSTATE {})", e.getSQLState());
    }
  }

  private void bootstrap() throws SQLException {
    if (sql.holds(
        "SELECT EXISTS(SELECT 1 FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ?1)"
            + " AND NOT EXISTS(SELECT 1 FROM INFORMATION_SCHEMA.ROUTINES WHERE ROUTINE_SCHEMA = ?1 AND ROUTINE_NAME = ?2)",
        metadata.naming().fold("logwake"),
        metadata.naming().fold("lock_schema"))) {
      throw State.WOULD_BREAK.error(
          "Schema logwake holds tables that are not Logwake's; rename that schema");
    }
    boolean hadSchema =
        sql.holds(
            "SELECT TRUE FROM INFORMATION_SCHEMA.SCHEMATA WHERE SCHEMA_NAME = ?",
            metadata.naming().fold("logwake"));
    for (int tries = 1; ; tries++) {
      try {
        sql.script(H2Backend.class, "bootstrap.sql", Syntax.H2);
        return;
      } catch (SQLException e) {
        if (e.getErrorCode() == ErrorCode.CLASS_NOT_FOUND_1) {
          Work.cleanUp(e, hadSchema ? () -> {} : () -> sql.run("DROP SCHEMA logwake CASCADE"));
          throw State.WOULD_BREAK.error(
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
  private void install() throws SQLException {
    sql.script(H2Backend.class, "bootstrap.sql", Syntax.H2);
    sql.script(Format.class, "tables.sql", Syntax.H2);
    sql.script(H2Backend.class, "routines.sql", Syntax.H2);
    sql.script(H2Backend.class, "status.sql", Syntax.H2);
    sql.run(
        "INSERT INTO logwake.log_end SELECT 1, ? WHERE NOT EXISTS (SELECT 1 FROM logwake.log_end)",
        System.currentTimeMillis() * 1000);
    sql.run(
        "CREATE TABLE logwake.format(version INTEGER NOT NULL, last_id INTEGER NOT NULL) AS VALUES ("
            + Format.VERSION
            + ", 0)");
    sql.run("GRANT SELECT ON logwake.format TO PUBLIC");
  }

  @Override
  public void publish() throws SQLException {
    sql.connection().commit();
  }

  @Override
  public void uninstall() throws SQLException {
    transactions.beforeDdl();
    unlock(true);
  }

  @Override
  public Optional<SchemaChange> schemaChange(Part part) throws SQLException {
    return new H2SchemaChanges(sql, metadata, part).read();
  }
}
