package io.logwake.internal.connectors;

import io.logwake.api.ConnectionSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Keeps a connection to a database, and works on it once a second. It serves those who have many
 * bookmarks or none, where a follower has one.
 */
public final class Keeper {
  private static final long EVERY_MS = 1_000;
  private static final long LONGEST_PAUSE_MS = 10_000;
  private static final int ATTEMPTS_TO_END = 6;
  private static final int PATIENCE_SECONDS = 10;

  /** One round of work. */
  public interface Task {
    /** Returns whether there are to be more rounds. */
    boolean run(Db db) throws SQLException, IOException;
  }

  private final CountDownLatch stopped = new CountDownLatch(1);

  /** Only a connection that has worked is tried again, so that a wrong URL fails at once. */
  public void run(ConnectionSource source, boolean patient, Consumer<String> report, Task task)
      throws SQLException, IOException {
    boolean started = false;
    for (int failures = 0; !isStopped(); ) {
      boolean lost = started;
      try (Connection connection = source.open()) {
        started = true;
        try {
          Db db = new Db(connection);
          while (task.run(db) && !stopsWithin(EVERY_MS)) {
            failures = 0;
          }
          return;
        } catch (SQLException e) {
          lost = isLost(connection);
          throw e;
        }
      } catch (SQLException e) {
        if (!lost || (++failures >= ATTEMPTS_TO_END && !patient)) {
          throw e;
        }
        long pause = Math.min(LONGEST_PAUSE_MS, 50L << Math.min(failures, 10));
        report.accept(
            "A connection was lost (SQLSTATE "
                + e.getSQLState()
                + "); trying again in "
                + pause
                + " ms");
        stopsWithin(pause);
      }
    }
  }

  public static boolean isLost(Connection connection) throws SQLException {
    return !connection.isValid(PATIENCE_SECONDS);
  }

  public void stop() {
    stopped.countDown();
  }

  public boolean isStopped() {
    return stopped.getCount() == 0;
  }

  private boolean stopsWithin(long millis) {
    try {
      return stopped.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      stop();
      Thread.currentThread().interrupt();
      return true;
    }
  }
}
