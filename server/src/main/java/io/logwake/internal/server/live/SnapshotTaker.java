package io.logwake.internal.server.live;

import io.logwake.internal.connectors.ManagedBookmark;
import io.logwake.internal.connectors.db.IsolationScope;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.sql.SqlState;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Writes the snapshots that streams want, on a connection of its own, each exactly as of a place in
 * its stream.
 *
 * <p>A transaction that reads the table sees all that the log held when it began, and nothing that
 * is past the log's end a moment later. Positions are not in the order of commits, so of the
 * records in between it may see any. Those are its {@link Overlap}. If they cannot be settled, it
 * tries again, and in the end has a bookmark copy the table.
 */
final class SnapshotTaker implements Runnable {
  /** So many streams share a transaction. */
  private static final int BATCH = 50;

  private static final Duration TRYING_BEFORE_COPYING = Duration.ofSeconds(1);
  private static final long OVERLAP_BYTES = 8 << 20;
  private static final int FETCH_BYTES = 1 << 20;
  private static final int MOST_FETCHED = 2_000;

  /**
   * DDL may wait for this connection's lock on the table while the reader waits for the DDL. The
   * database cannot see that this one waits for the reader.
   */
  private static final int LOCK_SECONDS = 3;

  private record Read(Snapshot snapshot, Overlap overlap) {}

  private final Broadcast broadcast;
  private final LiveSource source;
  private final SourceShape shape;
  private final List<Snapshot> begun = new ArrayList<>();

  SnapshotTaker(Broadcast broadcast) {
    this.broadcast = broadcast;
    source = broadcast.source;
    shape = broadcast.reader.shape();
  }

  @Override
  public void run() {
    try {
      for (int failures = 0; !takesAll(); failures++) {
        source.pause(failures);
      }
    } catch (SourceShape.Outdated ended) {
      // The next broadcast has takers of its own.
    } finally {
      broadcast.takerHasEnded();
    }
  }

  /** Returns false after a failure, of which the waiting clients are told. */
  private boolean takesAll() throws SourceShape.Outdated {
    try (Connection connection = source.database.open()) {
      SqlClient db = new SqlClient(connection);
      while (takeSome(db)) {
        begun.clear();
      }
      source.hasRecovered();
      return true;
    } catch (SQLException | IOException | RuntimeException | OutOfMemoryError e) {
      begun.forEach(Snapshot::failUnlessDone);
      begun.clear();
      return !broadcast.tellWanting(e);
    }
  }

  private boolean takeSome(SqlClient db) throws SQLException, IOException, SourceShape.Outdated {
    List<FilteredStream> batch = broadcast.locked(() -> broadcast.wanting(BATCH));
    if (batch.isEmpty()) {
      return false;
    }
    // Through Logwake, a view that is refreshed on read may show rows that none of its records
    // will.
    SqlClient plain = db.beneathLogwake();
    try (SqlClient.Step streaming = plain.session().streamResults(plain);
        IsolationScope isolation =
            IsolationScope.of(plain.connection(), plain.session().snapshotIsolation());
        SqlClient.Step ending = plain::abandon) {
      plain.connection().setAutoCommit(false);
      for (Read read : broadcast.locked(() -> beginReads(plain))) {
        unlessAbandoned(() -> read(plain, read));
      }
    }
    if (broadcast.locked(() -> !unsettled().isEmpty())) {
      copy(db);
    }
    return true;
  }

