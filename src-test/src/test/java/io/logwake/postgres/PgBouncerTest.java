package io.logwake.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Behind PgBouncer, each transaction may run in another session, which other clients use too. */
@Tag("pgbouncer")
class PgBouncerTest {
  @AutoClose private final TestDatabase database = new TestDatabase(Deployment.PGBOUNCER);
  private Client client;

  @BeforeEach
  void capture() throws SQLException {
    client = database.connect();
    client.run(
        "CREATE TABLE t(id INT PRIMARY KEY)",
        "CREATE MATERIALIZED VIEW v AS SELECT MAX(id) m FROM t",
        "CREATE BOOKMARK b FOR v");
  }

  @Test
  void aWaitEndsWithACommit() throws Exception {
    try (Threads threads = new Threads()) {
      for (int id = 1; id <= 3; id++) {
        threads.start(
            () ->
                assertThat(client.rows("SELECT m FROM CHANGES('v', 'b', wait_ms => 600000)"))
                    .hasSize(1));
        database.connectPlain().update("INSERT INTO t VALUES (?)", id);
        threads.join();
        client.run("ALTER BOOKMARK b RESET");
      }
    }
  }

  @Test
  void noLockOutlivesItsTransaction() throws SQLException {
    client.run("BEGIN", "LOCK BOOKMARK b", "INSERT INTO t VALUES (1)", "SELECT * FROM v", "COMMIT");
    assertThat(client.rows("SELECT m FROM CHANGES('v', 'b')")).containsExactly("1");
    client.close();

    // The sessions live on in the pool.
    database.connectPlain().await("SELECT objid FROM pg_locks WHERE locktype = 'advisory'");
  }

  @Test
  void aWatchFollowsItsClientFromSessionToSession() throws SQLException {
    client.run("WATCH t");
    Client other = database.connect();
    for (int id = 1; id <= 4; id++) {
      other.update("INSERT INTO t VALUES (?)", id);
      assertThat(other.failure("SELECT * FROM CHANGES('t')").getSQLState()).isEqualTo("LW001");
      assertThat(client.number("SELECT id FROM CHANGES('t')")).isEqualTo(id);
    }
    client.close();
    other.await("SELECT kind FROM logwake.retention WHERE kind = 'WATCH'");
  }
}
