package io.logwake.internal.consume;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.logwake.internal.alert.BackgroundFailures;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.LoggerFactory;

/**
 * Keeps a lease while the follower's thread is in a sink, which may take any time. It shares that
 * thread's connection, and so leaves it alone during a poll.
 */
final class LeaseRenewer implements AutoCloseable {
  private final BookmarkLease lease;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          work -> {
            Thread thread = new Thread(null, work, "logwake-lease", 0, false);
            thread.setDaemon(true);
            return thread;
          });
  private boolean covering;

  LeaseRenewer(BookmarkLease lease) {
    this.lease = lease;
    long every = lease.renewalMillis() / 2;
    var unused = timer.scheduleWithFixedDelay(this::renew, every, every, MILLISECONDS);
  }

  void during(FollowerControl.Work<Exception> work) throws Exception {
    FollowerControl.uninterrupted(lease::keep);
    cover(true);
    try {
      work.run();
    } finally {
      cover(false);
    }
  }

  private synchronized void cover(boolean on) {
    covering = on;
  }

  /**
   * After a failure the renewal stays due, so the follower's thread meets it before it delivers.
   */
  private synchronized void renew() {
    try {
      if (covering) {
        lease.keep();
      }
    } catch (SQLException | RuntimeException e) {
      LoggerFactory.getLogger(LeaseRenewer.class)
          .debug("A lease was not renewed ({})", BackgroundFailures.describe(e));
    }
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
