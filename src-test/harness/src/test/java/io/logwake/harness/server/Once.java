package io.logwake.harness.server;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A server that starts when it is first asked for. If that fails, every test is told why. */
final class Once<T> {
  private final FutureTask<T> start;

  Once(Callable<T> start) {
    this.start = new FutureTask<>(start);
  }

  T get() {
    start.run();
    try {
      return start.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
