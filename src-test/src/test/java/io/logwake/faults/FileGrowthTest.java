package io.logwake.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.Oracle;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.h2.mvstore.Chunk;
import org.h2.mvstore.FileStore;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each commit writes H2's file, whose space must be used again. {@code -Dcommits} says how many.
 */
class FileGrowthTest {
  private static final int COMMITS = Integer.getInteger("commits", 1_500);

  /** H2 by itself would keep all that these commits write, which is about 100 MB. */
  private static final long BOUND = 64 << 20;

  @TempDir Path folder;

  @AfterEach
  void stopCopying() {
    Quota.beforeEachChange(() -> {});
  }

  private static Client create(Client client) throws SQLException {
    client.run(
        "CREATE TABLE t(id INT PRIMARY KEY, n INT, note VARCHAR)",
        "INSERT INTO t SELECT x, 0, REPEAT('n', 500) FROM SYSTEM_RANGE(0, 999)",
        "CREATE MATERIALIZED VIEW v AS SELECT SUM(n) AS s FROM t");
    return client;
  }

  /** Returns the file's largest size. */
  private static long commit(Client client, int commits) throws SQLException {
    FileStore<?> file = H2File.store(client).getFileStore();
    long largest = 0;
    for (int i = 0; i < commits; i++) {
      client.update(
          "UPDATE t SET n = n + 1 WHERE id IN (?, ?, ?, ?)",
          i % 250,
          250 + i % 250,
          500 + i % 250,
          750 + i % 250);
      largest = Math.max(largest, file.size());
    }
    return largest;
  }

  /** The crash comes after a write has overwritten old space, and before the header names it. */
  @Test
  @LongRun
  void theFileStaysSmallBeforeAndAfterACrash() throws Exception {
    String url = "jdbc:logwake:h2:" + Quota.register() + folder.resolve("db");
    try (Client client = create(new Client(DriverManager.getConnection(url)));
        Client idle = new Client(DriverManager.getConnection(url))) {
      idle.manual().rows("SELECT * FROM v");
      assertThat(commit(client, COMMITS)).isLessThan(BOUND);
      assertThat(client.number("SELECT s FROM v")).isEqualTo(4L * COMMITS);

      MVStore store = H2File.store(client);
      AtomicInteger copies = new AtomicInteger();
      int[] chunks = {0};
      Quota.beforeEachChange(
          () -> {
            // Much space is freed at once, just before the write that is the first to take it.
            int before = chunks[0];
            chunks[0] = store.getLayoutMap().size();
            if (chunks[0] < before - 10 || copies.get() == 1) {
              if (copies.incrementAndGet() == 2) {
                H2File.copy(folder.resolve("db"), folder.resolve("copy"));
              }
            }
          });
      while (copies.get() < 2) {
        commit(client, 10);
      }
    }
    try (Client crashed = H2File.open(folder.resolve("copy"))) {
      assertThat(commit(crashed, COMMITS)).isLessThan(BOUND);
    }
  }

