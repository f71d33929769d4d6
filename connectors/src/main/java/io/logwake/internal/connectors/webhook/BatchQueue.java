package io.logwake.internal.connectors.webhook;

import io.logwake.api.Change;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Cuts records into batches: whole transactions up to the usual size, one larger transaction, or a
 * part of one that is larger than a body may be. It holds at most one body and one poll's records.
 */
final class BatchQueue {
  /** Many servers and proxies take a megabyte, and no more. */
  private static final int USUAL_BYTES = 1_000_000;

  private final String bookmark;
  private final int overhead;
  private final int mostBytes;
  private final List<Batch.Entry> waiting = new ArrayList<>();
  private int usualBytes;

  /** A batch that may have been sent before this turn, and so must be cut as it was. */
  private Batch.@Nullable Range begun;

  BatchQueue(String bookmark, int maxBytes, Batch.@Nullable Range begun) {
    this.bookmark = bookmark;
    this.begun = begun;
    overhead = Batch.overhead(bookmark);
    mostBytes = maxBytes - overhead;
    usualBytes = Math.min(maxBytes, USUAL_BYTES) - overhead;
  }

  void add(List<Change> changes) throws SQLException {
    if (!waiting.isEmpty()) {
      Batch.Entry before = waiting.get(waiting.size() - 1);
      Change next = changes.get(0);
      if (next.position() <= before.position() || next.isFirst() != before.last()) {
        throw altered();
      }
    }
    changes.forEach(change -> waiting.add(Batch.Entry.of(change)));
  }

  /** Says that no more records follow for now, so that none waits for another. */
  void endOfLog() throws SQLException {
    if (!waiting.isEmpty()) {
      begun = null;
      if (!waiting.get(waiting.size() - 1).last()) {
        throw altered();
      }
    }
  }

  /** A follower reads again after this state. */
  private SQLException altered() {
    return SqlState.SERIALIZATION.error("Bookmark " + bookmark + " was altered while it was read");
  }

  /** The next batch, which stays until it is removed; empty if that needs more records. */
  Optional<Batch> next() {
    int count = waiting.isEmpty() ? 0 : begun == null ? cut() : cutAgain(begun);
    return count == 0
        ? Optional.empty()
        : Optional.of(new Batch(bookmark, List.copyOf(waiting.subList(0, count))));
  }

  private int cutAgain(Batch.Range range) {
    if (waiting.get(0).position() == range.first()) {
      int fitting = Math.max(1, fitting(mostBytes));
      for (int i = 0; i < fitting; i++) {
        if (waiting.get(i).position() == range.last()) {
          return i + 1;
        }
      }
      if (fitting == waiting.size() && waiting.get(fitting - 1).position() < range.last()) {
        return 0;
      }
    }
    begun = null;
    return cut();
  }

  private int cut() {
    int usual = Math.max(1, fitting(usualBytes));
    int firstEnd = 0;
    while (firstEnd < waiting.size() && !waiting.get(firstEnd).last()) {
      firstEnd++;
    }
    if (!waiting.get(0).first()) {
      return Math.min(usual, firstEnd + 1);
    }
    if (firstEnd < usual) {
      while (!waiting.get(usual - 1).last()) {
        usual--;
      }
      return usual;
    }
    int most = fitting(mostBytes);
    return firstEnd < most ? firstEnd + 1 : most == waiting.size() ? 0 : usual;
  }

  /** How many of the first records fit in so many bytes. */
  private int fitting(int bytes) {
    int count = 0;
    for (long left = bytes; count < waiting.size(); count++) {
      left -= waiting.get(count).bytes();
      if (left < 0) {
        break;
      }
    }
    return count;
  }

  void remove(Batch sent) {
    waiting.subList(0, sent.entries().size()).clear();
    begun = null;
  }

  /** Makes later batches half as large as a body that was refused for its size. */
  void shrinkBelow(int refusedBytes) {
    usualBytes = Math.min(usualBytes, (refusedBytes - overhead) / 2);
    begun = null;
  }
}
