package io.logwake.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * Measures Logwake beside Debezium: draining a backlog, and the time from a commit to its consumer.
 */
public final class Race {
  private static final String TABLE =
      "CREATE TABLE events(id INT PRIMARY KEY, sent BIGINT, note VARCHAR(60))";
  private static final int BACKLOG = 500_000;
  private static final int ROUNDS = 3;
  private static final int ROWS_PER_TRANSACTION = 100;
  private static final int PER_SECOND = 200;
  private static final int WARM_UP = 10 * PER_SECOND;
  private static final int TIMED = 10 * PER_SECOND;

  private interface Maker {
    Tap on(TestDatabase database) throws SQLException;
  }

  private Race() {}

  public static void main(String[] arguments) throws Exception {
    if (!"debezium".startsWith(System.getProperty("benchmark", ""))) {
      return;
    }
    System.out.printf("Draining %,d rows, in rows a second; the first round warms up%n", BACKLOG);
    for (int round = 0; round <= ROUNDS; round++) {
      Drained logwake = drain(LogwakeTap::on);
      Drained debezium = drain(DebeziumTap::on);
      System.out.printf(
          "  Logwake %,8.0f (once sealed %,8.0f)  Debezium %,8.0f  ratio %.2f (target: 3)%n",
          logwake.fromStart(),
          logwake.fromFirstRow(),
          debezium.fromFirstRow(),
          logwake.fromStart() / debezium.fromFirstRow());
    }
    System.out.printf("Commit to consumer at %d transactions a second, in ms%n", PER_SECOND);
    latency("Logwake on PostgreSQL", Deployment.POSTGRES, LogwakeTap::on);
    latency("Debezium on PostgreSQL", Deployment.POSTGRES, DebeziumTap::on);
    latency("Logwake on H2 in memory", Deployment.MEMORY, LogwakeTap::on);
  }

  /** Rows a second. Debezium is slow to start, so only the second figure is fair to it. */
  private record Drained(double fromStart, double fromFirstRow) {}

  /** Nothing is sealed beforehand. */
  private static Drained drain(Maker maker) throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES)) {
      Client writer = database.connectPlain();
      writer.run(TABLE, "SET synchronous_commit = off");
      Tap tap = maker.on(database);
      for (int first = 1; first <= BACKLOG; first += ROWS_PER_TRANSACTION) {
        writer.run(
            "INSERT INTO events SELECT x, x, 'some text that a row might hold' FROM "
                + writer.range(first, first + ROWS_PER_TRANSACTION - 1));
      }
      Semaphore rows = new Semaphore(0);
      LongAdder sum = new LongAdder();
      AtomicLong first = new AtomicLong();
      long start = System.nanoTime();
      try (AutoCloseable unused =
          tap.open(
              sent -> {
                if (first.get() == 0) {
                  first.set(System.nanoTime());
                }
                sum.add(sent);
                rows.release();
              })) {
        assertThat(rows.tryAcquire(BACKLOG, 3, TimeUnit.MINUTES)).isTrue();
        long end = System.nanoTime();
        assertThat(sum.sum()).isEqualTo(BACKLOG * (BACKLOG + 1L) / 2);
        return new Drained(BACKLOG * 1e9 / (end - start), BACKLOG * 1e9 / (end - first.get()));
      }
    }
  }

  /** A row's time is taken just before its autocommitted insert, so the write itself counts. */
  private static void latency(String name, Deployment deployment, Maker maker) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client writer = database.isPostgres() ? database.connectPlain() : database.connect();
      writer.run(TABLE);
      List<Long> nanos = Collections.synchronizedList(new ArrayList<>());
      Semaphore rows = new Semaphore(0);
      try (AutoCloseable unused =
          maker
              .on(database)
              .open(
                  sent -> {
                    nanos.add(System.nanoTime() - sent);
                    rows.release();
                  })) {
        writer.update("INSERT INTO events VALUES (0, ?, '')", System.nanoTime());
        assertThat(rows.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
        long start = System.nanoTime();
        for (int id = 1; id < WARM_UP + TIMED; id++) {
          LockSupport.parkNanos(start + id * 1_000_000_000L / PER_SECOND - System.nanoTime());
          writer.update("INSERT INTO events VALUES (?, ?, '')", id, System.nanoTime());
        }
        assertThat(rows.tryAcquire(WARM_UP + TIMED - 1, 1, TimeUnit.MINUTES)).isTrue();
      }
      List<Long> timed = nanos.stream().skip(WARM_UP).sorted().toList();
      System.out.printf(
          "  %-24s p50 %6.2f  p99 %6.2f%n",
          name, timed.get(TIMED / 2) / 1e6, timed.get(TIMED * 99 / 100) / 1e6);
    }
  }
}
