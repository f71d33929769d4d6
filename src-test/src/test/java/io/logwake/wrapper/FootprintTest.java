package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What Logwake adds to a database and its process, and when that goes away. */
class FootprintTest {
  private static final String TABLE = "CREATE TABLE items(id INT PRIMARY KEY, amount INT)";
  private static final String VIEW =
      "CREATE MATERIALIZED VIEW total AS SELECT SUM(amount) AS total FROM items";
  private static final String TABLE_COUNT =
      "SELECT COUNT(*) FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA <> 'INFORMATION_SCHEMA'";
  private static final long PATIENCE_MS = 30_000;

  private final Set<Thread> earlier = Thread.getAllStackTraces().keySet();

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "FILE", "TCP"})
  void theSwapAloneAddsNothing(Deployment deployment) throws SQLException, IOException {
    try (TestDatabase database = new TestDatabase(deployment, "")) {
      Client plain = database.connectPlain();
      plain.run(TABLE);
      List<String> objects = plain.rows("SCRIPT NODATA NOPASSWORDS NOSETTINGS");

      Client client = database.connect().manual();
      client.run(
          "INSERT INTO items VALUES (1, 1)",
          "CREATE TABLE t(i INT)",
          "DROP TABLE t",
          "DELETE FROM items");
      client.commit();

      assertThat(plain.rows("SCRIPT NODATA NOPASSWORDS NOSETTINGS")).isEqualTo(objects);
      assertThat(plain.number("SELECT COUNT(*) FROM INFORMATION_SCHEMA.SESSIONS")).isEqualTo(2);
      assertThat(newThreads()).allMatch(thread -> thread.getName().matches("(H2|MVStore).*"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "FILE", "TCP"})
  void theBackgroundThreadEndsWithTheLastConnection(Deployment deployment)
      throws SQLException, IOException, InterruptedException {
    try (TestDatabase database = new TestDatabase(deployment, "")) {
      database
          .connect()
          .run(TABLE, "CREATE BOOKMARK b FOR items", "INSERT INTO items VALUES (1, 1)");
      database.connect();
      List<Thread> workers =
          newThreads().stream().filter(thread -> thread.getName().startsWith("logwake")).toList();
      assertThat(workers).singleElement().matches(Thread::isDaemon);

      database.disconnect();

      workers.get(0).join(PATIENCE_MS);
      assertThat(workers.get(0).isAlive()).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "TCP"})
  void anInMemoryDatabaseDiesWithItsLastConnection(Deployment deployment)
      throws SQLException, IOException {
    try (TestDatabase database = new TestDatabase(deployment, "")) {
      useViewAndChanges(database.connect());
      assertThat(database.connect().number(TABLE_COUNT)).isPositive();
      database.disconnect();
      assertThat(database.connect().number(TABLE_COUNT)).isZero();
    }
  }

  @Test
  void anUnnamedDatabaseWorksAndStaysPrivate() throws SQLException {
    try (Client first = new Client(DriverManager.getConnection("jdbc:logwake:h2:mem:"));
        Client second = new Client(DriverManager.getConnection("jdbc:logwake:h2:mem:"))) {
      useViewAndChanges(first);
      assertThat(second.number(TABLE_COUNT)).isZero();
      useViewAndChanges(second);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "FILE", "TCP"})
  void initRunsOncePerConnection(Deployment deployment) throws SQLException, IOException {
    String init = ";INIT=CREATE TABLE IF NOT EXISTS runs(i INT)\\;INSERT INTO runs VALUES 1";
    try (TestDatabase database = new TestDatabase(deployment, init)) {
      Client client = database.connect();
      useViewAndChanges(client);
      assertThat(client.number("SELECT COUNT(*) FROM runs")).isEqualTo(1);
    }
  }

  /** Includes a read within a transaction, whose sealing cannot use the caller's connection. */
  private static void useViewAndChanges(Client client) throws SQLException {
    client.run(TABLE, VIEW, "CREATE BOOKMARK b FOR total", "INSERT INTO items VALUES (1, 5)");
    client.manual().run("INSERT INTO items VALUES (2, 2)");
    assertThat(client.rows("SELECT total FROM CHANGES('total', b)")).containsExactly("5");
    client.commit();
    assertThat(client.rows("SELECT total FROM CHANGES('total', b)")).containsExactly("5", "7");
  }

  private List<Thread> newThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !earlier.contains(thread))
        .toList();
  }
}
