package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What JDBC shows of a query that a view has answered. */
class RewrittenStatementsTest {
  private static final String QUERY =
      "SELECT k AS kind, SUM(x) FROM t WHERE paid = TRUE AND state = ? GROUP BY k ORDER BY k";

  @ParameterizedTest
  @EnumSource(names = {"TCP", "POSTGRES"})
  void aPreparedQueryFollowsItsParameterAndItsSettings(Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.installed(deployment)) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE t(k INT NOT NULL, x INT, paid BOOLEAN, state VARCHAR(9))",
          "INSERT INTO t VALUES (1, 1, TRUE, 'open'), (2, 2, TRUE, 'open'), (2, 4, TRUE, 'done'), (3, 8, FALSE, 'open')",
          "CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT k, SUM(x) AS total FROM t WHERE paid AND state = 'open' GROUP BY k");
      db.manual();
      try (PreparedStatement query =
          db.connection()
              .prepareStatement(
                  QUERY, ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY)) {
        query.setString(1, "open");
        query.setMaxRows(1);
        ResultSet answered = query.executeQuery();
        ResultSetMetaData columns = answered.getMetaData();
        assertThat(answered.last()).isTrue();
        assertThat(List.of(answered.getRow(), answered.getInt("kind"), answered.getInt(2)))
            .containsExactly(1, 1, 1);
        assertThat(columns.getTableName(1)).isEqualToIgnoringCase("t");
        assertThat(columns.isNullable(1)).isEqualTo(ResultSetMetaData.columnNoNulls);
        assertThat(answered.getStatement()).isSameAs(query);

        query.setString(1, "done");
        ResultSet own = query.executeQuery();
        assertThat(answered.isClosed()).isTrue();
        assertThat(own.next()).isTrue();
        assertThat(own.getInt(2)).isEqualTo(4);
      }
      try (Statement updatable =
          db.connection()
              .createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)) {
        assertThat(updatable.executeQuery(QUERY.replace("?", "'open'")).next()).isTrue();
      }
      db.commit();
      try (Client off =
          new Client(
              DriverManager.getConnection(
                  database.url() + (database.isPostgres() ? "&" : ";") + "logwake.rewrite=off"))) {
        assertThat(off.rows(QUERY, "open")).containsExactly("1,1", "2,2");
      }
      assertThat(db.number("SELECT rewrites FROM logwake.views")).isEqualTo(1);
    }
  }
}
