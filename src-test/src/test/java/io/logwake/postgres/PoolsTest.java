package io.logwake.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.jdbc.LogwakeDataSource;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** An application that has a single pooled connection. */
@ParameterizedClass
@EnumSource
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolsTest {
  enum Arrangement {
    HIKARI_OVER_LOGWAKE,
    LOGWAKE_OVER_HIKARI,
    LOGWAKE_OVER_A_MINIMAL_POOL
  }

  private static final String IDS = "SELECT id FROM CHANGES('t', 'b')";

  private final TestDatabase database = new TestDatabase(Deployment.POSTGRES);
  private final AutoCloseable pool;
  private final DataSource source;
  private final Client outsider;

  PoolsTest(Arrangement arrangement) throws SQLException {
    if (arrangement == Arrangement.LOGWAKE_OVER_A_MINIMAL_POOL) {
      PoolOfOne minimal = new PoolOfOne(database.plainUrl());
      pool = minimal;
      source = new LogwakeDataSource(minimal);
    } else {
      boolean outside = arrangement == Arrangement.LOGWAKE_OVER_HIKARI;
      HikariDataSource hikari = new HikariDataSource();
      hikari.setJdbcUrl(outside ? database.plainUrl() : database.url());
      hikari.setMaximumPoolSize(1);
      pool = hikari;
      source = outside ? new LogwakeDataSource(hikari) : hikari;
    }
    try (Client client = borrow()) {
      client.run(
          "CREATE TABLE t(id INT PRIMARY KEY)",
          "CREATE TABLE sink(id INT)",
          "CREATE BOOKMARK b FOR t");
    }
    outsider = database.connectPlain();
  }

  @AfterEach
  void close() throws Exception {
    try (database) {
      pool.close();
    }
  }

  @Test
  void readsWithinTransactionsSeeEveryEarlierCommit() throws SQLException {
    try (Client client = borrow().manual()) {
      client.run("INSERT INTO t VALUES (0)");
      outsider.run("INSERT INTO t VALUES (1)");
      assertThat(client.rows(IDS)).containsExactly("1");
      client.commit();
    }
    try (Client client = borrow().manual()) {
      client.connection().setReadOnly(true);
      assertThat(client.rows(IDS)).containsExactly("1", "0");
      outsider.run("INSERT INTO t VALUES (2)");
      if (pool instanceof PoolOfOne) {
        // With no second connection, a read-only transaction has what was sealed at its start.
        client.commit();
      }
      assertThat(client.rows(IDS)).containsExactly("1", "0", "2");
    }
  }

  @Test
  void anAbandonedWorkerLeavesItsRecordsToTheNextBorrower() throws SQLException {
    outsider.run("INSERT INTO t VALUES (1)");
    for (boolean commits : new boolean[] {false, true, true}) {
      try (Client client = borrow().manual()) {
        client.run(
            "LOCK BOOKMARK b NOWAIT",
            "INSERT INTO sink " + IDS,
            "ACKNOWLEDGE b THROUGH (SELECT MAX(_position) FROM CHANGES('t', 'b'))");
        if (commits) {
          client.commit();
        }
      }
    }
    assertThat(outsider.rows("SELECT id FROM sink")).containsExactly("1");
  }

  @Test
  void backgroundWorkAndWatchesGoOnBetweenBorrowers() throws SQLException {
    try (Client client = borrow()) {
      client.run("CREATE CHANGE TABLE history FOR t", "WATCH t");
    }
    outsider.run("INSERT INTO t VALUES (1)");
    outsider.await("SELECT id FROM history", "1");
    try (Client client = borrow()) {
      assertThat(client.rows("SELECT id FROM CHANGES('t')")).containsExactly("1");
      assertThat(client.rows("SELECT id FROM CHANGES('t', wait_ms => 20)")).isEmpty();
    }
  }

  private Client borrow() throws SQLException {
    return new Client(source.getConnection());
  }
}
