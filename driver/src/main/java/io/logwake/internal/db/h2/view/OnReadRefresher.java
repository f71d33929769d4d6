package io.logwake.internal.db.h2.view;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.db.h2.capture.WriterRegistry;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.runtime.OnReadAnswer;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.h2.engine.IsolationLevel;
import org.h2.engine.SessionLocal;
import org.h2.result.Row;
import org.h2.table.Table;
import org.h2.value.VersionedValue;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Refreshes the views that are REFRESH ON READ, for their readers and in the background. */
public final class OnReadRefresher {
  private static final int MOST_REMEMBERED = 1_000;
  private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(2);

  /** What the names in statements have been found to mean, under one catalog. */
  private record Remembered(BoundCatalog catalog, Map<Set<String>, OnReadBasis> bases) {}

  private final ObjectLookup objects;
  private final CatalogBinder binder;
  private final Sealer sealer;
  private final WriterRegistry writers;
  private final DeferredRefresher refresher;

  /** When the background thread may try again each view that has failed. */
  private final Map<Integer, Long> retryAt = new ConcurrentHashMap<>();

  private volatile @Nullable Remembered remembered;

  public OnReadRefresher(
      ObjectLookup objects,
      CatalogBinder binder,
      Sealer sealer,
      WriterRegistry writers,
      DeferredRefresher refresher) {
    this.objects = objects;
    this.binder = binder;
    this.sealer = sealer;
    this.writers = writers;
    this.refresher = refresher;
  }

  /** The names of those views, and of the immediate views over them; while one is built, of all. */
  public List<String> names() throws SQLException {
    BoundCatalog catalog = binder.catalog();
    if (catalog.views().stream().noneMatch(view -> view.view().mode().onRead())) {
      return List.of();
    }
    boolean starts =
        catalog.views().stream()
            .map(BoundView::view)
            .anyMatch(view -> view.mode().onRead() && view.phase() == CreationPhase.STARTING);
    return catalog.views().stream()
        .filter(view -> starts || keeps(catalog, view.table()))
        .flatMap(view -> Stream.of(view.table().getName(), view.view().name().name()))
        .distinct()
        .toList();
  }

  /** Whether a table is one of those views'. */
  public boolean keeps(Table table) throws SQLException {
    return keeps(binder.catalog(), table);
  }

  private static boolean keeps(BoundCatalog catalog, Table table) {
    return catalog.viewOn(table).isPresent()
        && !OnReadBasis.of(catalog, Set.of(table), false).views().isEmpty();
  }

  /** The background thread's round. */
  public void runDue() throws SQLException {
    BoundCatalog catalog = binder.catalog();
    retryAt.values().removeIf(then -> System.nanoTime() - then > 0);
    boolean changed = false;
    for (BoundView view : catalog.views()) {
      if (view.view().mode().onRead()
          && view.view().phase() == CreationPhase.ACTIVE
          && !retryAt.containsKey(view.id())) {
        if (changed && OnReadBasis.sourcesOf(view, catalog).stream().anyMatch(catalog::isView)) {
          sealer.seal();
        }
        if (lacksRecords(view, catalog) || isStale(view, catalog)) {
          changed |= refresh(view);
        }
      }
    }
  }

  /**
   * Finds out whether the views' tables can answer a statement with these names.
   *
   * @param inTransaction whether autocommit is off, which H2 hides from a routine
   * @param refreshes whether to refresh those that are behind, or only to look
   */
  public OnReadAnswer prepare(
      SessionLocal reader, Set<String> names, boolean inTransaction, boolean refreshes)
      throws SQLException {
    BoundCatalog catalog = binder.catalog();
    OnReadBasis basis = basis(reader, catalog, names);
    if (basis.views().isEmpty()) {
      return OnReadAnswer.CURRENT;
    }
    IsolationLevel level = reader.getIsolationLevel();
    // At REPEATABLE READ each table has a snapshot of its own age, and only the query knows those.
    if (level == IsolationLevel.READ_UNCOMMITTED
        || (level == IsolationLevel.REPEATABLE_READ && inTransaction)
        || writers.isInTheWayOf(reader, basis.sources())) {
      return OnReadAnswer.BEHIND;
    }
    if (!inTransaction || level == IsolationLevel.READ_COMMITTED) {
      if (refreshes && !takeIn(basis, catalog)) {
        return OnReadAnswer.BEHIND;
      }
      return basis.several() ? position(basis, catalog) : OnReadAnswer.CURRENT;
    }
    if (refreshes) {
      takeIn(basis, catalog);
      return OnReadAnswer.ASK_IN_SNAPSHOT;
    }
    return isCurrentInSnapshot(reader, basis, catalog) ? OnReadAnswer.CURRENT : OnReadAnswer.BEHIND;
  }

  /** Whether {@link #prepare} would say so too, and have nothing to do. This waits for nothing. */
  public boolean isPlainlyCurrent(SessionLocal reader, Set<String> names, boolean inTransaction)
      throws SQLException {
    BoundCatalog catalog = binder.catalog();
    OnReadBasis basis = basis(reader, catalog, names);
    IsolationLevel level = reader.getIsolationLevel();
    if (basis.several()
        || level == IsolationLevel.READ_UNCOMMITTED
        || (inTransaction && level != IsolationLevel.READ_COMMITTED)) {
      return false;
    }
    for (BoundView view : basis.views()) {
      if (!view.view().mode().onRead()
          || hasImages(view, catalog)
          || lacksRecords(view, catalog)
          || isStale(view, catalog)) {
        return false;
      }
    }
    return true;
  }

