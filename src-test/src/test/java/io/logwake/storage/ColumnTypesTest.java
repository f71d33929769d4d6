package io.logwake.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every H2 column type comes through capture, subsets, netting and views exactly. */
class ColumnTypesTest {
  private static final List<List<String>> TYPES =
      List.of(
          List.of("CHARACTER(3)", "'a'", "'b c'"),
          List.of("CHARACTER VARYING", "''", "U&'\\+01f600 '"),
          List.of("VARCHAR_IGNORECASE(5)", "'a'", "'A'"),
          List.of(
              "CHARACTER LARGE OBJECT", "REPEAT('é', 70000) || 'x'", "REPEAT('é', 70000) || 'y'"),
          List.of("BINARY(2)", "X'00'", "X'ff01'"),
          List.of("BINARY VARYING", "X''", "X'00'"),
          List.of(
              "BINARY LARGE OBJECT",
              "STRINGTOUTF8(REPEAT('a', 70000))",
              "STRINGTOUTF8(REPEAT('a', 69999) || 'b')"),
          List.of("BOOLEAN", "TRUE", "FALSE"),
          List.of("TINYINT", "-128", "127"),
          List.of("SMALLINT", "-32768", "0"),
          List.of("INTEGER", "0", "2147483647"),
          List.of("BIGINT", "-9223372036854775808", "9223372036854775807"),
          List.of("NUMERIC(60, 30)", "1E-30", "123456789012345678901234567890.5"),
          List.of("REAL", "'NaN'", "1.4E-45"),
          List.of("DOUBLE PRECISION", "'-Infinity'", "0.1"),
          List.of("DECFLOAT", "'NaN'", "1E+300"),
          List.of("DATE", "'-1000-01-01'", "'1582-10-10'"),
          List.of("TIME(9)", "'23:59:59.999999999'", "'00:00:00'"),
          List.of("TIME(3) WITH TIME ZONE", "'10:00:00+01'", "'09:00:00+00'"),
          List.of("TIMESTAMP(9)", "'2024-03-31 02:30:00.000000001'", "'9999-12-31 00:00:00'"),
          List.of(
              "TIMESTAMP WITH TIME ZONE", "'2020-01-01 10:00:00+01'", "'2020-01-01 09:00:00+00'"),
          List.of(
              "INTERVAL YEAR(4) TO MONTH",
              "INTERVAL '-1000-11' YEAR TO MONTH",
              "INTERVAL '1' MONTH"),
          List.of(
              "INTERVAL DAY TO SECOND(9)",
              "INTERVAL '1 02:03:04.000000005' DAY TO SECOND",
              "INTERVAL '0' DAY"),
          List.of("JAVA_OBJECT", "X'aced00057400016d'", "X'aced00057400016e'"),
          List.of("ENUM('it''s', 'b')", "'it''s'", "'b'"),
          List.of("GEOMETRY", "'POINT (1 2)'", "'SRID=4326;LINESTRING (0 0, 1 1)'"),
          List.of("JSON", "JSON '{\"a\":[1,null]}'", "JSON 'null'"),
          List.of(
              "UUID",
              "'00000000-0000-0000-0000-000000000001'",
              "'ffffffff-ffff-ffff-ffff-ffffffffffff'"),
          List.of("VARCHAR_IGNORECASE ARRAY", "ARRAY['a', NULL]", "ARRAY['A', NULL]"),
          List.of("INTEGER ARRAY ARRAY", "ARRAY[]", "ARRAY[ARRAY[]]"),
          List.of("ROW(a INT, e ENUM('x', 'y'))", "ROW(NULL, NULL)", "ROW(1, 'y')"));

  static Stream<List<String>> types() {
    return TYPES.stream();
  }