  /**
   * The commit of the delete leaves pages that H2 counts as used, in the chunk that has the rows.
   */
  @Test
  void theSpaceOfDeletedRowsIsFreed() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE, ";RETENTION_TIME=0")) {
      Client client = create(database.connect());
      FileStore<?> file = H2File.store(client).getFileStore();
      client.run("INSERT INTO t SELECT x, 0, 'doomed' FROM SYSTEM_RANGE(1000, 5000)");
      client.run("DELETE FROM t WHERE id >= 1000", "SELECT * FROM logwake.log");
      long last = file.lastChunkVersion();
      Polling.Condition<SQLException> freed =
          () -> {
            client.run("UPDATE t SET n = n + 1", "SELECT * FROM logwake.log");
            return file.getLayoutMap().entrySet().stream()
                .filter(entry -> entry.getKey().startsWith("chunk."))
                .map(entry -> file.createChunk(entry.getValue()))
                .noneMatch(chunk -> chunk.version <= last && chunk.maxLenLive < chunk.maxLen / 20);
          };
      Polling.await(freed);
      Oracle.verify(client, "v", "SELECT SUM(n) FROM t");
    }
  }

  /** A pause has a least length, so a slow machine cannot fail this. */
  @Test
  void writesKeepADistanceWhileASnapshotHoldsMuchSpace() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE, ";MAX_COMPACT_TIME=0")) {
      Client writer = database.connect();
      writer.run("CREATE TABLE t(n INT)", "INSERT INTO t VALUES (0)", "CREATE BOOKMARK b FOR t");
      Client reader = database.connect().at("SNAPSHOT").manual();
      assertThat(reader.rows("SELECT n FROM t")).containsExactly("0");
      Polling.Condition<SQLException> distant =
          () -> {
            long start = System.nanoTime();
            for (int i = 0; i < 11; i++) {
              writer.run("UPDATE t SET n = n + 1");
            }
            return System.nanoTime() - start >= TimeUnit.MILLISECONDS.toNanos(200);
          };
      while (!distant.holds() || writer.number("SELECT n FROM t") < 4_000) {
        assertThat(writer.number("SELECT n FROM t")).isLessThan(6_000);
      }
      assertThat(reader.rows("SELECT n FROM t")).containsExactly("0");
    }
  }

  /** H2 lets go of a statement's snapshot when a function in it runs another statement. */
  @Test
  void aLongReadKeepsItsPages() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE, ";CACHE_SIZE=64");
        Threads threads = new Threads()) {
      Client writer = create(database.connect());
      writer.run("CREATE ALIAS pause FOR '" + Pause.class.getName() + ".at'");
      commit(writer, 500);
      Client reader = database.connect();
      threads.start(
          () ->
              assertThat(reader.rows("SELECT n FROM t WHERE pause(id)"))
                  .hasSize(1_000)
                  .containsOnly("2"));
      Polling.await(Pause.REACHED::tryAcquire);
      try {
        commit(writer, 1_000);
      } finally {
        Pause.RESUMED.release();
      }
      threads.join();
    }
  }

  public static final class Pause {
    static final Semaphore REACHED = new Semaphore(0);
    static final Semaphore RESUMED = new Semaphore(0);

    private Pause() {}

    public static boolean at(Connection connection, int id) throws SQLException {
      if (id == 0) {
        new Client(connection).rows("SELECT 1");
        REACHED.release();
        RESUMED.acquireUninterruptibly();
      }
      return true;
    }
  }

  /** H2 numbers its writes, and starts again after 67 million. */
  @Test
  void numbersThatAreInUseAreSkippedAfterTheyWrap() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE, ";MAX_COMPACT_TIME=0")) {
      Client client = create(database.connect());
      for (int id : new int[] {500, Chunk.MAX_ID - 2}) {
        renumberLastWrite(client, id);
        client.run(
            "INSERT INTO t SELECT x + (SELECT MAX(id) FROM t), 0, 'kept' FROM SYSTEM_RANGE(1, 1000)");
      }
      commit(client, 20);
      database.disconnect();
      commit(database.connect(), 600);
      database.disconnect();
      assertThat(database.connect().number("SELECT COUNT(*) FROM t WHERE note = 'kept'"))
          .isEqualTo(2_000);
    }
  }

  /** H2 asserts that its counter names a chunk, so the last one is lent that name for one write. */
  @SuppressWarnings("unchecked") // The field is declared with Integer keys.
  private static void renumberLastWrite(Client client, int id) throws Exception {
    MVStore store = H2File.store(client);
    Field counter = FileStore.class.getDeclaredField("lastChunkId");
    Field chunks = FileStore.class.getDeclaredField("chunks");
    counter.setAccessible(true);
    chunks.setAccessible(true);
    Map<Integer, Object> known = (Map<Integer, Object>) chunks.get(store.getFileStore());
    Field lockField = MVStore.class.getDeclaredField("storeLock");
    lockField.setAccessible(true);
    Lock lock = (Lock) lockField.get(store);
    lock.lock();
    try {
      store.executeFilestoreOperation(() -> {});
      known.put(id, known.get(counter.getInt(store.getFileStore()) & Chunk.MAX_ID));
      counter.setInt(store.getFileStore(), id);
      store.setStoreVersion(store.getStoreVersion());
      store.commit();
      known.remove(id);
    } finally {
      lock.unlock();
    }
  }
}
