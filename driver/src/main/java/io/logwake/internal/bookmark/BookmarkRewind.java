package io.logwake.internal.bookmark;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.LostPositions;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;

/**
 * ALTER BOOKMARK … RESET TO. It runs within {@link Backend#define}, so nothing is purged meanwhile.
 */
record BookmarkRewind(Backend backend, StoredHolder bookmark) {
  /** Position 0 stands for the oldest retained record. */
  void toPosition(long position) throws SQLException {
    long end = backend.log().seal();
    if (position > end) {
      throw LostPositions.pastTheEnd(position, end);
    }
    new LostPositions(backend.sql()).requireOutside(position);
    long oldest = end;
    for (Subscription part : parts()) {
      long purged = part.oldest(backend.sources().horizon(part.source().id()));
      oldest = Math.min(oldest, purged);
      // Going forward loses nothing: unless it has expired, what was purged there was not its own.
      if (position > 0
          && (position < bookmark.position() || bookmark.overflowed())
          && (position < purged || losesSnapshot(part, position))) {
        throw SqlState.POSITION_LOST.error(LostPositions.purged(part.source(), position));
      }
    }
    move(position == 0 ? oldest : position, position == 0);
  }

  /** Rewinds to just before the first transaction that last wrote at or after that time. */
  void toTime(String timestamp) throws SQLException {
    OffsetDateTime time =
        backend
            .sql()
            .first(
                "SELECT CAST(? AS TIMESTAMP WITH TIME ZONE)",
                row -> row.getObject(1, OffsetDateTime.class),
                timestamp)
            .orElseThrow();
    long position = backend.log().seal();
    for (Subscription part : parts()) {
      StoredSource source = new SubscriptionBuilder(backend).readable(part).source();
      OffsetDateTime purged = backend.sources().horizon(source.id()).purgedTime();
      if (purged != null && !purged.isBefore(time)) {
        throw SqlState.POSITION_LOST.error(
            "The records of %s up to %s are purged; choose a later time, or keep more with a change table's RETAIN",
            source.name(), purged);
      }
      Optional<Long> first =
          backend
              .sql()
              .number(
                  "SELECT txn FROM %s r WHERE written >= ? AND %s ORDER BY pos FETCH FIRST ROW ONLY"
                      .formatted(source.log(), part.unfiltered().delivers()),
                  time);
      if (backend
          .sql()
          .holds(
              "SELECT TRUE FROM %s r WHERE pos <= ? AND written >= ? FETCH FIRST ROW ONLY"
                  .formatted(source.logTable()),
              part.earliest(),
              time)) {
        throw SqlState.POSITION_LOST.error(
            "The records of %s from that time lack what bookmark %s asks for; choose a time after its creation",
            source.name(), bookmark.name());
      }
      position = Math.min(position, first.orElse(Long.MAX_VALUE) - 1);
    }
    move(position, false);
  }

  private static boolean losesSnapshot(Subscription part, long position) {
    return position >= part.since() && position < part.snapshotPurged();
  }

  private boolean awaitsSnapshot(Subscription part) throws SQLException {
    return part.snapshot() != 0
        && !bookmark.overflowed()
        && backend
            .sql()
            .holds(
                "SELECT TRUE%s AND r.snapshot_id = %s FETCH FIRST ROW ONLY"
                    .formatted(
                        new SubscriptionBuilder(backend)
                            .readable(part)
                            .unfiltered()
                            .range(bookmark.position(), Long.MAX_VALUE),
                        part.snapshot()));
  }

  /**
   * From before its snapshot a bookmark gets the changes themselves, so not the snapshot too. But
   * they cannot stand in for one that the reader has yet to get.
   */
  private void move(long position, boolean oldest) throws SQLException {
    backend.log().requireCurrentHorizon();
    HolderCatalog holders = backend.holders();
    for (Subscription part : parts()) {
      boolean back = position < bookmark.position() || bookmark.overflowed();
      if (back
          && (position < part.since() || (oldest && losesSnapshot(part, position)))
          && !awaitsSnapshot(part)) {
        holders.subscribe(bookmark.id(), part.from(Math.max(position, part.earliest()), 0, 0));
      }
    }
    holders.move(bookmark.id(), position);
  }

  private List<Subscription> parts() throws SQLException {
    return backend.holders().subscriptions(bookmark.id());
  }
}
