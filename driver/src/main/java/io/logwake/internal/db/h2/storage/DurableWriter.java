package io.logwake.internal.db.h2.storage;

import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.SqlState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.h2.engine.Database;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;

/**
 * Puts what is committed in the database's file. A write survives the death of the process, and a
 * sync that of the machine. Callers who arrive together share one.
 */
public final class DurableWriter {
  private final Database database;
  private final MVStore store;
  private final ObjectLookup objects;
  private final SpaceReuse space;
  private final LeakedPageReclaimer leaks;
  private final UndoLogReplacer undoLogs;
  private final boolean writable;

  /** The sessions with {@code logwake.durability=database}, as far as they have shown it. */
  private final Set<SessionLocal> waiving = ConcurrentHashMap.newKeySet();

  private final Object syncing = new Object();
  private long synced = -1;

  /** Whether records were sealed without a write, while no session wanted one. */
  private volatile boolean hasUnwrittenRecords;

  public DurableWriter(ObjectLookup objects) {
    this.database = objects.database();
    this.store = database.getStore().getMvStore();
    this.objects = objects;
    this.space = new SpaceReuse(database);
    this.leaks = new LeakedPageReclaimer(store);
    this.undoLogs = new UndoLogReplacer(database);
    this.writable = database.isPersistent() && !database.isReadOnly();
  }

  /** Notes a session's setting, which only its own thread may read. */
  public void follow(SessionLocal session) {
    if (!writable) {
      return;
    }
    if (!session.getVariable(objects.waiver).isTrue()) {
      waiving.remove(session);
    } else if (waiving.add(session)) {
      waiving.removeIf(SessionLocal::isClosed);
    }
  }

  /** Logwake's own work is written for the sake of any connection that wants that. */
  private boolean isWanted() {
    return waiving.isEmpty() || !waiving.containsAll(EngineInternals.sessions(database));
  }

  /** Writes what a session has committed, unless it has waived that. */
  public void writeFor(SessionLocal session) throws SQLException {
    follow(session);
    if (writable && (OwnSessions.isOwn(session) ? isWanted() : !waiving.contains(session))) {
      write();
    }
  }

  /**
   * Writes the sealer's transaction before its commit shows the records to any reader. If the
   * process dies in between, {@link InterruptedCommitRecovery} commits it.
   *
   * @param news whether there is such a transaction
   */
  public void writeRecords(boolean news) throws SQLException {
    if (writable && (news || hasUnwrittenRecords)) {
      hasUnwrittenRecords = !isWanted();
      if (!hasUnwrittenRecords) {
        write();
      }
    }
  }

  /** Writes and syncs. CHECKPOINT SYNC would not wait for an image that H2 is still writing. */
  public void secure() throws SQLException {
    if (!writable) {
      return;
    }
    long version = write();
    // H2 would close the file.
    boolean interrupted = Thread.interrupted();
    try {
      synchronized (syncing) {
        if (synced < version) {
          long written = Math.max(version, FileHeaderUpdater.of(store).named());
          store.sync();
          synced = written;
        }
      }
    } catch (MVStoreException e) {
      throw unwritten(e);
    } finally {
      restore(interrupted);
    }
  }

  /** Returns the version of an image that holds all earlier changes. */
  private long write() throws SQLException {
    // The image of this version may have been begun already, but not that of the next.
    long needed = store.getCurrentVersion() + 1;
    // H2 would stop waiting for the write, or close the file.
    boolean interrupted = Thread.interrupted();
    try {
      synchronized (this) {
        if (FileHeaderUpdater.of(store).named() < needed) {
          // Without Logwake's triggers, nothing would report that the database closes.
          space.makeRoom(objects.installed());
          StoreChunks.writeOnOneThread(store);
          store.commit();
          // There is no new image if the last one had everything.
          needed = Math.min(needed, store.getCurrentVersion());
          FileHeaderUpdater.of(store).await(needed);
        }
        return needed;
      }
    } catch (MVStoreException | DbException e) {
      throw unwritten(e);
    } finally {
      restore(interrupted);
    }
  }

  private static void restore(boolean interrupted) {
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * For the background thread: lets recovery find what H2 has written, frees leaked space, and
   * renews the undo logs.
   */
  public void catchUp() {
    if (writable) {
      FileHeaderUpdater.of(store).await(store.getFileStore().lastChunkVersion());
      leaks.freeIfDue();
      undoLogs.replaceIdle();
    }
  }

  /** Leaves the file's space to H2, before the database closes or loses Logwake's triggers. */
  public void release() {
    space.release();
  }

  public SQLException unwritten(Exception cause) {
    SQLException failure =
        SqlState.OUTCOME_UNKNOWN.error(
            "Database %s could not be written to disk%s, so its last commits may be lost; free some space, close every connection, and connect again",
            database.getShortName(), fileFailure().map(reason -> " (" + reason + ")").orElse(""));
    failure.initCause(cause);
    return failure;
  }

  /** What the file system said, if H2 has closed the database because of that. */
  public Optional<String> fileFailure() {
    return Stream.iterate(
            (Throwable) store.getPanicException(), Objects::nonNull, Throwable::getCause)
        .filter(IOException.class::isInstance)
        .findFirst()
        .map(failure -> String.valueOf(failure.getMessage()));
  }
}
