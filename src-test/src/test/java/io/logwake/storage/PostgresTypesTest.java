package io.logwake.storage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every PostgreSQL column type comes through capture, subsets, netting and views exactly. */
class PostgresTypesTest {
  /** A column, with two values whose stored forms differ, though they may be equal in SQL. */
  private record Column(String name, String type, String first, String second) {}

  /** Each line is a type and its two values. A family shares one table. */
  enum Family {
    NUMBERS(
        """
        SMALLINT | -32768 | 0
        INTEGER | 0 | 2147483647
        BIGINT | -9223372036854775808 | 9223372036854775807
        NUMERIC | 1.0 | 1.00
        NUMERIC | 'NaN' | '-Infinity'
        NUMERIC(60, 30) | 1E-30 | 123456789012345678901234567890.5
        REAL | 'NaN' | 1.4E-45
        DOUBLE PRECISION | 0 | '-0'
        MONEY | '-92233720368547758.08' | 0.01
        OID | 0 | 4294967295
        positive | 1 | 2"""),
    TEXTS(
        """
        CHAR(3) | 'a' | 'b c'
        BPCHAR | 'a' | 'a '
        VARCHAR(5) | '' | U&'\\+01f600 '
        TEXT | REPEAT('é', 70000) || 'x' | REPEAT('é', 70000) || 'y'
        TEXT COLLATE caseless | 'a' | 'A'
        NAME | 'NULL' | '"(,)'
        mood | 'it''s' | 'b'
        INET | '10.0.0.1/8' | '::1'"""),
    TIMES(
        """
        DATE | '4713-01-01 BC' | 'infinity'
        TIME | '24:00:00' | '00:00:00.000001'
        TIMETZ | '10:00:00+01' | '09:00:00+00'
        TIMESTAMP | '-infinity' | '294276-12-31 23:59:59.999999'
        TIMESTAMPTZ(3) | 'infinity' | '1883-11-18 12:00:00.001+00'
        INTERVAL | '1 day' | '24 hours'
        INTERVAL YEAR TO MONTH | '-1000-11' | '1 month'"""),
    ARRAYS(
        """
        INT[] | '[0:1]={1,NULL}' | '{1,NULL}'
        INT[][] | '{}' | '{{1,2},{3,4}}'
        TEXT[] | '{NULL}' | '{"NULL"}'
        NUMERIC[] | '{1.0}' | '{1.00}'
        mood[] | '{b}' | '{b,b}'"""),
    WITHOUT_MAX(
        """
        BOOLEAN | TRUE | FALSE
        BYTEA | '' | DECODE(REPEAT('00ff', 70000), 'hex')
        UUID | '00000000-0000-0000-0000-000000000001' | 'ffffffff-ffff-ffff-ffff-ffffffffffff'
        JSONB | '{"a": [1.0, null]}' | '{"a": [1.00, null]}'
        JSONB | 'null' | '"null"'
        BIT(3) | B'101' | B'000'
        VARBIT | B'' | B'0'
        INT4RANGE | 'empty' | '(,)'
        NUMRANGE | '[1.0,2)' | '[1.00,2)'
        DATEMULTIRANGE | '{}' | '{[2020-01-01,infinity]}'
        pair | ROW(NULL, NULL) | ROW(1, '')
        TSVECTOR | 'a:1' | 'a:2'
        MACADDR | '08:00:2b:01:02:03' | '08:00:2b:01:02:04'"""),
    WITHOUT_EQUALITY(
        """
        JSON | '{"a":1,"a":2}' | '{"a":1, "a":2}'
        JSON[] | ARRAY['null'::json] | ARRAY[NULL::json]
        XML | '<a/>' | '<a></a>'
        POINT | '(0,0)' | '(0,1e-300)'
        BOX | '(0,0),(1,2)' | '(0,0),(2,1)'
        POLYGON | '((0,0),(1,1),(1,0))' | '((1,1),(1,0),(0,0))'
        JSONPATH | '$.a' | '$.b'
        document | ROW('{}') | ROW('{ }')""");

    private final String lines;

    Family(String lines) {
      this.lines = lines;
    }

    private List<Column> columns() {
      List<Column> columns = new ArrayList<>();
      for (String line : lines.split("\n", -1)) {
        String[] cells = line.split(" \\| ", -1);
        columns.add(new Column("c" + columns.size(), cells[0], cells[1], cells[2]));
      }
      return columns;
    }
  }

  private static final String[] TYPES = {
    "CREATE DOMAIN positive AS INT CHECK (VALUE > 0)",
    "CREATE TYPE mood AS ENUM ('it''s', 'b')",
    "CREATE TYPE pair AS (a INT, b TEXT)",
    "CREATE TYPE document AS (j JSON)",
    "CREATE COLLATION caseless(provider = icu, locale = 'und-u-ks-level2', deterministic = FALSE)"
  };

