package io.logwake.wrapper;

import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Batches give what the database's own driver gives. */
class SameBatchesTest {
  private static final String INSERT = "INSERT INTO items(kind, amount) VALUES ('n', ?)";

  @ParameterizedTest
  @EnumSource
  void ofStatements(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          statement.addBatch("DELETE FROM items");
          statement.clearBatch();
          log.saw(statement.executeBatch());
          statement.addBatch("UPDATE items SET amount = 1 WHERE kind = 'a'");
          statement.addBatch("DELETE FROM items WHERE id = 3");
          log.saw(statement.executeBatch());
          log.sawOutcome(statement);
          statement.addBatch("CREATE TABLE other(id INT)");
          statement.addBatch("INSERT INTO items VALUES (4, 'c', 4)");
          log.saw(statement.executeLargeBatch());
          log.saw(statement.executeBatch());
        });
  }

  @ParameterizedTest
  @EnumSource
  void ofStatementsThatFail(Twins twins) throws SQLException, IOException {
    twins.compare(failingAfter("UPDATE items SET amount = 2"));
  }

  @ParameterizedTest
  @EnumSource
  void ofStatementsThatFailAfterADefinition(Twins twins) throws SQLException, IOException {
    twins.compare(failingAfter("DROP TABLE IF EXISTS other"));
  }

  @ParameterizedTest
  @EnumSource
  void ofParametersThatFail(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
            add(insert, 1, -1, 2, -2);
            log.refused(insert::executeBatch);
            connection.setAutoCommit(false);
            add(insert, -1, 3);
            log.refused(insert::executeLargeBatch);
            if (twins.onH2()) {
              connection.commit();
            } else {
              connection.rollback();
            }
            add(insert, 4, -1);
            log.refused(insert::executeBatch);
            connection.rollback();
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void largeOnesWithGeneratedKeys(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          try (PreparedStatement insert =
              connection.prepareStatement(INSERT, Statement.RETURN_GENERATED_KEYS)) {
            add(insert, IntStream.range(0, 300).toArray());
            log.saw(insert.executeBatch());
            log.saw(insert.getGeneratedKeys());
            connection.setAutoCommit(false);
            add(insert, IntStream.range(0, 3_000).toArray());
            log.saw(insert.executeLargeBatch());
            log.saw(insert.getGeneratedKeys());
            connection.commit();
          }
        });
  }

  private static Twins.Program failingAfter(String first) {
    return (connection, statement, log) -> {
      statement.addBatch(first);
      statement.addBatch("INSERT INTO items VALUES (1, 'a', 1)");
      statement.addBatch("INSERT INTO items(amount) VALUES (5)");
      statement.addBatch("SELEC 1");
      log.refused(statement::executeBatch);
      log.saw(statement.executeBatch());
    };
  }

  private static void add(PreparedStatement insert, int... amounts) throws SQLException {
    for (int amount : amounts) {
      insert.setInt(1, amount);
      insert.addBatch();
    }
  }
}
