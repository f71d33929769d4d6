package io.logwake.internal.server.live;

import io.logwake.internal.connectors.ManagedBookmark;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The bookmarks that exist while a source is copied for a snapshot. Any that a killed server or a
 * lost connection has left are dropped, and until then a lag limit keeps them from holding the log.
 */
final class CopyBookmarks {
  private final String prefix;
  private final Set<String> inUse = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean mayBeLeft = new AtomicBoolean(true);

  CopyBookmarks(String name) {
    prefix = "live:" + name + ":";
  }

  /** A name, whose bookmark is dropped at the close. */
  final class Use implements AutoCloseable {
    private final ManagedBookmark bookmark;

    private Use(SqlClient db) {
      bookmark = new ManagedBookmark(db, prefix + ManagedBookmark.token());
      inUse.add(bookmark.name());
    }

    ManagedBookmark bookmark() {
      return bookmark;
    }

    /** Returns the position as of which its snapshot is. */
    long create(TableName table) throws SQLException {
      bookmark.create(List.of(table), true);
      bookmark.db().run("ALTER BOOKMARK " + bookmark.sql() + " SET MAX LAG 1 HOURS");
      return bookmark
          .db()
          .number(
              "SELECT acknowledged FROM logwake.subscriptions WHERE bookmark = ?", bookmark.name());
    }

    @Override
    public void close() throws SQLException {
      try {
        bookmark.drop();
      } finally {
        inUse.remove(bookmark.name());
        mayBeLeft.set(true);
      }
    }
  }

  Use use(SqlClient db) {
    return new Use(db);
  }

  /** If one is another running server's, that server takes its snapshot again. */
  void dropLeftOver(SqlClient db) throws SQLException {
    if (!mayBeLeft.getAndSet(false)) {
      return;
    }
    try {
      for (String name :
          db.texts(
              "SELECT name FROM logwake.bookmarks WHERE LEFT(name, ?) = ?",
              prefix.length(),
              prefix)) {
        if (!inUse.contains(name) && name.substring(prefix.length()).matches("[0-9a-f]{12}")) {
          new ManagedBookmark(db, name).drop();
        }
      }
    } catch (SQLException e) {
      mayBeLeft.set(!SqlState.NO_RIGHT.matches(e));
      throw e;
    }
  }
}
