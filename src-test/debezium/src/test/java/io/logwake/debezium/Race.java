package io.logwake.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * Measures Logwake beside Debezium: draining a backlog, and the time from a commit to its consumer.
 */
public final class Race {
  static final String TABLE =
      "CREATE TABLE events(id INT PRIMARY KEY, sent BIGINT, note VARCHAR(60))";
  private static final int BACKLOG = 500_000;
  private static final int ROUNDS = 3;
  private static final int ROWS_PER_TRANSACTION = 100;
  private static final int WARM_UP_TURNS = 10;
  private static final int TURNS = 25;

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
    System.out.printf("Commit to consumer at %d transactions a second, in ms%n", Ticker.PER_SECOND);
    try (Ticker logwake = new Ticker(Deployment.POSTGRES, LogwakeTap::on);
        Ticker debezium = new Ticker(Deployment.POSTGRES, DebeziumTap::on)) {
      inTurns(logwake, debezium);
      logwake.print("Logwake on PostgreSQL");
      debezium.print("Debezium on PostgreSQL");
    }
    try (Ticker embedded = new Ticker(Deployment.MEMORY, LogwakeTap::on)) {
      inTurns(embedded);
      embedded.print("Logwake on H2 in memory");
    }
  }

  /** The disk's slow moments decide the p99, so each side must get its share of them. */
  private static void inTurns(Ticker... tickers) throws Exception {
    for (int turn = -WARM_UP_TURNS; turn < TURNS; turn++) {
      for (Ticker ticker : tickers) {
        ticker.runOneSecond(turn >= 0);
      }
    }
  }

  /** Rows a second. Debezium is slow to start, so only the second figure is fair to it. */
  private record Drained(double fromStart, double fromFirstRow) {}

  /** Nothing is sealed beforehand. */
  private static Drained drain(Tap.Maker maker) throws Exception {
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
}
