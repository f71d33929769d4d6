package io.logwake.wrapper;

import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ordinary statements give what the database's own driver gives. */
class SameStatementsTest {
  private static final String INSERT = "INSERT INTO items(amount) VALUES (1), (2)";

  @ParameterizedTest
  @EnumSource
  void resultsAndCounts(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          for (String sql :
              List.of(
                  Twins.ITEMS,
                  INSERT,
                  "UPDATE items SET amount = amount + 1 WHERE kind = 'a'",
                  "UPDATE items SET amount = amount",
                  "DELETE FROM items WHERE id = 99",
                  twins.pick(
                      "MERGE INTO items KEY(id) VALUES (3, 'c', 5), (4, 'c', 6)",
                      "INSERT INTO items VALUES (3, 'c', 5), (4, 'c', 6) ON CONFLICT (id) DO UPDATE SET amount = 5"),
                  twins.pick(
                      "SELECT * FROM OLD TABLE (DELETE FROM items WHERE id = 1)",
                      "DELETE FROM items WHERE id = 1 RETURNING *"),
                  "DROP TABLE IF EXISTS missing",
                  "SELECT {fn ucase(kind)} FROM items ORDER BY id",
                  "SELECT 'CHANGES(''items'')' -- ; DROP BOOKMARK i",
                  "CREATE INDEX by_kind ON items(kind)",
                  "CREATE TABLE other AS SELECT * FROM items",
                  "TRUNCATE TABLE other",
                  "DROP TABLE other",
                  "",
                  "TRUNCATE TABLE items",
                  INSERT)) {
            log.saw(statement.execute(sql));
            log.sawOutcome(statement);
          }
          log.saw(statement.executeLargeUpdate(INSERT));
          statement.setMaxRows(2);
          log.saw(statement.executeQuery(Twins.ITEMS));
        });
  }

  @ParameterizedTest
  @EnumSource
  void generatedKeys(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          log.saw(statement.executeUpdate(INSERT, Statement.RETURN_GENERATED_KEYS));
          log.sawOutcome(statement);
          log.saw(
              statement.execute(
                  INSERT, new String[] {twins.pick("KIND", "kind"), twins.pick("ID", "id")}));
          log.sawOutcome(statement);
          log.saw(statement.executeLargeUpdate(INSERT, twins.onH2() ? new int[] {3} : new int[0]));
          log.sawOutcome(statement);
          log.saw(statement.executeUpdate(INSERT, Statement.NO_GENERATED_KEYS));
          log.sawOutcome(statement);
          try (PreparedStatement insert =
              connection.prepareStatement(INSERT, Statement.RETURN_GENERATED_KEYS)) {
            log.saw(insert.executeUpdate());
            log.sawOutcome(insert);
          }
          log.refused(() -> statement.execute(INSERT, new String[] {"MISSING"}));
        });
  }

  @ParameterizedTest
  @EnumSource
  void errors(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          for (String sql :
              List.of(
                  "SELEC 1",
                  "SELECT 'open",
                  "SELECT * FROM missing",
                  "INSERT INTO items VALUES (7, 'a', 1), (1, 'a', 1)",
                  "INSERT INTO items VALUES (7, NULL, 1)",
                  "INSERT INTO items VALUES (7, 'too long', 1)",
                  "UPDATE items SET amount = 25 - amount",
                  "UPDATE items SET amount = 1 / (3 - id)",
                  "DELETE FROM items WHERE id = ?",
                  "CREATE TABLE items(id INT)",
                  "DROP TABLE missing")) {
            log.refused(() -> statement.execute(sql));
          }
          log.refusedByH2(() -> statement.execute(null));
          log.refusedByH2(() -> connection.prepareStatement(null));
          log.refusedByH2(() -> connection.prepareStatement("SELEC 1"));
        });
  }

  @ParameterizedTest
  @EnumSource
  void callsOfTheWrongKind(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          log.refused(() -> statement.executeQuery(INSERT));
          log.refused(() -> statement.executeUpdate(Twins.ITEMS));
          try (PreparedStatement delete =
              connection.prepareStatement("DELETE FROM items WHERE id = ?")) {
            log.refused(delete::executeUpdate);
            log.refused(() -> delete.setInt(2, 1));
            log.refused(() -> delete.execute(INSERT));
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void aDefinitionGivenAsAQuery(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          log.refused(() -> statement.executeQuery("TRUNCATE TABLE items"));
          try (PreparedStatement truncate = connection.prepareStatement("TRUNCATE TABLE items")) {
            log.refused(truncate::executeQuery);
          }
          log.saw(statement.executeQuery(Twins.ITEMS));
        });
  }

  @ParameterizedTest
  @EnumSource
  void anAlterationThatFails(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          log.refused(() -> statement.execute("ALTER TABLE items ADD CHECK (missing > 0)"));
          statement.execute("CREATE TABLE other(id INT, x INT)");
          log.refused(() -> statement.execute("ALTER TABLE other DROP COLUMN missing"));
        });
  }

  @ParameterizedTest
  @EnumSource
  void multiStatementStrings(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          for (String sql :
              List.of(
                  INSERT + "; DELETE FROM items WHERE id = 1;",
                  Twins.ITEMS + ";" + INSERT,
                  INSERT + "; CREATE TABLE other(id INT); INSERT INTO other VALUES (1)")) {
            log.saw(statement.execute(sql));
            log.sawOutcome(statement);
          }
          log.refused(() -> statement.execute(INSERT + "; SELECT 1 / 0; DELETE FROM items"));
          connection.setAutoCommit(false);
          try (PreparedStatement both =
              connection.prepareStatement(
                  "UPDATE items SET amount = ? WHERE id = 2; COMMIT; DELETE FROM items WHERE id = ?")) {
            both.setInt(1, 77);
            both.setInt(2, 3);
            log.saw(both.executeUpdate());
          }
          connection.rollback();
        });
  }
}
