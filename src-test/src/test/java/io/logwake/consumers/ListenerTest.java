package io.logwake.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.logwake.api.Alert;
import io.logwake.api.Change;
import io.logwake.api.Listener;
import io.logwake.faults.Heard;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.Polling;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Wire;
import io.logwake.jdbc.LogwakeDataSource;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Listeners on a pool. {@code -Dall} adds the tests that must outwait a lease or fill a watch, and
 * runs all on H2 too.
 */
@ParameterizedClass
@MethodSource("deployments")
class ListenerTest {
  private static final String LAG = "SELECT lag_records FROM logwake.bookmarks";

  private final TestDatabase database;
  private final HikariDataSource pool;
  private final Client db;
  private final List<String> heard = new CopyOnWriteArrayList<>();

  static Stream<Deployment> deployments() {
    return Stream.of(Deployment.POSTGRES, Deployment.TCP).limit(Sample.ALL ? 2 : 1);
  }

  ListenerTest(Deployment deployment) throws SQLException {
    database = TestDatabase.installed(deployment);
    db = database.connect();
    db.run("CREATE TABLE t(id INT PRIMARY KEY)", "CREATE BOOKMARK b FOR t");
    pool = pool(database.url());
  }

  static HikariDataSource pool(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMinimumIdle(0);
    pool.setMaximumPoolSize(3);
    pool.setConnectionTimeout(5_000);
    return pool;
  }

  @AfterEach
  void close() throws Exception {
    try (database) {
      pool.close();
    }
  }

  private void hear(Change change) {
    heard.add(change.operation() + " " + change.row().get("id"));
  }

  private void awaitHeard(String... lines) {
    Polling.awaitPassing(() -> assertThat(heard).containsExactly(lines));
  }

  @Test
  void getsEachSourceAsItsBookmarkAsks() throws Exception {
    db.run(
        "CREATE TABLE users(id INT PRIMARY KEY, hash VARCHAR(9), name VARCHAR(9))",
        "CREATE BOOKMARK few FOR users EXCEPT (hash) EACH OPERATION WITH USER, t",
        "BEGIN",
        "INSERT INTO users VALUES (1, 'secret', 'ann')",
        "INSERT INTO t VALUES (2)",
        "UPDATE users SET hash = 'other'",
        "UPDATE users SET hash = 'third', name = 'bo'",
        "COMMIT");
    String me = db.rows("SELECT SESSION_USER").get(0);
    Listener.Handler handler =
        change ->
            heard.add(
                change.row().toMap().values()
                    + " "
                    + change.changedColumns().size()
                    + " "
                    + change.user());
    try (Listener listener = Listener.start(pool, "few", handler)) {
      Polling.awaitPassing(
          () ->
              assertThat(heard)
                  .containsExactlyInAnyOrder("[1, ann] 0 " + me, "[2] 0 null", "[1, bo] 1 " + me));
      assertThat(listener.failure()).isEmpty();
    }
  }

  @Test
  void watchesSomeColumns() throws Exception {
    db.run("CREATE TABLE users(id INT PRIMARY KEY, hash VARCHAR(9))");
    try (Listener listener =
        Listener.watch(
            pool,
            "users EXCEPT (hash)",
            change -> heard.add(change.row().toMap().values().toString()))) {
      db.run("INSERT INTO users VALUES (1, 'secret')");
      awaitHeard("[1]");
      assertThat(listener.isActive()).isTrue();
    }
  }

  @Test
  void repeatsOnlyTheChangeThatFailedAndRaisesAnAlert() throws Exception {
    db.run("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (7654321), (7654322)");
    AtomicInteger failures = new AtomicInteger();
    CountDownLatch mended = new CountDownLatch(1);
    Listener.Handler handler =
        change -> {
          if (heard.size() == 2) {
            switch (failures.incrementAndGet()) {
              case 1 -> throw new StackOverflowError(change.row().toString());
              case 2 -> {
                Thread.currentThread().interrupt();
                throw new InterruptedException(change.row().toString());
              }
              default -> mended.await();
            }
          }
          hear(change);
        };
    try (Heard alerts = new Heard(database.plainUrl());
        Listener listener = Listener.start(pool, "b", handler)) {
      Polling.await(() -> failures.get() == 3);
      assertThat(listener.failure()).containsInstanceOf(InterruptedException.class);
      assertThat(db.number(LAG)).as("the whole transaction waits").isEqualTo(2);
      Alert alert = alerts.await(Alert.Kind.WORKER_DIED);
      assertThat(alert.subject()).isEqualToIgnoringCase("listener b");
      assertThat(alert.message()).contains("StackOverflowError").doesNotContain("=765432");
      mended.countDown();
      db.await(LAG, "0");
      assertThat(heard).containsExactlyInAnyOrder("INSERT 1", "INSERT 7654321", "INSERT 7654322");
      assertThat(listener.failure()).isEmpty();
    }
    assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
  }

