package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.jdbc.LogwakeDataSource;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link LogwakeDataSource} over H2's data source and over its pool. */
@ParameterizedClass
@EnumSource(names = {"FILE", "TCP"})
class DataSourceTest {
  private static final String[] SCHEMA = {
    "CREATE TABLE items(id INT PRIMARY KEY, amount INT)",
    "CREATE MATERIALIZED VIEW total AS SELECT SUM(amount) AS total FROM items",
    "CREATE BOOKMARK b FOR total",
    "INSERT INTO items VALUES (1, 5)"
  };
  private static final String CHANGES = "SELECT total FROM CHANGES('total', b)";

  @AutoClose private final TestDatabase database;

  @AutoClose("dispose")
  private final JdbcConnectionPool pool;

  private final DataSource pooled;

  DataSourceTest(Deployment deployment) {
    database = new TestDatabase(deployment, "");
    pool = JdbcConnectionPool.create(database.plainUrl(), "", "");
    pool.setMaxConnections(1);
    pool.setLoginTimeout(5);
    pooled = new LogwakeDataSource(pool);
  }

  @Test
  void overAPlainDataSource() throws SQLException {
    JdbcDataSource h2 = new JdbcDataSource();
    h2.setURL(database.plainUrl());
    DataSource source = new LogwakeDataSource(h2);
    try (Client writer = new Client(source.getConnection());
        Client reader = new Client(source.getConnection("", ""))) {
      writer.run(SCHEMA);
      assertThat(reader.rows(CHANGES)).containsExactly("5");
    }
    assertThat(source.isWrapperFor(JdbcDataSource.class)).isTrue();
    assertThat(source.unwrap(JdbcDataSource.class)).isSameAs(h2);
    assertThat(source.unwrap(DataSource.class)).isSameAs(source);
  }

  @Test
  void aPoolOfOneIsEnoughToReadWithinATransaction() throws SQLException {
    try (Client client = borrow()) {
      client.run(SCHEMA);
      client.manual().run("INSERT INTO items VALUES (2, 2)");
      assertThat(client.rows(CHANGES)).containsExactly("5");
      client.commit();
    }
    assertThat(pool.getActiveConnections()).isZero();
    try (Client client = borrow()) {
      assertThat(client.rows(CHANGES)).containsExactly("5", "7");
    }
  }

  @Test
  void anAbandonedTransactionLeavesNothingToTheNextBorrower() throws SQLException {
    try (Client client = borrow()) {
      client.run(SCHEMA);
      client.manual().run("LOCK BOOKMARK b", "INSERT INTO items VALUES (2, 100)");
    }
    assertThat(database.connect().manual().run("LOCK BOOKMARK b NOWAIT", "ROLLBACK")).isZero();
    try (Client bypassing = new Client(pool.getConnection())) {
      bypassing.manual().run("INSERT INTO items VALUES (3, 1)");
      bypassing.commit();
      assertThat(bypassing.rows("SELECT * FROM total")).containsExactly("6");
    }
    try (Client client = borrow()) {
      assertThat(client.rows(CHANGES)).containsExactly("5", "6");
    }
  }

  @Test
  void aWatchLastsAsLongAsItsPhysicalConnection() throws SQLException {
    try (Client client = borrow()) {
      client.run(SCHEMA[0], "WATCH items", "INSERT INTO items VALUES (1, 5)");
    }
    try (Client client = borrow()) {
      assertThat(client.rows("SELECT id FROM CHANGES('items')")).containsExactly("1");
    }
  }

  private Client borrow() throws SQLException {
    return new Client(pooled.getConnection());
  }
}
