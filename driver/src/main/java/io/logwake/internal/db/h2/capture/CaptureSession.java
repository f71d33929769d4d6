package io.logwake.internal.db.h2.capture;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.ExactValueComparer;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.PendingTable;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.tx.Transaction;
import org.h2.result.Row;
import org.h2.table.Table;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/** One session's pending rows in its current transaction. */
public final class CaptureSession {
  /** After so many pending rows, the background thread is asked to seal. */
  private static final int ROWS_PER_SEAL = 2_000;

  public final SessionLocal session;
  public final CommitListener commits;
  public final ExactValueComparer form = new ExactValueComparer();
  public final StatementNesting statements = new StatementNesting(this);

  /** By the id of each source of a view that the transaction wrote. */
  private final Map<Integer, MaintenanceWatermark> watermarks = new HashMap<>(4);

  /** By a source's id, the key of the pending row that has the writer's login. */
  private final Map<Integer, Long> logins = new HashMap<>(2);

  private final Set<Table> writtenViews = new HashSet<>();
  private final ObjectLookup objects;
  private final CatalogBinder binder;
  private final WriteClock clock;
  private final SealSignals signals;
  private volatile @Nullable TransactionWriteSet open;
  private @Nullable BatchImageBuffer batchImages;
  private long unsealed;
  private long rows;
  private boolean autoCommits;

  /** The tag of SET LOCAL, and that of the writes which maintenance is taking in. */
  private @Nullable Value localOrigin;

  private @Nullable Value cause;

  public CaptureSession(
      SessionLocal session,
      CommitListener commits,
      ObjectLookup objects,
      CatalogBinder binder,
      WriteClock clock,
      SealSignals signals) {
    this.session = session;
    this.commits = commits;
    this.objects = objects;
    this.binder = binder;
    this.clock = clock;
    this.signals = signals;
  }

  /** The transaction's number if it is still open, else 0. Any thread may ask. */
  long openTransaction() {
    TransactionWriteSet current = open;
    return current != null && current.transaction.getStatus() == Transaction.STATUS_OPEN
        ? current.id
        : 0;
  }

  /** The latest transaction, if it has written one of these sources. Any thread may ask. */
  Optional<Transaction> transactionOn(Set<Integer> sources) {
    return Optional.ofNullable(open)
        .filter(written -> written.among(sources) > 0)
        .map(written -> written.transaction);
  }

  /**
   * Notes a write to a source. This must precede reading the catalog: then whoever publishes a new
   * catalog either finds this transaction and waits for it, or is seen by it.
   */
  public void touch(int source) {
    join().add(source);
  }

  /** Forgets the previous transaction if it has ended, and returns the current one. */
  public TransactionWriteSet join() {
    Transaction transaction = session.getTransaction();
    TransactionWriteSet current = open;
    return current != null && current.transaction.equals(transaction)
        ? current
        : begin(transaction);
  }

  private TransactionWriteSet begin(Transaction transaction) {
    TransactionWriteSet current = new TransactionWriteSet(transaction, clock.nextTransaction());
    open = current;
    commits.began(transaction);
    unsealed += rows;
    rows = 0;
    autoCommits = false;
    localOrigin = null;
    cause = null;
    watermarks.clear();
    logins.clear();
    writtenViews.clear();
    statements.clear();
    signals.wakeReaders();
    if (unsealed >= ROWS_PER_SEAL) {
      unsealed = 0;
      signals.callWorker();
    }
    return current;
  }

  /**
   * Whether H2 will commit this transaction by itself, whatever the driver expects: a deadlock in a
   * batch ends a BEGIN block, and the batch goes on. H2 hides the mode from row triggers, so what a
   * statement trigger saw is remembered.
   */
  boolean autoCommits() {
    join();
    autoCommits |= session.getAutoCommit();
    return autoCommits;
  }

  /** Whether maintenance waits for the driver, which will see the commit. */
  public boolean defers() {
    return session.getVariable(objects.defer).isTrue() && !autoCommits();
  }

  /** The images of the batch that is running, if they may wait for its end. */
  public @Nullable BatchImageBuffer batchImages() {
    return batchImages;
  }

  public void bufferIn(@Nullable BatchImageBuffer images) {
    batchImages = images;
  }

  long nextKey() {
    return PendingTable.key(join().id, rows + 1);
  }

  public void captureChange(BoundSource source, Value @Nullable [] before, Value @Nullable [] after)
      throws SQLException {
    Value origin = origin();

    OperationFlags flags = OperationFlags.of(session, form, source, before, after);
    if (before != null) {
      capture(source, PendingTable.REMOVED, flags.removed(), before, origin);
    }
    if (after != null) {
      capture(source, PendingTable.ADDED, flags.added(), after, origin);
    }
  }

