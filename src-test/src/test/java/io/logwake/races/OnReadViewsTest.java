package io.logwake.races;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A view that is REFRESH ON READ is never behind for a reader, and never in a writer's way. */
class OnReadViewsTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 6);
  private static final int WRITERS = 3;
  private static final List<String> LEVELS =
      List.of("READ COMMITTED", "REPEATABLE READ", "SNAPSHOT", "SERIALIZABLE");
  private static final String SUMS =
      "SELECT o.region, SUM(e.amount) AS total, COUNT(*) AS n FROM entry e JOIN owner o ON o.id = e.owner GROUP BY o.region";

  /** Each is 0 in any one snapshot. */
  private static final List<String> DIFFERENCES =
      List.of(
          "SELECT (SELECT SUM(n) FROM sums) - (SELECT COUNT(*) FROM entry)",
          "SELECT n - (SELECT COUNT(*) FROM entry) FROM overall",
          "SELECT n - (SELECT SUM(n) FROM sums) FROM overall",
          "SELECT missing FROM audit");

  private static void define(Client owner) throws SQLException {
    owner.run(
        "CREATE TABLE owner(id INT PRIMARY KEY, region INT)",
        "CREATE TABLE entry(id INT PRIMARY KEY, owner INT, amount INT)",
        "INSERT INTO owner VALUES (0, 0), (1, 1), (2, 1)",
        "INSERT INTO entry VALUES (-1, 0, 0)",
        "CREATE MATERIALIZED VIEW sums REFRESH ON READ AS " + SUMS,
        "CREATE MATERIALIZED VIEW overall REFRESH ON READ AS SELECT SUM(n) AS n FROM sums",
        "CREATE VIEW audit AS SELECT (SELECT COUNT(*) FROM entry) - SUM(n) AS missing FROM sums");
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "TCP", "POSTGRES"})
  void everyReadIsOfOneMomentAfterTheLastCommit(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.patient(deployment);
        Threads writers = new Threads();
        Threads readers = new Threads()) {
      Client owner = database.connect();
      define(owner);
      database.createUser("guest");
      owner.run("GRANT SELECT ON sums TO guest", "GRANT SELECT ON audit TO guest");
      Replay replay = Replay.follow(owner, "sums", "of_sums");
      AtomicLong committed = new AtomicLong(1);
      AtomicBoolean done = new AtomicBoolean();
      for (int i = 0; i < WRITERS; i++) {
        Client writer = (i == 0 ? database.connectPlain() : database.connect()).at("SNAPSHOT");
        int number = i;
        writers.start(() -> write(writer.manual(), number, committed, done));
      }
      try {
        for (String level : LEVELS) {
          Client reader = database.connect().at(level);
          readers.start(() -> read(reader, level, committed));
        }
        Client guest = database.connect(database.url(), "guest", "guest");
        for (int round = 0; round < ROUNDS; round++) {
          long known = committed.get();
          assertThat(guest.number("SELECT SUM(n) FROM sums")).isGreaterThanOrEqualTo(known);
          assertThat(guest.number("SELECT missing FROM audit")).isZero();
        }
        readers.join();
      } finally {
        done.set(true);
      }
      writers.join();
      Oracle.verify(owner, "sums", SUMS);
      replay.verify(owner, SUMS);
      assertThat(owner.rows("SELECT message FROM logwake.alerts")).isEmpty();
    }
  }

  /** No writer retries, since nothing of Logwake's may make one fail. */
  private static void write(Client writer, int number, AtomicLong committed, AtomicBoolean done)
      throws Exception {
    Random random = new Random(number);
    for (int id = number; !done.get(); id += WRITERS) {
      writer.update("INSERT INTO entry VALUES (?, ?, ?)", id, number, random.nextInt(9));
      writer.update("UPDATE owner SET region = ? WHERE id = ?", random.nextInt(3), number);
      writer.commit();
      committed.incrementAndGet();
      // Some reads should find the view current.
      Thread.sleep(random.nextInt(12));
    }
  }

  private static void read(Client reader, String level, AtomicLong committed) throws SQLException {
    for (int round = 0; round < ROUNDS; round++) {
      boolean inTransaction = round % 3 > 0;
      reader.connection().setReadOnly(round % 3 == 2);
      reader.connection().setAutoCommit(!inTransaction);
      long known = committed.get();
      long seen = reader.number("SELECT n FROM overall");
      assertThat(seen).as(level).isGreaterThanOrEqualTo(known);
      for (String difference : DIFFERENCES) {
        assertThat(reader.number(difference)).as("%s at %s", difference, level).isZero();
      }
      if (inTransaction && !level.equals("READ COMMITTED")) {
        assertThat(reader.number("SELECT COUNT(*) FROM entry")).as(level).isEqualTo(seen);
        assertThat(reader.number("SELECT SUM(n) FROM sums")).as(level).isEqualTo(seen);
      }
      reader.connection().setAutoCommit(true);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "TCP", "POSTGRES"})
  void preparedStatementsKeepTheirParametersAndColumns(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.installed(deployment)) {
      Client client = database.connect();
      define(client);
      client.run("CREATE TABLE copied(n BIGINT)", "ALTER MATERIALIZED VIEW sums REFRESH IMMEDIATE");
      PreparedStatement read =
          client.prepare(
              "SELECT total, n, CAST(? AS VARCHAR(9)) AS s FROM sums WHERE region = ?", "a", 1);
      PreparedStatement copy =
          client.prepare("INSERT INTO copied SELECT n + ? FROM sums WHERE region = 1");
      List<String> columns;
      try (ResultSet rows = read.executeQuery()) {
        columns = Cells.columns(rows.getMetaData());
      }
      client.run("ALTER MATERIALIZED VIEW sums REFRESH ON READ");

      client.manual().run("INSERT INTO entry VALUES (1, 1, 5), (2, 2, 6)");
      try (ResultSet rows = read.executeQuery()) {
        assertThat(Cells.columns(rows.getMetaData())).isEqualTo(columns);
        assertThat(rows.getStatement()).isSameAs(read);
        assertThat(Cells.rows(rows)).containsExactly(List.of("11", "2", "a"));
      }
      for (int added : new int[] {10, 20}) {
        copy.setInt(1, added);
        copy.addBatch();
      }
      assertThat(copy.executeBatch()).containsExactly(1, 1);
      assertThat(client.rows("SELECT n FROM copied ORDER BY n")).containsExactly("12", "22");
      read.setCharacterStream(1, new StringReader("b"));
      assertThatThrownBy(read::executeQuery).hasMessageContaining("stream");
      read.setString(1, "c");
      client.commit();
      try (ResultSet rows = read.executeQuery()) {
        assertThat(Cells.rows(rows)).containsExactly(List.of("11", "2", "c"));
      }
    }
  }

  /** Runs each line as a statement, on the URL in the first, and says when it is done. */
  public static final class OtherProcess {
    private OtherProcess() {}

    public static void main(String[] arguments) throws Exception {
      BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      try (Client client = new Client(DriverManager.getConnection(lines.readLine()))) {
        System.out.println("ready");
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          client.run(line.split(";"));
          System.out.println("done");
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "POSTGRES"})
  void aViewThatAnotherProcessHasJustMadeIsCurrent(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.patient(deployment);
        Jvm other = new Jvm(OtherProcess.class)) {
      Client client = database.connect();
      String query = " AS SELECT COUNT(*) AS n FROM t";
      client.run(
          "CREATE TABLE t(x INT)",
          "CREATE TABLE was_table" + query,
          "CREATE MATERIALIZED VIEW was_immediate" + query);
      other.tell(database.url());
      other.expect("ready");
      Map<String, String> changes = new LinkedHashMap<>();
      changes.put("was_immediate", "ALTER MATERIALIZED VIEW was_immediate REFRESH ON READ");
      changes.put(
          "was_table",
          "DROP TABLE was_table;CREATE MATERIALIZED VIEW was_table REFRESH ON READ" + query);
      changes.put("ordinary", "CREATE VIEW ordinary AS SELECT n FROM was_table");
      for (Map.Entry<String, String> change : changes.entrySet()) {
        client.rows("SELECT n FROM was_immediate");
        client.rows("SELECT n FROM was_table");
        other.tell(change.getValue());
        other.expect("done");
        client.manual().run("INSERT INTO t VALUES (1)");
        assertThat(client.number("SELECT n FROM " + change.getKey())).as(change.getKey()).isOne();
        client.connection().rollback();
        client.connection().setAutoCommit(true);
      }
    }
  }
}
