package io.logwake.internal.read;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.List;

/** One {@code CHANGES} call, bound to a range of the log that no longer changes. */
public final class BoundRead {
  private final Backend backend;
  private final RecordStream stream;
  private final boolean net;
  private final long through;

  /** It has no more records than this. */
  private final long atMost;

  BoundRead(Backend backend, RecordStream stream, boolean net, long through) {
    this(backend, stream, net, through, Long.MAX_VALUE);
  }

  BoundRead(Backend backend, RecordStream stream, boolean net, long through, long atMost) {
    this.atMost = atMost;
    this.backend = backend;
    this.stream = stream;
    this.net = net;
    this.through = through;
  }

  /** The position after which it reads. */
  public long after() {
    return stream.position();
  }

  /** The last position that it reads. */
  public long through() {
    return through;
  }

  /** Whether its range may be read a page at a time. */
  public boolean divisible() {
    return !net && !stream.isWatch();
  }

  /** Whether it is known to have no more than so many records. */
  public boolean hasAtMost(long rows) {
    return atMost <= rows;
  }

  /** Where a page that starts after {@code start} and has at most {@code rows} records ends. */
  public long pageEnd(long start, long rows) throws SQLException {
    return hasAtMost(rows)
        ? through
        : stream.nth(backend.sql(), start, through, rows).orElse(through);
  }

  /** Fails if records after a position may have been purged since the read began. */
  public void requireRetained(long start) throws SQLException {
    for (Subscription part : stream.parts()) {
      if (purged(part) > start && !holds(part, start)) {
        throw SqlState.POSITION_LOST.error(
            "Records of %s were purged while this result was open, because nothing held them any more; read by a bookmark, and acknowledge only what has been read",
            part.source().name());
      }
    }
  }

  private long purged(Subscription part) throws SQLException {
    long purged = part.oldest(backend.sources().horizon(part.source().id()));
    if (part.snapshot() == 0) {
      return purged;
    }
    // Only its subscription tells how much of a snapshot is left.
    return Math.max(
        purged,
        backend
            .holders()
            .subscription(requireNonNull(stream.holder()).id(), part.source())
            .filter(now -> now.snapshot() == part.snapshot())
            .map(Subscription::snapshotPurged)
            .orElse(Long.MAX_VALUE));
  }

  /** A bookmark that still holds its own records lets the others' be purged. */
  private boolean holds(Subscription part, long start) throws SQLException {
    StoredHolder holder = stream.holder();
    return holder != null
        && backend
            .sql()
            .holds(
                "SELECT TRUE FROM logwake.holder h JOIN logwake.subscription p ON p.holder_id = h.id WHERE h.id = ?"
                    + " AND p.source_id = ? AND p.since = ? AND h.acknowledged <= ? AND NOT h.overflowed",
                holder.id(),
                part.source().id(),
                part.since(),
                start);
  }

  /** How many rows it takes out of a watch's buffer. */
  public long taken() throws SQLException {
    return stream.isWatch() ? stream.count(backend, through, net) : 0;
  }

  /** A query, and the values of its parameters. */
  public record Page(String sql, List<Long> parameters) {}

  /** Like {@link #sql}, but where that pays, the text is the same for every page of a bookmark. */
  public Page page(long start, long end) throws SQLException {
    return stream.holder() != null && stream.isWhole() && backend.log().bindsPositions()
        ? new Page(
            new RecordQuery(backend, stream).open(),
            List.of(stream.parts().get(0).start(start), end))
        : new Page(sql(start, end), List.of());
  }

  /** The query for all of its range. */
  public String sql() throws SQLException {
    return sql(after(), through);
  }

  /** The query for a part of its range. */
  public String sql(long start, long end) throws SQLException {
    RecordQuery query = new RecordQuery(backend, stream);
    if (!net) {
      return query.plain(start, end);
    }
    long last = stream.last(backend.sql(), "pos", start, end).orElse(start);
    return query.net(start, last, stream.last(backend.sql(), "txn", start, end).orElse(0L));
  }

  /** Notes that the statement has run, which takes the records out of a watch's buffer. */
  public void succeeded() throws SQLException {
    if (stream.isWatch() && through > stream.position()) {
      backend.log().moveWatch(requireNonNull(stream.holder()).id(), through, false);
    }
  }

  /** Notes that the statement has failed. An overflow is reported only once. */
  public void failed(SQLException failure) throws SQLException {
    if (stream.isWatch() && SqlState.BUFFER_OVERFLOW.matches(failure)) {
      new WatchBuffer(backend).revive(requireNonNull(stream.holder()));
    }
  }
}
