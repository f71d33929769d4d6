package io.logwake.internal.consume;

import io.logwake.api.Follower;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a follower's loop shares with a sink that waits: the request to stop, and its messages. */
final class FollowerControl {
  /** So many failures in a row end a drain. */
  static final int ATTEMPTS_TO_DRAIN = 6;

  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

  /** Work on a sink or a database. */
  interface Work<E extends Exception> {
    void run() throws E;
  }

  private final CountDownLatch stopped = new CountDownLatch(1);
  private Consumer<String> progress = LOG::info;
  private Consumer<String> warnings = LOG::warn;
  private boolean draining;

  void reportTo(Consumer<String> lines) {
    progress = lines;
    warnings = lines;
  }

  void note(String line) {
    progress.accept(line);
  }

  void warn(String line) {
    warnings.accept(line);
  }

  void drains(boolean once) {
    draining = once;
  }

  boolean isDraining() {
    return draining;
  }

  void stop() {
    stopped.countDown();
  }

  /** An interrupt counts as a request to stop. */
  boolean stopsWithin(long millis) {
    try {
      return stopped.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }

  /** An interrupt would close the files that a sink, or an embedded database, writes. */
  static <E extends Exception> void uninterrupted(Work<E> work) throws E {
    boolean interrupted = Thread.interrupted();
    try {
      work.run();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
