package io.logwake.internal.consume;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.logwake.api.Alert;
import io.logwake.api.Alerts;
import io.logwake.api.ChangeSink;
import io.logwake.api.ConnectionSource;
import io.logwake.api.Listener;
import io.logwake.internal.alert.BackgroundFailures;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a follower on a thread of its own. Nobody is there to catch what ends a follower, such as a
 * dropped bookmark, so that raises an alert, and the follower starts again.
 */
final class BackgroundListener implements Listener {
  private static final long TRANSACTION_GRACE_MS = 2_000;
  private static final long CALL_GRACE_MS = 10_000;

  private final ConnectionSource source;
  private final String subject;
  private final FollowerControl control = new FollowerControl();
  private final CompletableFuture<Boolean> started = new CompletableFuture<>();
  private final HandlerSink calls;
  private volatile @Nullable Thread thread;
  private volatile @Nullable Throwable failure;

  private BackgroundListener(ConnectionSource source, String subject, Handler handler) {
    this.source = source;
    this.subject = subject;
    calls = new HandlerSink(handler, control, this::opened);
  }

  static Listener ofBookmark(ConnectionSource source, String bookmark, Handler handler)
      throws SQLException {
    BackgroundListener listener = new BackgroundListener(source, "listener " + bookmark, handler);
    return listener.start(
        new LeasedBookmarkSink(
            "listener", bookmark, listener.calls, listener.control, listener::opened));
  }

  static Listener ofWatches(ConnectionSource source, List<String> sources, Handler handler)
      throws SQLException {
    String subject = "listener of " + String.join(", ", sources);
    BackgroundListener listener = new BackgroundListener(source, subject, handler);
    return listener.start(new WatchSink(subject, sources, listener.calls, listener.control));
  }

  private void opened() {
    failure = null;
    started.complete(true);
  }

  /** The thread connects, since a data source may give the caller its transaction's connection. */
  private Listener start(ChangeSink sink) throws SQLException {
    FollowerLoop loop = new FollowerLoop(sink, control);
    Thread running = new Thread(null, () -> run(loop), "logwake-" + subject, 0, false);
    running.setDaemon(true);
    thread = running;
    running.start();
    try {
      started.get();
      return this;
    } catch (InterruptedException e) {
      control.stop();
      Thread.currentThread().interrupt();
      throw SqlState.CANCELLED.error("The start of the " + subject + " was interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw FollowerFailures.thrown(e.getCause() instanceof Exception cause ? cause : e);
    }
  }

  private void run(FollowerLoop loop) {
    for (int failures = 0; ; failures++) {
      long start = System.nanoTime();
      try {
        loop.run(source, false);
        started.complete(true);
        return;
      } catch (Throwable e) {
        if (started.completeExceptionally(e) || control.stopsWithin(0)) {
          return;
        }
        if (NANOSECONDS.toMillis(System.nanoTime() - start) > RetryingTurn.PAUSES.longest()) {
          failures = 0;
        }
        failure = e;
        alert(e);
        if (control.stopsWithin(RetryingTurn.PAUSES.pause(failures))) {
          return;
        }
      }
    }
  }

  /** Only Logwake's own messages are known to hold no row values. */
  private void alert(Throwable cause) {
    boolean own =
        cause instanceof SQLException e && String.valueOf(e.getSQLState()).startsWith("LW");
    String message =
        "The %s cannot read (%s), and keeps trying%s"
            .formatted(
                subject, BackgroundFailures.describe(cause), own ? ". " + cause.getMessage() : "");
    try (Connection connection = source.open()) {
      Alerts.raise(connection, Alert.Kind.WORKER_DIED, subject, message);
    } catch (SQLException | RuntimeException unreachable) {
      control.warn(message);
    }
  }

  @Override
  public boolean isActive() {
    return calls.isActive();
  }

  @Override
  public Optional<Throwable> failure() {
    return Optional.ofNullable(failure).or(() -> Optional.ofNullable(calls.failure()));
  }

  /** It never interrupts the handler, which would close the file of an embedded database. */
  @Override
  public void close() {
    Thread running = thread;
    if (running == null || running.equals(Thread.currentThread())) {
      control.stop();
      return;
    }
    try {
      calls.finish();
      running.join(TRANSACTION_GRACE_MS);
      control.stop();
      running.join(CALL_GRACE_MS);
    } catch (InterruptedException e) {
      control.stop();
      Thread.currentThread().interrupt();
      return;
    }
    if (running.isAlive()) {
      control.warn("The " + subject + " is closed, and ends when its present call returns");
    }
  }
}
