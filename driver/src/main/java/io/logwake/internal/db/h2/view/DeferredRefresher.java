package io.logwake.internal.db.h2.view;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.engine.LongJobs;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.slf4j.LoggerFactory;

/** Refreshes deferred views, on request or when they are due. */
public final class DeferredRefresher {
  private static final long CANCEL_POLL_MS = 200;
  private static final String AGE =
      "SELECT DATEDIFF(MILLISECOND, attempted, CURRENT_TIMESTAMP) FROM logwake.view_lock WHERE id = ?";

  private final CatalogBinder binder;
  private final OwnSessions sessions;
  private final Sealer sealer;
  private final ViewRefresher refresher;
  private final StaleViewRecomputer staleViews;

  /** By the id of a view's table. */
  private final Map<Integer, ReentrantLock> turns = new ConcurrentHashMap<>();

  public DeferredRefresher(
      CatalogBinder binder,
      OwnSessions sessions,
      Sealer sealer,
      ViewRefresher refresher,
      StaleViewRecomputer staleViews) {
    this.binder = binder;
    this.sessions = sessions;
    this.sealer = sealer;
    this.refresher = refresher;
    this.staleViews = staleViews;
  }

  /** First recomputes the stale views that it reads. */
  public void run(int id, boolean whole) throws SQLException {
    BoundView view = binder.catalog().requireView(id);
    holding(view.isOnlyRefreshed() ? List.of(view) : List.of(), () -> run(view, whole, -1));
  }

  /** Keeps other refreshes of these views out, which are in the catalog's order. */
  private void holding(List<BoundView> views, SqlWork.Action work) throws SQLException {
    if (views.isEmpty()) {
      work.run();
      return;
    }
    ReentrantLock turn =
        turns.computeIfAbsent(views.get(0).view().table(), table -> new ReentrantLock(true));
    try {
      while (!turn.tryLock(CANCEL_POLL_MS, TimeUnit.MILLISECONDS)) {
        LongJobs.checkCancelled();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SqlState.CANCELLED.error("Interrupted while waiting for another refresh");
    }
    try {
      holding(views.subList(1, views.size()), work);
    } finally {
      turn.unlock();
    }
  }

  private void run(BoundView view, boolean whole, long tablesAt) throws SQLException {
    refresher.noting(view, () -> staleViews.recomputeThrough(view));
    refresher.run(view, whole, tablesAt);
  }

  /**
   * Refreshes the deferred views that a view reads, and then perhaps the view {@code itself}. All
   * read their tables up to one position.
   */
  public void runChain(int id, boolean itself) throws SQLException {
    BoundCatalog catalog = binder.catalog();
    BoundView last = catalog.requireView(id);
    List<BoundView> upstream = upstream(last, catalog);
    holding(
        Stream.concat(upstream.stream(), Stream.of(last).filter(view -> itself)).toList(),
        () -> {
          long tablesAt = upstream.isEmpty() ? -1 : sealer.seal();
          for (BoundView view : upstream) {
            try {
              run(view, false, tablesAt);
            } catch (SQLException e) {
              if (itself && e.getErrorCode() != ErrorCode.STATEMENT_WAS_CANCELED) {
                refresher.note(
                    last.view(),
                    SqlState.WOULD_BREAK.error(
                        "View %s is not refreshed while view %s, which it reads, cannot be; logwake.views shows why",
                        last.view().name(), view.view().name()));
              }
              throw e;
            }
          }
          if (itself) {
            run(last, false, tablesAt);
          }
        });
  }

  /** A view that is REFRESH DEFERRED FULL has no sources, only relations that it reads. */
  private List<BoundView> upstream(BoundView view, BoundCatalog catalog) throws SQLException {
    Set<BoundView> under = new HashSet<>(catalog.deferredUnder(view));
    List<BoundView> all = List.copyOf(catalog.views());
    for (int i = all.size() - 1; i >= 0; i--) {
      BoundView reader = all.get(i);
      if (reader.view().mode().full() && (reader.id() == view.id() || under.contains(reader))) {
        for (BoundView read : all.subList(0, i)) {
          if (sessions.withSql(sql -> new ViewCatalog(sql).through(read.view().name())).stream()
              .anyMatch(each -> each.id() == reader.id())) {
            under.add(read);
            under.addAll(catalog.deferredUnder(read));
          }
        }
      }
    }
    return all.stream().filter(each -> under.contains(each) && each.isOnlyRefreshed()).toList();
  }

  /** Runs those whose time has come, and returns the milliseconds until the next one's does. */
  public long runDue() throws SQLException {
    long next = Long.MAX_VALUE;
    for (BoundView view : binder.catalog().views()) {
      Duration every = view.view().mode().every();
      if (every != null && view.view().phase() == CreationPhase.ACTIVE) {
        long left =
            every.toMillis()
                - sessions.withSql(sql -> sql.number(AGE, view.id())).orElse(Long.MAX_VALUE);
        if (left <= 0) {
          try {
            runChain(view.id(), true);
          } catch (SQLException e) {
            LoggerFactory.getLogger(DeferredRefresher.class)
                .debug("A scheduled refresh failed with SQLSTATE {}", e.getSQLState());
          }
        }
        next = Math.min(next, left <= 0 ? every.toMillis() : left);
      }
    }
    return next;
  }
}
