package io.logwake.internal.read;

import io.logwake.internal.bookmark.BookmarkStatements;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** LOCK BOOKMARK, for one connection. A lock belongs to its transaction, and bounds its reads. */
public final class BookmarkLocks {
  /** A lock is held while its transaction is open and the bookmark's row shows its token. */
  private record Lock(String transaction, long token) {}

  private final Backend backend;
  private final Map<Integer, Lock> locks = new HashMap<>();
  private @Nullable LockedLogEnd end;

  public BookmarkLocks(Backend backend) {
    this.backend = backend;
  }

  public void lock(String name, boolean noWait) throws SQLException {
    // Sealing comes before the transaction's snapshot, and before it ties up the connection.
    StoredHolder bookmark =
        backend
            .transactions()
            .quietly(
                () -> {
                  StoredHolder found = new BookmarkStatements(backend).owned(name);
                  backend.log().seal();
                  return found;
                });
    if (backend.transactions().commitsAtOnce()) {
      throw SqlState.NO_TRANSACTION.error(
          "LOCK BOOKMARK "
              + name
              + " would end at once in autocommit mode; send BEGIN first, or turn autocommit off");
    }
    forgetLostLocks();
    if (locks.containsKey(bookmark.id())) {
      return;
    }
    backend.transactions().join();
    if (!backend
        .metadata()
        .lockRows("SELECT id FROM logwake.holder WHERE id = " + bookmark.id(), noWait)) {
      throw SqlState.LOCKED.error(
          "Bookmark " + name + " is locked by another transaction; try again later");
    }
    long token = ThreadLocalRandom.current().nextLong();
    if (backend
            .sql()
            .run("UPDATE logwake.holder SET lock_token = ? WHERE id = ?", token, bookmark.id())
        == 0) {
      throw BookmarkStatements.unknown(name);
    }
    locks.put(bookmark.id(), new Lock(backend.transactions().current().orElseThrow(), token));
  }

  /** Fails unless this transaction has locked the bookmark. */
  public void requireLock(String name) throws SQLException {
    StoredHolder bookmark = new BookmarkStatements(backend).owned(name);
    forgetLostLocks();
    if (!locks.containsKey(bookmark.id())) {
      throw SqlState.WOULD_BREAK.error(
          "ACKNOWLEDGE %s THROUGH (SELECT … FROM CHANGES(…)) could skip records that arrived after they were read; run LOCK BOOKMARK first, or acknowledge the last _position that was read",
          name);
    }
  }

  boolean holdsLock() {
    return !locks.isEmpty();
  }

  /** Where the log ends for this transaction. Without a lock, each read has an end of its own. */
  LockedLogEnd end() throws SQLException {
    forgetLostLocks();
    if (locks.isEmpty()) {
      return new LockedLogEnd();
    }
    if (end == null) {
      end = new LockedLogEnd();
    }
    return end;
  }

  /**
   * Asks the database, since a transaction can end or shrink in ways that the driver cannot see.
   */
  private void forgetLostLocks() throws SQLException {
    if (locks.isEmpty()) {
      return;
    }
    String transaction = backend.transactions().current().orElse("");
    for (Map.Entry<Integer, Lock> held : Map.copyOf(locks).entrySet()) {
      Lock lock = held.getValue();
      if (!lock.transaction().equals(transaction)
          || !backend
              .sql()
              .holds(
                  "SELECT lock_token = ? FROM logwake.holder WHERE id = ?",
                  lock.token(),
                  held.getKey())) {
        locks.remove(held.getKey());
      }
    }
    if (locks.isEmpty()) {
      end = null;
    }
  }
}
