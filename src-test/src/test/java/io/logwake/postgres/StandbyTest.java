package io.logwake.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.harness.Client;
import io.logwake.harness.Threads;
import io.logwake.harness.Waiting;
import io.logwake.harness.server.PostgresServer;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A hot standby shows what its primary has sealed, and seals nothing itself. */
class StandbyTest {
  private static final String DATABASE = "mirrored";
  private static final String BY_BOOKMARK = "SELECT _op, id FROM CHANGES('t', 'b')";

  @AutoClose private static PostgresServer.Pair servers;

  /** It is without Logwake, so that no background thread seals on the primary. */
  @AutoClose private Client writer;

  @AutoClose private Client observer;
  @AutoClose private Client standby;

  @BeforeAll
  static void start() throws Exception {
    servers = PostgresServer.pair();
    servers.primary().createDatabase(DATABASE);
  }

  @BeforeEach
  void createBookmark() throws SQLException {
    onPrimary(
        "DROP BOOKMARK IF EXISTS b",
        "DROP TABLE IF EXISTS t CASCADE",
        "CREATE TABLE t(id INT PRIMARY KEY)",
        "CREATE BOOKMARK b FOR t");
    writer = connect(servers.primary(), "jdbc:");
    observer = new Client(servers.standby().administer("postgres"));
    replay();
    standby = connect(servers.standby(), "jdbc:logwake:");
    assertThat(standby.rows("SELECT pg_is_in_recovery()")).containsExactly("TRUE");
  }

  @Test
  void aViewThatIsRefreshedOnReadIsCurrentAndAnyCanBeChecked() throws SQLException {
    onPrimary(
        "CREATE MATERIALIZED VIEW lazy REFRESH ON READ AS SELECT SUM(id) AS s FROM t",
        "CREATE MATERIALIZED VIEW eager AS SELECT COUNT(*) AS n FROM t");
    for (int id = 1; id <= 2; id++) {
      writer.update("INSERT INTO t VALUES (?)", id);
      replay();
      assertThat(standby.number("SELECT s FROM lazy")).isEqualTo(2L * id - 1);
    }
    assertThat(standby.rows("CHECK MATERIALIZED VIEW eager")).containsExactly("0,0");

    onPrimary("TABLE lazy");
    writer.run("INSERT INTO t VALUES (0)", "CALL logwake.maintain()", "DELETE FROM t WHERE id = 0");
    seal();
    assertThat(standby.rows("SELECT s, n FROM lazy, eager")).containsExactly("3,2");
    assertThat(standby.rows("CHECK MATERIALIZED VIEW lazy")).containsExactly("0,0");
  }

  @Test
  void aViewAnswersQueriesThereToo() throws SQLException {
    onPrimary("CREATE MATERIALIZED VIEW totals ENABLE QUERY REWRITE AS SELECT SUM(id) AS s FROM t");
    writer.run("INSERT INTO t VALUES (1), (2)");
    replay();

    assertThat(standby.table("EXPLAIN REWRITE SELECT SUM(id) FROM t").get(0).get(2))
        .contains("totals");
    assertThat(standby.number("SELECT SUM(id) FROM t")).isEqualTo(3);
  }

  @Test
  void readsByBookmarkAndByPosition() throws SQLException {
    writer.run("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)");
    seal();
    writer.run("DELETE FROM t WHERE id = 1");
    replay();
    long first = standby.number("SELECT MIN(_position) FROM CHANGES('t', 0)");
    String byPosition = "SELECT _op, id FROM CHANGES('t', " + first + ")";
    assertThat(standby.rows("SELECT id FROM t")).containsExactly("2");
    assertThat(standby.rows(BY_BOOKMARK)).containsExactly("INSERT,1", "INSERT,2");
    assertThat(standby.rows(byPosition)).containsExactly("INSERT,2");

    seal();
    assertThat(standby.rows(byPosition)).containsExactly("INSERT,2", "DELETE,1");
    assertThat(standby.rows("SELECT _op, id FROM CHANGES('t', 'b', net => TRUE)"))
        .containsExactly("INSERT,2");
    assertThat(standby.rows("SELECT _op FROM CHANGES('*', 'b', max_rows => 2)"))
        .containsExactly("INSERT", "INSERT");
    assertThat(standby.rows("SELECT lag_records FROM logwake.bookmarks")).containsExactly("3");

    String acknowledge = "ACKNOWLEDGE b THROUGH " + first;
    assertThat(standby.failure(acknowledge).getSQLState()).isEqualTo("25006");
    onPrimary(acknowledge);
    replay();
    assertThat(standby.rows(BY_BOOKMARK)).containsExactly("INSERT,2", "DELETE,1");
    assertThat(standby.manual().rows(BY_BOOKMARK)).containsExactly("INSERT,2", "DELETE,1");
  }

  @Test
  void aWaitByBookmarkEndsWhenThePrimarySeals() throws Exception {
    waitsAfter("'b'");
  }

  @Test
  void aWaitByPositionEndsWhenThePrimarySeals() throws Exception {
    waitsAfter("" + standby.number("SELECT acknowledged FROM logwake.bookmarks"));
  }

  private void waitsAfter(String start) throws Exception {
    String query = "SELECT id FROM CHANGES('t', " + start + ", wait_ms => ?)";
    writer.run("INSERT INTO t VALUES (1)");
    replay();
    assertThat(standby.rows(query, 50)).isEmpty();
    sealDuring(() -> assertThat(standby.rows(query, 30_000)).containsExactly("1"));
  }

  @Test
  void theJavaReaderPolls() throws Exception {
    writer.run("INSERT INTO t VALUES (1)");
    seal();
    writer.run("DELETE FROM t");
    replay();
    try (ChangeReader reader = ChangeReader.bookmark(standby.connection(), "b")) {
      assertThat(lines(reader.poll(Duration.ZERO))).containsExactly("INSERT [1]");
      assertThat(reader.poll(Duration.ofMillis(50))).isEmpty();
      sealDuring(
          () ->
              assertThat(lines(reader.poll(Duration.ofSeconds(30)))).containsExactly("DELETE [1]"));
    }
  }

  private static List<String> lines(List<Change> changes) {
    return changes.stream().map(one -> one.operation() + " " + one.key().values()).toList();
  }

  private void sealDuring(Threads.Task read) throws Exception {
    Waiting waiting = new Waiting(observer, standby);
    try (Threads threads = new Threads()) {
      threads.start(read);
      waiting.await();
      seal();
      threads.join();
    }
  }

  private void seal() throws SQLException {
    onPrimary(BY_BOOKMARK);
    replay();
  }

  /** Waits until the standby has all that the primary has committed. */
  private void replay() throws SQLException {
    String written = writer.rows("SELECT pg_current_wal_flush_lsn()::text").get(0);
    observer.await("SELECT pg_last_wal_replay_lsn() >= '" + written + "'", "TRUE");
  }

  private static void onPrimary(String... statements) throws SQLException {
    try (Client client = connect(servers.primary(), "jdbc:logwake:")) {
      client.run(statements);
    }
  }

  private static Client connect(PostgresServer server, String scheme) throws SQLException {
    return new Client(
        DriverManager.getConnection(
            server.ownerUrl(server.port(), DATABASE).replaceFirst("jdbc:", scheme)));
  }
}
