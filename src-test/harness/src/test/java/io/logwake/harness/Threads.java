package io.logwake.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Runs a test's tasks at once, and reports the first failure. */
public final class Threads implements AutoCloseable {
  private final ExecutorService pool = Executors.newCachedThreadPool();
  private final List<Future<?>> started = new ArrayList<>();

  /** A task that may fail. */
  public interface Task {
    void run() throws Exception;
  }

  public void start(Task task) {
    started.add(
        pool.submit(
            () -> {
              task.run();
              return true;
            }));
  }

  public boolean anyRunning() {
    return started.stream().anyMatch(task -> !task.isDone());
  }

  /** Waits for all that were started. */
  public void join() throws Exception {
    for (Future<?> task : started) {
      task.get(Polling.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }
    started.clear();
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
