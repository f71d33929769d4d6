package io.logwake.races;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Deferred views under concurrent writers, across restarts, and while they are replaced. */
class DeferredViewsTest {
  private static final int ACCOUNTS = 20;
  private static final String PAIRED =
      "SELECT SUM(c.balance + s.balance) AS total FROM checking c JOIN savings s ON s.id = c.id";
  private static final String POOLED =
      "SELECT SUM(balance) AS total FROM (SELECT balance FROM checking UNION ALL SELECT balance FROM savings) b";
  private static final String TOTAL = Integer.toString(ACCOUNTS * 200);

  /** A bank whose writers move money between two tables until it is closed. */
  private static final class Bank implements AutoCloseable {
    final TestDatabase database;
    final Client owner;
    private final Threads threads = new Threads();
    private final AtomicBoolean stop = new AtomicBoolean();
    private final Semaphore commits = new Semaphore(0);

    Bank(Deployment deployment) throws SQLException {
      database = TestDatabase.patient(deployment);
      owner = database.connect();
      owner.run(
          "CREATE TABLE checking(id INT PRIMARY KEY, balance INT)",
          "CREATE TABLE savings(id INT PRIMARY KEY, balance INT)");
      for (int id = 0; id < ACCOUNTS; id++) {
        owner.run(
            "INSERT INTO checking VALUES (" + id + ", 100)",
            "INSERT INTO savings VALUES (" + id + ", 100)");
      }
      for (int i = 0; i < 3; i++) {
        // On H2, a writer without Logwake takes a view's lock early, and may deadlock for it.
        Client writer =
            (i == 0 && deployment.isPostgres() ? database.connectPlain() : database.connect())
                .manual();
        Random random = new Random(i);
        threads.start(() -> write(writer, random));
      }
    }

    private void write(Client writer, Random random) throws SQLException {
      try {
        while (!stop.get()) {
          int amount = random.nextInt(-9, 10);
          writer.update(
              "UPDATE checking SET balance = balance - ? WHERE id = ?",
              amount,
              random.nextInt(ACCOUNTS));
          writer.update(
              "UPDATE savings SET balance = balance + ? WHERE id = ?",
              amount,
              random.nextInt(ACCOUNTS));
          writer.commit();
          commits.release();
          // Writers in a tight loop would leave the refreshes little of two cores.
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
        }
      } finally {
        writer.connection().rollback();
        stop.set(true);
        commits.release(1_000);
      }
    }

    /** A writer that has failed stops all, and its failure is thrown here. */
    void awaitCommits() throws Exception {
      commits.drainPermits();
      if (stop.get()) {
        threads.join();
      }
      assertThat(commits.tryAcquire(5, 1, TimeUnit.MINUTES)).isTrue();
    }

    void stopWriters() throws Exception {
      stop.set(true);
      threads.join();
    }

