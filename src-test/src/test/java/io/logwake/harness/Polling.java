package io.logwake.harness;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits for what no latch can signal: work in the background or in another process. */
public final class Polling {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration PAUSE = Duration.ofMillis(10);

  private Polling() {}

  /** Something to wait for. */
  public interface Condition {
    boolean holds() throws SQLException;
  }

  /** Returns false if the condition has not come to hold in 30 seconds. */
  public static boolean until(Condition condition) throws SQLException {
    return until(PATIENCE, condition);
  }

  public static boolean until(Duration patience, Condition condition) throws SQLException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!condition.holds()) {
      if (System.nanoTime() > deadline) {
        return false;
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return true;
  }
}
