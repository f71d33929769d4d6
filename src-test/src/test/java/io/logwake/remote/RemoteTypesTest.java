package io.logwake.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Values and results through the thin client, in both encodings, against the database's own driver.
 */
class RemoteTypesTest {
  private static final List<String> ENCODINGS = List.of("json", "protobuf");
  private static final String SHARED =
      """
      BIGINT | -9223372036854775808
      SMALLINT | -32768
      NUMERIC(40, 12) | 1234567890123456789012345678.000000000100
      CHAR(4) | 'ж'
      VARCHAR(30) | '"''<😀>\\'
      DATE | '0001-01-01'
      DATE | '1969-12-31'
      TIME(3) | '23:59:59.123'
      TIME(6) | '23:59:59.123456'
      TIME(6) WITH TIME ZONE | '01:02:03.456789+05:30'
      TIMESTAMP(3) | '1969-12-31 23:59:59.999'
      TIMESTAMP(6) | '2026-03-29 02:30:00.123456'
      TIMESTAMP(6) WITH TIME ZONE | '2026-03-29 02:30:00.123456+02'
      INTERVAL DAY TO SECOND | INTERVAL '1 02:03:04.5' DAY TO SECOND
      """;
  private static final String H2 =
      """
      TINYINT | -128
      CLOB | REPEAT('long', 9000)
      DECFLOAT | CAST('NaN' AS DECFLOAT)
      TIMESTAMP(9) | '2026-01-01 00:00:00.123456789'
      JSON | JSON '{"a":[1]}'
      ENUM('a', 'b') | 'b'
      """;
  private static final String POSTGRES =
      """
      TEXT | REPEAT('long', 9000)
      NUMERIC | 'NaN'
      TIMESTAMP | 'infinity'
      JSONB | '{"a":[1]}'
      TEXT[] | ARRAY['a,b', NULL]
      BIT(3) | B'101'
      MONEY | 1234567.89
      INET | '127.0.0.1/8'
      """;

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void valuesArriveExactly(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client db = database.connect();
      List<String> columns = new ArrayList<>();
      List<String> values = new ArrayList<>();
      for (String line : (SHARED + (database.isPostgres() ? POSTGRES : H2)).lines().toList()) {
        columns.add("c" + columns.size() + " " + line.split(" \\| ", 2)[0]);
        values.add(line.split(" \\| ", 2)[1]);
      }
      db.run(
          "CREATE TABLE t(" + String.join(", ", columns) + ")",
          "CREATE BOOKMARK b FOR t",
          "INSERT INTO t VALUES (" + String.join(", ", values) + ")",
          "INSERT INTO t DEFAULT VALUES");
      try (RemoteServer server = new RemoteServer(database, Map.of())) {
        for (String encoding : ENCODINGS) {
          Client remote = server.connect(encoding, "");
          String changes = "SELECT * FROM CHANGES('t', 'b')";
          assertThat(remote.table(changes)).as(encoding).hasSize(2).isEqualTo(db.table(changes));
          if (database.isPostgres()) {
            assertThat(remote.failure("SELECT CAST('infinity' AS DATE) AS d").getMessage())
                .contains("22008", "Column d", "cast it");
          } else {
            assertThat(remote.rows("SELECT ARRAY['a, b', NULL], ROW(1, ARRAY[2.50])"))
                .containsExactly("[\"a, b\",null],[1,[2.50]]");
          }
          carriesParameters(remote, db);
          pagesAndLimits(remote, db);
        }
      }
    }
  }

  @Test
  void aLargeResultOfPostgresStreamsInATransactionAndIsRefusedOutsideOne() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES);
        RemoteServer server = new RemoteServer(database, Map.of())) {
      String large = "SELECT REPEAT('a', 100000) FROM GENERATE_SERIES(1, 700)";
      long length = 0;
      try (Statement statement =
              server.connect("protobuf", "").manual().connection().createStatement();
          ResultSet rows = statement.executeQuery(large)) {
        while (rows.next()) {
          length += rows.getString(1).length();
        }
      }
      assertThat(length).isEqualTo(70_000_000);
      assertThat(server.connect("protobuf", "").failure(large).getMessage())
          .contains("54000", "turn autocommit off");
    }
  }

  private static void carriesParameters(Client remote, Client db) throws SQLException {
    remote.run(
        "CREATE TABLE p(n NUMERIC(30, 9), d DOUBLE PRECISION, r REAL, b BYTEA, on_day DATE, at_time TIME(3), t TIMESTAMP(3), u UUID, fine TIMESTAMP(6), f BOOLEAN, a VARCHAR(9) ARRAY)");
    Object[] values = {
      new BigDecimal("123456789012345678901.000000001"),
      0.1,
      0.3f,
      new byte[] {0, -1},
      java.sql.Date.valueOf("1969-07-20"),
      Time.valueOf("20:17:40"),
      Timestamp.valueOf("1969-07-20 20:17:40.125"),
      "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
      "2026-01-01 00:00:00.123456",
      true
    };
    try (PreparedStatement insert =
        remote.prepare("INSERT INTO p VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)) {
      assertThatThrownBy(insert::executeUpdate).hasMessageContaining("Parameter 11 is not set");
      insert.setArray(
          11, remote.connection().createArrayOf("VARCHAR", new String[] {"a\",\\", null}));
      assertThat(insert.executeUpdate()).isEqualTo(1);
      insert.addBatch();
      insert.addBatch();
      assertThat(insert.executeBatch()).containsExactly(1, 1);
    }
    assertThat(
            db.rows(
                "SELECT n, d, r, b, on_day, at_time, t, CAST(u AS VARCHAR), fine, f, a[1], a[2] FROM p"))
        .hasSize(3)
        .containsOnly(
            "123456789012345678901.000000001,0.1,0.3,00ff,1969-07-20,20:17:40,1969-07-20 20:17:40.125,"
                + "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,2026-01-01 00:00:00.123456,TRUE,a\",\\,NULL");
    try (PreparedStatement query = remote.prepare("SELECT * FROM p");
        ResultSet row = query.executeQuery()) {
      assertThat(row.next()).isTrue();
      assertThat(
              new Object[] {
                row.getBigDecimal(1),
                row.getDouble(2),
                row.getFloat(3),
                row.getBytes(4),
                row.getDate(5),
                row.getTime(6),
                row.getTimestamp(7),
                row.getString(8),
                row.getString(9),
                row.getBoolean(10)
              })
          .isEqualTo(values);
    }
    remote.run("DROP TABLE p");
  }

  private static void pagesAndLimits(Client remote, Client db) throws SQLException {
    String query =
        "SELECT x, REPEAT('a', CAST(CASE WHEN x < 9 THEN 400000 ELSE 1 END AS INT)) FROM "
            + db.range(1, 450)
            + " ORDER BY x";
    assertThat(remote.table(query).equals(db.table(query))).as("a result of many frames").isTrue();
    remote.run(
        "CREATE TABLE w(id INT PRIMARY KEY)", "WATCH w", "INSERT INTO w VALUES (1), (2), (3)");
    try (Statement statement = remote.connection().createStatement()) {
      statement.setMaxRows(2);
      assertThat(Cells.rows(statement.executeQuery("SELECT id FROM CHANGES('w')"))).hasSize(2);
      assertThat(remote.rows("SELECT id FROM CHANGES('w', max_rows => ?)", 5)).containsExactly("3");
      statement.addBatch("CREATE BOOKMARK paged FOR w");
      statement.addBatch("DELETE FROM w WHERE id < 3");
      assertThat(statement.executeBatch()).containsExactly(0, 2);
    }
    remote.update("SET CHANGE ORIGIN ?", "far");
    remote.run("DELETE FROM w");
    long last =
        remote.number("SELECT _position FROM CHANGES('w', ?) WHERE _origin = ?", "paged", "far");
    assertThat(remote.update("ACKNOWLEDGE paged THROUGH ?", last)).isEqualTo(1);
    assertThat(db.rows("SELECT id FROM CHANGES('w', 'paged')")).isEmpty();
    String table = db.onPostgres() ? "w" : "W";
    assertThat(Cells.rows(remote.connection().getMetaData().getColumns(null, null, table, null)))
        .singleElement()
        .satisfies(column -> assertThat(column).contains(table));
    assertThat(remote.connection().getMetaData().getSQLKeywords())
        .isEqualTo(db.connection().getMetaData().getSQLKeywords());
    remote.run("UNWATCH w", "DROP BOOKMARK paged", "DROP TABLE w");
  }
}
