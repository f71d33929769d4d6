package io.logwake.internal.consume;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.logwake.api.Alert;
import io.logwake.api.Alerts;
import io.logwake.api.ExclusiveSink;
import io.logwake.internal.retry.BackOff;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;

/** Repeats a sink's failed deliveries, with pauses and an alert. */
abstract class RetryingTurn implements ExclusiveSink.Turn {
  static final BackOff PAUSES = new BackOff(100, 30_000);

  private static final int FAILURES_TO_ALERT = 3;
  private static final long LOOK_EVERY_MS = 1_000;

  private final Connection connection;
  private final String subject;
  private final FollowerControl control;

  /** The subject names the consumer in alerts, such as {@code listener billing}. */
  RetryingTurn(Connection connection, String subject, FollowerControl control) {
    this.connection = connection;
    this.subject = subject;
    this.control = control;
  }

  /** Fails if this process may not deliver any more. It is called for each record. */
  abstract void requireTurn() throws SQLException;

  /** Fails if the records that wait for a retry are no longer those that come next. */
  abstract void requireUnmoved() throws SQLException;

  @Override
  public final boolean deliver(ExclusiveSink.Attempt attempt) throws Exception {
    for (int failures = 0; !control.stopsWithin(0); ) {
      requireTurn();
      ExclusiveSink.Failure failure = attempt.run();
      if (failure == null) {
        if (failures > 0) {
          control.note("The %s has delivered, at attempt %s".formatted(subject, failures + 1));
        }
        return true;
      }
      if (!control.stopsWithin(0)) {
        failed(failure, ++failures);
      }
    }
    return false;
  }

  private void failed(ExclusiveSink.Failure failure, int inARow) throws SQLException {
    String message = "The %s cannot deliver: %s".formatted(subject, failure.cause());
    if (control.isDraining() && inARow >= FollowerControl.ATTEMPTS_TO_DRAIN) {
      throw new SQLException(
          message + ". It has given up after " + inARow + " attempts, and nothing is skipped",
          "58030");
    }
    long longest = PAUSES.pause(inARow - 1);
    long pause =
        Math.max(
            longest - ThreadLocalRandom.current().nextLong(longest / 4),
            MILLISECONDS.convert(failure.retryAfter()));
    long start = System.nanoTime();
    control.warn(message + "; trying again in " + pause + " ms");
    if (failure.urgent() || inARow >= FAILURES_TO_ALERT) {
      Alerts.raise(
          connection,
          Alert.Kind.WORKER_DIED,
          subject,
          message + ". It keeps trying, and later changes wait");
    }
    for (long left = pause; left > 0; ) {
      if (control.stopsWithin(Math.min(left, LOOK_EVERY_MS))) {
        return;
      }
      requireTurn();
      requireUnmoved();
      left = pause - NANOSECONDS.toMillis(System.nanoTime() - start);
    }
  }
}
