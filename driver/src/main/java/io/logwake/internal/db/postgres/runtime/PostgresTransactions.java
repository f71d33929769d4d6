package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.db.postgres.capture.OriginSetting;
import io.logwake.internal.db.postgres.connection.DdlEpoch;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.connection.TransactionWrites;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.AutoSave;

/**
 * Follows a connection's transactions. The server maintains views at each commit by itself, so all
 * that is left here is to have that done before a read of a view, and to make Logwake's statements
 * atomic.
 */
public record PostgresTransactions(
    SqlRunner sql,
    PhysicalConnection physical,
    TransactionControl control,
    TransactionWrites writes,
    OriginSetting origin,
    PostgresStatementRunner runner)
    implements TransactionTracker {
  @Override
  public StatementRun prepareRun(List<SqlPart> parts, boolean batch) {
    return runner.new Run(parts, batch);
  }

  @Override
  public void write(SqlWork.Action action) throws SQLException {
    runner.beforeStatement();
    origin.keepViewsApart();
    try {
      origin.around(true, SqlWork.of(action));
    } finally {
      writes.wrote();
    }
  }

  @Override
  public void committing(SqlWork.Action action) throws SQLException {
    try {
      action.run();
    } finally {
      if (control.hasDefined()) {
        DdlEpoch.advance();
      }
      origin.mayBeLost();
    }
  }

  @Override
  public void changingMode(SqlWork.Action action) throws SQLException {
    action.run();
  }

  @Override
  public void rollingBack(boolean wholly, SqlWork.Action action) throws SQLException {
    action.run();
    rolledBack();
  }

  private void rolledBack() throws SQLException {
    writes.undone();
    origin.mayBeLost();
    origin.restore();
  }

  @Override
  public void asDdl(SqlWork.Action action) throws SQLException {
    runner.beforeStatement();
    control.asDdl(action);
  }

  @Override
  public <T> T undoable(SqlWork<T> work) throws SQLException {
    if (!physical.isIdle()) {
      return control.underSavepoint("logwake_try", work);
    }
    try {
      return work.run();
    } catch (SQLException e) {
      if (!physical.isIdle()) {
        SqlWork.cleanUp(e, sql.connection()::rollback);
      }
      throw e;
    }
  }

  /** With {@code autosave=always}, pgjdbc undoes the whole of a string that fails, and no more. */
  @Override
  public <T> T together(List<SqlPart> parts, SqlWork<T> work) throws SQLException {
    boolean own = commitsAtOnce();
    if (!(own || physical.pgjdbc().getAutosave() == AutoSave.ALWAYS)
        || !PostgresStatementTraits.of(parts).atomic()) {
      return work.run();
    }
    runner.beforeStatement();
    try {
      T result =
          own
              ? (parts.size() == 1 ? control.asOneStatement(work) : control.atomically(work))
              : control.underSavepoint("logwake_string", work);
      origin.mayBeLost();
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      SqlWork.cleanUp(e, this::rolledBack);
      throw e;
    }
  }

  @Override
  public boolean commitsAtOnce() throws SQLException {
    return control.commitsAtOnce();
  }

  @Override
  public <T> T quietly(SqlWork<T> work) throws SQLException {
    return control.quietly(work);
  }

  /** pgjdbc knows whether a transaction is open. */
  @Override
  public void join() {}

  @Override
  public Optional<String> current() throws SQLException {
    return physical.isIdle()
        ? Optional.empty()
        : sql.text("SELECT pg_catalog.txid_current_if_assigned()");
  }

  @Override
  public boolean hasWritten() {
    return writes.hasWritten();
  }

  @Override
  public void setOrigin(@Nullable String tag, boolean local) throws SQLException {
    if (local) {
      origin.setLocal(tag);
    } else {
      origin.set(tag);
    }
  }

  @Override
  public void endRequest() throws SQLException {
    origin.clear();
  }

  @Override
  public void expose() {
    writes.expose();
  }

  @Override
  public void release() throws SQLException {
    origin.release();
  }

  @Override
  public boolean hasFailed() {
    return physical.hasFailed();
  }
}
