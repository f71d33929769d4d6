package io.logwake.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Commits rows at a steady rate, and times their way to a consumer. The write itself counts. */
final class Ticker implements AutoCloseable {
  static final int PER_SECOND = 200;

  private final BlockingQueue<Long> arrived = new LinkedBlockingQueue<>();
  private final List<Long> timed = new ArrayList<>();
  private final TestDatabase database;
  private final Client writer;
  private final AutoCloseable consumer;
  private int rows;

  Ticker(Deployment deployment, Tap.Maker maker) throws Exception {
    database = new TestDatabase(deployment);
    writer = database.isPostgres() ? database.connectPlain() : database.connect();
    writer.run(Race.TABLE);
    consumer = maker.on(database).open(sent -> arrived.add(System.nanoTime() - sent));
  }

  /** The first row finds the consumer idle, and so is never timed. */
  void runOneSecond(boolean counts) throws Exception {
    long start = System.nanoTime();
    for (int i = 0; i <= PER_SECOND; i++) {
      LockSupport.parkNanos(start + i * 1_000_000_000L / PER_SECOND - System.nanoTime());
      writer.update("INSERT INTO events VALUES (?, ?, '')", rows++, System.nanoTime());
      if (i == 0) {
        next();
        start = System.nanoTime();
      }
    }
    for (int i = 0; i < PER_SECOND; i++) {
      long nanos = next();
      if (counts) {
        timed.add(nanos);
      }
    }
  }

  private long next() throws InterruptedException {
    Long nanos = arrived.poll(1, TimeUnit.MINUTES);
    assertThat(nanos).isNotNull();
    return nanos;
  }

  void print(String name) {
    List<Long> sorted = timed.stream().sorted().toList();
    System.out.printf(
        "  %-24s p50 %6.2f  p99 %6.2f%n",
        name, sorted.get(sorted.size() / 2) / 1e6, sorted.get(sorted.size() * 99 / 100) / 1e6);
  }

  @Override
  @SuppressWarnings("try") // The consumer's own close() may be interrupted.
  public void close() throws Exception {
    try (database) {
      consumer.close();
    }
  }
}
