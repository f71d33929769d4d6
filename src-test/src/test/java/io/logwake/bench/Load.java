package io.logwake.bench;

import io.logwake.harness.Client;
import io.logwake.harness.Threads;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** Clients that update one shop's orders as fast as they can, and its reader, if it has one. */
final class Load {
  private static final long READ_EVERY_MS = 100;

  private final Shop shop;
  private final List<Client> writers = new ArrayList<>();
  private final Client reader;

  Load(Shop shop, int mostClients) throws SQLException {
    this.shop = shop;
    this.reader = shop.connect();
    for (int i = 0; i < mostClients; i++) {
      writers.add(shop.connect());
    }
  }

  /** Transactions per second. The time ends when the reader has acknowledged every record. */
  double run(int clients, int statements, Duration duration) throws Exception {
    LongAdder commits = new LongAdder();
    CountDownLatch writing = new CountDownLatch(clients);
    long start = System.nanoTime();
    try (Threads threads = new Threads()) {
      for (Client writer : writers.subList(0, clients)) {
        threads.start(
            () -> {
              try {
                commits.add(write(writer, statements, start + duration.toNanos()));
              } finally {
                writing.countDown();
              }
            });
      }
      boolean reads = shop.setup() == Shop.Setup.CAPTURE;
      long records = 0;
      boolean done;
      do {
        done = writing.await(READ_EVERY_MS, TimeUnit.MILLISECONDS);
        records += reads ? acknowledgeAll() : 0;
      } while (!done);
      threads.join();
      if (reads && records != commits.sum() * statements) {
        throw new IllegalStateException(
            records + " records of " + commits.sum() * statements + " updates");
      }
    }
    return commits.sum() / ((System.nanoTime() - start) / 1e9);
  }

  private long write(Client writer, int statements, long deadline) throws SQLException {
    writer.connection().setAutoCommit(statements == 1);
    long commits = 0;
    try (PreparedStatement update = writer.prepare(Shop.RAISE)) {
      for (; System.nanoTime() < deadline; commits++) {
        // One order from each stripe, rising, so that none repeats and no two clients deadlock.
        int stripe = shop.orders() / statements;
        for (int i = 0; i < statements; i++) {
          Shop.raise(update, i * stripe + ThreadLocalRandom.current().nextInt(stripe));
        }
        if (statements > 1) {
          writer.commit();
        }
      }
    }
    return commits;
  }

  /** Counts the records that show what an update did. */
  private long acknowledgeAll() throws SQLException {
    List<String> read =
        reader
            .table(
                "SELECT COUNT(CASE WHEN amount = _old_amount + 1 THEN 1 END), MAX(_position) FROM CHANGES('orders', reader)")
            .get(0);
    if (read.get(1) != null) {
      reader.update("ACKNOWLEDGE reader THROUGH ?", Long.parseLong(read.get(1)));
    }
    return Long.parseLong(read.get(0));
  }
}
