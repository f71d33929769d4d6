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

/** Transactions begin and end as with H2's own driver. */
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
          connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
          connection.rollback();
          log.saw(connection.getTransactionIsolation());
          log.saw(statement.executeQuery(Twins.ITEMS));
          statement.execute(RAISE);
          connection.setAutoCommit(true);
          connection.rollback();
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
                  "SET AUTOCOMMIT OFF",
                  RAISE)) {
            log.saw(statement.executeUpdate(sql));
            log.saw(connection.getAutoCommit());
          }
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
