package io.logwake.internal.db.postgres.ddl;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.DdlTracking;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.log.ConnectionSealer;
import io.logwake.internal.db.postgres.log.Reconciler;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.Optional;

/** Has reconcile.sql follow the catalog, and runs the compiler where that needs it. */
public final class PostgresDdlTracking implements DdlTracking {
  private static final String SET_ASIDE = " FROM logwake.view_basis WHERE set_aside";

  private final SqlRunner sql;
  private final TransactionControl control;
  private final Reconciler reconciliation;
  private final ConnectionSealer sealer;
  private final SqlWork.Action tasks;
  private boolean compiling;

  /** {@code tasks} runs the tasks that are due. */
  public PostgresDdlTracking(
      SqlRunner sql,
      TransactionControl control,
      Reconciler reconciliation,
      ConnectionSealer sealer,
      SqlWork.Action tasks) {
    this.sql = sql;
    this.control = control;
    this.reconciliation = reconciliation;
    this.sealer = sealer;
    this.tasks = tasks;
  }

  @Override
  public void reconcile() throws SQLException {
    reconcile(Reconciler.Scope.TABLES);
  }

  void reconcile(Reconciler.Scope scope) throws SQLException {
    reconciliation.run(scope);
    if (reconciliation.runsApart()) {
      compile();
    }
  }

  @Override
  public void reconcile(StoredSource source, boolean resets) throws SQLException {
    sql.run("SELECT logwake.follow_source(?, true, false, ?)", source.id(), resets);
  }

  @Override
  public void repair(StoredSource source) throws SQLException {
    control.asDdl(
        () -> {
          sealer.seal();
          sql.run("SELECT logwake.repair(?)", source.id());
          followOwn(false);
        });
  }

  /**
   * Leaves sources and views right after this connection's DDL, within its transaction if that is
   * open.
   */
  void followOwn(boolean deep) throws SQLException {
    reconciliation.runHere(deep ? Reconciler.Scope.OWN_ALL : Reconciler.Scope.OWN_TABLES);
    if (compiling) {
      return;
    }
    compile();
    Optional<String> cause =
        control.quietly(
            () ->
                sql.text(
                    "SELECT logwake.view_name(view_id) || ' (' || (SELECT min(cause) FROM logwake.view_fault f WHERE f.view_id = view_basis.view_id) || ')'"
                        + SET_ASIDE
                        + " ORDER BY retry_at, view_id"));
    if (cause.isPresent()) {
      throw SqlState.WOULD_BREAK.error(
          "Cannot change that column so, because it would break view %s; change or drop that first",
          cause.get());
    }
  }

  private void compile() throws SQLException {
    if (!compiling) {
      compiling = true;
      try {
        control.apart(tasks);
      } finally {
        compiling = false;
      }
    }
  }

  /** Compiles the views that have made way for a replaced one, or fails. */
  public void restoreViews() throws SQLException {
    if (!compiling && sql.holds("SELECT true" + SET_ASIDE)) {
      followOwn(false);
    }
  }
}
