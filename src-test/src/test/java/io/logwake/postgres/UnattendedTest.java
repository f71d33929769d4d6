package io.logwake.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A database that is used through PostgreSQL's own driver, with a Logwake process and without. */
class UnattendedTest {
  private static final String HISTORY = "SELECT id FROM history ORDER BY _position";

  @AutoClose private final TestDatabase database = TestDatabase.installed(Deployment.POSTGRES);

  @BeforeEach
  void define() throws SQLException {
    database.createUser("guest");
    database
        .connect()
        .run(
            "CREATE TABLE t(id INT PRIMARY KEY)",
            "CREATE TABLE other(id INT PRIMARY KEY)",
            "CREATE CHANGE TABLE history FOR t",
            "CREATE VIEW latest AS SELECT MAX(id) AS id FROM history",
            "GRANT SELECT ON latest TO guest",
            "CREATE MATERIALIZED VIEW v REFRESH DEFERRED EVERY 1 MILLISECOND AS SELECT SUM(10 / id) AS n FROM other");
  }

  private Client withoutLogwake() throws SQLException {
    database.disconnect();
    Client plain = database.connectPlain();
    plain.await("SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database()", "1");
    return plain;
  }

  @Test
  void aChangeTableIsCurrentWhileAProcessRuns() throws SQLException {
    Client writer = database.connectPlain();
    Client guest = database.connect(database.plainUrl(), "guest", "guest");
    guest.run("SET default_transaction_read_only = on");
    for (int id = 1; id <= 3; id++) {
      writer.update("INSERT INTO t VALUES (?)", id);
      assertThat(guest.number("SELECT id FROM latest")).isEqualTo(id);
    }
    assertThat(writer.rows(HISTORY)).containsExactly("1", "2", "3");
    assertThat(
            guest
                .failure(
                    "SELECT * FROM logwake.await_records(NULL::logwake.log_1, 1, 0, gen_random_uuid())")
                .getSQLState())
        .isEqualTo("42501");
  }

  @Test
  void anOlderSnapshotIsNotRefusedWhileAProcessRuns() throws SQLException {
    Client reader = database.connectPlain().at("REPEATABLE READ");
    reader.run("INSERT INTO t VALUES (1)");
    reader.await(HISTORY, "1");
  }

  @Test
  void withoutOneItFailsUntilTheLogIsSealed() throws SQLException {
    Client plain = withoutLogwake();
    plain.run("INSERT INTO other VALUES (1)");
    assertThat(plain.rows(HISTORY)).isEmpty();
    plain.run("INSERT INTO t VALUES (1)");
    SQLException stale = plain.failure(HISTORY);
    assertThat(stale.getSQLState()).isEqualTo("LW007");
    assertThat(stale.getMessage()).contains("public.t", "CALL logwake.maintain()");

    database
        .connect(database.plainUrl(), "guest", "guest")
        .at("SERIALIZABLE")
        .run("CALL logwake.maintain()");
    assertThat(plain.rows(HISTORY)).containsExactly("1");
    assertThat(plain.rows("SELECT n FROM v")).containsExactly("10");
    assertThat(plain.rows("SELECT records FROM logwake.sources WHERE name = 'other'"))
        .containsExactly("0");
  }

  @Test
  void theCallExcusesNoLaterWriteOfItsSession() throws SQLException {
    Client plain = withoutLogwake();
    plain.run("CALL logwake.maintain()", "INSERT INTO t VALUES (1)", "SET statement_timeout = 100");
    assertThat(plain.failure(HISTORY).getSQLState()).isEqualTo("57014");
  }

  @Test
  void anAdministratorCanLetItLag() throws SQLException {
    Client plain = withoutLogwake();
    String call = "CALL logwake.maintain(allowed_lag => '1 hour')";
    assertThat(database.connect(database.plainUrl(), "guest", "guest").failure(call).getSQLState())
        .isEqualTo("42501");
    plain.run("INSERT INTO t VALUES (1)", call, "INSERT INTO t VALUES (2)");
    assertThat(database.connectPlain().rows(HISTORY)).containsExactly("1");
  }

