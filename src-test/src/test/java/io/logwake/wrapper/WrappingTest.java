package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.List;
import org.h2.jdbc.JdbcCallableStatement;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbc.JdbcDatabaseMetaData;
import org.h2.jdbc.JdbcPreparedStatement;
import org.h2.jdbc.JdbcResultSet;
import org.h2.jdbc.JdbcStatement;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an application can tell about the wrapper, and how it gets past it. */
@ParameterizedClass
@EnumSource(names = {"MEMORY", "TCP"})
class WrappingTest {
  private static final String TOTAL = "SELECT SUM(amount) AS total FROM items";

  @AutoClose private final TestDatabase database;
  private final Client client;
  private final Connection connection;

  WrappingTest(Deployment deployment) throws SQLException {
    database = new TestDatabase(deployment, "");
    client = database.connect();
    connection = client.connection();
    client.run(
        "CREATE TABLE items(id INT PRIMARY KEY, amount INT)",
        "CREATE BOOKMARK b FOR items",
        "INSERT INTO items VALUES (1, 10)");
  }

  @Test
  void namesAndUrlAreH2s() throws SQLException {
    assertThat(identity(connection))
        .isEqualTo(identity(database.connectPlain().connection()))
        .contains("H2", database.plainUrl());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM items",
        "SELECT * FROM CHANGES('items', b)",
        "SELECT COUNT(*) FROM CHANGES('items', b)"
      })
  void resultsLeadBackToTheWrapper(String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        PreparedStatement prepared = connection.prepareStatement(query);
        CallableStatement callable = connection.prepareCall(query)) {
      assertThat(statement.executeQuery(query).getStatement()).isSameAs(statement);
      assertThat(prepared.executeQuery().getStatement()).isSameAs(prepared);
      assertThat(callable.executeQuery().getStatement()).isSameAs(callable);
      for (Statement each : List.of(statement, prepared, callable)) {
        assertThat(each.getResultSet().getStatement()).isSameAs(each);
        assertThat(each.getConnection()).isSameAs(connection);
        assertThat(each.unwrap(Statement.class)).isSameAs(each);
      }
    }
  }

  @Test
  void keysAndMetadataLeadBackToTheWrapper() throws SQLException {
    DatabaseMetaData metaData = connection.getMetaData();
    assertThat(metaData.getConnection()).isSameAs(connection);
    assertThat(metaData.unwrap(DatabaseMetaData.class).getConnection()).isSameAs(connection);
    assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
    // H2 gives no statement for its metadata results.
    assertThat(metaData.getTables(null, null, "ITEMS", null).getStatement()).isNull();
    try (Statement statement = connection.createStatement()) {
      statement.execute("INSERT INTO items VALUES (2, 20)", Statement.RETURN_GENERATED_KEYS);
      assertThat(statement.getGeneratedKeys().getStatement()).isSameAs(statement);
    }
  }

  @Test
  void unwrapReachesH2sTypes() throws SQLException {
    try (Statement statement = connection.createStatement();
        CallableStatement callable = connection.prepareCall("CALL 1");
        PreparedStatement prepared = connection.prepareStatement(TOTAL)) {
      assertUnwraps(connection, JdbcConnection.class);
      assertUnwraps(connection.getMetaData(), JdbcDatabaseMetaData.class);
      assertUnwraps(statement, JdbcStatement.class);
      assertUnwraps(prepared, JdbcPreparedStatement.class);
      assertUnwraps(callable, JdbcCallableStatement.class);
      assertUnwraps(prepared.executeQuery(), JdbcResultSet.class);
      assertUnwraps(
          statement.executeQuery("SELECT * FROM CHANGES('items', b)"), JdbcResultSet.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitOnTheUnwrappedConnectionKeepsViews(boolean unwrapFirst) throws SQLException {
    client.run("CREATE MATERIALIZED VIEW total AS " + TOTAL);
    Client other = database.connect();
    Replay replay = Replay.follow(other, "total", "t");
    client.manual();
    Connection early = unwrapFirst ? connection.unwrap(JdbcConnection.class) : null;
    client.run("INSERT INTO items VALUES (2, 20)");
    Connection h2 = unwrapFirst ? early : connection.unwrap(JdbcConnection.class);

    h2.commit();
    assertThat(other.rows("SELECT * FROM total")).containsExactly("30");
    client.run("INSERT INTO items VALUES (3, 5)");
    h2.commit();
    assertThat(other.rows("SELECT * FROM total")).containsExactly("35");
    replay.verify(other, TOTAL);
  }

  private static void assertUnwraps(Wrapper wrapper, Class<?> type) throws SQLException {
    assertThat(wrapper).isNotInstanceOf(type);
    assertThat(wrapper.isWrapperFor(type)).isTrue();
    assertThat(wrapper.unwrap(type)).isInstanceOf(type);
    assertThat(wrapper.isWrapperFor(String.class)).isFalse();
    assertThatThrownBy(() -> wrapper.unwrap(String.class)).isInstanceOf(SQLException.class);
  }

  private static List<String> identity(Connection connection) throws SQLException {
    DatabaseMetaData data = connection.getMetaData();
    return List.of(
        data.getDatabaseProductName(),
        data.getDatabaseProductVersion(),
        data.getDriverName(),
        data.getDriverVersion(),
        data.getURL());
  }
}
