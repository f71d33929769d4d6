package io.logwake.internal.db.h2.view;

import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.capture.CaptureSession;
import io.logwake.internal.db.h2.capture.UnappliedImages;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.StoredTally;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.delta.DeltaStep;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.mvstore.tx.Transaction;
import org.h2.result.Row;
import org.h2.table.Table;

/**
 * Brings views up to date with the writes of one session's transaction. Views are locked in the
 * order of their turns.
 */
public final class ViewMaintenance {

  private static final long LARGE_CHANGE = 1_000;
  private static final int TRIES = 10;

  /** How a view is brought up to date. Only a load mends a state that is wrong. */
  private enum Strategy {
    FOLLOW,
    RECOMPUTE,
    LOAD
  }

  private final CaptureSession writer;
  private final ObjectLookup objects;
  private final CatalogBinder binder;
  private final ViewLocks viewLocks;
  private final Sealer sealer;
  private final OwnSessions sessions;
  private final SessionLocal session;
  private final ViewSettings settings;
  private final PreparedSteps prepared;

  public ViewMaintenance(
      CaptureSession writer,
      ObjectLookup objects,
      CatalogBinder binder,
      ViewLocks viewLocks,
      Sealer sealer,
      OwnSessions sessions) {
    this.writer = writer;
    this.objects = objects;
    this.binder = binder;
    this.viewLocks = viewLocks;
    this.sealer = sealer;
    this.sessions = sessions;
    this.session = writer.session;
    this.settings = new ViewSettings(session, objects);
    this.prepared = new PreparedSteps(session);
  }

  /**
   * Applies what has not been applied yet, wholly or not at all.
   *
   * @param forRead whether the transaction is about to read a view. On an old snapshot the view
   *     would then be ahead of its tables, so that is a serialization failure.
   */
  public void run(boolean forRead) throws SQLException {
    if (!writer.hasViewInput()) {
      writer.commits.maintenanceDone();
      return;
    }
    Map<Integer, Long> seen = new HashMap<>();
    if (forRead && !session.getTransaction().allowNonRepeatableRead()) {
      RowAccess.all(session, viewLocks.table())
          .forEach(lock -> seen.put((int) lock.getKey(), ViewLocks.version(lock)));
    }
    despiteDdl(() -> follow(binder.catalog(), seen));
    writer.commits.maintenanceDone();
  }

  /**
   * Computes a view from its sources, and applies the difference to it and to the views over it.
   */
  public void load(int id) throws SQLException {
    refresh(id, true);
  }

  /**
   * The same if {@code load}; otherwise takes in a deferred view's new records. A stale view is
   * always loaded.
   */
  void refresh(int id, boolean load) throws SQLException {
    refresh(id, load, -1);
  }

  /** See {@link DeferredViewInput#after} for {@code tablesAt}. */
  void refresh(int id, boolean load, long tablesAt) throws SQLException {
    writer.join();
    despiteDdl(
        () -> {
          if (viewLocks.lock(session, binder.catalog().requireView(id).view()).isPresent()) {
            BoundCatalog catalog = binder.catalog();
            BoundView view = catalog.requireView(id);
            boolean stale = settings.isStale(view, catalog);
            if (stale) {
              settings.requireFit(view, catalog);
            }
            execute(view, load || stale ? Strategy.LOAD : Strategy.FOLLOW, Map.of(), tablesAt);
            if (stale) {
              settings.markComputed(view, catalog);
            }
            distrustUnlessHeld(view, catalog);
          }
          follow(binder.catalog(), Map.of());
        });
  }

  /**
   * Gives one view's table the rows of its successor's, and hands the difference to the views over
   * it.
   */
  void takeOver(int oldId, int newId) throws SQLException {
    writer.join();
    atomically(
        () -> {
          for (int id : List.of(oldId, newId)) {
            viewLocks.lock(session, binder.catalog().requireView(id).view());
          }
          BoundCatalog catalog = binder.catalog();
          BoundView built = catalog.requireView(newId);
          Table table = catalog.requireView(oldId).table();
          table.lock(session, Table.WRITE_LOCK);
          BoundView moved = built.on(table);
          viewLocks.holding(
              session,
              oldId,
              () ->
                  new ViewProgramRun(
                          writer, objects, prepared, sealer, sessions, catalog, moved, Map.of())
                      .copy(built.table()));
          follow(catalog, Map.of());
        });
  }

  /** If DDL or a setting came between the steps, their views may be stale now, and passed by. */
  private void despiteDdl(SqlWork.Action work) throws SQLException {
    for (int left = TRIES; ; left--) {
      BoundCatalog catalog = binder.catalog();
      try {
        atomically(work);
        return;
      } catch (SQLException | RuntimeException e) {
        SQLException error =
            e instanceof DbException h2
                ? h2.getSQLException()
                : e instanceof SQLException sql ? sql : null;
        if (left == 0
            || (error != null && ViewProgramRun.NOT_THE_VIEWS_FAULT.contains(error.getErrorCode()))
            || (catalog.settingsHold() && catalog.isCurrent())) {
          throw e;
        }
        binder.forget();
      }
    }
  }

  private void atomically(SqlWork.Action work) throws SQLException {
    Transaction transaction = session.getTransaction();
    long savepoint = transaction.setSavepoint();
    try {
      EngineInternals.onLatest(session, () -> StaleReadTrigger.during(session, work));
    } catch (SQLException | RuntimeException e) {
      SqlWork.cleanUp(e, () -> transaction.rollbackToSavepoint(savepoint));
      throw e;
    }
    for (Table view : writer.writtenViews()) {
      EngineInternals.forgetSnapshot(session, view);
    }
  }