  private List<Read> beginReads(SqlClient plain)
      throws SQLException, IOException, SourceShape.Outdated {
    List<FilteredStream> batch = broadcast.wanting(BATCH);
    List<Overlap> overlaps =
        batch.stream()
            .map(stream -> new Overlap(shape.hasKey(), OVERLAP_BYTES / batch.size()))
            .toList();
    try {
      broadcast.advanceThrough(broadcast.reader.present(), false);
      broadcast.reader.timeOutAfter(LOCK_SECONDS);
      broadcast.reader.present();
      long before = beginTransaction(plain);
      long after = broadcast.reader.present();
      broadcast.advanceThrough(before, false);
      for (int i = 0; i < batch.size(); i++) {
        batch.get(i).noteChangesIn(overlaps.get(i));
      }
      broadcast.advanceThrough(after, true);
    } catch (SQLException e) {
      if (!SqlState.CANCELLED.matches(e) && !SqlState.SERIALIZATION.matches(e)) {
        throw e;
      }
      return List.of();
    } finally {
      broadcast.reader.timeOutAfter(0);
      batch.forEach(stream -> stream.noteChangesIn(null));
    }
    List<Read> reads = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      if (overlaps.get(i).settles()) {
        reads.add(new Read(begin(batch.get(i)), overlaps.get(i)));
      } else {
        batch.get(i).readWasUnsettled();
      }
    }
    return reads;
  }

  /**
   * Returns the log's end as the transaction sees it. It names the table, since without a lock on
   * that a later {@code TRUNCATE} would empty it for this transaction too.
   */
  private long beginTransaction(SqlClient plain) throws SQLException {
    try (PreparedStatement first =
        plain.prepare(
            "SELECT last_position, (SELECT 1 FROM "
                + shape.table().sql()
                + " WHERE 1 = 0) FROM logwake.log")) {
      first.setQueryTimeout(LOCK_SECONDS);
      try (ResultSet end = first.executeQuery();
          SqlClient.Step unlimited = () -> first.setQueryTimeout(0)) {
        end.next();
        return end.getLong(1);
      }
    }
  }

  private Snapshot begin(FilteredStream stream) {
    Snapshot snapshot = stream.beginSnapshot(shape.source());
    begun.add(snapshot);
    source.snapshots.incrementAndGet();
    broadcast.takerIsBusy();
    return snapshot;
  }

  private void read(SqlClient plain, Read read) throws SQLException, IOException {
    RowEncoder encoder = new RowEncoder(plain, shape.source());
    RowFilter filter = read.snapshot().filter;
    String query =
        "SELECT %s FROM %s WHERE %s"
            .formatted(
                shape.list(SourceShape.Field::inTable),
                shape.table().sql(),
                filter.sql(shape, SourceShape.Field::inTable));
    try (PreparedStatement statement = plain.prepare(query, filter.values())) {
      statement.setFetchSize(8);
      try (ResultSet rows = statement.executeQuery()) {
        for (int count = 1, widest = 1; rows.next(); count = Math.min(count + 1, MOST_FETCHED)) {
          RowChange.Image row = encoder.image(rows, 1, !read.overlap().isEmpty());
          if (!read.overlap().replaces(row)) {
            read.snapshot().add(row.json());
          }
          // The driver holds a whole fetch, so that grows only as the rows prove to be narrow.
          widest = Math.max(widest, row.json().length);
          rows.setFetchSize(Math.max(1, Math.min(count, FETCH_BYTES / widest)));
        }
      }
    }
    for (byte[] row : read.overlap().rows()) {
      read.snapshot().add(row);
    }
    read.snapshot().finish();
  }

  private List<FilteredStream> unsettled() {
    return broadcast.wanting(BATCH).stream()
        .filter(stream -> stream.isUnsettledFor(TRYING_BEFORE_COPYING))
        .toList();
  }

  /**
   * Only a bookmark's snapshot is exact under any writers. It costs a copy of the whole table in
   * the log.
   */
  private void copy(SqlClient db) throws SQLException, IOException, SourceShape.Outdated {
    try (CopyBookmarks.Use use = source.bookmarks.use(db)) {
      ManagedBookmark bookmark = use.bookmark();
      List<Snapshot> snapshots =
          broadcast.locked(
              () -> {
                List<FilteredStream> batch = unsettled();
                if (!batch.isEmpty()) {
                  broadcast.advanceThrough(use.create(shape.table()), false);
                }
                return batch.stream().map(this::begin).toList();
              });
      for (Snapshot snapshot : snapshots) {
        unlessAbandoned(() -> copy(bookmark, snapshot));
      }
    }
  }

  private void copy(ManagedBookmark bookmark, Snapshot snapshot) throws SQLException, IOException {
    RowEncoder encoder = new RowEncoder(bookmark.db(), shape.source());
    String query =
        "SELECT _position, _op = 'INSERT' AND _origin = 'snapshot', %s, %s FROM %s ORDER BY _position"
            .formatted(
                snapshot.filter.sql(shape, SourceShape.Field::after),
                shape.list(SourceShape.Field::after),
                bookmark.changes(shape.table(), "after => ?", LogReader.PAGE));
    Object[] values = snapshot.filter.values();
    Object[] parameters = Arrays.copyOf(values, values.length + 1);
    long position = 0;
    for (boolean more = true; more; ) {
      parameters[values.length] = position;
      try (PreparedStatement statement = bookmark.db().prepare(query, parameters);
          ResultSet records = statement.executeQuery()) {
        more = false;
        while (records.next()) {
          position = records.getLong(1);
          more = records.getBoolean(2);
          if (!more) {
            break;
          } else if (records.getBoolean(3)) {
            snapshot.add(encoder.image(records, 4, false).json());
          }
        }
      }
    }
    // Otherwise the records may have ended because they were purged.
    if (bookmark.sources().isEmpty()) {
      throw SqlState.UNKNOWN_BOOKMARK.error(
          "Bookmark " + bookmark.name() + " was dropped while it was read");
    }
    snapshot.finish();
  }

  private interface Writing {
    void run() throws SQLException, IOException;
  }

  private static void unlessAbandoned(Writing writing) throws SQLException, IOException {
    try {
      writing.run();
    } catch (ClosedChannelException abandoned) {
      // Its clients have left, and its stream has forgotten it.
    }
  }
}
