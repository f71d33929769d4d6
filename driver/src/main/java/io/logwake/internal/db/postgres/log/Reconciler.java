package io.logwake.internal.db.postgres.log;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import java.sql.SQLException;
import org.slf4j.LoggerFactory;

/**
 * Calls reconcile.sql for one connection. That locks tables, so it runs in transactions of its own
 * unless the open one is in the way.
 */
public record Reconciler(SqlRunner sql, PhysicalConnection physical, TransactionControl control) {
  /** What to look at, and how. */
  public enum Scope {
    SOURCES("reconcile_sources(true, ?, true)", true),
    /** Sources, the names of views, and the views that are known to be stale. */
    TABLES("reconcile(true, ?, true, false)", true),
    ALL("reconcile(true, ?, true, true)", true),
    /** What this connection has just done needs no alert. */
    OWN_TABLES("reconcile(true, ?, false, false)", true),
    OWN_ALL("reconcile(true, ?, false, true)", true),
    WAITING_SOURCES("reconcile_sources(false, ?, true)", false),
    BACKGROUND("reconcile(false, ?, true, true)", false);

    private static final int LOCK_TIMEOUT_MS = 500;

    private final String query;
    private final boolean waits;

    Scope(String call, boolean waits) {
      this.query = "SELECT logwake." + call + "::text";
      this.waits = waits;
    }

    /** On a connection in autocommit mode. Returns whether a source has got a new shape. */
    public boolean runAlone(SqlRunner sql) throws SQLException {
      boolean any = false;
      while (PostgresSql.commit(sql, waits ? 0 : LOCK_TIMEOUT_MS, query, true)
          .orElseThrow()
          .equals("true")) {
        any = true;
      }
      return any;
    }
  }

  public void run(Scope scope) throws SQLException {
    if (isStandby()) {
      return;
    }
    if (physical.isIdle()
        || control.hasDefined()
        || isInTheWay()
        || control.outside(scope::runAlone).isEmpty()) {
      runHere(scope);
    }
  }

  /**
   * Between transactions, and without a wait. A failure is left for the background thread to
   * report.
   */
  public void runIfEasy(AuxiliaryConnection.Use<?> afterwards) throws SQLException {
    if (runsApart()) {
      try {
        runHere(Scope.BACKGROUND);
        control.outside(afterwards);
      } catch (SQLException e) {
        LoggerFactory.getLogger(Reconciler.class)
            .debug("Reconciling failed with SQLSTATE {}", e.getSQLState());
      }
    }
  }

  /** Whether work on this connection would now write in transactions of its own. */
  public boolean runsApart() throws SQLException {
    return physical.isIdle() && !isStandby();
  }

  private boolean isStandby() throws SQLException {
    return control.quietly(() -> sql.holds("SELECT pg_catalog.pg_is_in_recovery()"));
  }

  /** On this connection, within its transaction if that is open. */
  public void runHere(Scope scope) throws SQLException {
    control.quietly(
        physical.isIdle()
            ? () -> scope.runAlone(sql)
            : SqlWork.of(() -> sql.run(scope.query, false)));
  }

  /** Whether the open transaction has locked a source that has to be followed. */
  boolean isInTheWay() throws SQLException {
    return sql.holds("SELECT logwake.is_in_the_way()");
  }
}
