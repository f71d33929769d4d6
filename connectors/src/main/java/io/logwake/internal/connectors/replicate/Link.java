package io.logwake.internal.connectors.replicate;

import io.logwake.api.Follower;
import io.logwake.internal.connectors.Bookmark;
import io.logwake.internal.connectors.Db;
import io.logwake.internal.connectors.Failure;
import io.logwake.internal.connectors.TableName;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * A bookmark of the source, and its row in the target's {@code logwake_replication}. That holds the
 * last position applied, and changes in the same transaction as the data.
 */
final class Link {
  /** Also the origin of what is applied, by which the opposite direction knows its own changes. */
  static final String PREFIX = "replicate:";

  private static final String NO_ADMINISTRATOR = "90040";
  private static final String TABLE = "logwake_replication";

  final Bookmark bookmark;
  final boolean isNew;
  private final Db to;
  private long position;
  private long flushed;
  private boolean lagging;

  private Link(Bookmark bookmark, Db to, boolean isNew) throws SQLException {
    this.isNew = isNew;
    this.bookmark = bookmark;
    this.to = to;
    position = to.number("SELECT applied FROM " + TABLE + " WHERE bookmark = ?", bookmark.name());
  }

  /** Goes on with the target's link that has any of these tables, or starts one. */
  static Link open(Db from, Db to, Set<TableName> tables, boolean snapshot) throws SQLException {
    to.ensure(TABLE, "bookmark VARCHAR(63) PRIMARY KEY, applied BIGINT NOT NULL");
    Bookmark found = null;
    Set<TableName> covered = Set.of();
    for (String name : to.texts("SELECT bookmark FROM " + TABLE)) {
      Set<TableName> sources = new Bookmark(from, name).sources();
      if (!Collections.disjoint(sources, tables)) {
        if (found != null || !tables.containsAll(sources)) {
          throw Failure.INVALID_ARGUMENT.error(
              "Bookmark "
                  + Db.quote(name)
                  + " replicates "
                  + sources
                  + " to this target; name just those tables or more, or change them with ALTER BOOKMARK");
        }
        found = new Bookmark(from, name);
        covered = sources;
      }
    }
    if (found == null) {
      return new Link(create(from, to, tables, snapshot), to, true);
    }
    for (TableName table : tables) {
      if (!covered.contains(table)) {
        from.run(
            "ALTER BOOKMARK "
                + found.sql()
                + " ADD "
                + table.sql()
                + (snapshot ? " WITH SNAPSHOT" : ""));
      }
    }
    return new Link(found, to, false);
  }

  /** The row comes first, since a bookmark that nobody knows would hold the log for ever. */
  private static Bookmark create(Db from, Db to, Set<TableName> tables, boolean snapshot)
      throws SQLException {
    Bookmark bookmark = new Bookmark(from, PREFIX + Bookmark.token());
    to.run("INSERT INTO " + TABLE + " VALUES (?, 0)", bookmark.name());
    try {
      if (from.has(new TableName(from.connection().getSchema(), from.names().fold(TABLE)))
          && from.any("SELECT 1 FROM " + TABLE + " WHERE bookmark = ?", bookmark.name())) {
        throw Failure.INVALID_ARGUMENT.error(
            "The target is the source itself; name another database or schema");
      }
      boolean unused = sync(to);
      bookmark.create(tables, snapshot);
    } catch (SQLException e) {
      try {
        if (bookmark.sources().isEmpty()) {
          to.run("DELETE FROM " + TABLE + " WHERE bookmark = ?", bookmark.name());
        }
      } catch (SQLException unreachable) {
        // A row without a bookmark does no harm.
        e.addSuppressed(unreachable);
      }
      throw e;
    }
    return bookmark;
  }

  long position() {
    return position;
  }

  /** Locks the row for the transaction that begins. */
  void begin() throws SQLException {
    to.connection().setAutoCommit(false);
    String query = "SELECT applied FROM " + TABLE + " WHERE bookmark = ? FOR UPDATE";
    if (!to.list(query, row -> row.getLong(1), bookmark.name()).equals(List.of(position))) {
      throw Failure.AGAIN.error("Another process has applied changes of " + bookmark.name());
    }
    if (to.isPostgres()) {
      to.run("SET CONSTRAINTS ALL DEFERRED");
      to.run(
          "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'");
    }
  }

  void commit(long through) throws SQLException {
    to.run("UPDATE " + TABLE + " SET applied = ? WHERE bookmark = ?", through, bookmark.name());
    try {
      to.connection().commit();
    } catch (SQLException e) {
      throw new SQLException(
          "The target refused to commit the changes through position "
              + through
              + "; check its deferred constraints and its views",
          e.getSQLState());
    }
    to.connection().setAutoCommit(true);
    position = through;
  }

  /** The position that the target would still have after a crash; 0 if that has not moved. */
  long durable() throws SQLException {
    long earlier = flushed;
    if (position == flushed && !lagging) {
      return 0;
    }
    flushed = position;
    boolean synced = sync(to);
    lagging = !synced && position != earlier;
    return synced ? position : earlier;
  }

  /** Returns false if the user may not: over TCP, H2 without Logwake needs an administrator. */
  private static boolean sync(Db to) throws SQLException {
    try {
      Follower.sync(to.connection());
      return true;
    } catch (SQLException e) {
      if (!NO_ADMINISTRATOR.equals(e.getSQLState())) {
        throw e;
      }
      return false;
    }
  }
}
