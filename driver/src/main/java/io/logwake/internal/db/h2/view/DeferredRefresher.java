package io.logwake.internal.db.h2.view;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.h2.api.ErrorCode;
import org.slf4j.LoggerFactory;

/** Refreshes deferred views, on request or when they are due. */
public record DeferredRefresher(
    CatalogBinder binder,
    OwnSessions sessions,
    Sealer sealer,
    ViewRefresher refresher,
    StaleViewRecomputer staleViews) {
  private static final String AGE =
      "SELECT DATEDIFF(MILLISECOND, attempted, CURRENT_TIMESTAMP) FROM logwake.view_lock WHERE id = ?";

  /** First recomputes the stale views that it reads. */
  public void run(int id, boolean whole) throws SQLException {
    run(binder.catalog().requireView(id), whole, -1);
  }

  private void run(BoundView view, boolean whole, long tablesAt) throws SQLException {
    refresher.noting(view, () -> staleViews.recomputeThrough(view));
    refresher.run(view, whole, tablesAt);
  }

  /**
   * Refreshes the deferred views that a view reads, and then perhaps the view {@code itself}. All
   * read their tables up to one position. After a failure it goes on, and throws that at the end.
   */
  public void runChain(int id, boolean itself) throws SQLException {
    BoundCatalog catalog = binder.catalog();
    List<BoundView> chain = new ArrayList<>(upstream(catalog.requireView(id), catalog));
    long tablesAt = chain.isEmpty() ? -1 : sealer.seal();
    if (itself) {
      chain.add(catalog.requireView(id));
    }
    SQLException failure = null;
    for (BoundView view : chain) {
      try {
        run(view, false, tablesAt);
      } catch (SQLException e) {
        if (e.getErrorCode() == ErrorCode.STATEMENT_WAS_CANCELED) {
          throw e;
        }
        failure = requireNonNullElse(failure, e);
      }
    }
    if (failure != null) {
      throw failure;
    }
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
