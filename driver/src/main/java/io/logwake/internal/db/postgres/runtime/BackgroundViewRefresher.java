package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.alert.AlertAnnouncer;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.retry.LockContention;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps the views that are REFRESH ON READ within a second of their tables, and those that read the
 * clock within a second of that, on a thread and a connection of its own. It works in batches,
 * since much of a refresh's cost is fixed.
 */
public final class BackgroundViewRefresher {
  private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int LOCK_TIMEOUT_MS = 500;

  /** With each, whether it reads another view, whose records must be sealed first. */
  private static final String VIEWS =
      """
      SELECT id, EXISTS (SELECT FROM logwake.subscription WHERE holder_id = id AND logwake.view_of(source_id) IS NOT NULL)
      FROM logwake.view_def WHERE mode = 'ON READ' AND phase = 'ACTIVE' AND NOT pg_catalog.pg_is_in_recovery() ORDER BY turn, id""";

  static final String TIMED =
      "SELECT id FROM logwake.view_def JOIN logwake.view_lock USING (id) WHERE moment IS NOT NULL AND mode <> 'DEFERRED'"
          + " AND phase = 'ACTIVE' AND NOT pg_catalog.pg_is_in_recovery() ORDER BY turn, id";

  private record View(int id, boolean nested) {}

  private final AuxiliaryConnection auxiliary;
  private final LongJobThread thread;

  BackgroundViewRefresher(AuxiliaryConnection auxiliary, AlertAnnouncer announcer) {
    this.auxiliary = auxiliary;
    this.thread = new LongJobThread(auxiliary, announcer, "logwake-on-read", "refresher of views");
  }

  /** Starts it, unless it is running. It goes on for as long as it finds changes. */
  void start() {
    thread.start(this::run);
  }

  void rest() {
    thread.rest();
  }

  void stop() {
    thread.stop();
  }

  private boolean run() throws SQLException {
    for (boolean found = true; found && !Thread.currentThread().isInterrupted(); ) {
      long next = System.nanoTime() + BATCH_NANOS;
      found = auxiliary.inBackground(BackgroundViewRefresher::batch).orElse(false);
      LockSupport.parkNanos(found ? next - System.nanoTime() : 0);
    }
    return true;
  }

  /** Returns whether some view had changes to take in. */
  private static boolean batch(SqlRunner sql) throws SQLException {
    boolean found = tick(sql);
    boolean sealed = false;
    boolean changed = false;
    for (View view : sql.list(VIEWS, row -> new View(row.getInt(1), row.getBoolean(2)))) {
      try {
        if (!sealed || (changed && view.nested())) {
          sealed = true;
          changed = false;
          seal(sql, LOCK_TIMEOUT_MS);
        }
        changed |= takeIn(sql, LOCK_TIMEOUT_MS, view.id(), false).orElse(false);
        found |= changed;
      } catch (SQLException e) {
        if (!LockContention.shownBy(e)) {
          throw e;
        }
      }
    }
    return found;
  }

  /** Returns whether time has changed some view. One whose lock is held waits for the next call. */
  public static boolean tick(SqlRunner sql) throws SQLException {
    boolean found = false;
    for (int view : sql.list(TIMED, row -> row.getInt(1))) {
      try {
        found |=
            PostgresSql.commit(sql, LOCK_TIMEOUT_MS, "SELECT logwake.tick(?)::text", view)
                .equals(Optional.of("true"));
      } catch (SQLException e) {
        if (!LockContention.shownBy(e)) {
          throw e;
        }
      }
    }
    return found;
  }

  /** For a reader: returns whether these views now have all that was committed before the call. */
  static boolean takeIn(SqlRunner sql, int lockTimeoutMs, List<Integer> views) throws SQLException {
    for (int view : views) {
      // The view before may have been refreshed by any session.
      if (!seal(sql, lockTimeoutMs) || takeIn(sql, lockTimeoutMs, view, true).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  private static boolean seal(SqlRunner sql, int lockTimeoutMs) throws SQLException {
    return PostgresSql.commit(sql, lockTimeoutMs, "SELECT logwake.give_positions(true)")
        .isPresent();
  }

  private static Optional<Boolean> takeIn(SqlRunner sql, int lockTimeoutMs, int view, boolean waits)
      throws SQLException {
    return PostgresSql.commit(sql, lockTimeoutMs, "SELECT logwake.take_in(?, ?)::text", view, waits)
        .map(Boolean::valueOf);
  }
}
