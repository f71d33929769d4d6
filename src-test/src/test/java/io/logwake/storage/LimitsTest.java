package io.logwake.storage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The stated limits, and work that is too large for memory. */
class LimitsTest {
  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void eachLimitIsReachedAndThenRefused(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client client = database.connect();
      client.run("CREATE TABLE t(id INT PRIMARY KEY)");
      client.run(
          "CREATE MATERIALIZED VIEW deep AS SELECT "
              + "ABS(".repeat(100)
              + "id"
              + ")".repeat(100)
              + " x FROM t");
      client.run(
          "CREATE BOOKMARK " + "b".repeat(256) + " FOR t",
          "SET CHANGE ORIGIN '" + "o".repeat(256) + "'");
      client.run(
          padded("WATCH t WHERE 'x", "' > ''", 1_000_000),
          padded("SELECT 'no limit", "'", 1_000_001),
          "CREATE MATERIALIZED VIEW wide REFRESH DEFERRED FULL AS SELECT 1 x"
              + " UNION ALL SELECT 1".repeat(199),
          "SELECT 1 FROM CHANGES('t', 0)" + " UNION ALL SELECT 1 FROM CHANGES('t', 0)".repeat(99));
      String manyTables =
          IntStream.rangeClosed(0, 100).mapToObj(i -> "t t" + i).collect(joining(", "));
      for (String sql :
          List.of(
              "CREATE MATERIALIZED VIEW v AS SELECT "
                  + "(".repeat(100_000)
                  + "id"
                  + ")".repeat(100_000)
                  + " FROM t",
              "CREATE MATERIALIZED VIEW v AS SELECT "
                  + "CASE WHEN TRUE THEN ".repeat(101)
                  + "id"
                  + " END".repeat(101)
                  + " FROM t",
              "CREATE MATERIALIZED VIEW v AS SELECT t0.id FROM " + manyTables,
              "CREATE BOOKMARK c FOR t WHERE " + "(".repeat(101) + "id > 0" + ")".repeat(101),
              "CREATE MATERIALIZED VIEW v AS SELECT 1 x" + " UNION ALL SELECT 1".repeat(200),
              "SELECT 1 FROM CHANGES('t', 0)"
                  + " UNION ALL SELECT 1 FROM CHANGES('t', 0)".repeat(100),
              padded("WATCH t WHERE 'x", "' > ''", 1_000_001),
              padded("SELECT 'x", "' FROM CHANGES('t', 0)", 1_000_001),
              "SET CHANGE ORIGIN '" + "o".repeat(257) + "'",
              "CREATE CHANGE TABLE c FOR t RETAIN 365001 DAYS")) {
        assertThat(client.failure(sql).getSQLState()).as(sql.substring(0, 45)).isEqualTo("54000");
      }
      // PostgreSQL cuts long names, as it does its own, and has a limit of its own on its stack.
      if (!database.isPostgres()) {
        assertThat(client.failure("CREATE BOOKMARK " + "c".repeat(257) + " FOR t").getSQLState())
            .isEqualTo("54000");
      }
      String chain = "CREATE MATERIALIZED VIEW v AS SELECT id" + " + 1".repeat(100_000) + " FROM t";
      assertThat(client.failure(chain).getSQLState())
          .isEqualTo(database.isPostgres() ? "54001" : "54000");
      client.run("INSERT INTO t VALUES (-1)");
      assertThat(client.rows("SELECT x FROM deep")).containsExactly("1");
    }
  }

  private static String padded(String start, String end, int length) {
    return start + " ".repeat(length - start.length() - end.length()) + end;
  }

  @Test
  void sortsThatSpillToDiskGiveTheSameResults() throws Exception {
    String query =
        "SELECT MOD(a.id, 500) k, SUM(b.x) s, MAX(a.note) m FROM t a JOIN t b ON b.id = a.x GROUP BY MOD(a.id, 500)";
    try (TestDatabase database = new TestDatabase(Deployment.FILE, ";MAX_MEMORY_ROWS=50")) {
      Client client = database.connect();
      client.run(
          "CREATE TABLE t(id INT PRIMARY KEY, x INT, note VARCHAR, body CLOB)",
          "CREATE INDEX ON t(x)");
      client.run("CREATE MATERIALIZED VIEW v AS " + query, "CREATE BOOKMARK idle FOR t");
      List<Replay> replays =
          List.of(Replay.follow(client, "t", "a"), Replay.follow(client, "v", "b"));
      client.run(
          "INSERT INTO t SELECT x, x / 2, 'n' || x, REPEAT('b', MOD(x, 400)) FROM SYSTEM_RANGE(1, 1500)");
      client
          .manual()
          .run(
              "UPDATE t SET x = x + 1, body = body || 'c'",
              "DELETE FROM t WHERE MOD(id, 7) = 0",
              "COMMIT");

      Oracle.verify(client, "v", query);
      assertThat(client.rows("CHECK MATERIALIZED VIEW v")).containsExactly("0,0");
      assertThat(client.table("SELECT id, x, note, body FROM CHANGES('t', 'idle', net => TRUE)"))
          .isEqualTo(client.table("SELECT * FROM t ORDER BY id"));
      for (Replay replay : replays) {
        replay.verify(client, "SELECT * FROM " + replay.source());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"MEMORY, 22018, PUBLIC.V", "POSTGRES, 22P02, public.v"})
  void aFailingViewQuotesNoRowValue(Deployment deployment, String state, String view)
      throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client client = database.connect();
      client.run(
          "CREATE TABLE t(s VARCHAR)",
          "CREATE MATERIALIZED VIEW v AS SELECT CAST(s AS INT) n FROM t");
      for (boolean autoCommit : List.of(true, false)) {
        client.connection().setAutoCommit(autoCommit);
        SQLException failure =
            catchThrowableOfType(
                SQLException.class,
                () -> {
                  client.update("INSERT INTO t VALUES (?)", "secret");
                  client.commit();
                });
        assertThat(failure.getSQLState()).isEqualTo(state);
        assertThat(org.assertj.core.util.Throwables.getStackTrace(failure))
            .contains(view)
            .doesNotContain("secret");
      }
    }
  }

  @Test
  void aViewIsCreatedThoughH2WouldCompareEveryPairOfRows() throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Client client = database.connect();
      client.run(
          "CREATE TABLE t(k INT PRIMARY KEY, x INT) AS SELECT X, MOD(X, 5000) FROM SYSTEM_RANGE(1, 100000)",
          "CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS n FROM t a, t b WHERE (a.k = b.k AND a.x + b.x = 2) OR (a.k = b.k AND a.x + b.x = 4)",
          "DELETE FROM t WHERE k = 1");
      assertThat(client.rows("SELECT n FROM v")).containsExactly("39");
    }
  }
}
