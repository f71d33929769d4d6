package io.logwake.internal.read;

import io.logwake.internal.bookmark.ParameterValues;
import io.logwake.internal.catalog.LostPositions;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the position that the second argument of {@code AS_OF} stands for: one between two
 * transactions, after which a source's log has all records.
 *
 * @param end the log's
 */
record HistoryPoint(Backend backend, StoredSource source, long end) {
  long of(String moment) throws SQLException {
    SourceCatalog.Horizon horizon = backend.sources().horizon(source.id());
    ChangeLog.HistoryStart start = backend.log().historyStart(source.id());
    long oldest = Math.max(horizon.purged(), start.position());
    if (moment.matches("\\s*-?\\d+\\s*")) {
      long position = ParameterValues.count(moment, "The position in AS_OF").orElseThrow();
      if (position > end) {
        throw LostPositions.pastTheEnd(position, end);
      }
      new LostPositions(backend.sql()).requireOutside(position);
      long whole = transactionEnd(position);
      if (whole < oldest) {
        throw tooEarly("position " + oldest, horizon, start);
      }
      return whole;
    }
    OffsetDateTime time = parse(moment);
    Optional<OffsetDateTime> since =
        Stream.of(horizon.purgedTime(), start.time())
            .filter(Objects::nonNull)
            .max(OffsetDateTime.timeLineOrder());
    if (since.filter(time::isBefore).isPresent()) {
      throw tooEarly(since.get().toString(), horizon, start);
    }
    // A record's position is never below the clock at its writing, so the search starts there.
    long from = Math.max(oldest, Math.min(time.toEpochSecond(), end / 1_000_000 + 1) * 1_000_000);
    return Math.max(firstLater(from, time) - 1, oldest);
  }

  /**
   * The first position of the first transaction that wrote after a time. The rest of a large one is
   * skipped.
   */
  private long firstLater(long start, OffsetDateTime time) throws SQLException {
    record Seen(long first, long last, boolean later) {}
    String page =
        "SELECT r.txn, r.txn_end, r.written > ? AND r.snapshot_id IN (0, %s) FROM %s r WHERE r.pos > %s ORDER BY r.pos FETCH FIRST 200 ROWS ONLY";
    for (long after = start; after < end; ) {
      List<Seen> records =
          backend
              .sql()
              .list(
                  page.formatted(Subscription.OPERATION, source.logTable(), after),
                  row -> new Seen(row.getLong(1), row.getLong(2), row.getBoolean(3)),
                  time);
      Optional<Seen> later = records.stream().filter(Seen::later).findFirst();
      if (later.isPresent()) {
        return later.get().first();
      }
      after = records.isEmpty() ? end : records.get(records.size() - 1).last();
    }
    return end + 1;
  }

  private OffsetDateTime parse(String moment) throws SQLException {
    if (!moment.matches("\\s*\\d{4}-\\d.*")) {
      throw SqlState.INVALID_ARGUMENT.error(
          "The second argument of AS_OF is neither a time nor a position; write it as in TIMESTAMP '2030-01-31 12:00:00'");
    }
    return backend
        .sql()
        .first(
            "SELECT CAST(? AS TIMESTAMP(6) WITH TIME ZONE)",
            row -> row.getObject(1, OffsetDateTime.class),
            moment)
        .orElseThrow();
  }

  /** A position within a transaction stands for all of it. */
  private long transactionEnd(long position) throws SQLException {
    return backend
        .sql()
        .number(
            "SELECT CASE WHEN r.txn <= %2$s THEN r.txn_end END FROM %1$s r WHERE r.pos > %2$s ORDER BY r.pos FETCH FIRST ROW ONLY"
                .formatted(source.logTable(), position))
        .orElse(position);
  }

  private SQLException tooEarly(
      String moment, SourceCatalog.Horizon horizon, ChangeLog.HistoryStart start) {
    return SqlState.POSITION_LOST.error(
        "The history of %s goes back only to %s, since %s",
        source.name(),
        moment,
        horizon.purgedTime() != null && horizon.purged() > start.position()
            ? "earlier records are purged; choose a later moment, and keep more with ALTER CHANGE TABLE … RETAIN"
            : "it began then, with its capture, a RESET, another key or a change table with more columns; choose a later moment, or read the change table itself");
  }
}
