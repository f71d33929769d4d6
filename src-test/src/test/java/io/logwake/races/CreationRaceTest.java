package io.logwake.races;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Polling;
import io.logwake.harness.Replay;
import io.logwake.harness.Sessions;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Views and snapshots that are created while writers run. */
class CreationRaceTest {
  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "FILE", "POSTGRES"})
  void nothingIsMissedAndNoWriterFails(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.patient(deployment);
        Threads threads = new Threads()) {
      Client owner = database.connect();
      Shop.create(owner);
      AtomicBoolean stop = new AtomicBoolean();
      Semaphore commits = new Semaphore(0);
      for (int i = 0; i < 4; i++) {
        Client writer = i == 0 ? database.connectPlain() : database.connect().manual();
        Random random = new Random(i);
        int key = 1000 + i;
        threads.start(
            () -> {
              try {
                while (!stop.get()) {
                  Shop.write(writer, random, key);
                  commits.release();
                }
              } finally {
                commits.release(1_000_000);
              }
            });
      }
      List<Replay> replays = new ArrayList<>();
      try {
        for (int round = Integer.getInteger("rounds", 2); round > 0; round--) {
          replays.clear();
          replays.add(Replay.follow(owner, "orders", "a"));
          Shop.createViews(owner);
          replays.add(Replay.follow(owner, "revenue", "b"));
          commits.drainPermits();
          assertThat(commits.tryAcquire(50, 1, TimeUnit.MINUTES)).isTrue();
          assertThat(owner.rows("CHECK MATERIALIZED VIEW lines")).containsExactly("0,0");
          for (Replay replay : replays) {
            replay.read(owner, 1_000);
          }
          if (round > 1) {
            owner.run(
                "DROP BOOKMARK a",
                "DROP BOOKMARK b",
                "DROP MATERIALIZED VIEW revenue",
                "DROP MATERIALIZED VIEW lines");
          }
        }
      } finally {
        stop.set(true);
        threads.join();
      }
      Shop.verifyViews(owner);
      for (Replay replay : replays) {
        replay.verify(owner, "SELECT * FROM " + replay.source());
      }
      assertThat(owner.rows("SELECT error FROM logwake.sources WHERE error IS NOT NULL")).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void creationWaitsForAWriterThatWasOpenBeforeIt(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.patient(deployment);
        Threads threads = new Threads()) {
      Client owner = database.connect();
      owner.run("CREATE TABLE t(id INT PRIMARY KEY)");
      Client early = database.connectPlain().manual();
      early.run("INSERT INTO t VALUES (1)");
      threads.start(() -> owner.run("CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t"));
      if (database.isPostgres()) {
        Sessions.awaitBlocked(database);
      } else {
        database
            .connect()
            .await(
                "SELECT COUNT(*) FROM INFORMATION_SCHEMA.TABLES WHERE table_name LIKE 'PENDING%'",
                "1");
      }
      early.run("INSERT INTO t VALUES (2)");
      early.commit();
      threads.join();
      assertThat(owner.rows("SELECT n FROM v")).containsExactly("2");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void connectionsThatInstallAtOnceAllSucceed(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.patient(deployment);
        Threads threads = new Threads()) {
      Client owner = database.connect();
      owner.run("CREATE TABLE t(id INT PRIMARY KEY)");
      CyclicBarrier together = new CyclicBarrier(4);
      for (int i = 0; i < 4; i++) {
        Client client = database.connect();
        String name = "b" + i;
        threads.start(
            () -> {
              together.await();
              client.run(
                  "CREATE BOOKMARK IF NOT EXISTS shared FOR t",
                  "CREATE BOOKMARK " + name + " FOR t");
            });
      }
      threads.join();
      owner.run("INSERT INTO t VALUES (1)");
      assertThat(owner.rows("SELECT lag_records FROM logwake.bookmarks"))
          .containsExactly("1", "1", "1", "1", "1");
    }
  }

  /**
   * H2 logs a snapshot before the statement commits. An open insert of its subscription holds that
   * up.
   */
  @Test
  void aReaderDoesNotPassASnapshotThatItsBookmarkIsAboutToGet() throws Exception {
    try (TestDatabase database = TestDatabase.patient(Deployment.MEMORY);
        Threads threads = new Threads()) {
      Client owner = database.connect();
      owner.run(
          "CREATE TABLE busy(n INT)",
          "CREATE TABLE added AS SELECT 7 AS n",
          "CREATE BOOKMARK b FOR busy",
          "CREATE BOOKMARK other FOR added");
      long added = owner.number("SELECT id FROM logwake.source_def WHERE table_name = 'ADDED'");
      Client obstacle = database.connectPlain().manual();
      obstacle.update(
          "INSERT INTO logwake.subscription(holder_id, source_id, since, snapshot_id, snapshot_purged) SELECT id, ?, 0, 0, 0 FROM logwake.holder WHERE name = 'B'",
          added);
      threads.start(() -> owner.run("ALTER BOOKMARK b ADD added WITH SNAPSHOT"));
      Client reader = database.connect();
      obstacle.await("SELECT COUNT(*) FROM logwake.log_" + added, "1");
      reader.run("INSERT INTO busy VALUES (1)");
      FutureTask<List<String>> read =
          new FutureTask<>(() -> reader.rows("SELECT _source FROM CHANGES('*', b)"));
      Thread reading = new Thread(read);
      reading.start();
      Polling.await(() -> read.isDone() || reading.getState() == Thread.State.TIMED_WAITING);
      obstacle.connection().rollback();
      threads.join();
      assertThat(read.get()).containsExactly("PUBLIC.ADDED", "PUBLIC.BUSY");
    }
  }
}
