package io.logwake.internal.db.h2.lifecycle;

import io.logwake.api.Alert;
import io.logwake.internal.alert.AlertRaiser;
import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.LostPositions;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.ddl.SchemaReconciler;
import io.logwake.internal.db.h2.engine.ExactValueComparer;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.log.SnapshotLogger;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.storage.DurableWriter;
import io.logwake.internal.db.h2.storage.EnumRecovery;
import io.logwake.internal.db.h2.storage.LogEndFile;
import io.logwake.internal.db.h2.view.DeferredRefresher;
import io.logwake.internal.db.h2.view.StaleViewRecomputer;
import io.logwake.internal.db.h2.view.ViewComparison;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.h2.engine.Database;
import org.h2.message.DbException;

/**
 * What must happen before a database is used that was not closed: after a crash, or from a backup
 * that was taken while it was open. The row of {@code logwake.run} tells, since only closing clears
 * it.
 */
public record StartupRecovery(
    ObjectLookup objects,
    CatalogBinder binder,
    OwnSessions sessions,
    Sealer sealer,
    SnapshotLogger snapshots,
    SchemaReconciler reconciler,
    StaleViewRecomputer staleViews,
    DeferredRefresher refresher,
    AlertRaiser alerts,
    DurableWriter durability,
    LogEndFile logEndFile) {

  /**
   * How the database was last left.
   *
   * @param image the file whose images were whole, by its time of creation, or 0
   */
  private record Run(boolean open, long image) {}

  private enum Verdict {
    RIGHT,
    WRONG,
    UNKNOWN
  }

  /** {@code emptied} says that the catalog had lost its rows, and has just got them back. */
  void run(boolean emptied) throws SQLException {
    Database database = objects.database();
    long image =
        database.isPersistent()
            ? database.getStore().getMvStore().getFileStore().getCreationTime()
            : 0;
    logEndFile.hold();
    staleViews.markUnloaded();
    Optional<Run> last =
        sessions.withSql(
            sql ->
                sql.first(
                    "SELECT is_open, image FROM logwake.run",
                    row -> new Run(row.getBoolean(1), row.getLong(2))));
    if (last.isPresent()) {
      if (last.get().open()) {
        sessions.run(
            own -> new EnumRecovery(own, new ExactValueComparer()).restore(binder.catalog()));
      }
      long end = sealer.paused(() -> sessions.withSql(sql -> noteGap(sql, last.get())));
      reconcile();
      if (last.get().open()) {
        report(end);
        verify(image != 0 && last.get().image() == image);
      }
      new RestoredBookmarkReset(binder, sessions, snapshots).deliver();
    }
    if (emptied) {
      reconcile();
      binder.catalog().views().forEach(view -> reload(view, Verdict.UNKNOWN));
    }
    // A crash before this leaves the row as it was, so that all is done again.
    sessions.update("MERGE INTO logwake.run KEY(id) VALUES (1, TRUE, ?)", image);
    durability.secure();
    sealer.paused(
        SqlWork.of(() -> logEndFile.resume(sessions.withSql(sql -> new SourceCatalog(sql).end()))));
  }

  /** A process without Logwake's jar may have emptied a table unseen. */
  private void reconcile() throws SQLException {
    for (BoundSource source : binder.catalog().sources()) {
      if (source.source().phase() == CreationPhase.ACTIVE && snapshots.isMiscounted(source)) {
        reconciler.distrust(source.id());
      }
    }
    reconciler.resumeSweep();
    reconciler.runOrLeave(null);
  }

  /** Notes that the database was closed, so that its next start has nothing to recover. */
  void close() throws SQLException {
    sessions.update("UPDATE logwake.run SET is_open = FALSE");
  }

  private void report(long end) {
    String name = objects.database().getShortName();
    alerts.raise(
        Alert.Kind.UNCLEAN_SHUTDOWN,
        name,
        "Database %s has crashed, or comes from a backup. Its log ends at position %s (%s), and later commits may be lost; a consumer that has read past that needs a new snapshot"
            .formatted(name, end, Instant.EPOCH.plus(end, ChronoUnit.MICROS)));
  }

  /** Even a database that was closed may be an older copy of the one that readers have seen. */
  private long noteGap(SqlRunner sql, Run last) throws SQLException {
    long end = new SourceCatalog(sql).end();
    OptionalLong given = logEndFile.read();
    if (given.isPresent() ? given.getAsLong() > end : last.open()) {
      RestoredBookmarkReset.owe(sql);
    }
    new LostPositions(sql).add(end, WriteClock.now());
    return end;
  }

  /**
   * @param whole whether the tables are of one moment. Otherwise a view's hidden state may be wrong
   *     where its rows are right, so each is computed anew.
   */
  private void verify(boolean whole) throws SQLException {
    for (BoundView view : binder.catalog().views()) {
      if (view.view().phase() == CreationPhase.ACTIVE) {
        Verdict verdict = view.view().mode().deferred() ? Verdict.RIGHT : compare(view);
        if (verdict != Verdict.RIGHT || !whole) {
          reload(view, verdict);
        }
      }
    }
  }

  private Verdict compare(BoundView view) {
    try {
      List<Long> differences =
          sessions.call(
              session ->
                  ViewComparison.run(
                          objects,
                          binder.catalog(),
                          sessions,
                          session,
                          view.id(),
                          ViewComparison.Leeway.NONE)
                      .orElseThrow());
      return differences.equals(List.of(0L, 0L)) ? Verdict.RIGHT : Verdict.WRONG;
    } catch (SQLException | DbException e) {
      return Verdict.UNKNOWN;
    }
  }

  /** A view that cannot be computed must not keep the database from opening. */
  private void reload(BoundView view, Verdict verdict) {
    try {
      refresher.run(view.id(), true);
      if (verdict == Verdict.WRONG) {
        report(view, "differed from its query after a crash or a restore, and has been recomputed");
      }
    } catch (SQLException | DbException e) {
      report(
          view,
          "could not be recomputed after a crash or a restore; run REFRESH MATERIALIZED VIEW");
    }
  }

  private void report(BoundView view, String outcome) {
    String name = view.view().name().toString();
    alerts.raise(Alert.Kind.CHECK_FAILED, name, "View " + name + " " + outcome);
  }
}