  @Test
  void aRefreshThatFailsFailsTheCallAfterTheRestIsDone() throws SQLException {
    Client plain = withoutLogwake();
    plain.run("INSERT INTO other VALUES (0)", "INSERT INTO t VALUES (1)");
    assertThat(plain.failure("CALL logwake.maintain()").getMessage())
        .contains("View public.v fails on a row");
    assertThat(database.connectPlain().rows(HISTORY)).containsExactly("1");
    assertThat(plain.rows("SELECT kind FROM logwake.alerts")).containsExactly("refresh failed");
  }

  /** Two views over a table and a function, one of them over the other, and no process. */
  private Client unattendedViews() throws SQLException {
    database
        .connect()
        .run(
            "CREATE TYPE mood AS ENUM ('sad', 'glad')",
            "CREATE TABLE sale(id INT PRIMARY KEY, amount INT, mood mood, note TEXT)",
            "INSERT INTO sale VALUES (1, 10, 'sad')",
            "CREATE FUNCTION gross(n INT) RETURNS INT IMMUTABLE LANGUAGE sql AS 'SELECT n * 2'",
            "CREATE VIEW kept AS SELECT id, amount, mood FROM sale WHERE id > 0",
            "CREATE MATERIALIZED VIEW priced AS SELECT id, gross(amount) AS price, mood::text = 'sad' AS sad FROM kept",
            "CREATE MATERIALIZED VIEW total AS SELECT SUM(price) AS n, COUNT(*) FILTER (WHERE sad) AS sad FROM priced");
    Client plain = withoutLogwake();
    letTheLastLookLapse(plain);
    return plain;
  }

  @Test
  void aLabelThatHadAnotherNameForAWhileLeavesNothingWrong() throws SQLException {
    database
        .connect()
        .run(
            "CREATE TYPE tone AS ENUM ('low', 'high')",
            "CREATE TABLE note(id INT PRIMARY KEY, tone tone)",
            "CREATE BOOKMARK b FOR note",
            "CREATE MATERIALIZED VIEW lows AS SELECT id FROM note WHERE tone::text = 'low' OR tone = 'high'");
    Client plain = withoutLogwake();
    plain.run(
        "ALTER TYPE tone RENAME VALUE 'low' TO 'deep'",
        "INSERT INTO note VALUES (1, 'deep')",
        "ALTER TYPE tone RENAME VALUE 'deep' TO 'low'");

    Client owner = database.connect();
    owner.await(
        "SELECT _op, tone FROM CHANGES('note', b, net => true)", "RESET,NULL", "INSERT,low");
    owner.await("SELECT id FROM lows", "1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT n FROM total", "EXECUTE planned", "SELECT in_routine()"})
  void norIsItReadByAPlanThatIsKept(String read) throws SQLException {
    Client plain = unattendedViews();
    plain.run(
        "PREPARE planned AS SELECT n FROM total",
        "CREATE FUNCTION in_routine() RETURNS BIGINT LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT n FROM total); END'");
    PreparedStatement statement = plain.prepare(read);
    for (int i = 0; i < 12; i++) {
      assertThat(Cells.rows(statement.executeQuery())).containsExactly(List.of("20"));
    }
    database
        .connectPlain()
        .run("CREATE OR REPLACE FUNCTION gross(n INT) RETURNS INT IMMUTABLE LANGUAGE sql RETURN n");
    assertThatThrownBy(statement::executeQuery).hasMessageContaining("gross(integer) has changed");
  }

  @Test
  void norByOneThatWasMadeWhileAProcessRan() throws SQLException {
    database.disconnect();
    Client process = database.connect();
    process.run(
        "INSERT INTO t VALUES (10)",
        "CREATE FUNCTION gross(n INT) RETURNS INT IMMUTABLE LANGUAGE sql RETURN n * 2",
        "CREATE MATERIALIZED VIEW total AS SELECT SUM(gross(id)) AS n FROM t");
    Client plain = database.connectPlain();
    plain.await("SELECT logwake.has_sentinel() AND logwake.may_keep_plans()", "TRUE");
    plain.run("PREPARE planned AS SELECT n FROM total");
    assertThat(plain.rows("EXECUTE planned")).containsExactly("20");

    process.close();
    plain.await("SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database()", "1");
    // The last look has not lapsed yet, so this read does not look for itself.
    assertThat(plain.rows("EXECUTE planned")).containsExactly("20");
    plain.run(
        "CREATE OR REPLACE FUNCTION gross(n INT) RETURNS INT IMMUTABLE LANGUAGE sql RETURN n");
    letTheLastLookLapse(plain);
    assertThat(plain.failure("EXECUTE planned").getMessage())
        .contains("gross(integer) has changed");
  }

