package io.logwake.internal.db.h2.engine;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.h2.engine.SessionLocal;
import org.h2.result.Row;
import org.h2.table.Table;
import org.h2.value.Value;

/**
 * Seals the transactions in one snapshot, ordered by their last write. A transaction that waited
 * for another's row wrote after that one had ended, so this order replays correctly.
 */
final class SealRun {
  /** The pending rows moved in one commit, unless a single transaction has more. */
  private static final int ROWS_PER_COMMIT = 10_000;

  private static final Comparator<Row> BY_KEY = Comparator.comparingLong(Row::getKey);

  private final Instance instance;
  private final SessionLocal reader;
  private final SessionLocal writer;
  private final LogWriter log;
  private final StoredForm form;
  private long uncommitted;

  SealRun(
      Instance instance, SessionLocal reader, SessionLocal writer, LogWriter log, StoredForm form) {
    this.instance = instance;
    this.reader = reader;
    this.writer = writer;
    this.log = log;
    this.form = form;
  }

  void run(List<Captured> sources) throws SQLException {
    long[] open = instance.openTransactions();
    List<Iterator<Row>> rows = sources.stream().map(source -> committed(source, open)).toList();
    try (NumberSorter order = new NumberSorter(reader, 3)) {
      Merge<Row> merged = new Merge<>(rows, BY_KEY);
      while (merged.hasNext()) {
        long transaction = Pending.transaction(merged.peek().getKey());
        long stamp = 0;
        while (merged.hasNext() && Pending.transaction(merged.peek().getKey()) == transaction) {
          stamp = Math.max(stamp, merged.next().getValue(Pending.STAMP).getLong());
        }
        order.add(instance.isInherited(transaction) ? 0 : 1, stamp, transaction);
      }
      for (Iterator<long[]> sorted = order.sorted().iterator(); sorted.hasNext(); ) {
        long[] next = sorted.next();
        seal(sources, Pending.key(next[2], 0), next[1]);
        if (uncommitted >= ROWS_PER_COMMIT) {
          log.commit();
          uncommitted = 0;
        }
      }
    }
  }

  /** A source's visible rows. Open transactions are stepped over, however large they are. */
  private Iterator<Row> committed(Captured source, long[] open) {
    List<Iterator<Row>> gaps = new ArrayList<>();
    long from = 0;
    for (long transaction : open) {
      gaps.add(Rows.range(reader, source.pending(), from, Pending.key(transaction, 0)).iterator());
      from = Pending.key(transaction + 1, 0);
    }
    gaps.add(Rows.range(reader, source.pending(), from, Long.MAX_VALUE).iterator());
    return new Merge<>(gaps, BY_KEY);
  }

  private record Entry(Captured source, Netting.Change change) {}

  private void seal(List<Captured> candidates, long start, long stamp) throws SQLException {
    List<Netting> nets = new ArrayList<>();
    List<Captured> sources =
        candidates.size() == 1
            ? candidates
            : candidates.stream()
                .filter(
                    source -> Pending.from(reader, source.pending(), start).findAny().isPresent())
                .toList();
    try {
      Map<Integer, Long> counts = new HashMap<>();
      List<Iterator<Entry>> entries = new ArrayList<>();
      for (Captured source : sources) {
        if (source.source().logged()) {
          Netting net =
              new Netting(
                  reader,
                  form,
                  () -> Pending.images(Pending.from(reader, source.pending(), start)),
                  source.source().key());
          nets.add(net);
          counts.put(source.id(), net.changes().mapToLong(Netting.Change::copies).sum());
          entries.add(net.changes().map(change -> new Entry(source, change)).iterator());
        } else {
          log.discard(source);
        }
      }
      log.begin(counts, stamp, LogWriter.Audience.CHANGES);
      new Merge<>(entries, Comparator.comparingLong((Entry entry) -> entry.change().order()))
          .forEachRemaining(this::append);
    } finally {
      nets.forEach(Netting::close);
    }
    for (Captured source : sources) {
      remove(source, start);
    }
  }

  private void append(Entry entry) {
    Table pending = entry.source().pending();
    Netting.Change change = entry.change();
    Value[] before =
        change.before() == 0
            ? null
            : Rows.tail(pending.getRow(reader, change.before()), Pending.WIDTH);
    Row image = pending.getRow(reader, change.image());
    Value[] after = change.after() == 0 ? null : Rows.tail(image, Pending.WIDTH);
    for (long i = 0; i < change.copies(); i++) {
      log.append(entry.source(), before, after, image.getValue(Pending.ORIGIN));
    }
  }

  private void remove(Captured source, long start) throws SQLException {
    long growth = 0;
    boolean applied = true;
    for (Iterator<Row> rows = Pending.from(reader, source.pending(), start).iterator();
        rows.hasNext(); ) {
      Row row = rows.next();
      int kind = Pending.kind(row);
      growth += Math.abs(kind) == 1 ? kind : 0;
      applied = kind == Pending.OPEN ? applied : kind == Pending.APPLIED;
      Rows.delete(writer, source.pending(), row);
      uncommitted++;
    }
    log.grow(source, growth);
    if (!applied) {
      Repairs.request(instance, writer, source);
    }
  }
}