  @Test
  void oneRunsAtATimeAndMayCloseItself() throws Exception {
    CompletableFuture<Listener> self = new CompletableFuture<>();
    Listener.Handler once =
        change -> {
          self.join().close();
          heard.add("first " + change.row().get("id"));
        };
    try (HikariDataSource plain = pool(database.plainUrl())) {
      plain.setAutoCommit(false);
      try (Listener first = Listener.start(pool, "b", once);
          Listener second = Listener.start(new LogwakeDataSource(plain), "B", this::hear)) {
        assertThat(first.isActive()).isTrue();
        assertThat(second.isActive()).isFalse();
        db.run("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)", "INSERT INTO t VALUES (3)");
        self.complete(first);
        awaitHeard("first 1", "INSERT 2", "INSERT 3");
        assertThat(first.isActive()).isFalse();
        assertThat(second.isActive()).isTrue();
      }
    }
  }

  @Test
  void anOperatorCanSkipAChangeOrCreateTheBookmarkAgain() throws Exception {
    db.run("INSERT INTO t VALUES (0)");
    try (Listener listener =
        Listener.start(pool, "b", change -> heard.add("" + 6 / (int) change.row().get("id")))) {
      Polling.await(() -> listener.failure().isPresent());
      db.run("ALTER BOOKMARK b RESET", "INSERT INTO t VALUES (1)");
      awaitHeard("6");
      db.run("DROP BOOKMARK b");
      db.await("SELECT COUNT(*) FROM logwake.alerts WHERE message LIKE '%LW002%'", "1");
      db.run("CREATE BOOKMARK b FOR t", "INSERT INTO t VALUES (2)");
      awaitHeard("6", "3");
    }
  }

  @Test
  void afterALostConnectionABookmarkGoesOnAndAWatchResets() throws Exception {
    db.run("CREATE TABLE u(id INT)");
    List<Change> billed = new CopyOnWriteArrayList<>();
    List<Change> elsewhere = new CopyOnWriteArrayList<>();
    try (Wire wire = new Wire(database.url());
        HikariDataSource remote = pool(wire.url());
        Listener billing = Listener.start(remote, "b", billed::add);
        Listener cache = Listener.watch(remote, List.of("t", "u"), this::hear);
        Listener otherCache = Listener.watch(pool, "t", elsewhere::add)) {
      db.run("INSERT INTO u VALUES (1)");
      awaitHeard("INSERT 1");
      wire.cut();
      Polling.await(() -> !cache.isActive() && !billing.isActive());
      db.run("INSERT INTO t VALUES (2)");
      wire.mend();
      awaitHeard("INSERT 1", "RESET null", "RESET null");
      db.run("INSERT INTO t VALUES (3)");
      awaitHeard("INSERT 1", "RESET null", "RESET null", "INSERT 3");
      for (List<Change> changes : List.of(billed, elsewhere)) {
        Polling.awaitPassing(
            () -> assertThat(changes).map(change -> change.row().get("id")).containsExactly(2, 3));
      }
    }
  }

  @Test
  void refusesAtOnceWhatCannotWork() throws Exception {
    try (HikariDataSource plain = pool(database.plainUrl())) {
      assertThatThrownBy(() -> Listener.start(plain, "b", this::hear))
          .hasMessageContainingAll("jdbc:logwake:", "LogwakeDataSource");
    }
    assertThatThrownBy(() -> Listener.start(pool, "nope", this::hear))
        .hasFieldOrPropertyWithValue("SQLState", "LW002");
    assertThatThrownBy(() -> Listener.watch(pool, List.of("t", "nope"), this::hear))
        .hasFieldOrPropertyWithValue("SQLState", "LW001");
    assertThat(db.rows("SELECT name FROM logwake.retention WHERE kind = 'WATCH'")).isEmpty();
    assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
  }

