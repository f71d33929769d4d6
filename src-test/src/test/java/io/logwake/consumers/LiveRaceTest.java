package io.logwake.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.Seed;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import io.logwake.internal.cli.Main;
import io.logwake.internal.cli.Running;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Clients that come and go under writers have the rows of a commit at each step, and end with the
 * source's.
 */
@ExtendWith(Seed.class)
class LiveRaceTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 1);
  private static final int ROWS = Integer.getInteger("rows", 0);
  private static final String SOURCES =
      "--live accounts=accounts --live coins=coins --live totals=totals";

  /** Each client's target, and the query whose rows it must end with. */
  private static final Map<String, String> TARGETS =
      new TreeMap<>(
          Map.of(
              "accounts", "SELECT * FROM accounts",
              "accounts?side=1", "SELECT * FROM accounts WHERE side = 1",
              "coins", "SELECT * FROM coins",
              "coins?side=1", "SELECT * FROM coins WHERE side = 1",
              "totals", "SELECT * FROM totals"));

  private final AtomicBoolean writing = new AtomicBoolean(true);

  /**
   * In each of the three sources, the amounts add up to 0 at every commit. The coins have no key,
   * and are much alike.
   */
  private static LiveServer bank(Deployment deployment) throws SQLException {
    LiveServer live =
        new LiveServer(
            deployment,
            "CREATE TABLE accounts(id INT PRIMARY KEY, side INT, amount INT)",
            "CREATE TABLE coins(writer INT, side INT, amount INT)");
    live.db.run(
        "INSERT INTO accounts SELECT x, 0, 0 FROM " + live.db.range(0, 19),
        "CREATE MATERIALIZED VIEW totals REFRESH ON READ AS SELECT side, CAST(SUM(amount) AS INT) AS amount FROM accounts GROUP BY side");
    return live;
  }

  private void write(TestDatabase database, int writer) throws SQLException {
    Client db = database.connectPlain().manual();
    Random random = Seed.random("live writer " + writer);
    while (writing.get()) {
      for (int amount : new int[] {1, -1}) {
        db.update(
            "UPDATE accounts SET amount = amount + ?, side = ? WHERE id = ?",
            amount,
            random.nextInt(2),
            writer * 10 + random.nextInt(10));
      }
      if (random.nextInt(8) == 0) {
        db.update("DELETE FROM coins WHERE writer = ?", writer);
      } else {
        db.update("INSERT INTO coins VALUES (?, 0, 1), (?, 1, -1)", writer, writer);
      }
      db.commit();
      LockSupport.parkNanos(500_000);
    }
  }

  private static LiveCopy copy(String server, String target) {
    LiveCopy copy = new LiveCopy(server + "/live/" + target);
    if (!target.contains("?")) {
      copy.invariant =
          rows ->
              assertThat(rows.stream().mapToInt(row -> row.get("amount").asInt()).sum())
                  .as("sum of %s", target)
                  .isZero();
    }
    return copy;
  }

  /**
   * A last transaction gives each target rows that it has never had, so that no earlier state
   * passes for the end.
   */
  private void finish(Client db, Threads writers, Map<LiveCopy, String> copies) throws Exception {
    writing.set(false);
    writers.join();
    db.run(
        "INSERT INTO accounts VALUES (98, 1, 1000000), (99, 0, -1000000)",
        "INSERT INTO coins VALUES (9, 1, 0)");
    for (Map.Entry<LiveCopy, String> copy : copies.entrySet()) {
      try (LiveCopy closing = copy.getKey()) {
        closing.reach(db, TARGETS.get(copy.getValue()));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("io.logwake.consumers.LiveServer#postgresOrAll")
  void snapshotsMeetTheLaterTransactionsExactly(Deployment deployment) throws Exception {
    try (LiveServer live = bank(deployment);
        Threads writers = new Threads()) {
      live.serve(SOURCES);
      String server = live.url("");
      writers.start(() -> write(live.database, 0));
      writers.start(() -> write(live.database, 1));
      Map<LiveCopy, String> copies = new LinkedHashMap<>();
      try {
        for (int round = 0; round < ROUNDS; round++) {
          List<LiveCopy> latest = new ArrayList<>();
          for (String target : TARGETS.keySet()) {
            LiveCopy copy = copy(server, target);
            latest.add(copy);
            copies.put(copy, target);
            copy.connect();
          }
          for (LiveCopy copy : latest) {
            copy.loaded().through("transaction");
            copy.close();
            copy.through("transaction");
          }
        }
      } finally {
        writing.set(false);
      }
      finish(live.db, writers, copies);
      assertThat(copies.keySet()).allMatch(copy -> copy.resets == 1);
      live.db.await("SELECT name FROM logwake.bookmarks");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "POSTGRES"})
  @EnabledIfSystemProperty(named = "kills", matches = "\\d+")
  void aKilledServerLosesNothing(Deployment deployment) throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try (LiveServer live = bank(deployment);
        Threads writers = new Threads()) {
      String[] command =
          ("serve --url " + live.database.url() + " --port " + port + " " + SOURCES).split(" ", -1);
      Map<LiveCopy, String> copies = new LinkedHashMap<>();
      TARGETS
          .keySet()
          .forEach(target -> copies.put(copy("http://127.0.0.1:" + port, target), target));
      Random random = Seed.random("kills of a live server");
      try {
        for (int kill = 0; kill < Program.KILLS; kill++) {
          try (Program server = new Program(Main.class, command)) {
            server.await(() -> Running.address(server.output()) != null);
            if (kill == 0) {
              writers.start(() -> write(live.database, 0));
              writers.start(() -> write(live.database, 1));
            }
            for (LiveCopy copy : copies.keySet()) {
              copy.through("reset");
              for (int events = random.nextInt(20); events > 0; events--) {
                copy.next();
              }
            }
          }
        }
        try (Running server = new Running(command)) {
          server.address();
          finish(live.db, writers, copies);
          live.db.await("SELECT name FROM logwake.bookmarks");
        }
      } finally {
        writing.set(false);
      }
    }
  }

  /**
   * With {@code -Drows=} a source and a transaction of so many kilobytes each pass through a heap
   * of 64 MB.
   */
  @ParameterizedTest
  @EnumSource(names = {"AUTO_SERVER", "POSTGRES"})
  @EnabledIfSystemProperty(named = "rows", matches = "\\d+")
  void aSourceAndATransactionMayBeLargerThanTheHeap(Deployment deployment) throws Exception {
    try (LiveServer live =
        new LiveServer(deployment, "CREATE TABLE t(id INT PRIMARY KEY, note VARCHAR)")) {
      String fill = "INSERT INTO t SELECT x, CONCAT(x, REPEAT('x', 1000)) FROM ";
      live.db.run(fill + live.db.range(1, ROWS));
      try (Jvm server =
              new Jvm(
                  Jvm.command(
                          Main.class,
                          List.of("-Xmx64m"),
                          "serve",
                          "--url",
                          live.database.url(),
                          "--port",
                          "0",
                          "--live",
                          "t=t")
                      .redirectErrorStream(true));
          LiveCopy copy =
              new LiveCopy(
                  server
                          .answers()
                          .filter(line -> line.startsWith("Serving "))
                          .findFirst()
                          .orElseThrow()
                          .substring("Serving ".length())
                      + "live/t")) {
        assertThat(copy.loaded().rows().size()).isEqualTo(ROWS);
        live.db.run(fill + live.db.range(ROWS + 1, 2 * ROWS));
        copy.next();
        copy.close();
        copy.through("transaction");
        assertThat(List.of(copy.rows().size(), copy.resets)).containsExactly(2 * ROWS, 1);
      }
    }
  }
}