  /** Refreshes a view for a reader of its records, if the reader's transaction lets it. */
  public void takeIn(SessionLocal reader, Set<Table> tables) throws SQLException {
    BoundCatalog catalog = binder.catalog();
    if (!writers.isInTheWayOf(reader, Set.of())) {
      takeIn(OnReadBasis.of(catalog, tables, false), catalog);
    }
  }

  private OnReadBasis basis(SessionLocal reader, BoundCatalog catalog, Set<String> names) {
    Remembered known = remembered;
    if (known == null
        || !known.catalog().equals(catalog)
        || known.bases().size() > MOST_REMEMBERED) {
      known = new Remembered(catalog, new ConcurrentHashMap<>());
      remembered = known;
    }
    // A session's temporary table may have one of the names.
    return reader.getLocalTempTables().isEmpty()
        ? known
            .bases()
            .computeIfAbsent(names, n -> OnReadBasis.ofNames(reader, objects, catalog, n))
        : OnReadBasis.ofNames(reader, objects, catalog, names);
  }

  /** Returns whether the views now have all that was committed before the call. */
  private boolean takeIn(OnReadBasis basis, BoundCatalog catalog) throws SQLException {
    for (BoundView view : basis.views()) {
      if (view.view().mode().onRead()
          && (isBehind(view, catalog) || isStale(view, catalog))
          && (objects.database().isReadOnly() || !refresh(view))) {
        return false;
      }
    }
    return true;
  }

  private boolean refresh(BoundView view) throws SQLException {
    try {
      refresher.run(view.id(), false);
      return true;
    } catch (SQLException e) {
      if (e.getErrorCode() == ErrorCode.STATEMENT_WAS_CANCELED) {
        throw e;
      }
      retryAt.put(view.id(), System.nanoTime() + PAUSE_AFTER_FAILURE);
      LoggerFactory.getLogger(OnReadRefresher.class)
          .debug("A refresh failed with SQLSTATE {}", e.getSQLState());
      return false;
    }
  }

  /** Where the views stand, if they are current. A refresh meanwhile may hide a commit. */
  private OnReadAnswer position(OnReadBasis basis, BoundCatalog catalog) throws SQLException {
    long before = positions(basis);
    for (BoundView view : basis.views()) {
      if (view.view().mode().onRead() && (isBehind(view, catalog) || isStale(view, catalog))) {
        return OnReadAnswer.BEHIND;
      }
    }
    return before == positions(basis) ? OnReadAnswer.at(before) : OnReadAnswer.BEHIND;
  }

  private long positions(OnReadBasis basis) throws SQLException {
    long sum = 0;
    for (BoundView view : basis.views()) {
      sum += view.view().mode().onRead() ? acknowledged(view) : 0;
    }
    return sum;
  }

  /** Images are looked for first, since sealing writes their records before it removes them. */
  private boolean isBehind(BoundView view, BoundCatalog catalog) throws SQLException {
    if (hasImages(view, catalog)) {
      if (objects.database().isReadOnly()) {
        return true;
      }
      sealer.seal();
    }
    return lacksRecords(view, catalog);
  }

  /** Of any transaction, even an open one. */
  private static boolean hasImages(BoundView view, BoundCatalog catalog) {
    for (BoundSource source : OnReadBasis.sourcesOf(view, catalog)) {
      if (source.pending().getRowCountApproximation(null) > 0) {
        return true;
      }
    }
    return false;
  }

  /** This reads beneath transactions, and errs towards yes. */
  private boolean lacksRecords(BoundView view, BoundCatalog catalog) throws SQLException {
    long acknowledged = acknowledged(view);
    for (BoundSource source : OnReadBasis.sourcesOf(view, catalog)) {
      if (RowAccess.map(source.log().getScanIndex(null)).lastKey() instanceof Long last
          && last > acknowledged) {
        return true;
      }
    }
    return false;
  }

  private long acknowledged(BoundView view) throws SQLException {
    Table holders = objects.get("holder");
    VersionedValue<Object> stored = RowAccess.map(holders.getScanIndex(null)).get((long) view.id());
    return stored != null && stored.getCommittedValue() instanceof Row row
        ? acknowledged(holders, row)
        : 0;
  }

  private long acknowledged(Table holders, Row row) {
    int column = holders.getColumn(objects.naming().fold("acknowledged")).getColumnId();
    return row.getValue(column).getLong();
  }

  private boolean isStale(BoundView view, BoundCatalog catalog) throws SQLException {
    return ViewSettings.mayBeStale(objects.get(ObjectLookup.VIEW_SETTINGS), view, catalog);
  }

  private boolean isCurrentInSnapshot(SessionLocal reader, OnReadBasis basis, BoundCatalog catalog)
      throws SQLException {
    Table holders = objects.get("holder");
    for (BoundView view : basis.views()) {
      if (view.view().mode().onRead()) {
        Row holder = RowAccess.find(reader, holders, view.id()).orElse(null);
        if (holder == null || new ViewSettings(reader, objects).isStale(view, catalog)) {
          return false;
        }
        long next = acknowledged(holders, holder) + 1;
        for (BoundSource source : OnReadBasis.sourcesOf(view, catalog)) {
          if (RowAccess.cursor(reader, source.pending(), Long.MIN_VALUE, Long.MAX_VALUE).next()
              || RowAccess.cursor(reader, source.log(), next, Long.MAX_VALUE).next()) {
            return false;
          }
        }
      }
    }
    return true;
  }
}
