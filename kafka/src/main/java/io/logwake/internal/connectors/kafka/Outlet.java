package io.logwake.internal.connectors.kafka;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.internal.connectors.Bookmark;
import io.logwake.internal.connectors.Db;
import io.logwake.internal.connectors.Failure;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * One source's way to its topic. Connect's stored offset leads, and the bookmark is acknowledged
 * only that far, so the log always holds what a restart needs.
 */
final class Outlet {
  final Route route;

  private final Envelopes envelopes;
  private @Nullable ChangeReader reader;

  /** Of the last record that Connect was given. It outlasts a connection, so nothing repeats. */
  private @Nullable Offset sent;

  private long acknowledged;

  Outlet(Route route, Envelopes envelopes) {
    this.route = route;
    this.envelopes = envelopes;
  }

  void open(Db db, @Nullable Offset stored) throws SQLException {
    if (stored != null && (sent == null || stored.position() > sent.position())) {
      sent = stored;
    }
    Bookmark bookmark = new Bookmark(db, route.bookmark());
    if (bookmark.sources().isEmpty()) {
      if (sent != null) {
        throw Failure.POSITION_LOST.error(
            "The bookmark of "
                + route.source()
                + " is gone, so changes may be missing from "
                + route.topic()
                + "; start over with CREATE BOOKMARK "
                + bookmark.sql()
                + " FOR "
                + route.source().sql()
                + "; ALTER BOOKMARK "
                + bookmark.sql()
                + " RESET WITH SNAPSHOT");
      }
      bookmark.create(List.of(route.source()), true);
    } else if (sent == null && !startsWithSnapshot(db, bookmark)) {
      bookmark.reset();
    }
    reader = bookmark.reader();
    if (sent != null) {
      reader.resumeAfter(sent.position());
      acknowledge(stored);
    }
  }

  /** If it does, the task stopped before its first offset; if not, the offsets were deleted. */
  private static boolean startsWithSnapshot(Db db, Bookmark bookmark) throws SQLException {
    return db.any(
        "SELECT 1 FROM "
            + bookmark.changes("max_rows => 1")
            + " WHERE _first AND (_op = 'RESET' OR _origin = 'snapshot')");
  }

  List<SourceRecord> poll() throws SQLException {
    List<SourceRecord> records = new ArrayList<>();
    for (Change change : Objects.requireNonNull(reader).poll(Duration.ZERO)) {
      Offset next =
          new Offset(change.position(), change.isFirst() || sent == null ? 1 : sent.order() + 1);
      envelopes.add(change, sent, next, records);
      sent = next;
    }
    return records;
  }

  boolean awaitsOffset() {
    return sent != null && sent.position() > acknowledged;
  }

  void acknowledge(@Nullable Offset stored) throws SQLException {
    if (stored != null && sent != null && reader != null) {
      acknowledged = Math.min(stored.position(), sent.position());
      reader.acknowledge(acknowledged);
    }
  }
}
