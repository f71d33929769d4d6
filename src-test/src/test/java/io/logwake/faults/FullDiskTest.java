package io.logwake.faults;

import static io.logwake.api.Alert.Kind.DISK_NEAR_LIMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.logwake.faults.Witness.Loss;
import io.logwake.harness.Client;
import io.logwake.harness.LongRun;
import io.logwake.harness.Oracle;
import io.logwake.harness.Polling;
import io.logwake.harness.Seed;
import io.logwake.harness.server.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lets a database's files reach a limit, and lifts it again. {@code -Dfaults} says how often. */
@ExtendWith(Seed.class)
@LongRun
class FullDiskTest {
  private static final int FAULTS = Integer.getInteger("faults", 1);

  /** PostgreSQL takes a write that ends within a block for a full disk. */
  private static final long POSTGRES_LIMIT = (3 << 20) + 4096;

  private final Random random = Seed.random("limits");

  @AfterEach
  void liftTheLimit() {
    Quota.limit(Long.MAX_VALUE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"changes", "database", "strict"})
  void onH2(String durability, @TempDir Path folder) throws Exception {
    String plain = "jdbc:h2:" + Quota.register() + folder.resolve("db");
    String url = CrashTest.withDurability(plain.replace("jdbc:", "jdbc:logwake:"), durability);
    try (Client client = connect(url)) {
      Ledger.create(client);
      Ledger.startCopying(client);
    }
    long lossy = 0;
    for (int fault = 1; fault <= FAULTS; fault++) {
      Witness witness = new Witness();
      Client bystander = connect(url);
      Statement statement = bystander.connection().createStatement();
      try (Heard heard = new Heard(plain);
          AutoCloseable closing = () -> closeFailed(bystander);
          Traffic traffic = new Traffic(url, witness)) {
        witness.awaitWork(5);
        Quota.limit(Files.size(folder.resolve("db.mv.db")) + random.nextInt(50_000));
        Polling.await(() -> !witness.failures().isEmpty());
        SQLException refusal = writeUntilRefused(statement);
        assertThat(refusal.getSQLState()).isEqualTo("08007");
        assertThat(refusal.getMessage()).contains(Quota.FULL);
        // Repeats are folded, so only the first is sure to be heard.
        if (fault == 1) {
          assertThat(heard.await(DISK_NEAR_LIMIT).message()).contains(Quota.FULL);
        }
      }
      // H2 opens a failed database again only once its last connection is closed.
      Quota.limit(Long.MAX_VALUE);
      try (Traffic traffic = new Traffic(url, witness)) {
        witness.awaitWork(5);
      }

      try (Client client = connect(url)) {
        Loss loss = witness.verify(client);
        assertThat(client.number(CrashTest.REPORTED)).isGreaterThanOrEqualTo(fault);
        if (!durability.equals("database")) {
          assertThat(loss).isEqualTo(Loss.NONE);
        }
        lossy += loss.commits() > 0 ? 1 : 0;
      }
    }
    System.out.printf(
        "H2, durability %s: %d full disks, of which %d lost commits%n", durability, FAULTS, lossy);
  }

  private static SQLException writeUntilRefused(Statement statement) {
    while (true) {
      try {
        statement.execute("UPDATE mirror SET amount = amount WHERE id = 0");
      } catch (SQLException refusal) {
        return refusal;
      } catch (AssertionError e) {
        Traffic.requireH2s(e);
      }
    }
  }

  /** H2 may report the failure once more. */
  private static void closeFailed(Client client) throws SQLException {
    try {
      client.close();
    } catch (SQLException e) {
      assertThat(client.connection().isClosed()).isTrue();
    } catch (AssertionError e) {
      Traffic.requireH2s(e);
    }
  }

  /** The log fills first and stops the sealer. Then the pending rows do, and stop the writer. */
  @Test
  void onPostgres() throws Exception {
    PostgresServer server = PostgresServer.second();
    server.createDatabase("filling");
    String plain = server.ownerUrl(server.port(), "filling");
    String url = plain.replace("jdbc:", "jdbc:logwake:");
    String total = "SELECT SUM(n) FROM t";
    try (Client client = connect(url)) {
      client.run(
          "CREATE TABLE t(id INT PRIMARY KEY, n INT, note TEXT)",
          "INSERT INTO t SELECT x, 0, REPEAT('n', 800) FROM " + client.range(1, 20),
          "CREATE TABLE other(id INT)",
          "CREATE MATERIALIZED VIEW v AS " + total,
          "CREATE BOOKMARK b FOR t",
          "CREATE BOOKMARK prompt FOR other",
          "INSERT INTO other VALUES (1)");
    }
    server.crashWithLargestFile(POSTGRES_LIMIT);
    long[] commits = {0};
    try (Heard heard = new Heard(plain);
        Client client = connect(url)) {
      long read = client.number("SELECT _position FROM CHANGES('other', prompt)");
      SQLException refusal = null;
      for (int round = 0; round < 2; round++) {
        refusal =
            catchThrowableOfType(
                SQLException.class,
                () -> {
                  for (int i = 0; i < 1_000; i++) {
                    client.run("UPDATE t SET n = n + 1");
                    commits[0]++;
                    if (heard.of(DISK_NEAR_LIMIT).isEmpty()) {
                      client.rows("SELECT 1 FROM CHANGES('t', b, max_rows => 1)");
                    }
                  }
                });
        assertThat(refusal.getSQLState()).isEqualTo("53100");
        assertThat(refusal.getMessage()).contains("Check free disk space");
        assertThat(heard.await(DISK_NEAR_LIMIT).message()).contains("disk is full");
      }
      // Purging must go on, since it is what makes room.
      client.update("ACKNOWLEDGE prompt THROUGH ?", read);
      client.await(
          "SELECT purged >= %d FROM logwake.source_log JOIN logwake.source_def ON id = source_id WHERE table_name = 'other'"
              .formatted(read),
          "TRUE");
    } finally {
      server.crash();
    }
    try (Client client = connect(url)) {
      client.run("UPDATE t SET n = n + 1");
      long n = commits[0] + 1;
      assertThat(client.number(total)).isEqualTo(20 * n);
      Oracle.verify(client, "v", total);
      assertThat(
              client.rows("SELECT COUNT(*), COUNT(DISTINCT (id, n)), MAX(n) FROM CHANGES('t', b)"))
          .containsExactly(20 * n + "," + 20 * n + "," + n);
    }
    server.drop("filling");
  }

  private static Client connect(String url) throws SQLException {
    return new Client(DriverManager.getConnection(url));
  }
}
