package io.logwake.internal.db.h2.view;

import io.logwake.api.Alert;
import io.logwake.internal.alert.AlertRaiser;
import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.SessionMap;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import org.h2.api.ErrorCode;
import org.h2.engine.SessionLocal;

/** Refreshes one view in a transaction of its own. If that fails, the view keeps its contents. */
public record ViewRefresher(
    ObjectLookup objects,
    CatalogBinder binder,
    OwnSessions sessions,
    AlertRaiser alerts,
    SessionMap<ViewMaintenance> maintenance) {
  /** Takes the views that it reads as they are. */
  void run(BoundView view, boolean whole) throws SQLException {
    run(view, whole, -1);
  }

  /** See {@link DeferredViewInput#after} for {@code tablesAt}. */
  void run(BoundView view, boolean whole, long tablesAt) throws SQLException {
    noting(view, () -> sessions.run(session -> refresh(session, view, whole, tablesAt)));
  }

  private void refresh(SessionLocal session, BoundView view, boolean whole, long tablesAt)
      throws SQLException {
    maintenance.of(session).refresh(view.id(), whole || view.view().mode().full(), tablesAt);
    OwnSessions.sql(session)
        .run(
            "UPDATE logwake.view_lock SET attempted = refreshed, failure = NULL WHERE id = ?",
            view.id());
  }

  /** Runs a refresh, and notes its failure before that is thrown. */
  void noting(BoundView view, SqlWork.Action refresh) throws SQLException {
    try {
      refresh.run();
    } catch (SQLException e) {
      if (view.view().phase() == CreationPhase.ACTIVE
          && e.getErrorCode() != ErrorCode.LOCK_TIMEOUT_1
          && e.getErrorCode() != ErrorCode.STATEMENT_WAS_CANCELED
          && !SqlState.SERIALIZATION.matches(e)) {
        SqlWork.cleanUp(e, () -> noteUnlessGone(view, e));
      }
      throw e;
    }
  }

  /** A view may be replaced or dropped while its refresh waits for it. */
  private void noteUnlessGone(BoundView view, SQLException failure) throws SQLException {
    if (binder.catalog().view(view.id()) != null) {
      note(view.view(), failure);
    }
  }

  /** H2's own messages may quote row values. */
  void note(StoredView view, SQLException failure) throws SQLException {
    String message =
        failure.getErrorCode() == 0
            ? String.valueOf(failure.getMessage())
            : "View %s could not be refreshed (SQLSTATE %s)"
                .formatted(view.name(), failure.getSQLState());
    alerts.raise(Alert.Kind.REFRESH_FAILED, view.name().toString(), message);
    sessions.run(
        session -> {
          OwnSessions.sql(session)
              .run(
                  "UPDATE logwake.view_lock SET attempted = CURRENT_TIMESTAMP, failure = ? WHERE id = ?",
                  message,
                  view.id());
          if (!view.mode().deferred()) {
            // Only being recomputed clears its error.
            new ViewSettings(session, objects).markBehind(view.id());
          }
        });
  }
}