  @ParameterizedTest
  @MethodSource("types")
  void valuesAreExact(List<String> type) throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE, "")) {
      Client client = database.connect();
      client.run(
          "CREATE TABLE t(id INT PRIMARY KEY, v " + type.get(0) + ")",
          "INSERT INTO t VALUES (1, " + type.get(1) + ")");
      Map<String, String> views =
          Map.of(
              "joined", "SELECT a.v FROM t a JOIN t b ON a.id = b.id",
              "grouped", "SELECT v, COUNT(v) n FROM t WHERE id = 1 GROUP BY v",
              "extreme", "SELECT id, MAX(v) v FROM t GROUP BY id");
      List<Replay> replays =
          new ArrayList<>(List.of(Replay.follow(client, "t", "of_t"), new Replay("t", "subset")));
      client.run(
          "CREATE BOOKMARK subset FOR t WHERE id > 0 WITH SNAPSHOT", "CREATE BOOKMARK idle FOR t");
      for (Map.Entry<String, String> view : views.entrySet()) {
        client.run("CREATE MATERIALIZED VIEW " + view.getKey() + " AS " + view.getValue());
        Oracle.verifyColumns(client, view.getKey(), view.getValue());
        replays.add(Replay.follow(client, view.getKey(), "of_" + view.getKey()));
      }

      client.run(
          "UPDATE t SET v = " + type.get(1),
          "INSERT INTO t VALUES (2, NULL), (3, " + type.get(1) + ")");
      database
          .connectPlain()
          .run("UPDATE t SET v = " + type.get(2) + " WHERE id = 1", "DELETE FROM t WHERE id = 3");
      database.disconnect();
      client = database.connect();

      assertThat(client.rows("SELECT _op, id, _changed FROM CHANGES('t', 'idle')"))
          .containsExactly("INSERT,2,NULL", "INSERT,3,NULL", "UPDATE,1,[\"V\"]", "DELETE,3,NULL");
      assertThat(client.table("SELECT id, v FROM CHANGES('t', 'idle', net => TRUE) ORDER BY id"))
          .isEqualTo(client.table("SELECT * FROM t ORDER BY id"));
      assertThat(client.rows("SELECT MIN(_row IS JSON) FROM CHANGES('*', 'idle')"))
          .containsExactly("TRUE");
      Oracle.verifyColumns(
          client, "(SELECT v, _old_v w FROM CHANGES('t', 'subset'))", "SELECT v, v w FROM t");
      client.run("INSERT INTO t VALUES (3, " + type.get(1) + ")");
      moveRowsInOneBatch(client);
      for (Map.Entry<String, String> view : views.entrySet()) {
        Oracle.verify(client, view.getKey(), view.getValue());
        assertThat(client.rows("CHECK MATERIALIZED VIEW " + view.getKey())).containsExactly("0,0");
      }
      for (Replay replay : replays) {
        replay.verify(client, "SELECT * FROM " + replay.source());
      }
    }
  }

  @Test
  void aLargeObjectWithinAnArrayOutlastsItsSession() throws Exception {
    String query =
        "SELECT t.id, ARRAY[t.v] a, ROW(1, u.v) r FROM t LEFT JOIN t u ON u.id = t.id + 1";
    try (TestDatabase database = new TestDatabase(Deployment.FILE)) {
      database
          .connect()
          .run(
              "CREATE TABLE t(id INT PRIMARY KEY, v CLOB)",
              "CREATE MATERIALIZED VIEW nested AS " + query,
              "INSERT INTO t VALUES (1, REPEAT('x', 5000)), (2, REPEAT('y', 5000))");
      database.disconnect();
      Client client = database.connect();
      Oracle.verify(client, "nested", query);
      client.run("DELETE FROM t WHERE id = 2");
      Oracle.verify(client, "nested", query);
    }
  }

  /** The last statements' images are stored in a bundle. */
  private static void moveRowsInOneBatch(Client client) throws SQLException {
    try (PreparedStatement move = client.prepare("UPDATE t SET id = 4 - id + ?")) {
      for (int i = 1; i <= 10; i++) {
        move.setInt(1, i);
        move.addBatch();
      }
      move.executeBatch();
    }
  }
}
