package io.logwake.harness;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Waits for what no latch can signal: work in the background or in another process. Every wait that
 * times out fails the test.
 */
public final class Polling {
  /** Only a failing test waits this long, so it allows for a very busy machine. */
  public static final Duration TIMEOUT = Duration.ofSeconds(Long.getLong("timeout", 180));

  private static final long SHORTEST_PAUSE = Duration.ofMillis(5).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofMillis(100).toNanos();

  private Polling() {}

  /** Something to wait for. */
  public interface Condition<E extends Exception> {
    boolean holds() throws E;
  }

  /** Assertions that come to hold. */
  public interface Check<E extends Exception> {
    void run() throws E;
  }

  public static <E extends Exception> void await(Condition<E> condition) throws E {
    await(() -> "a condition", condition);
  }

  /** {@code what} is asked only after a timeout. */
  public static <E extends Exception> void await(Supplier<String> what, Condition<E> condition)
      throws E {
    await(what, TIMEOUT, condition);
  }

  public static <E extends Exception> void await(
      Supplier<String> what, Duration timeout, Condition<E> condition) throws E {
    long start = System.nanoTime();
    while (!condition.holds()) {
      long waited = System.nanoTime() - start;
      if (waited > timeout.toNanos()) {
        throw new AssertionError("Waited " + timeout.toSeconds() + " s in vain for " + what.get());
      }
      // Asking takes time from the work that is awaited.
      LockSupport.parkNanos(Math.max(SHORTEST_PAUSE, Math.min(waited / 10, LONGEST_PAUSE)));
    }
  }

  /** Repeats the check until it passes. */
  public static <E extends Exception> void awaitPassing(Check<E> check) throws E {
    AtomicReference<AssertionError> last = new AtomicReference<>();
    await(
        () -> "a check to pass: " + last.get().getMessage(),
        () -> {
          try {
            check.run();
            return true;
          } catch (AssertionError notYet) {
            last.set(notYet);
            return false;
          }
        });
  }

  /** Waits for a process to end, and returns its exit code. */
  public static int awaitExit(Process process) {
    await(() -> "the end of " + process.info().command().orElse(""), () -> !process.isAlive());
    return process.exitValue();
  }
}
