package io.logwake.internal.consume;

import io.logwake.api.ApiProvider;
import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.ChangeSink;
import io.logwake.api.ConnectionSource;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.retry.BackOff;
import io.logwake.internal.retry.ConnectionLoss;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Connects, polls, delivers, acknowledges and retries, for every consumer. */
final class FollowerLoop implements ApiProvider.Loop {
  /** Also the longest that a request to stop goes unnoticed. */
  private static final Duration WAIT = Duration.ofMillis(200);

  private static final long FLUSH_EVERY = TimeUnit.SECONDS.toNanos(1);

  private final ChangeSink sink;
  private final FollowerControl control;

  /** Until then nothing is retried, so that a wrong URL or name fails at once. */
  private boolean started;

  private int failures;

  FollowerLoop(ChangeSink sink, FollowerControl control) {
    this.sink = sink;
    this.control = control;
  }

  @Override
  public void reportTo(Consumer<String> lines) {
    control.reportTo(lines);
  }

  @Override
  public void stop() {
    control.stop();
  }

  @Override
  public void run(ConnectionSource source, boolean once) throws SQLException {
    started = false;
    failures = 0;
    while (!control.stopsWithin(0)) {
      try (Connection connection = source.open()) {
        try {
          connection.setAutoCommit(true);
          attempt(connection, once);
        } catch (SQLException e) {
          // Opening a sink may take a snapshot. A connection that is lost meanwhile has worked.
          started =
              started || e instanceof SQLRecoverableException || ConnectionLoss.of(connection);
          throw e;
        }
        break;
      } catch (Exception e) {
        if (FollowerFailures.isInterrupt(e)) {
          Thread.currentThread().interrupt();
          break;
        }
        Optional<String> passing = FollowerFailures.passing(e, started);
        failures++;
        if (passing.isEmpty() || (once && failures >= FollowerControl.ATTEMPTS_TO_DRAIN)) {
          throw end(e);
        }
        long pause = BackOff.RECONNECT.pause(failures - 1);
        control.warn(passing.get() + "; trying again in " + pause + " ms");
        control.stopsWithin(pause);
      }
    }
    sink.ended(null);
  }

  @Override
  public void drain(Connection connection) throws SQLException {
    try {
      attempt(connection, true);
    } catch (Exception e) {
      throw end(e);
    }
    sink.ended(null);
  }

  private SQLException end(Exception failure) {
    sink.ended(failure);
    return FollowerFailures.thrown(failure);
  }

  private void attempt(Connection connection, boolean once) throws Exception {
    control.drains(once);
    try (AutoCloseable opened = sink::close;
        ChangeReader reader = sink.open(connection)) {
      started = true;
      SnapshotProgress snapshot = new SnapshotProgress(control::note);
      DiskSyncBeforeDelivery syncs = new DiskSyncBeforeDelivery(connection);
      long flushed = System.nanoTime();
      long end = once ? 0 : Long.MAX_VALUE;
      for (boolean done = false; !done; ) {
        List<Change> page = reader.poll(once ? Duration.ZERO : WAIT);
        if (end == 0) {
          // The poll has sealed all that was committed. Later records must not keep a drain going.
          end =
              new SqlRunner(connection)
                  .number("SELECT last_position FROM logwake.log")
                  .orElseThrow();
        }
        if (page.isEmpty()) {
          sink.caughtUp();
          done = once;
        } else {
          Change last = page.get(page.size() - 1);
          // Nobody goes on from a watch's positions.
          if (!(reader instanceof WatchGroupReader)) {
            syncs.cover(last.position());
          }
          sink.accept(page);
          snapshot.passed(page);
          done = last.isLast() && last.position() >= end;
        }
        done |= control.stopsWithin(0);
        if (done || snapshot.awaitsFlush() || System.nanoTime() - flushed >= FLUSH_EVERY) {
          FollowerControl.uninterrupted(() -> flush(reader));
          snapshot.flushed();
          flushed = System.nanoTime();
          failures = 0;
        }
      }
    }
  }

  private void flush(ChangeReader reader) throws Exception {
    long position = sink.flush();
    if (position > 0) {
      reader.acknowledge(position);
    }
  }
}
