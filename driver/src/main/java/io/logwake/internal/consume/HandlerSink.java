package io.logwake.internal.consume;

import io.logwake.api.Change;
import io.logwake.api.ExclusiveSink;
import io.logwake.api.Listener;
import io.logwake.internal.alert.BackgroundFailures;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Calls a listener's handler for each record. It acknowledges only whole transactions, since a
 * handler may gather one's records until the last.
 */
final class HandlerSink implements ExclusiveSink {
  private static final long ACKNOWLEDGE_EVERY = TimeUnit.SECONDS.toNanos(1);

  private final Listener.Handler handler;
  private final FollowerControl control;
  private final Runnable onOpen;
  private volatile boolean active;
  private volatile boolean inTransaction;
  private volatile boolean finishing;
  private volatile @Nullable Throwable failure;

  /** The end of the last handled transaction, or 0 once that is acknowledged. */
  private long handled;

  HandlerSink(Listener.Handler handler, FollowerControl control, Runnable onOpen) {
    this.handler = handler;
    this.control = control;
    this.onOpen = onOpen;
  }

  @Override
  public void open(Connection source, String bookmark) {
    handled = 0;
    active = true;
    onOpen.run();
  }

  @Override
  public void accept(List<Change> changes, Turn turn) throws Exception {
    long acknowledged = System.nanoTime();
    for (Change change : changes) {
      if (!enterTransaction() || !turn.deliver(() -> call(change, turn))) {
        break;
      }
      if (change.isLast()) {
        inTransaction = false;
        handled = change.position();
        if (System.nanoTime() - acknowledged >= ACKNOWLEDGE_EVERY) {
          acknowledge(turn);
          acknowledged = System.nanoTime();
        }
      }
    }
    if (finishing && !inTransaction) {
      control.stop();
    }
    acknowledge(turn);
  }

  /** This and {@link #finish} each write before they read, so one of them sees the other. */
  private boolean enterTransaction() {
    if (!inTransaction) {
      inTransaction = true;
      if (finishing) {
        inTransaction = false;
        return false;
      }
    }
    return true;
  }

  /** Stops the follower at the end of the present transaction. Any thread may call it. */
  void finish() {
    finishing = true;
    if (!inTransaction || failure != null) {
      control.stop();
    }
  }

  private @Nullable Failure call(Change change, Turn turn) throws SQLException {
    Throwable thrown = thrownBy(change);
    boolean repeated = failure != null;
    failure = thrown;
    if (thrown == null) {
      return null;
    }
    if (!repeated) {
      LoggerFactory.getLogger(Listener.class)
          .warn("A listener's handler failed on {}", change, TraceWithoutMessages.of(thrown));
    }
    acknowledge(turn);
    String cause = BackgroundFailures.describe(thrown);
    return new Failure("its handler failed with " + cause + " on " + change, Duration.ZERO, true);
  }

  private @Nullable Throwable thrownBy(Change change) {
    try {
      handler.handle(change);
      return null;
    } catch (Throwable e) {
      return e;
    } finally {
      // A handler that leaves the thread interrupted would end its listener in silence.
      boolean unused = Thread.interrupted();
    }
  }

  private void acknowledge(Turn turn) throws SQLException {
    if (handled > 0) {
      turn.acknowledge(handled);
      handled = 0;
    }
  }

  @Override
  public void caughtUp(Turn turn) {
    failure = null;
  }

  @Override
  public void close() {
    active = false;
    failure = null;
    inTransaction = false;
  }

  boolean isActive() {
    return active;
  }

  @Nullable Throwable failure() {
    return failure;
  }
}
