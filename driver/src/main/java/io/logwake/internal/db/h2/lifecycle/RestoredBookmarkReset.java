package io.logwake.internal.db.h2.lifecycle;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.log.LogWriter;
import io.logwake.internal.db.h2.log.SnapshotLogger;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells readers of a restore. A bookmark has gone back with the database, but what its reader did
 * since has not, so it gets a RESET and a snapshot after its waiting records.
 */
record RestoredBookmarkReset(CatalogBinder binder, OwnSessions sessions, SnapshotLogger snapshots) {
  /** Notes which bookmarks are owed one: those whose readers cannot notice a restore themselves. */
  static void owe(SqlRunner sql) throws SQLException {
    sql.run(
        "UPDATE logwake.holder SET owes_reset = TRUE WHERE kind = 'BOOKMARK' AND NOT keeps_place AND NOT overflowed");
  }

  /** Runs before the database is used, so that nothing is purged meanwhile. */
  void deliver() throws SQLException {
    String owed = "SELECT id FROM logwake.holder WHERE owes_reset";
    for (int bookmark : sessions.withSql(sql -> sql.list(owed, row -> row.getInt(1)))) {
      // A source that cannot be read needs a repair, which resets it for everyone.
      List<Subscription> parts =
          sessions.withSql(sql -> new HolderCatalog(sql).subscriptions(bookmark));
      BoundCatalog catalog = binder.catalog();
      List<Subscription> intact =
          parts.stream().filter(part -> isIntact(catalog.source(part.source().id()))).toList();
      List<Integer> sources = intact.stream().map(part -> part.source().id()).toList();
      long snapshot = snapshots.log(sources, true, LogWriter.Audience.ONE_HOLDER).snapshot();
      sessions.withSql(
          sql -> {
            for (Subscription part : intact) {
              give(sql, bookmark, part, snapshot);
            }
            return sql.run("UPDATE logwake.holder SET owes_reset = FALSE WHERE id = ?", bookmark);
          });
    }
  }

  private static boolean isIntact(@Nullable BoundSource source) {
    return source != null && source.problem() == null;
  }

  /**
   * A subscription has one snapshot id, so what is left of an earlier snapshot takes the new one.
   */
  private static void give(SqlRunner sql, int bookmark, Subscription part, long snapshot)
      throws SQLException {
    if (part.snapshot() != 0) {
      sql.run(
          "UPDATE " + part.source().log() + " SET snapshot_id = ? WHERE snapshot_id = ?",
          snapshot,
          part.snapshot());
    }
    new HolderCatalog(sql)
        .subscribe(bookmark, part.from(part.since(), snapshot, part.snapshotPurged()));
  }
}
