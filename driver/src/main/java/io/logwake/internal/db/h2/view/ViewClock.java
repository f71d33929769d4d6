package io.logwake.internal.db.h2.view;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.syntax.Command;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.result.ResultInterface;
import org.h2.table.Table;
import org.h2.util.DateTimeUtils;
import org.h2.util.JSR310Utils;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.slf4j.LoggerFactory;

/**
 * The clock of the views that read it. Each run of their steps evaluates them at its own moment. A
 * tick is a run without a change to a table, and takes place only if a probe finds a row that time
 * has changed.
 */
public final class ViewClock {

  private static final Duration LOOKED_BACK = Duration.ofSeconds(1);
  private static final Duration STEP_BACK = Duration.ofMillis(200);

  private final ObjectLookup objects;
  private final CatalogBinder binder;
  private final OwnSessions sessions;
  private final ViewRefresher refresher;
  private volatile boolean hasTicked;

  public ViewClock(
      ObjectLookup objects, CatalogBinder binder, OwnSessions sessions, ViewRefresher refresher) {
    this.objects = objects;
    this.binder = binder;
    this.sessions = sessions;
    this.refresher = refresher;
  }

  /** For the holder of a view's lock: the moment of this run, with the session's offset. */
  static Value advance(SessionLocal session, ObjectLookup objects, int view) throws SQLException {
    Value moment = DateTimeUtils.currentTimestamp(session.currentTimeZone(), now(session, objects));
    Table locks = objects.get(ObjectLookup.VIEW_LOCK);
    RowAccess.update(session, locks, view, row -> row[column(objects, locks, "moment")] = moment);
    return moment;
  }

  /** That of a view's last run, as a session sees it, if the view reads the clock. */
  static Optional<Instant> moment(SessionLocal session, ObjectLookup objects, int view)
      throws SQLException {
    return instant(session, objects, objects.get(ObjectLookup.VIEW_LOCK), view, "moment");
  }

  private static Instant now(SessionLocal session, ObjectLookup objects) throws SQLException {
    return instant(session, objects, objects.get("setting"), 1, "clock")
        .orElseGet(() -> Instant.now().truncatedTo(ChronoUnit.MICROS));
  }

  private static Optional<Instant> instant(
      SessionLocal session, ObjectLookup objects, Table table, int key, String column) {
    return RowAccess.find(session, table, key)
        .map(row -> row.getValue(column(objects, table, column)))
        .filter(value -> !ValueNull.INSTANCE.equals(value))
        .map(value -> JSR310Utils.valueToInstant(value, session));
  }

  private static int column(ObjectLookup objects, Table table, String name) {
    return table.getColumn(objects.naming().fold(name)).getColumnId();
  }

  /** For a connection that may read before the background thread's first round. */
  public void tickOnce() throws SQLException {
    if (!hasTicked && !objects.database().isReadOnly() && !objects.isRestoring()) {
      tick();
    }
  }

  /** The background thread's round. A view whose query fails at the new moment becomes stale. */
  public void tick() throws SQLException {
    BoundCatalog catalog = binder.catalog();
    for (BoundView view : catalog.views()) {
      Command.Mode mode = view.view().mode();
      if (view.view().phase() == CreationPhase.ACTIVE
          && (mode.onRead() || !mode.deferred())
          && !DeltaStep.clockProbes(view.steps()).isEmpty()
          && sessions.call(
              session ->
                  !new ViewSettings(session, objects).isStale(view, catalog)
                      && isDue(session, view, now(session, objects)))) {
        try {
          refresher.run(view, false);
        } catch (SQLException e) {
          LoggerFactory.getLogger(ViewClock.class)
              .debug("A tick failed with SQLSTATE {}", e.getSQLState());
        }
      }
    }
    hasTicked = true;
  }

  /** The latest moment at which a view is known to equal its query, given that of its last run. */
  public Instant keptAt(int id, Instant lastRun) throws SQLException {
    BoundCatalog catalog = binder.catalog();
    BoundView view = catalog.view(id);
    return sessions.call(
        session -> {
          if (view == null || new ViewSettings(session, objects).isStale(view, catalog)) {
            return lastRun;
          }
          Instant now = now(session, objects);
          for (Instant later = now;
              later.isAfter(lastRun) && !later.isBefore(now.minus(LOOKED_BACK));
              later = later.minus(STEP_BACK)) {
            if (!isDue(session, view, later)) {
              return later;
            }
          }
          return lastRun;
        });
  }

  /** Whether a view would have other rows at some moment, or its query fails then. */
  private static boolean isDue(SessionLocal session, BoundView view, Instant moment)
      throws SQLException {
    AtomicBoolean due = new AtomicBoolean();
    ViewQueryRunner.inZone(
        session,
        view.view(),
        () -> {
          // The clock's delta table is for the holder of the view's lock.
          String row =
              "(SELECT %s AS c0) "
                  .formatted(
                      DateTimeUtils.currentTimestamp(session.currentTimeZone(), moment)
                          .getTraceSQL());
          for (DeltaStep probe : DeltaStep.clockProbes(view.steps())) {
            String query = probe.query().replace("logwake." + probe.source() + " ", row);
            try (ResultInterface rows =
                ViewQueryRunner.prepare(session, view.view(), query).query(1)) {
              due.compareAndSet(false, rows.hasNext());
            } catch (DbException e) {
              due.set(true);
            }
          }
        });
    return due.get();
  }
}
