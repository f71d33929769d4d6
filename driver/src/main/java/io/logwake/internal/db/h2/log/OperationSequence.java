package io.logwake.internal.db.h2.log;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.db.h2.engine.ExactValueComparer;
import io.logwake.internal.db.h2.engine.NetEffect;
import io.logwake.internal.db.h2.engine.NumberSorter;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.schema.PendingTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.result.Row;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's operations on one source, in the order in which they were done. That is the order
 * of its images, unless some were overtaken. The operations on such a key then change places.
 */
final class OperationSequence implements AutoCloseable {
  /** Triggers are taken to be out of order within so many operations on one key at most. */
  private static final int WINDOW = 50_000;

  /** Its images' ids, and for each a digest of the row; all are 0 for no row. */
  private record Step(
      long before, long after, long stateBefore, long stateAfter, boolean overtaken) {}

  private final NumberSorter ordered;
  private final boolean keyed;
  private final List<Step> ofKey = new ArrayList<>();

  OperationSequence(
      SessionLocal session,
      ExactValueComparer form,
      Supplier<Stream<Row>> rows,
      @Nullable List<Integer> key) {
    this.ordered = new NumberSorter(session, 3);
    this.keyed = key != null;
    if (rows.get().noneMatch(row -> PendingTable.has(row, PendingTable.OVERTAKEN))) {
      forEach(
          rows.get(),
          (before, after) ->
              ordered.add(id(before == null ? after : before), id(before), id(after)));
      return;
    }
    try (NumberSorter byKey = new NumberSorter(session, 8)) {
      forEach(rows.get(), (before, after) -> byKey.add(described(form, key, before, after)));
      long[] previous = new long[2];
      for (Iterator<long[]> all = byKey.sorted().iterator(); all.hasNext(); ) {
        long[] step = all.next();
        if (!Arrays.equals(previous, 0, 2, step, 0, 2)
            || (ofKey.size() >= WINDOW && step[7] == 0 && follows(step[5]))) {
          endKey();
        }
        previous = step;
        ofKey.add(new Step(step[3], step[4], step[5], step[6], step[7] != 0));
      }
      endKey();
    }
  }

  private boolean follows(long state) {
    Step last = ofKey.get(ofKey.size() - 1);
    return !last.overtaken() && last.stateAfter() == state;
  }

  private interface Operation {
    void take(@Nullable Row before, @Nullable Row after);
  }

  private static void forEach(Stream<Row> rows, Operation operation) {
    for (Iterator<Row> images = rows.filter(PendingTable::isImage).iterator(); images.hasNext(); ) {
      Row image = images.next();
      if (PendingTable.weight(image) > 0) {
        operation.take(null, image);
      } else {
        operation.take(
            image, PendingTable.has(image, PendingTable.REPLACED) ? images.next() : null);
      }
    }
  }

  private static long[] described(
      ExactValueComparer form,
      @Nullable List<Integer> key,
      @Nullable Row before,
      @Nullable Row after) {
    Row last = requireNonNull(after == null ? before : after);
    Value[] values = RowAccess.tail(last, PendingTable.WIDTH);
    ByteBuffer identity =
        ByteBuffer.wrap(form.of(key == null ? values : RowAccess.pick(values, key)));
    return new long[] {
      identity.getLong(0),
      identity.getLong(8),
      id(last),
      id(before),
      id(after),
      state(form, before),
      state(form, after),
      PendingTable.has(last, PendingTable.OVERTAKEN) ? 1 : 0
    };
  }

  private static long id(@Nullable Row image) {
    return image == null ? 0 : image.getKey();
  }

  private static long state(ExactValueComparer form, @Nullable Row image) {
    return image == null
        ? 0
        : ByteBuffer.wrap(form.of(RowAccess.tail(image, PendingTable.WIDTH))).getLong() | 1;
  }

  /**
   * It goes back from the state that the last operation left which was not overtaken. Equal rows
   * without a key need only be added before they are removed.
   */
  private void endKey() {
    List<Step> left = new ArrayList<>(ofKey);
    boolean moves = ofKey.stream().anyMatch(Step::overtaken);
    if (moves && !keyed) {
      left.sort(Comparator.comparing(step -> step.after() == 0));
    }
    long state =
        ofKey.stream()
            .filter(step -> !step.overtaken())
            .reduce((first, last) -> last)
            .map(Step::stateAfter)
            .orElse(0L);
    for (int turn = ofKey.size() - 1; turn >= 0; turn--) {
      int chosen = turn;
      while (moves && keyed && chosen >= 0 && left.get(chosen).stateAfter() != state) {
        chosen--;
      }
      Step step = left.remove(chosen < 0 ? turn : chosen);
      Step place = ofKey.get(turn);
      ordered.add(
          place.before() == 0 ? place.after() : place.before(), step.before(), step.after());
      state = step.stateBefore();
    }
    ofKey.clear();
  }

  Iterable<NetEffect.Change> changes() {
    return () ->
        ordered.sorted().map(step -> new NetEffect.Change(step[0], step[1], step[2], 1)).iterator();
  }

  @Override
  public void close() {
    ordered.close();
  }
}
