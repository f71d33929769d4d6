package io.logwake.consumers;

import io.logwake.harness.Client;
import io.logwake.harness.Seed;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Writers that open, change and close accounts, and keep the sum of the balances at zero. */
final class Bank implements AutoCloseable {
  static final String ACCOUNTS = "SELECT id, owner, opened, balance FROM accounts";
  private static final int ACCOUNTS_AT_START = 300;
  private static final int WRITERS = 2;

  private final Threads writers = new Threads();
  private final AtomicBoolean open = new AtomicBoolean(true);
  private final AtomicInteger ids;

  static void create(Client db) throws SQLException {
    db.run(
        "CREATE TABLE accounts(id INT PRIMARY KEY, owner VARCHAR(20), opened DATE, balance INT)",
        "CREATE TABLE moves(account INT, amount INT)",
        "INSERT INTO accounts SELECT x, CONCAT('o', MOD(x, 5)), DATE '2020-01-01' + CAST(x AS INT), 0 FROM "
            + db.range(1, ACCOUNTS_AT_START));
  }

  Bank(TestDatabase database) throws SQLException {
    this(database, ACCOUNTS_AT_START);
  }

  /** New accounts get ids above {@code lastId}. */
  Bank(TestDatabase database, int lastId) throws SQLException {
    ids = new AtomicInteger(lastId);
    for (int i = 0; i < WRITERS; i++) {
      Client writer = database.connect().manual();
      int lane = i;
      writers.start(() -> write(writer, lane));
    }
  }

  /** Each has accounts of its own. Amounts are small, so that rows often return to an old state. */
  private void write(Client writer, int lane) throws Exception {
    Random random = Seed.random("bank " + lane);
    Deque<Integer> opened = new ArrayDeque<>();
    while (open.get()) {
      int amount = random.nextBoolean() ? 1 : -1;
      for (int side : List.of(amount, -amount)) {
        int id = 1 + lane + WRITERS * random.nextInt(20);
        writer.update(
            "UPDATE accounts SET balance = balance + ?, owner = ? WHERE id = ?",
            side,
            "o" + random.nextInt(5),
            id);
        writer.update("INSERT INTO moves VALUES (?, ?)", id, side);
      }
      if (opened.isEmpty() || random.nextBoolean()) {
        int id = ids.incrementAndGet();
        opened.add(id);
        writer.update(
            "INSERT INTO accounts VALUES (?, 'o1', ?, 0)",
            id,
            LocalDate.of(2020, 1, 1).plusDays(id));
      } else {
        writer.update("DELETE FROM accounts WHERE id = ?", opened.remove());
      }
      writer.commit();
      Thread.sleep(20);
    }
  }

  /** Waits for the writers' last commits. */
  @Override
  public void close() throws Exception {
    open.set(false);
    try (writers) {
      writers.join();
    }
  }
}