  private static void letTheLastLookLapse(Client plain) throws SQLException {
    plain.run("ALTER SEQUENCE logwake.last_look RESTART");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          CREATE OR REPLACE FUNCTION gross(n INT) RETURNS INT IMMUTABLE LANGUAGE sql AS 'SELECT n * 3' | function public.gross(integer) has changed | 30,1
          ALTER TABLE sale DISABLE TRIGGER USER; UPDATE sale SET amount = 4; ALTER TABLE sale ENABLE TRIGGER USER | public.sale was out of reach | 8,1
          CREATE OR REPLACE VIEW kept AS SELECT id, amount, mood FROM sale WHERE id > 1 | an ordinary view that it reads has changed |
          ALTER TABLE sale ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY | public.sale |
          CREATE TABLE heir() INHERITS (sale) | a table inherits from it |
          """)
  void withoutAProcessAViewThatDdlHasOutdatedIsNotRead(String ddl, String cause, String mended)
      throws SQLException {
    Client plain = unattendedViews();
    plain.run(ddl);

    for (String view : List.of("priced", "total")) {
      SQLException stale = plain.failure("SELECT * FROM " + view);
      assertThat(stale.getSQLState()).isEqualTo("LW005");
      assertThat(stale.getMessage()).contains(cause, "CALL logwake.maintain()");
    }
    assertThat(plain.rows("SELECT error FROM logwake.views WHERE name = 'total'").get(0))
        .contains(cause);

    if (mended != null) {
      plain.run("CALL logwake.maintain()");
      assertThat(plain.rows("SELECT n, sad FROM total")).containsExactly(mended);
    }
  }

  @Test
  void harmlessDdlLeavesSuchViewsReadable() throws SQLException {
    Client plain = unattendedViews();
    plain.run(
        "ALTER TABLE sale DROP COLUMN note, ADD COLUMN weight INT DEFAULT 1",
        "CREATE INDEX ON sale(amount)",
        "GRANT SELECT ON sale TO guest",
        "VACUUM FULL sale",
        "INSERT INTO sale VALUES (2, 1, 'glad')");
    letTheLastLookLapse(plain);

    assertThat(plain.rows("SELECT n, sad FROM total")).containsExactly("22,1");
  }

  @Test
  void aWriteTellsTheStatementsThatAreAlreadyPlanned() throws SQLException {
    Client plain = unattendedViews();
    plain.run(
        "PREPARE sums AS SELECT n FROM total",
        "EXECUTE sums",
        "CREATE OR REPLACE FUNCTION gross(n INT) RETURNS INT IMMUTABLE LANGUAGE sql AS 'SELECT n * 3'",
        "INSERT INTO sale VALUES (2, 1, 'glad')");

    assertThat(plain.failure("EXECUTE sums").getMessage()).contains("gross(integer) has changed");
    plain.run("CALL logwake.maintain()");
    assertThat(plain.rows("EXECUTE sums")).containsExactly("33");
  }

  @Test
  void aCleanerThatDisablesTriggersCanEmptySuchViews() throws SQLException {
    Client plain = unattendedViews();
    plain.run(
        "ALTER TABLE sale DISABLE TRIGGER USER",
        "DELETE FROM sale",
        "DELETE FROM priced",
        "DELETE FROM total",
        "ALTER TABLE sale ENABLE TRIGGER USER",
        "INSERT INTO sale VALUES (2, 1, 'glad')",
        "CALL logwake.maintain()");

    assertThat(plain.rows("SELECT n, sad FROM total")).containsExactly("2,0");
  }
}
