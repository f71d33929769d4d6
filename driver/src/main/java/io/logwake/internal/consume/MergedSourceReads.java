package io.logwake.internal.consume;

import io.logwake.api.Operation;
import io.logwake.internal.sql.Name;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A bookmark's records up to a fixed end, merged from one typed read for each source. Reading
 * {@code '*'} would be simpler, but its JSON is slow and loses the types.
 */
final class MergedSourceReads {
  /** So many records are looked at first. If that is all, only their sources need be read. */
  private static final int PROBE = 100;

  private static final int BRIEF_MS = 250;
  private static final int FEWEST_ROWS = 250;
  private static final int MOST_ROWS = 5_000;
  private static final int ROWS_IN_ALL = 40_000;
  private static final int FEWEST_BYTES = 256 << 10;
  private static final int BYTES_IN_ALL = 8 << 20;

  private record Probe(long position, String operation, String source, boolean first) {}

  private final BookmarkHandle bookmark;
  private final long end;
  private final int sources;
  private final PriorityQueue<Lane> lanes =
      new PriorityQueue<>(Comparator.comparingLong(lane -> lane.head().position()));
  private boolean first;

  private MergedSourceReads(BookmarkHandle bookmark, long end, int sources, boolean first) {
    this.bookmark = bookmark;
    this.end = end;
    this.sources = sources;
    this.first = first;
  }

  /** Waits for records after a position. Its end is that of a transaction. */
  static Optional<MergedSourceReads> await(
      BookmarkHandle bookmark, long after, long waitMs, Standings standings) throws SQLException {
    List<Probe> probes =
        bookmark.records.sql.list(
            "SELECT _position, _op, _source, _first FROM "
                + bookmark.all("after => ?, max_rows => ?, wait_ms => ?"),
            row -> new Probe(row.getLong(1), row.getString(2), row.getString(3), row.getBoolean(4)),
            after,
            PROBE,
            waitMs);
    if (probes.isEmpty()) {
      return Optional.empty();
    }
    boolean more = probes.size() == PROBE;
    long end =
        more
            ? bookmark.records.sql.number("SELECT last_position FROM logwake.log").orElseThrow()
            : probes.get(probes.size() - 1).position();
    List<Name> sources = standings.current().sources();
    Map<String, Long> ends = new HashMap<>();
    probes.forEach(probe -> ends.put(probe.source(), probe.position()));
    // A name that is not listed belongs to a table that has just been renamed.
    more |= !sources.stream().map(Name::toString).toList().containsAll(ends.keySet());
    MergedSourceReads round =
        new MergedSourceReads(bookmark, end, sources.size(), probes.get(0).first());
    for (Name source : sources) {
      round.add(
          round
          .new SourceLane(source, after, more ? end : ends.getOrDefault(source.toString(), 0L)));
    }
    if (more
        ? bookmark.mayHaveDdl(after, end)
        : probes.stream().anyMatch(probe -> probe.operation().equals("DDL"))) {
      round.add(round.new DdlLane(sources, after));
    }
    return Optional.of(round);
  }

  /**
   * The same for a reader that keeps up with one source, in one typed read. That notices neither
   * DDL nor a new source, so it waits only briefly. Empty leaves all else to the general way.
   */
  static Optional<MergedSourceReads> ofOne(
      BookmarkHandle bookmark, Name only, long after, long waitMs) throws SQLException {
    List<ChangeRecord> entries =
        bookmark
            .read(
                only,
                "after => ?, max_rows => ?, max_bytes => ?, wait_ms => ?",
                after,
                PROBE,
                BYTES_IN_ALL,
                Math.min(waitMs, BRIEF_MS))
            .entries();
    ChangeRecord last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
    if (last == null || entries.size() == PROBE || !last.isLast()) {
      return Optional.empty();
    }
    MergedSourceReads round =
        new MergedSourceReads(bookmark, last.position(), 1, entries.get(0).isFirst());
    Lane lane = round.new SourceLane(only, last.position(), last.position());
    lane.entries.addAll(entries);
    round.add(lane);
    return Optional.of(round);
  }

  /** Tells where the bookmark stands. A round asks after it has fixed its end. */
  interface Standings {
    BookmarkHandle.Standing current() throws SQLException;
  }

  /** The next record, or null at the end. */
  @Nullable ChangeRecord next() throws SQLException {
    Lane lane = lanes.poll();
    if (lane == null) {
      return null;
    }
    ChangeRecord entry = lane.entries.remove();
    add(lane);
    Lane following = lanes.peek();
    boolean last = following == null || following.head().transaction() != entry.transaction();
    ChangeRecord placed = entry.placed(first, last);
    first = last;
    return placed;
  }

  private void add(Lane lane) throws SQLException {
    if (lane.entries.isEmpty()) {
      lane.refill();
    }
    if (!lane.entries.isEmpty()) {
      lanes.add(lane);
    }
  }

  private abstract static class Lane {
    final Deque<ChangeRecord> entries = new ArrayDeque<>();

    abstract void refill() throws SQLException;

    ChangeRecord head() {
      return entries.element();
    }
  }

  private final class SourceLane extends Lane {
    private final Name source;
    private final long through;
    private long after;

    SourceLane(Name source, long after, long through) {
      this.source = source;
      this.after = after;
      this.through = through;
    }

    @Override
    void refill() throws SQLException {
      if (after < through) {
        int rows = Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, ROWS_IN_ALL / sources));
        int bytes = Math.max(FEWEST_BYTES, BYTES_IN_ALL / sources);
        entries.addAll(
            bookmark
                .read(
                    source,
                    "after => ?, through => ?, max_rows => ?, max_bytes => ?",
                    after,
                    through,
                    rows,
                    bytes)
                .entries());
        after = entries.isEmpty() ? through : entries.getLast().position();
      }
    }
  }

  /** Typed reads leave DDL records out. */
  private final class DdlLane extends Lane {
    private final List<Name> names;
    private long after;

    DdlLane(List<Name> names, long after) {
      this.names = names;
      this.after = after;
    }

    @Override
    void refill() throws SQLException {
      // The read below makes JSON of every record, so it is left out if no table was altered.
      if (after < end && bookmark.mayHaveDdl(after, end)) {
        String call = bookmark.all("after => " + after + ", through => " + end);
        entries.addAll(
            bookmark.records.sql.list(
                "SELECT _position, _source, _txn, _time, _origin FROM "
                    + call
                    + " WHERE _op = 'DDL'",
                this::entry));
      }
      after = end;
    }

    private ChangeRecord entry(ResultSet row) throws SQLException {
      String source = row.getString(2);
      Name name =
          names.stream()
              .filter(listed -> listed.toString().equals(source))
              .findFirst()
              .orElseThrow(
                  () -> new FollowerFailures.Again(source + " was renamed while it was read"));
      RowImage none = RowImage.empty(bookmark.read(name, "max_rows => 0").source());
      Instant time = row.getObject(4, OffsetDateTime.class).toInstant();
      return new ChangeRecord(
          row.getLong(1),
          Operation.DDL,
          none,
          none,
          null,
          row.getLong(3),
          true,
          true,
          time,
          row.getString(5),
          0,
          null);
    }
  }
}