  private void follow(BoundCatalog start, Map<Integer, Long> seen) throws SQLException {
    Map<Integer, UnappliedImages> changed = new HashMap<>(4);
    for (BoundView view : start.views()) {
      boolean affected = false;
      for (int id : view.inputs()) {
        BoundSource source = changed.containsKey(id) ? null : binder.catalog().source(id);
        UnappliedImages images = source == null ? null : writer.unapplied(source);
        if (images != null) {
          changed.put(id, images);
        }
        affected |= changed.containsKey(id);
      }
      Optional<Row> lock = affected ? viewLocks.lock(session, view.view()) : Optional.empty();
      // A view that is not loaded yet will be, after this transaction has ended.
      if (lock.isPresent() && ViewLocks.isLoaded(lock.get())) {
        long version = ViewLocks.version(lock.get());
        boolean firstTime = !writer.writtenViews().contains(view.table());
        if (firstTime && seen.getOrDefault(view.id(), version) != version) {
          throw SqlState.SERIALIZATION.error(
              "Another transaction has changed view "
                  + view.view().name()
                  + " since this one's snapshot, so it cannot read its own effects there; retry the transaction");
        }
        BoundCatalog catalog = binder.catalog();
        if (settings.isStale(view, catalog)) {
          settings.markBehind(view.id());
          writer.writtenViews().add(view.table());
        } else {
          execute(
              view, isCheaperToRecompute(view) ? Strategy.RECOMPUTE : Strategy.FOLLOW, changed, -1);
          distrustUnlessHeld(view, catalog);
        }
      }
    }
    for (UnappliedImages images : changed.values()) {
      writer.applied(images.source());
    }
  }

  /**
   * Steps during which a setting changed have run under neither value, and a table that H2 drops
   * meanwhile reads as empty.
   */
  private void distrustUnlessHeld(BoundView view, BoundCatalog before) throws SQLException {
    if (!before.settingsHold()) {
      settings.markBehind(view.id());
      binder.forget();
    } else if (!before.isCurrent() && !readsTheSame(view, before, binder.catalog())) {
      if (view.view().mode().deferred()) {
        throw SqlState.SERIALIZATION.error(
            "A table of view %s was altered during its refresh; try again", view.view().name());
      }
      settings.markBehind(view.id());
    }
  }

  private static boolean readsTheSame(BoundView view, BoundCatalog before, BoundCatalog now) {
    for (DeltaStep step : view.steps()) {
      BoundSource was = step.readsSource() ? before.source(Integer.parseInt(step.source())) : null;
      BoundSource is = was == null ? null : now.source(was.id());
      if (was != null
          && (is == null
              || !Objects.equals(was.table(), is.table())
              || !was.log().equals(is.log()))) {
        return false;
      }
    }
    return Objects.equals(before.basis(view.id()), now.basis(view.id()));
  }

  /** An update makes two images to net, so at 40% of the rows they cost more than all rows do. */
  private boolean isCheaperToRecompute(BoundView view) throws SQLException {
    long removed = 0;
    for (int id : view.inputs()) {
      removed += writer.removedFrom(id);
    }
    if (removed < LARGE_CHANGE) {
      return false;
    }
    long rows = 0;
    for (int id : view.inputs()) {
      rows += binder.catalog().requireSource(id).intact().getRowCountApproximation(session);
    }
    // A load also replaces all that is stored.
    for (Table stored : view.storage().values()) {
      rows += 2 * stored.getRowCountApproximation(session);
    }
    return 5 * removed >= 2 * (rows + 2 * view.table().getRowCountApproximation(session));
  }

  private void execute(
      BoundView known, Strategy strategy, Map<Integer, UnappliedImages> inputs, long tablesAt)
      throws SQLException {
    // The view may have been dropped, or have got another table, while its lock was awaited.
    BoundView current = binder.catalog().view(known.id());
    if (current == null) {
      return;
    }
    // Whoever starts to capture the view waits for this lock, so the catalog is read after it.
    current.table().lock(session, Table.WRITE_LOCK);
    BoundCatalog catalog = binder.catalog();
    BoundView view = catalog.requireView(known.id());
    writer.writtenViews().add(view.table());
    try {
      viewLocks.holding(
          session,
          view.id(),
          () ->
              ViewQueryRunner.inZone(
                  session,
                  view.view(),
                  () ->
                      run(
                          new ViewProgramRun(
                              writer, objects, prepared, sealer, sessions, catalog, view, inputs),
                          view,
                          strategy,
                          tablesAt)));
    } catch (DbException e) {
      throw ViewProgramRun.isViewsFault(e)
          ? failure(view, e.getSQLException())
          : e.getSQLException();
    }
  }

  private static void run(ViewProgramRun steps, BoundView view, Strategy strategy, long tablesAt)
      throws SQLException {
    StoredTally tally = view.tally();
    if (tally == null
        || strategy == Strategy.LOAD
        || !steps.tally(tally, strategy == Strategy.RECOMPUTE)) {
      steps.run(strategy != Strategy.FOLLOW, tablesAt);
    }
  }

  /** H2's message quotes the offending value, so only its opening words are kept. */
  private SQLException failure(BoundView view, SQLException cause) throws SQLException {
    String state = String.valueOf(cause.getSQLState());
    String reason = String.valueOf(cause.getMessage()).split("[\":;\\[]", 2)[0].strip();
    return new SQLException(
        "View %s fails on a row%s: %s; mend the row, or drop the view"
            .formatted(
                view.view().name(),
                state.startsWith("22") || state.equals("90105") || state.equals("90008")
                    ? sessions.withSql(sql -> new ViewCatalog(sql).suspects(view.id(), state))
                    : "",
                reason),
        cause.getSQLState());
  }
}
