package io.logwake.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.jdbc.LogwakeDataSource;
import java.sql.SQLException;
import java.sql.Savepoint;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A transaction writes through {@link LogwakeDataSource}, and ends on the connection beneath. */
@ParameterizedClass
@EnumSource(names = {"MEMORY", "TCP"})
class UnseenCommitTest {
  @AutoClose private final TestDatabase database;
  private final Client reader;
  private final Client beneath;
  private final Client writer;

  /** H2 2.3 has no hook before a commit, so there views are recomputed after it. */
  private final boolean recomputes;

  UnseenCommitTest(Deployment deployment) throws SQLException {
    database = new TestDatabase(deployment);
    reader = database.connect();
    reader.run(
        "CREATE TABLE t(n INT)",
        "CREATE MATERIALIZED VIEW v AS SELECT SUM(100 / n) AS s FROM t",
        "CREATE BOOKMARK b FOR t, v");
    beneath = database.connectPlain().manual();
    writer = new Client(new LogwakeDataSource(Handles.of(beneath.connection())).getConnection());
    recomputes = reader.rows("SELECT H2VERSION()").get(0).startsWith("2.3.");
  }

  @Test
  void theViewChangesInTheSameTransaction() throws SQLException {
    writer.run("INSERT INTO t VALUES (100)");
    beneath.commit();
    assertThat(reader.rows("SELECT s FROM v")).containsExactly("1");

    writer.run("INSERT INTO t VALUES (50)");
    Savepoint beforeUpkeep = beneath.connection().setSavepoint();
    assertThat(writer.rows("SELECT s FROM v")).containsExactly("3");
    beneath.connection().rollback(beforeUpkeep);
    beneath.run("COMMIT");
    if (recomputes) {
      reader.await("SELECT s FROM v", "3");
    }
    assertThat(reader.rows("SELECT s FROM v")).containsExactly("3");

    writer.run("INSERT INTO t VALUES (1)");
    beneath.connection().rollback();
    writer.run("INSERT INTO t VALUES (25)");
    beneath.run("CREATE TABLE commits(id INT)");
    assertThat(reader.rows("SELECT s FROM CHANGES('v', b)")).containsExactly("1", "3", "7");
    if (recomputes) {
      assertThat(reader.rows("SELECT message FROM logwake.alerts"))
          .singleElement()
          .asString()
          .startsWith("View PUBLIC.V missed a commit");
    } else {
      assertThat(reader.rows("SELECT _txn FROM CHANGES('v', b)"))
          .isEqualTo(reader.rows("SELECT _txn FROM CHANGES('t', b)"));
      assertThat(reader.rows("SELECT message FROM logwake.alerts")).isEmpty();
    }
  }

  @Test
  void aRowThatFailsTheViewFailsTheCommitOrIsReported() throws SQLException {
    writer.run("INSERT INTO t VALUES (0)");
    if (recomputes) {
      beneath.commit();
      assertThat(reader.rows("SELECT error FROM logwake.views"))
          .singleElement()
          .asString()
          .startsWith("It missed a commit");
      writer.run("DELETE FROM t");
      beneath.commit();
    } else {
      assertThatThrownBy(beneath::commit)
          .hasFieldOrPropertyWithValue("SQLState", "22012")
          .hasMessageContaining("View PUBLIC.V fails on a row of PUBLIC.T");
    }
    writer.run("INSERT INTO t VALUES (100)");
    writer.commit();
    assertThat(reader.rows("SELECT n, s FROM t, v")).containsExactly("100,1");
  }

  @Test
  void aPreparedTransactionsViewIsRightWhenItsCommitReturns() throws SQLException {
    writer.run("INSERT INTO t VALUES (100)");
    beneath.run("PREPARE COMMIT p", "COMMIT TRANSACTION p");
    assertThat(reader.rows("SELECT s FROM v")).containsExactly("1");
  }
}
