package io.logwake.internal.db;

import io.logwake.internal.connection.SqlWork;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets a process rely for a moment on what it knows of the views that are REFRESH ON READ. Whoever
 * makes such a view shows that to the others, and waits out that moment before it can fall behind.
 */
public final class OnReadLease {
  private static final long NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /**
   * What the database says.
   *
   * @param version differs from an earlier one if there may be another such view
   * @param lasts false while one is being made that the version does not show yet
   */
  public record Answer(String version, boolean lasts) {}

  private record Grant(String version, long asked) {}

  private volatile @Nullable Grant grant;

  /** The present version, for which it asks only once the last answer has run out. */
  public String version(SqlWork<Answer> question) throws SQLException {
    Grant last = grant;
    long now = System.nanoTime();
    if (last != null && now - last.asked() < NANOS) {
      return last.version();
    }
    Answer answer = question.run();
    if (answer.lasts()) {
      grant = new Grant(answer.version(), now);
    }
    return answer.version();
  }

  /** Runs work, and then waits until all leases from before it have run out. */
  public static void outlast(SqlWork.Action work) throws SQLException {
    long end = System.nanoTime() + NANOS;
    work.run();
    while (end - System.nanoTime() > 0) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }
}