  /** Tags the transaction's later writes; null leaves that to the session. */
  public void tag(@Nullable Value origin) {
    join();
    localOrigin = origin;
  }

  private Value origin() {
    join();
    return localOrigin == null ? session.getVariable(objects.origin) : localOrigin;
  }

  /** Captures the image of a view's row, with the tag of the write that caused it. */
  public void capture(BoundSource source, int weight, Value[] row) throws SQLException {
    Value own = origin();
    capture(source, weight, row, cause == null ? own : cause);
  }

  public void capture(BoundSource source, int weight, Value[] row, Value origin)
      throws SQLException {
    capture(source, weight, 0, row, origin);
  }

  private void capture(BoundSource source, int weight, int flags, Value[] row, Value origin)
      throws SQLException {
    if (source.source().storage().users()) {
      noteLogin(source);
    }
    // A function may commit half a statement, or roll back the maintenance of that half.
    boolean prompt =
        source.hasViews() && statements.isSole(source) && !binder.catalog().hasProcedures();
    Value[] values =
        PendingTable.row(
            weight * (flags + (prompt ? PendingTable.PROMPT : 1)),
            origin.convertTo(TypeInfo.TYPE_VARCHAR),
            source.stored(row));
    Row stored = null;
    long key = takeKey();
    if (batchImages == null || !batchImages.take(values)) {
      stored = store(source, key, values);
    }
    if (source.hasViews()) {
      watermarks
          .computeIfAbsent(source.id(), id -> new MaintenanceWatermark())
          .captured(weight, prompt, stored);
    }
  }

  /**
   * One row says who writes, unless a rollback has taken it. Logwake's own sessions have no login.
   */
  private void noteLogin(BoundSource source) throws SQLException {
    join();
    Long noted = logins.get(source.id());
    if ((noted == null || !PendingTable.exists(source.pending(), noted))
        && !OwnSessions.isOwn(session)) {
      Value login = ValueVarchar.get(session.getUser().getName());
      logins.put(
          source.id(),
          store(source, takeKey(), PendingTable.row(PendingTable.LOGIN, login, source.nulls()))
              .getKey());
    }
  }

  /** Notes that views have taken in all of a source's images so far. */
  public void applied(BoundSource source) throws SQLException {
    MaintenanceWatermark known = requireNonNull(watermarks.get(source.id()));
    if (known.needsMark()) {
      known.marked(mark(source, PendingTable.APPLIED));
    } else {
      known.appliedThrough(rows);
    }
  }

  /** Adds a row that is no image, and returns its key. It is undone when the statement is. */
  long mark(BoundSource source, int kind) throws SQLException {

    return store(source, takeKey(), PendingTable.row(kind, ValueNull.INSTANCE, source.nulls()))
        .getKey();
  }

  private long takeKey() throws SQLException {
    long transaction = join().id;
    if (rows == PendingTable.MAX_ROWS) {
      throw SqlState.LIMIT.error(
          "A transaction may capture at most "
              + PendingTable.MAX_ROWS
              + " row images; commit more often");
    }
    return PendingTable.key(transaction, ++rows);
  }

  /** A new stamp, for the pending rows that are stored now. */
  Value stamp() {
    return EngineInternals.number(clock.stamp());
  }

  private Row store(BoundSource source, long key, Value[] values) {
    values[PendingTable.KEY] = EngineInternals.number(key);
    values[PendingTable.STAMP] = stamp();
    return RowAccess.insertUnseen(session, source.pending(), values);
  }

  /** Whether the current transaction has written a source of a view. */
  public boolean hasViewInput() {
    TransactionWriteSet current = open;
    return current != null
        && current.transaction.equals(session.getTransaction())
        && !watermarks.isEmpty();
  }

  /**
   * The images of a source that views have not taken in, or null if there are none. A rollback may
   * have brought some back.
   */
  public @Nullable UnappliedImages unapplied(BoundSource source) {
    MaintenanceWatermark known = watermarks.get(source.id());
    UnappliedImages images = known == null ? null : known.unapplied(session, source, join().id);
    if (images != null) {
      cause = images.origin().equals(PendingTable.TRUNCATED) ? null : images.origin();
    }
    return images;
  }

  /** About how many rows of a source have been updated or deleted since views last took them in. */
  public long removedFrom(int source) {
    MaintenanceWatermark known = watermarks.get(source);
    return known == null ? 0 : known.removed();
  }

  /** The views' tables that maintenance has written in this transaction. */
  public Set<Table> writtenViews() {
    return writtenViews;
  }
}
