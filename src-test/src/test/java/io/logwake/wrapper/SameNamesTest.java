package io.logwake.wrapper;

import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever an application has named {@code changes} stays its own. */
class SameNamesTest {
  @ParameterizedTest
  @EnumSource
  void aTableNamedChanges(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          statement.execute("CREATE TABLE changes(id INT PRIMARY KEY, note VARCHAR(9))");
          log.saw(statement.executeUpdate("INSERT INTO changes(id, note) VALUES (1, 'items')"));
          log.saw(
              statement.executeUpdate(
                  twins.pick(
                      "MERGE INTO changes (id, note) VALUES (2, 'i')",
                      "MERGE INTO changes USING items i ON FALSE WHEN NOT MATCHED AND i.id = 2 THEN INSERT VALUES (2, 'i')")));
          statement.execute("CREATE INDEX by_note ON changes(note)");
          statement.execute("CREATE TABLE child(id INT REFERENCES changes(id))");
          log.saw(
              statement.executeQuery("SELECT * FROM changes JOIN items USING (id) ORDER BY id"));
        });
  }

  @ParameterizedTest
  @EnumSource
  void aCteOrAliasNamedChanges(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          log.saw(
              statement.executeQuery("WITH changes(n) AS (VALUES (1), (2)) SELECT * FROM changes"));
          log.saw(
              statement.executeQuery(
                  "WITH a(n) AS (VALUES (1)), changes(m) AS (VALUES (2)) SELECT * FROM a, changes"));
          log.saw(statement.executeQuery("SELECT * FROM (VALUES (1)) changes(n)"));
        });
  }

  @ParameterizedTest
  @EnumSource
  void aFunctionNamedChanges(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          statement.execute(
              twins.pick(
                  "CREATE ALIAS changes FOR 'io.logwake.wrapper.OwnFunction.changes'",
                  "CREATE FUNCTION changes(a TEXT, b TEXT) RETURNS TEXT RETURN a || '/' || b"));
          log.saw(statement.executeQuery("SELECT * FROM changes('items', 'i')"));
          try (PreparedStatement query =
              connection.prepareStatement("SELECT * FROM changes(?, ?)")) {
            query.setString(1, "totals");
            query.setString(2, "t");
            log.saw(query.executeQuery());
          }
          statement.execute(twins.pick("DROP ALIAS changes", "DROP FUNCTION changes"));
        });
  }
}