  @ParameterizedTest
  @EnumSource
  void valuesAreExact(Family family) throws Exception {
    // In binary transfer pgjdbc spells some values in its own way, from a query's sixth run on.
    // It takes points and boxes in binary even with binaryTransfer off.
    String asText = "&binaryTransfer=false&binaryTransferDisable=POINT,BOX";
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES, asText)) {
      List<Column> columns = family.columns();
      String firsts = list(columns, Column::first);
      Client client = database.connect();
      client.run(TYPES);
      client.run(
          "CREATE TABLE t(id INT PRIMARY KEY, " + list(columns, c -> c.name + " " + c.type) + ")",
          "INSERT INTO t VALUES (1, " + firsts + ")",
          "CREATE BOOKMARK subset FOR t WHERE id > 0 WITH SNAPSHOT",
          "CREATE BOOKMARK idle FOR t");
      Map<String, String> views = views(family);
      List<Replay> replays =
          new ArrayList<>(List.of(Replay.follow(client, "t", "of_t"), new Replay("t", "subset")));
      for (Map.Entry<String, String> view : views.entrySet()) {
        client.run("CREATE MATERIALIZED VIEW " + view.getKey() + " AS " + view.getValue());
        Oracle.verifyColumns(client, view.getKey(), view.getValue());
        replays.add(Replay.follow(client, view.getKey(), "of_" + view.getKey()));
      }

      client.run(
          "UPDATE t SET " + list(columns, c -> c.name + " = " + c.first),
          "INSERT INTO t(id) VALUES (2); INSERT INTO t VALUES (3, " + firsts + ")");
      List<String> expected = new ArrayList<>(List.of("INSERT,2,NULL", "INSERT,3,NULL"));
      Client plain = database.connectPlain();
      for (Column column : columns) {
        plain.run("UPDATE t SET " + column.name + " = " + column.second + " WHERE id = 1");
        expected.add("UPDATE,1,[\"" + column.name + "\"]");
        for (Map.Entry<String, String> view : views.entrySet()) {
          Oracle.verify(client, view.getKey(), view.getValue());
        }
      }
      plain.run("DELETE FROM t WHERE id = 3");
      expected.add("DELETE,3,NULL");

      verifyRecords(client, columns, expected);
      for (String view : views.keySet()) {
        assertThat(client.rows("CHECK MATERIALIZED VIEW " + view)).containsExactly("0,0");
      }
      for (Replay replay : replays) {
        replay.verify(client, "SELECT * FROM " + replay.source());
      }
    }
  }

  private static void verifyRecords(Client client, List<Column> columns, List<String> expected)
      throws SQLException {
    String names = list(columns, Column::name);
    assertThat(client.rows("SELECT _op, id, _changed FROM CHANGES('t', 'idle')"))
        .isEqualTo(expected);
    assertThat(
            client.table(
                "SELECT id, " + names + " FROM CHANGES('t', 'idle', net => TRUE) ORDER BY id"))
        .isEqualTo(client.table("SELECT * FROM t ORDER BY id"));
    assertThat(client.rows("SELECT DISTINCT JSON_TYPEOF(_row::json) FROM CHANGES('*', 'idle')"))
        .containsExactly("object");
    String olds = list(columns, c -> "_old_" + c.name + " AS " + c.name);
    for (String selected : List.of(names, olds)) {
      Oracle.verifyColumns(
          client,
          "(SELECT " + selected + " FROM CHANGES('t', 'subset')) r",
          "SELECT " + names + " FROM t");
    }
  }

  private static Map<String, String> views(Family family) {
    List<Column> columns = family.columns();
    String names = list(columns, Column::name);
    String joined = "SELECT " + list(columns, c -> "a." + c.name) + " FROM t a JOIN t b USING (id)";
    String grouped = "SELECT " + names + ", COUNT(c0) n FROM t WHERE id = 1 GROUP BY " + names;
    String extreme =
        "SELECT id, " + list(columns, c -> "MAX(" + c.name + ") " + c.name) + " FROM t GROUP BY id";
    return switch (family) {
      case WITHOUT_EQUALITY ->
          Map.of(
              "joined", joined, "dependent", "SELECT " + names + ", COUNT(*) n FROM t GROUP BY id");
      case WITHOUT_MAX -> Map.of("joined", joined, "grouped", grouped);
      default -> Map.of("joined", joined, "grouped", grouped, "extreme", extreme);
    };
  }

  private static String list(List<Column> columns, Function<Column, String> spelling) {
    return columns.stream().map(spelling).collect(joining(", "));
  }
}
