package io.logwake.wrapper;

import java.io.IOException;
import java.sql.CallableStatement;
import java.sql.SQLException;
import java.sql.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Callable statements give what the database's own driver gives. */
class SameCallsTest {
  @ParameterizedTest
  @EnumSource
  void callableStatements(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          statement.execute(
              twins.pick(
                  "CREATE ALIAS plus FOR 'java.lang.Math.addExact(int, int)'",
                  "CREATE FUNCTION plus(a INT, b INT) RETURNS INT RETURN a + b"));
          try (CallableStatement call = connection.prepareCall("{? = call plus(?, ?)}")) {
            call.registerOutParameter(1, Types.INTEGER);
            call.setInt(2, 3);
            call.setInt(3, 4);
            log.saw(call.execute());
            log.saw(call.getInt(1));
            log.saw(call.wasNull());
            log.refused(() -> call.getInt(2));
          }
        });
  }

  @ParameterizedTest
  @EnumSource(names = "POSTGRES.*", mode = EnumSource.Mode.MATCH_ALL)
  void aProcedureThatWritesAndCommits(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          statement.execute(
              """
              CREATE PROCEDURE raise(INOUT step INT) LANGUAGE plpgsql AS $$ BEGIN
                UPDATE items SET amount = amount + step WHERE id = 1 RETURNING amount INTO step;
                RAISE NOTICE 'raised'; COMMIT; END $$""");
          try (CallableStatement call = connection.prepareCall("CALL raise(?)")) {
            call.setInt(1, 5);
            call.registerOutParameter(1, Types.INTEGER);
            log.saw(call.execute());
            log.saw(call.getInt(1));
            log.saw(call.getWarnings());
          }
        });
  }

  @ParameterizedTest
  @EnumSource(names = "POSTGRES.*", mode = EnumSource.Mode.MATCH_NONE)
  void aCallableQueryThatWrites(Twins twins) throws SQLException, IOException {
    twins.compare(
        (connection, statement, log) -> {
          try (CallableStatement call =
              connection.prepareCall(
                  "SELECT amount FROM FINAL TABLE (UPDATE items SET amount = amount + ? WHERE id = 1)")) {
            call.setInt(1, 5);
            call.registerOutParameter("AMOUNT", Types.INTEGER);
            log.saw(call.executeUpdate());
            log.saw(call.getInt("AMOUNT"));
          }
        });
  }
}
