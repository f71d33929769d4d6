package io.logwake.wrapper;

import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Transactions begin and end as with the database's own driver. */
class SameTransactionsTest {
  private static final String RAISE = "UPDATE items SET amount = amount + 1";

  @ParameterizedTest
  @EnumSource
  void savepoints(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          connection.setAutoCommit(false);
          statement.execute(RAISE);
          Savepoint unnamed = connection.setSavepoint();
          statement.execute("DELETE FROM items WHERE id = 1");
          Savepoint named = connection.setSavepoint("later");
          statement.execute("INSERT INTO items VALUES (4, 'c', 4)");
          log.saw(unnamed.getSavepointId());
          log.saw(named.getSavepointName());
          connection.rollback(named);
          log.saw(statement.executeQuery(Twins.ITEMS));
          connection.rollback(unnamed);
          log.saw(statement.executeQuery(Twins.ITEMS));
          connection.releaseSavepoint(unnamed);
          statement.execute("SAVEPOINT s; DELETE FROM items; ROLLBACK TO SAVEPOINT s");
          connection.commit();
          log.refused(() -> connection.rollback(named));
        });
  }

  @ParameterizedTest
  @EnumSource
  void commitsThatHideInOtherCalls(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          connection.setAutoCommit(false);
          statement.execute(RAISE);
          statement.execute("CREATE TABLE other(id INT)");
          connection.rollback();
          log.saw(statement.executeQuery(Twins.ITEMS));
          statement.execute(RAISE);
          if (twins.onH2()) {
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
          } else {
            log.refused(
                () -> connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE));
          }
          connection.rollback();
          log.saw(connection.getTransactionIsolation());
          log.saw(statement.executeQuery(Twins.ITEMS));
          statement.execute(RAISE);
          connection.setAutoCommit(true);
          if (twins.onH2()) {
            connection.rollback();
          } else {
            log.refused(connection::rollback);
          }
          log.saw(statement.executeQuery(Twins.ITEMS));
        });
  }

  @ParameterizedTest
  @EnumSource
  void transactionsWrittenInSql(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          for (String sql :
              List.of(
                  "BEGIN",
                  RAISE,
                  "ROLLBACK",
                  RAISE,
                  "BEGIN",
                  RAISE,
                  "COMMIT",
                  twins.pick("SET AUTOCOMMIT OFF", "START TRANSACTION"),
                  RAISE)) {
            log.saw(statement.executeUpdate(sql));
            log.saw(connection.getAutoCommit());
          }
        });
  }

  @ParameterizedTest
  @EnumSource(names = "POSTGRES.*", mode = EnumSource.Mode.MATCH_ALL)
  void aFailedTransactionStaysFailed(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          connection.setAutoCommit(false);
          statement.execute(RAISE);
          log.refused(() -> statement.execute("SELECT 1 / 0"));
          log.refused(() -> statement.execute(Twins.ITEMS));
          log.refused(() -> statement.execute("DROP TABLE items"));
          statement.execute("ROLLBACK");
          log.saw(statement.executeQuery(Twins.ITEMS));
        });
  }

  @ParameterizedTest
  @EnumSource(names = "POSTGRES.*", mode = EnumSource.Mode.MATCH_ALL)
  void statementsThatMustComeFirstOrStandAlone(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          statement.execute("VACUUM FULL items");
          statement.execute("CREATE INDEX CONCURRENTLY by_kind ON items(kind)");
          statement.execute("DROP INDEX CONCURRENTLY by_kind");
          statement.execute("DISCARD ALL");
          connection.setAutoCommit(false);
          statement.execute("SET LOCAL lock_timeout = 5000");
          statement.execute("LOCK TABLE items");
          statement.execute("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");
          statement.execute(RAISE);
          log.saw(statement.executeQuery("SHOW transaction_isolation"));
          connection.commit();
        });
  }

  @ParameterizedTest
  @EnumSource(names = "POSTGRES.*", mode = EnumSource.Mode.MATCH_ALL)
  void theLastSequenceValueIsTheApplications(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          statement.execute("INSERT INTO items(amount) VALUES (1)");
          log.saw(statement.executeQuery("SELECT LASTVAL()"));
        });
  }

  @ParameterizedTest
  @EnumSource
  void updatableResults(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          try (Statement updatable =
                  connection.createStatement(
                      ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE);
              ResultSet rows = updatable.executeQuery(Twins.ITEMS)) {
            log.saw(rows.getConcurrency());
            rows.next();
            rows.updateString("kind", "b");
            rows.updateRow();
            rows.updateInt("amount", -1);
            log.refused(rows::updateRow);
            rows.cancelRowUpdates();
            connection.setAutoCommit(false);
            rows.last();
            rows.deleteRow();
            rows.moveToInsertRow();
            rows.updateInt("id", 4);
            rows.updateInt("amount", 40);
            rows.insertRow();
            connection.commit();
            rows.moveToCurrentRow();
            rows.absolute(2);
            rows.deleteRow();
            connection.rollback();
          }
          log.saw(statement.executeQuery(Twins.ITEMS));
        });
  }
}
