package io.logwake.internal.db.h2.log;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.rights.LogAccess;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Removes the records that nothing holds: a prefix of each source's log, in whole transactions, a
 * bounded number at a time. It runs under the schema lock, so no bookmark starts or rewinds
 * meanwhile.
 */
public record Purger(SqlRunner sql, Sealer sealer, LogAccess access, WatchOwnerIds tokens) {
  private static final int STEP = 10_000;

  /** The last record that one step may remove. */
  private record Edge(long position, long transactionEnd) {}

  /** Purges one step of a source's log, and returns whether there may be more to purge. */
  public boolean step(StoredSource source) throws SQLException {
    String log = source.log();
    Optional<Edge> edge =
        sql.first(
            "SELECT pos, txn_end FROM %s ORDER BY pos OFFSET %s ROWS FETCH FIRST ROW ONLY"
                .formatted(log, STEP),
            row -> new Edge(row.getLong(1), row.getLong(2)));
    long limit =
        edge.isPresent()
            ? edge.get().transactionEnd()
            : sql.number("SELECT MAX(pos) FROM " + log).orElse(0L);
    HolderCatalog holders = new HolderCatalog(sql);
    for (StoredHolder holder : holders.of(source)) {
      // While its table is gone, a source has no subscriptions to show.
      Subscription subscription =
          holders.subscription(holder.id(), source).orElse(Subscription.whole(source));
      if (limit > 0 && !holder.overflowed()) {
        limit = firstHeld(holder, subscription, limit).map(txn -> txn - 1).orElse(limit);
      }
    }
    long through = edge.map(Edge::position).orElse(limit);
    return delete(source, Math.min(limit, through)) > STEP;
  }

  /** The transaction of the first record up to {@code limit} that the holder needs. */
  private Optional<Long> firstHeld(StoredHolder holder, Subscription subscription, long limit)
      throws SQLException {
    String first = " ORDER BY r.pos FETCH FIRST ROW ONLY";
    if (holder.kind() == StoredHolder.Kind.CHANGE_TABLE) {
      return sql.number(
          "SELECT r.txn FROM %s r WHERE r.pos <= ? AND r.written > ?%s"
              .formatted(subscription.source().log(), first),
          limit,
          Instant.now().minusMillis(holder.capacity()).atOffset(ZoneOffset.UTC));
    }
    return access.atMost(
        sql,
        holder,
        subscription,
        (on, part) -> on.number("SELECT r.txn" + part.range(holder.position(), limit) + first));
  }

  /** The sealer is paused only for the marks, which share a row with its counts. */
  private int delete(StoredSource source, long through) throws SQLException {
    String range = " FROM " + source.log() + " WHERE pos <= " + through;
    Optional<Long> last = sql.number("SELECT MAX(pos)" + range + " AND snapshot_id IN (-1, 0)");
    long operation =
        source.storage().operations()
            ? sql.number("SELECT MAX(pos)" + range + " AND snapshot_id = " + Subscription.OPERATION)
                .orElse(0L)
            : 0;
    Optional<OffsetDateTime> time =
        sql.first(
            "SELECT written FROM " + source.log() + " WHERE pos = ?",
            row -> row.getObject(1, OffsetDateTime.class),
            last.orElse(0L));
    for (Map.Entry<Long, Long> snapshot :
        sql.list(
            "SELECT snapshot_id, MAX(pos)" + range + " AND snapshot_id > 0 GROUP BY snapshot_id",
            row -> Map.entry(row.getLong(1), row.getLong(2)))) {
      sql.run(
          "UPDATE logwake.subscription SET snapshot_purged = ? WHERE source_id = ? AND snapshot_id = ?",
          snapshot.getValue(),
          source.id(),
          snapshot.getKey());
    }
    int deleted = sql.run("DELETE" + range);
    if (deleted > 0) {
      sealer.paused(
          () -> {
            sql.run(
                "UPDATE logwake.source_log SET purged = GREATEST(purged, ?), purged_time = COALESCE(?, purged_time), operations_purged = GREATEST(operations_purged, ?) WHERE source_id = ?",
                last.orElse(0L),
                time.orElse(null),
                operation,
                source.id());
            sql.connection().commit();
            return true;
          });
    }
    return deleted;
  }

  /** When the oldest record that a change table holds will expire, in microseconds since 1970. */
  public long nextExpiry(StoredSource source) throws SQLException {
    OptionalLong retain =
        new HolderCatalog(sql)
            .of(source).stream()
                .filter(holder -> holder.kind() == StoredHolder.Kind.CHANGE_TABLE)
                .mapToLong(StoredHolder::capacity)
                .max();
    Optional<OffsetDateTime> oldest =
        sql.first(
            "SELECT written FROM " + source.log() + " ORDER BY pos FETCH FIRST ROW ONLY",
            row -> row.getObject(1, OffsetDateTime.class));
    long expiry =
        retain.isEmpty() || oldest.isEmpty()
            ? 0
            : (oldest.get().toInstant().toEpochMilli() + retain.getAsLong()) * 1000;
    // A record that has expired and is still there waits for a bookmark, not for the clock.
    return expiry > WriteClock.now() - TimeUnit.MINUTES.toMicros(1) ? expiry : Long.MAX_VALUE;
  }

  /** Ends the watches of connections that are gone, and stops those that have overflowed. */
  public void checkWatches() throws SQLException {
    HolderCatalog holders = new HolderCatalog(sql);
    List<StoredHolder> watches =
        holders.all().stream().filter(holder -> holder.kind() == StoredHolder.Kind.WATCH).toList();
    Set<String> alive = tokens.ofOpenSessions();
    for (StoredHolder watch : watches) {
      if (!alive.contains(watch.name().name())) {
        holders.remove(watch);
      } else if (!watch.overflowed()) {
        for (Subscription part : holders.subscriptions(watch.id())) {
          if (access
              .atMost(
                  sql,
                  watch,
                  part,
                  (on, p) -> p.nth(on, watch.position(), Long.MAX_VALUE, watch.capacity() + 1))
              .isPresent()) {
            sql.run(
                "UPDATE logwake.holder SET overflowed = TRUE WHERE id = ? AND acknowledged = ?",
                watch.id(),
                watch.position());
          }
        }
      }
      sql.connection().commit();
    }
  }

  /** Removes the DDL records that no bookmark waits for, and that no record is left before. */
  public void purgeDdlRecords(StoredSource source) throws SQLException {
    sql.run(
        "DELETE FROM logwake.shape_log s WHERE source_id = ?1 AND pos <= COALESCE((SELECT MIN(pos) FROM %s), pos) AND pos <= ALL (SELECT after_position FROM logwake.awaited_ddl WHERE source_id = ?1)"
            .formatted(source.log()),
        source.id());
  }
}
