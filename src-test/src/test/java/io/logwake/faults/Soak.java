package io.logwake.faults;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Two writers at a steady pace on a {@link Ledger}, and a reader that keeps up. */
final class Soak implements AutoCloseable {
  private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /**
   * One stretch of time.
   *
   * @param logRows pending and sealed, at its end
   * @param bytes H2's file, or all of schema logwake on PostgreSQL
   */
  record Sample(int commits, double medianMs, double p99Ms, long logRows, long bytes) {}

  private final TestDatabase database;
  private final Client observer;
  private final Threads threads = new Threads();
  private final List<Long> latencies = new ArrayList<>();
  private volatile boolean stopped;

  Soak(Deployment deployment, Duration retain) throws SQLException {
    database = TestDatabase.patient(deployment);
    observer = database.connect();
    Ledger.create(observer, retain);
    for (int i = 0; i < 2; i++) {
      int writer = i;
      Client client = database.connect().manual();
      pace(
          PERIOD_NANOS,
          () -> {
            long start = System.nanoTime();
            Ledger.transfer(client, writer);
            note(System.nanoTime() - start);
          });
    }
    Client reader = database.connect().manual();
    pace(
        5 * PERIOD_NANOS,
        () -> {
          Ledger.copy(reader);
          reader.commit();
        });
  }

  private void pace(long periodNanos, Threads.Task step) {
    threads.start(
        () -> {
          while (!stopped) {
            long due = System.nanoTime() + periodNanos;
            step.run();
            LockSupport.parkNanos(due - System.nanoTime());
          }
        });
  }

  private synchronized void note(long nanos) {
    latencies.add(nanos);
  }

  private synchronized double[] takeLatencies() {
    double[] sorted = latencies.stream().mapToDouble(nanos -> nanos / 1e6).sorted().toArray();
    latencies.clear();
    return sorted;
  }

  /** Ends a stretch. */
  Sample sample() throws SQLException, IOException {
    double[] ms = takeLatencies();
    int n = ms.length;
    return new Sample(n, n == 0 ? 0 : ms[n / 2], n == 0 ? 0 : ms[n * 99 / 100], logRows(), bytes());
  }

  long logRows() throws SQLException {
    long rows = 0;
    for (String table :
        observer.rows(
            "SELECT table_name FROM information_schema.tables WHERE LOWER(table_schema) = 'logwake'")) {
      if (table.matches("(?i)(log|pending)_\\d+")) {
        rows += observer.number("SELECT COUNT(*) FROM logwake." + table);
      }
    }
    return rows;
  }

  private long bytes() throws SQLException, IOException {
    return database.isPostgres()
        ? observer.number(
            "SELECT SUM(pg_total_relation_size(oid)) FROM pg_class WHERE relnamespace = 'logwake'::regnamespace AND relkind = 'r'")
        : Files.size(Path.of(observer.rows("CALL DATABASE_PATH()").get(0) + ".mv.db"));
  }

  /** Stops the work, and checks all of it. */
  void verify() throws Exception {
    stopped = true;
    threads.join();
    Ledger.verify(observer);
  }

  @Override
  public void close() throws SQLException, IOException {
    stopped = true;
    try (database) {
      threads.close();
    }
  }
}
