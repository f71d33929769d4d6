package io.logwake.internal.db.h2.log;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.db.h2.capture.PendingCursor;
import io.logwake.internal.db.h2.capture.PendingLookup;
import io.logwake.internal.db.h2.engine.ExactValueComparer;
import io.logwake.internal.db.h2.engine.LongJobs;
import io.logwake.internal.db.h2.engine.NetEffect;
import io.logwake.internal.db.h2.engine.NumberSorter;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ImageBundle;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.PendingTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.result.Row;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.h2.value.ValueInteger;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/**
 * Seals the transactions in one snapshot, ordered by their last write. A transaction that waited
 * for another's row wrote after that one had ended, so this order replays correctly.
 */
record SealRun(
    ObjectLookup objects,
    CatalogBinder binder,
    WriteClock clock,
    SessionLocal reader,
    SessionLocal writer,
    LogWriter log,
    ExactValueComparer form) {
  /** The pending rows moved in one commit, unless a single transaction has more. */
  private static final int ROWS_PER_COMMIT = 10_000;

  /** {@code open} has the transactions to step over, in order. */
  void run(List<BoundSource> sources, long[] open) throws SQLException {
    List<PendingCursor> cursors = new ArrayList<>();
    for (BoundSource source : sources) {
      cursors.add(PendingCursor.around(reader, source.pending(), open));
    }
    try (NumberSorter order = new NumberSorter(reader, 3)) {
      for (long next = first(cursors); next != PendingCursor.NONE; next = first(cursors)) {
        long stamp = 0;
        for (PendingCursor cursor : cursors) {
          while (cursor.transaction() == next) {
            LongJobs.tick();
            stamp = Math.max(stamp, cursor.next().getValue(PendingTable.STAMP).getLong());
          }
        }
        order.add(clock.isInherited(next) ? 0 : 1, stamp, next);
      }
      long uncommitted = 0;
      for (Iterator<long[]> sorted = order.sorted().iterator(); sorted.hasNext(); ) {
        long[] next = sorted.next();
        uncommitted += seal(sources, cursors, next[2], next[1]);
        if (uncommitted >= ROWS_PER_COMMIT) {
          log.commit();
          uncommitted = 0;
        }
      }
    }
  }

  private static long first(List<PendingCursor> cursors) {
    long first = PendingCursor.NONE;
    for (PendingCursor cursor : cursors) {
      first = Math.min(first, cursor.transaction());
    }
    return first;
  }

  /** Returns the number of pending rows. */
  private long seal(
      List<BoundSource> sources, List<PendingCursor> cursors, long transaction, long stamp)
      throws SQLException {
    List<Share> shares = new ArrayList<>(1);
    try {
      long records = 0;
      for (int i = 0; i < sources.size(); i++) {
        PendingCursor cursor = cursors.get(i);
        cursor.moveTo(transaction);
        if (cursor.transaction() == transaction) {
          List<Row> rows = cursor.some(transaction);
          Share share =
              new Share(
                  sources.get(i), transaction, cursor.transaction() == transaction ? null : rows);
          shares.add(share);
          records += share.net();
          if (sources.get(i).source().storage().operations() && sources.get(i).source().logged()) {
            Share operations = new Share(sources.get(i), transaction, share.rows);
            shares.add(operations);
            records += operations.list();
          }
        }
      }
      if (records > 0) {
        log.begin(records, stamp, LogWriter.Audience.CHANGES);
        for (Share next = earliest(shares); next != null; next = earliest(shares)) {
          next.append();
        }
      }
    } finally {
      shares.forEach(Share::close);
    }
    long moved = 0;
    for (Share share : shares) {
      moved += share.sequence == null ? share.remove() : 0;
    }
    return moved;
  }

  /** Notes, in the sealer's transaction, that the views over a source have missed a commit. */
  private void requestRepair(BoundSource source) throws SQLException {
    for (BoundView view : binder.catalog().views()) {
      if (view.inputs().contains(source.id()) && view.view().phase() == CreationPhase.ACTIVE) {
        RowAccess.insert(
            writer,
            objects.get("view_repair"),
            ValueBigint.get(clock.stamp()),
            ValueInteger.get(view.id()));
      }
    }
  }

  /** The share whose next change was made first. */
  private static @Nullable Share earliest(List<Share> shares) {
    Share earliest = null;
    long order = Long.MAX_VALUE;
    for (Share share : shares) {
      if (share.change != null && share.change.order() < order) {
        earliest = share;
        order = share.change.order();
      }
    }
    return earliest;
  }

  /** What one transaction did to one source, as its net effect or as each operation. */
  private final class Share {
    private final BoundSource source;
    private final long start;

    /** Null if they are too many to keep. */
    private final @Nullable List<Row> rows;

    private @Nullable PendingLookup lookup;
    private @Nullable NetEffect netting;
    private @Nullable OperationSequence sequence;
    private Iterator<NetEffect.Change> changes = Collections.emptyIterator();
    private NetEffect.@Nullable Change change;
    private LogWriter.@Nullable Part part;

    Share(BoundSource source, long transaction, @Nullable List<Row> rows) {
      this.source = source;
      this.start = PendingTable.key(transaction, 0);
      this.rows = rows;
    }

    /** Returns the number of records. */
    long net() {
      if (!source.source().logged()) {
        log.discard(source);
        return 0;
      }
      List<Integer> key = source.source().key();
      netting =
          rows == null
              ? new NetEffect(reader, form, () -> PendingTable.images(stored()), key)
              : new NetEffect(reader, form, PendingTable.images(rows), key);
      return begin(netting.changes(), false);
    }

    /** Likewise. */
    long list() {
      sequence = new OperationSequence(reader, form, this::all, source.source().key());
      return begin(sequence.changes(), true);
    }

    private long begin(Iterable<NetEffect.Change> all, boolean operations) {
      long records = 0;
      for (NetEffect.Change each : all) {
        records += each.copies();
      }
      changes = all.iterator();
      change = changes.hasNext() ? changes.next() : null;
      part = log.part(source, records, operations, login());
      return records;
    }

    private Value login() {
      return source.source().storage().users()
          ? all()
              .filter(row -> PendingTable.kind(row) == PendingTable.LOGIN)
              .findFirst()
              .map(row -> row.getValue(PendingTable.ORIGIN))
              .orElse(ValueNull.INSTANCE)
          : ValueNull.INSTANCE;
    }

    private Stream<Row> all() {
      return rows == null ? stored() : rows.stream();
    }

    private Stream<Row> stored() {
      return PendingTable.from(reader, source.pending(), start);
    }

    private Row row(long key) {
      if (rows != null) {
        return RowAccess.search(rows, key, Row::getKey);
      }
      if (lookup == null) {
        lookup = new PendingLookup(reader, source.pending());
      }
      return lookup.row(key);
    }

    void append() {
      LongJobs.tick();
      NetEffect.Change next = requireNonNull(change);
      Row image = row(next.image());
      Value[] before =
          next.before() == 0 ? null : RowAccess.tail(row(next.before()), PendingTable.WIDTH);
      Value[] after = next.after() == 0 ? null : RowAccess.tail(image, PendingTable.WIDTH);
      for (long i = 0; i < next.copies(); i++) {
        requireNonNull(part).append(before, after, image.getValue(PendingTable.ORIGIN));
      }
      change = changes.hasNext() ? changes.next() : null;
    }

    void close() {
      if (netting != null) {
        netting.close();
      }
      if (sequence != null) {
        sequence.close();
      }
    }

    /** Returns the number of pending rows. */
    long remove() throws SQLException {
      long moved = 0;
      long growth = 0;
      boolean applied = true;
      for (Iterator<Row> all = rows == null ? stored().iterator() : rows.iterator();
          all.hasNext(); ) {
        Row row = all.next();
        int kind = PendingTable.kind(row);
        growth += PendingTable.weight(row);
        applied = kind == PendingTable.APPLIED || (applied && Math.abs(kind) != PendingTable.ADDED);
        if (!ImageBundle.isCarried(row)) {
          RowAccess.delete(writer, source.pending(), row);
        }
        moved++;
      }
      log.grow(source, growth);
      if (!applied && source.hasViews()) {
        requestRepair(source);
      }
      return moved;
    }
  }
}