  @Test
  void anOrdinaryUserListensToTheirOwnBookmarks() throws Exception {
    database.createUser("guest");
    db.run("GRANT SELECT ON t TO guest");
    String login =
        database.isPostgres() ? "&user=guest&password=guest" : ";USER=guest;PASSWORD=guest";
    try (HikariDataSource guests = pool(database.url() + login)) {
      assertThatThrownBy(() -> Listener.start(guests, "b", this::hear))
          .hasFieldOrPropertyWithValue("SQLState", "42501");
      database.connect(database.url(), "guest", "guest").run("CREATE BOOKMARK own FOR t");
      try (Listener listener = Listener.start(guests, "own", this::hear)) {
        db.run("INSERT INTO t VALUES (1)");
        db.await(LAG + " WHERE LOWER(name) = 'own'", "0");
        assertThat(heard).containsExactly("INSERT 1");
      }
    }
  }

  @Test
  @LongRun
  void aHandlerMayTakeLongerThanTheLease() throws Exception {
    CountDownLatch release = new CountDownLatch(1);
    String token = "SELECT lock_token FROM logwake.holder WHERE kind = 'BOOKMARK'";
    try (Listener slow = Listener.start(pool, "b", change -> release.await());
        Listener other = Listener.start(pool, "b", this::hear)) {
      db.run("INSERT INTO t VALUES (1)");
      for (int renewals = 0; renewals < 7; renewals++) {
        long before = db.number(token);
        Polling.await(() -> db.number(token) != before);
      }
      release.countDown();
      db.await(LAG, "0");
      assertThat(slow.isActive()).isTrue();
      assertThat(other.isActive()).isFalse();
      assertThat(heard).isEmpty();
    }
  }

  /** Its handler is still in a call when the other takes over, and must get no further one. */
  @Test
  @LongRun
  void oneThatIsCutOffStopsDelivering() throws Exception {
    db.run("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)");
    CountDownLatch release = new CountDownLatch(1);
    AtomicInteger calls = new AtomicInteger();
    Listener.Handler stalling =
        change -> {
          calls.incrementAndGet();
          release.await();
        };
    try (Wire wire = new Wire(database.url());
        HikariDataSource remote = pool(wire.url());
        Listener stalled = Listener.start(remote, "b", stalling);
        Listener other = Listener.start(pool, "b", this::hear)) {
      Polling.await(() -> calls.get() == 1);
      wire.cut();
      awaitHeard("INSERT 1", "INSERT 2");
      release.countDown();
      Polling.await(() -> !stalled.isActive());
      assertThat(calls).hasValue(1);
    }
  }

  @Test
  @LongRun
  void aWatchThatOverflowsResets() throws Exception {
    try (Listener cache = Listener.watch(pool, "t", this::hear)) {
      db.run("INSERT INTO t SELECT x FROM " + db.range(1, 100_001));
      awaitHeard("RESET null");
      db.run("INSERT INTO t VALUES (0)");
      awaitHeard("RESET null", "INSERT 0");
    }
  }

  @Test
  @LongRun
  void anExpiredBookmarkIsRefused() throws Exception {
    db.run("ALTER BOOKMARK b SET MAX LAG 1 MILLISECONDS", "INSERT INTO t VALUES (1)");
    db.await("SELECT state FROM logwake.bookmarks", "EXPIRED");
    assertThatThrownBy(() -> Listener.start(pool, "b", this::hear))
        .hasFieldOrPropertyWithValue("SQLState", "LW003");
  }

  @Test
  void closingLetsTheTransactionFinish() throws Exception {
    db.run("INSERT INTO t VALUES (1), (2)", "INSERT INTO t VALUES (3)");
    Thread closer = Thread.currentThread();
    CountDownLatch called = new CountDownLatch(1);
    Listener listener =
        Listener.start(
            pool,
            "b",
            change -> {
              called.countDown();
              Polling.await(() -> closer.getState() == Thread.State.TIMED_WAITING);
              hear(change);
            });
    called.await();
    listener.close();
    assertThat(heard).containsExactlyInAnyOrder("INSERT 1", "INSERT 2");
    assertThat(db.number(LAG)).isOne();
  }
}
