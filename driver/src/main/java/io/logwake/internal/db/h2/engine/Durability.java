package io.logwake.internal.db.h2.engine;

import io.logwake.internal.sql.State;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.h2.engine.Database;
import org.h2.message.DbException;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;

/** Puts what is committed on disk. Callers who arrive together share one write. */
final class Durability {
  private final Database database;
  private long secured = -1;
  private long settled = -1;

  Durability(Database database) {
    this.database = database;
  }

  /** For the background thread: sees that recovery will find what H2 has written by itself. */
  synchronized void settle() {
    MVStore store = database.getStore().getMvStore();
    long version = store.getCurrentVersion();
    if (database.isPersistent() && version != settled && version != secured) {
      StoreInternals.settle(store);
      settled = version;
    }
  }

  /** CHECKPOINT SYNC would not wait for an image that H2's own threads are still writing. */
  synchronized void secure() throws SQLException {
    if (!database.isPersistent() || database.isReadOnly()) {
      return;
    }
    MVStore store = database.getStore().getMvStore();
    // H2 would stop waiting for the write, or close the file.
    boolean interrupted = Thread.interrupted();
    try {
      store.commit();
      long version = store.getCurrentVersion();
      if (version != secured || store.isClosed()) {
        StoreInternals.settle(store);
        store.sync();
        secured = version;
      }
    } catch (MVStoreException | DbException e) {
      throw unwritten(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** What the file system said, if H2 has closed the database because of that. */
  Optional<String> fileFailure() {
    Throwable panic = database.getStore().getMvStore().getPanicException();
    return Stream.iterate(panic, Objects::nonNull, Throwable::getCause)
        .filter(IOException.class::isInstance)
        .findFirst()
        .map(failure -> String.valueOf(failure.getMessage()));
  }

  SQLException unwritten(Exception cause) {
    SQLException failure =
        State.OUTCOME_UNKNOWN.error(
            "Database "
                + database.getShortName()
                + " could not be written to disk"
                + fileFailure().map(reason -> " (" + reason + ")").orElse("")
                + ", so its last commits may be lost; free some space, close every connection, and connect again");
    failure.initCause(cause);
    return failure;
  }
}
