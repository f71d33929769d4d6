package io.logwake.wrapper;

import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Objects close, and behave once closed, as those of the database's own driver do. */
class SameClosingTest {
  @ParameterizedTest
  @EnumSource
  void aClosedResult(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          ResultSet first = statement.executeQuery(Twins.ITEMS);
          ResultSet second = statement.executeQuery(Twins.ITEMS);
          log.saw(first.isClosed());
          second.close();
          second.close();
          log.refused(second::next);
          log.refused(second::getStatement);
          log.refused(second::deleteRow);
          log.saw(statement.isClosed());
        });
  }

  @ParameterizedTest
  @EnumSource
  void aClosedStatement(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          ResultSet rows = statement.executeQuery(Twins.ITEMS);
          statement.close();
          statement.close();
          log.saw(rows.isClosed());
          log.refused(() -> statement.execute("DELETE FROM items"));
          log.refused(() -> statement.execute("CREATE TABLE other(id INT)"));
          log.refused(() -> statement.addBatch("DELETE FROM items"));
          log.refused(statement::executeBatch);
          log.refused(statement::getResultSet);
          log.refused(statement::getGeneratedKeys);
          log.refusedByH2(statement::cancel);
          PreparedStatement delete = connection.prepareStatement("DELETE FROM items");
          delete.close();
          log.refused(delete::executeUpdate);
          log.refusedByH2(delete::getParameterMetaData);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aClosedConnection(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          connection.setAutoCommit(false);
          statement.execute("DELETE FROM items");
          connection.close();
          connection.close();
          log.saw(connection.isClosed());
          log.saw(connection.isValid(1));
          log.saw(statement.isClosed());
          log.refused(() -> statement.execute("DELETE FROM items"));
          log.refused(() -> statement.execute("DROP TABLE items"));
          log.refused(connection::createStatement);
          log.refused(() -> connection.prepareStatement(Twins.ITEMS));
          log.refused(connection::getMetaData);
          log.refused(connection::commit);
          log.refused(connection::rollback);
          log.refused(connection::setSavepoint);
          log.refused(() -> connection.setAutoCommit(true));
        });
  }

  @ParameterizedTest
  @EnumSource
  void closeOnCompletion(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          statement.closeOnCompletion();
          log.saw(statement.isCloseOnCompletion());
          statement.executeUpdate("DELETE FROM items WHERE id = 1");
          ResultSet rows = statement.executeQuery(Twins.ITEMS);
          log.saw(rows);
          log.saw(statement.isClosed());
          rows.close();
          log.saw(statement.isClosed());
        });
  }
}