    @Override
    public void close() throws SQLException, IOException {
      stop.set(true);
      threads.close();
      database.close();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void eachRefreshShowsOneCommittedState(Deployment deployment) throws Exception {
    try (Bank bank = new Bank(deployment)) {
      bank.owner.run(
          "CREATE MATERIALIZED VIEW paired REFRESH DEFERRED AS " + PAIRED,
          "CREATE MATERIALIZED VIEW pooled REFRESH DEFERRED EVERY 20 MILLISECONDS AS " + POOLED,
          "CREATE MATERIALIZED VIEW whole REFRESH DEFERRED FULL AS " + POOLED,
          "CREATE MATERIALIZED VIEW held REFRESH DEFERRED AS SELECT id, balance FROM savings");
      Replay held = Replay.follow(bank.owner, "held", "of_held");
      bank.owner.run("CREATE BOOKMARK of_totals FOR paired, pooled, whole");
      Client manual = bank.database.connect().manual();
      for (int round = Integer.getInteger("rounds", 12); round > 0; round--) {
        bank.awaitCommits();
        Client client = round % 2 == 0 ? bank.owner : manual;
        client.run(
            "REFRESH MATERIALIZED VIEW paired" + (round % 5 == 0 ? " FULL" : ""),
            "REFRESH MATERIALIZED VIEW whole",
            "REFRESH MATERIALIZED VIEW held");
        manual.commit();
        assertThat(
                bank.owner.rows(
                    "SELECT * FROM paired UNION SELECT * FROM pooled UNION SELECT * FROM whole"))
            .containsExactly(TOTAL);
      }
      bank.stopWriters();
      bank.owner.run("REFRESH MATERIALIZED VIEW held");
      held.verify(bank.owner, "SELECT * FROM savings");
      assertThat(bank.owner.rows("SELECT _row FROM CHANGES('*', of_totals)"))
          .as("totals that were ever off")
          .isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void aViewIsReplacedAndChangesModeUnderWriters(Deployment deployment) throws Exception {
    try (Bank bank = new Bank(deployment)) {
      String joined = " FROM checking c JOIN savings s ON s.id = c.id";
      bank.owner.run(
          "CREATE MATERIALIZED VIEW v AS SELECT id, balance FROM checking",
          "CREATE MATERIALIZED VIEW above AS SELECT SUM(balance) AS total FROM v");
      Replay replay = Replay.follow(bank.owner, "above", "b");
      bank.owner.run("CREATE BOOKMARK unread FOR v");
      for (String change :
          List.of(
              "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT c.id, c.balance + s.balance AS balance"
                  + joined,
              "ALTER MATERIALIZED VIEW v REFRESH DEFERRED EVERY 20 MILLISECONDS",
              "CREATE OR REPLACE MATERIALIZED VIEW v REFRESH DEFERRED FULL AS SELECT id, balance, -balance AS owed FROM savings",
              "ALTER MATERIALIZED VIEW v REFRESH ON READ",
              "ALTER MATERIALIZED VIEW v REFRESH IMMEDIATE",
              "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT c.id, c.balance, s.balance AS owed, s.balance + 1 AS other"
                  + joined)) {
        bank.awaitCommits();
        bank.owner.run(change);
      }
      bank.awaitCommits();
      bank.stopWriters();
      Oracle.verify(bank.owner, "v", "SELECT c.id, c.balance, s.balance, s.balance + 1" + joined);
      replay.verify(bank.owner, "SELECT SUM(balance) FROM checking");
      assertThat(
              bank.owner.rows(
                  "SELECT SUM(COALESCE(owed, 0) - COALESCE(_old_owed, 0)) FROM CHANGES('v', unread)"))
          .isEqualTo(bank.owner.rows("SELECT SUM(balance) FROM savings"));
      assertThat(bank.owner.rows("SELECT message FROM logwake.alerts")).isEmpty();
    }
  }

  /**
   * A replacement ends so, and whoever gets the old view's lock from it must not write that view.
   */
  @Test
  void aWriterOnH2SeesAChangeOfTheCatalogBeforeH2HasCountedIt() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.MEMORY)) {
      Client writer = database.connect();
      writer.run(
          "CREATE TABLE t(x INT)",
          "CREATE MATERIALIZED VIEW v AS SELECT x FROM t",
          "CREATE TABLE other(x INT)");
      Client editor = database.connectPlain().manual();
      editor.run("UPDATE logwake.view_def SET phase = 'STOPPING'");
      writer.run("DROP TABLE other", "INSERT INTO t VALUES (1)");
      long maintained = writer.number("SELECT version FROM logwake.view_lock");
      // This keeps the background thread from removing the stopped view.
      writer.run("CALL logwake.lock_schema()", "INSERT INTO t VALUES (2)");

      ((SessionLocal) editor.connection().unwrap(JdbcConnection.class).getSession())
          .getTransaction()
          .commit();
      writer.run("INSERT INTO t VALUES (3)");

      assertThat(writer.number("SELECT version FROM logwake.view_lock")).isEqualTo(maintained + 1);
      writer.run("CALL logwake.unlock_schema(FALSE)");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FILE", "POSTGRES"})
  void aScheduleSurvivesARestart(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      database
          .connect()
          .run(
              "CREATE TABLE t(x INT)",
              "CREATE MATERIALIZED VIEW soon REFRESH DEFERRED EVERY 100 MILLISECONDS AS SELECT COUNT(*) AS n FROM t",
              "CREATE MATERIALIZED VIEW later REFRESH DEFERRED EVERY 1 DAYS AS SELECT COUNT(*) AS n FROM t");
      database.disconnect();
      database.connectPlain().run("INSERT INTO t VALUES (1)");
      database.disconnect();
      database.connect().await("SELECT soon.n, later.n FROM soon, later", "1,0");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void cascadesShowOneStateWhileOthersRefreshTheSameViews(Deployment deployment) throws Exception {
    try (Bank bank = new Bank(deployment);
        Threads rivals = new Threads()) {
      bank.owner.run(
          "CREATE MATERIALIZED VIEW a REFRESH DEFERRED AS SELECT SUM(balance) AS total FROM checking",
          "CREATE MATERIALIZED VIEW b REFRESH DEFERRED AS SELECT SUM(balance) AS total FROM savings",
          "CREATE MATERIALIZED VIEW v REFRESH DEFERRED AS SELECT a.total + b.total AS total FROM a, b",
          "REFRESH MATERIALIZED VIEW v CASCADE",
          "CREATE BOOKMARK changed FOR v");
      for (String refresh : List.of("v CASCADE", "v CASCADE", "a")) {
        Client client = bank.database.connect();
        rivals.start(
            () -> {
              for (int round = Integer.getInteger("rounds", 6); round > 0; round--) {
                client.run("REFRESH MATERIALIZED VIEW " + refresh);
              }
            });
      }
      rivals.join();
      assertThat(bank.owner.rows("SELECT total FROM v")).containsExactly(TOTAL);
      assertThat(bank.owner.rows("SELECT total FROM CHANGES('v', changed)")).isEmpty();
    }
  }
}
