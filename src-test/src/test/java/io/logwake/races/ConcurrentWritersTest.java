package io.logwake.races;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Eight writers on both sides of a join, while a reader follows and one more transaction stays
 * open.
 */
class ConcurrentWritersTest {
  private static final int WRITERS = 8;
  private static final int TRANSACTIONS = Integer.getInteger("transactions", 100);

  @ParameterizedTest
  @CsvSource({
    "READ UNCOMMITTED, MEMORY",
    "READ COMMITTED, MEMORY",
    "REPEATABLE READ, MEMORY",
    "SNAPSHOT, MEMORY",
    "SERIALIZABLE, MEMORY",
    "READ COMMITTED, FILE",
    "SNAPSHOT, TCP"
  })
  void viewsAndReplaysStayExactAndNobodyWaitsForTheOpenTransaction(
      String level, Deployment deployment) throws Exception {
    // With so long a timeout, waiting for the open transaction would hang the test, not fail a
    // write.
    try (TestDatabase database = new TestDatabase(deployment, ";LOCK_TIMEOUT=600000");
        Threads threads = new Threads()) {
      Client reader = database.connect();
      Shop.create(reader);
      Client idle = at(level, database.connect()).manual();
      Shop.createViews(reader);
      List<Replay> replays = new ArrayList<>();
      for (String source : List.of("customers", "orders", "revenue", "lines")) {
        replays.add(Replay.follow(reader, source, "of_" + source));
      }
      idle.run(
          "UPDATE customers SET region = 7 WHERE id = " + Shop.CUSTOMERS,
          "UPDATE orders SET amount = 1000 WHERE id = " + Shop.ORDERS,
          "SELECT COUNT(*) FROM orders");

      for (int i = 0; i < WRITERS; i++) {
        Client writer = at(level, database.connect());
        writer.connection().setAutoCommit(i % 4 == 0);
        int number = i;
        threads.start(() -> write(writer, number, level.startsWith("READ")));
      }
      Client auditor = at("SNAPSHOT", database.connect()).manual();
      long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2 + TRANSACTIONS / 500);
      while (threads.anyRunning() && System.nanoTime() < deadline) {
        for (Replay replay : replays) {
          replay.read(reader, 50);
        }
        Shop.verifyViews(auditor);
        auditor.commit();
      }
      threads.join();

      verify(reader, replays);
      idle.commit();
      verify(reader, replays);
      assertThat(reader.rows("SELECT region FROM revenue WHERE top1 = 1000")).hasSize(1);
    }
  }

  /**
   * Writers without Logwake hold the views until they commit, so some deadlocks are theirs to
   * retry.
   */
  @ParameterizedTest
  @ValueSource(strings = {"READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SNAPSHOT"})
  void writersWithAndWithoutLogwakeShareTheViews(String level) throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.MEMORY, ";LOCK_TIMEOUT=600000");
        Threads threads = new Threads()) {
      Client reader = database.connect();
      Shop.create(reader);
      Shop.createViews(reader);
      List<Replay> replays =
          List.of(Replay.follow(reader, "revenue", "a"), Replay.follow(reader, "lines", "b"));
      for (int i = 0; i < WRITERS; i++) {
        Client writer =
            at(level, i % 2 == 0 ? database.connectPlain() : database.connect()).manual();
        int number = i;
        threads.start(() -> write(writer, number, false));
      }
      threads.join();
      verify(reader, replays);
    }
  }

  @Test
  void readingOwnEffectsOnAnOldSnapshotIsASerializationFailure() throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Client other = database.connect();
      Shop.create(other);
      Shop.createViews(other);
      Client client = at("SNAPSHOT", database.connect()).manual();
      client.run("UPDATE orders SET amount = 99 WHERE id = 1");
      Shop.verifyViews(client);
      client.run("UPDATE orders SET amount = 98 WHERE id = 1");
      Shop.verifyViews(client);
      client.commit();

      client.run("UPDATE orders SET amount = 97 WHERE id = 1");
      other.run("UPDATE customers SET region = 5 WHERE id = 1");
      assertThat(client.failure("SELECT * FROM revenue").getSQLState()).isEqualTo("40001");
      assertThat(client.rows("SELECT amount FROM orders WHERE id = 1")).containsExactly("98");
      Shop.verifyViews(client);
    }
  }

  @Test
  void aBatchThatGoesOnAfterAConflictHasEndedItsBlockKeepsTheViews() throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Client other = database.connect();
      Shop.create(other);
      Shop.createViews(other);
      Client client = at("SNAPSHOT", database.connect());
      client.run("BEGIN", "UPDATE orders SET amount = 99 WHERE id = 1");
      other.run("UPDATE orders SET amount = 98 WHERE id = 2");
      try (Statement batch = client.connection().createStatement()) {
        batch.addBatch("UPDATE orders SET amount = 97 WHERE id = 2");
        batch.addBatch("MERGE INTO orders KEY(id) VALUES (100, 1, 96)");
        assertThatThrownBy(batch::executeBatch).isInstanceOf(BatchUpdateException.class);
      }
      assertThat(other.rows("SELECT amount FROM lines WHERE amount > 90"))
          .containsExactlyInAnyOrder("98", "96");
    }
  }

  @Test
  void upkeepLeavesAPlainTransactionItsSnapshot() throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Client other = database.connect();
      Shop.create(other);
      Shop.createViews(other);
      Client plain = at("SNAPSHOT", database.connectPlain()).manual();
      assertThat(plain.rows("SELECT region FROM customers WHERE id = 1")).containsExactly("1");
      other.run("UPDATE customers SET region = 5 WHERE id = 1");
      plain.run("UPDATE orders SET amount = 99 WHERE id = 1");
      assertThat(plain.rows("SELECT region + 0 FROM customers WHERE id = 1")).containsExactly("1");
      plain.commit();
      Shop.verifyViews(other);
    }
  }

  private static void write(Client writer, int number, boolean neverConflicts) throws SQLException {
    Random random = new Random(number);
    for (int done = 0; done < TRANSACTIONS; ) {
      try {
        Shop.write(writer, random, 1000 + number);
        done++;
      } catch (SQLException e) {
        if (neverConflicts || !e.getSQLState().equals("40001")) {
          throw e;
        }
        writer.run("ROLLBACK");
      }
    }
  }

  private static void verify(Client reader, List<Replay> replays) throws SQLException {
    Shop.verifyViews(reader);
    for (Replay replay : replays) {
      replay.verify(reader, "SELECT * FROM " + replay.source());
    }
  }

  private static Client at(String level, Client client) throws SQLException {
    client.run("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL " + level);
    return client;
  }
}
