package io.logwake.connect;

import static io.logwake.connect.SteppedTask.asJson;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

/** Values on their way through JSON and Debezium's JDBC sink into PostgreSQL's typed columns. */
class SinkTypesTest {
  /** On each line, a type and its values. */
  private static final String POSTGRES_TYPES =
      """
      numeric | 1.5 | 1234567890123456789012345678901234567890.000000000000000000001 | NaN | -Infinity
      numeric(50, 20) | -123456789012345678901234567890.12345678901234567891 | 0 | NaN
      float8 | 0.30000000000000004 | NaN | -Infinity | 5e-324
      float4 | 0.1 | Infinity | 3.4028235e38
      int2 | -32768
      int8 | 9223372036854775807
      bool | t
      bytea | \\x00ff
      date | 1969-07-20 | 1582-10-10 | 0044-03-15 BC | infinity | 5874897-12-31
      time | 01:02:03.000004 | 00:00 | 24:00
      timetz | 01:02:03.000004+05:30 | 24:00+02
      timestamp | 2026-03-29 02:30:00.123456 | 1969-12-31 23:59:59.999999 | 0044-03-15 12:00 BC | -infinity
      timestamptz | 2026-10-25 01:30:00.123456+00 | 1000-01-01 00:00+00 | infinity
      interval | 1 year 2 mons -3 days 04:05:06.000007 | -1 day -2 hours
      uuid | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
      json | {"a":  1.10}
      jsonb | {"a": "b"}
      xml | <a b="c"/>
      text | "ж" \\
      char(3) | a
      money | 1234.56
      bit(3) | 101
      varbit | 0011
      inet | 127.0.0.1/8
      macaddr | 08:00:2b:01:02:03
      point | (0.1,2)
      tsrange | ["2020-01-01 00:00:00.000001",)
      int4multirange | {[1,3),[5,7)}
      int4[] | {1,NULL} | {} | {{1,2},{3,4}} | [0:1]={1,2}
      int8[] | {9223372036854775807}
      bool[] | {t,f}
      text[] | {"a \\"b\\"",NULL,"NULL"}
      numeric[] | {1.10,NaN}
      float8[] | {0.1,NaN}
      date[] | {2020-01-01,infinity}
      timestamp[] | {"2020-01-01 00:00:00.000001"} | {{"2020-01-01 00:00:00"}}
      uuid[] | {a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}
      bytea[] | {"\\\\x00ff"}
      jsonb[] | {"{\\"a\\": 1}"}
      """;

  /** H2's type, PostgreSQL's, and values that both can read. */
  private static final String H2_TYPES =
      """
      NUMERIC(50, 20) | numeric(50, 20) | -123456789012345678901234567890.12345678901234567891
      DECIMAL(5, 2) | numeric(5, 2) | 1.5
      DECFLOAT | numeric | 1E+30 | NaN | 0.1234567890123456789012345
      DOUBLE PRECISION | float8 | 0.30000000000000004 | NaN
      FLOAT | float8 | 0.1
      FLOAT(10) | float4 | 0.1
      TINYINT | int2 | -128
      DATE | date | 1582-10-10 | 9999-12-31
      TIME(9) | time | 23:59:59.999999
      TIME(6) WITH TIME ZONE | timetz | 01:02:03.000004+05:30
      TIMESTAMP(9) | timestamp | 0001-01-01 00:00:00.000001 | 9999-12-31 23:59:59.999999
      TIMESTAMP WITH TIME ZONE | timestamptz | 2026-10-25 01:30:00.123456+02
      UUID | uuid | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
      CLOB | text | "ж"
      INTERVAL DAY TO SECOND | interval | 1 02:03:04.000005
      INTERVAL YEAR TO MONTH | interval | -1-2
      """;

  private static List<List<String>> cells(String table) {
    return table.lines().map(line -> List.of(line.split(" \\| "))).toList();
  }

  /** Column {@code c<n>} has the type of line n, and row 0 is all NULL. */
  private static void fill(Client db, String table, List<List<String>> lines, int type, int values)
      throws Exception {
    db.run(
        IntStream.range(0, lines.size())
            .mapToObj(i -> "c" + i + " " + lines.get(i).get(type))
            .collect(joining(", ", "CREATE TABLE " + table + "(id INT PRIMARY KEY, ", ")")),
        "INSERT INTO " + table + "(id) VALUES (0)");
    for (int row = 1; row <= 5; row++) {
      int cell = values + row - 1;
      db.run(
          lines.stream()
              .map(line -> cell < line.size() ? "'" + line.get(cell) + "'" : "NULL")
              .collect(joining(", ", "INSERT INTO " + table + " VALUES (" + row + ", ", ")")));
    }
  }

  private static List<String> texts(Client db, String table) throws Exception {
    return db.rows("SELECT CAST(x AS text) FROM " + table + " x ORDER BY id");
  }

  @Test
  void postgresValuesArriveExactly() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES);
        SteppedTask task = new SteppedTask(database, database.connect());
        JdbcSink given = new JdbcSink(database, "given");
        JdbcSink made = new JdbcSink(database, "made")) {
      Client db = database.connect();
      fill(db, "t", cells(POSTGRES_TYPES), 0, 1);
      db.run("CREATE TABLE given(LIKE t INCLUDING ALL)");
      List<SourceRecord> records = new ArrayList<>(task.settles("rrrrrr"));
      db.run("UPDATE t SET c0 = 2, c2 = 2 WHERE id = 2", "DELETE FROM t WHERE id = 0");
      records.addAll(task.settles("ud-"));
      given.put(asJson(records));
      made.put(asJson(records));
      assertThat(texts(db, "given")).isEqualTo(texts(db, "t"));
      assertThat(texts(db, "made")).isEqualTo(texts(db, "t"));
    }
  }

  @Test
  void h2ValuesArriveExactlyOrStopTheTask() throws Exception {
    try (TestDatabase source = new TestDatabase();
        TestDatabase target = new TestDatabase(Deployment.POSTGRES);
        SteppedTask task = new SteppedTask(source, source.connect());
        JdbcSink sink = new JdbcSink(target, "copy")) {
      Client h2 = source.connect();
      Client postgres = target.connectPlain();
      fill(h2, "t", cells(H2_TYPES), 0, 2);
      fill(postgres, "expected", cells(H2_TYPES), 1, 2);
      h2.run(
          "ALTER TABLE t ADD (a VARCHAR(3) ARRAY, b NUMERIC(3, 1) ARRAY[2], d INT ARRAY)",
          "UPDATE t SET a = ARRAY['a\"', NULL], b = ARRAY[1.5], d = ARRAY[1]");
      postgres.run(
          "ALTER TABLE expected ADD a varchar(3)[], ADD b numeric(3, 1)[], ADD d int[]",
          "UPDATE expected SET a = ARRAY['a\"', NULL], b = ARRAY[1.5], d = ARRAY[1]",
          "CREATE TABLE copy(LIKE expected INCLUDING ALL)");
      sink.put(asJson(task.settles("rrrrrr")));
      assertThat(texts(postgres, "copy")).isEqualTo(texts(postgres, "expected"));

      h2.run("UPDATE t SET c10 = '2020-01-01 00:00:00.000000001' WHERE id = 1");
      assertThat(task.failure()).contains("C10", "finer than a microsecond").doesNotContain("2020");
      task.settings.put("time.precision.mode", "nanoseconds");
      h2.run("UPDATE t SET c10 = '2020-01-01 00:00:00.000000002' WHERE id = 1");
      assertThat(((Struct) task.settles("uu").get(1).value()).getStruct("after").get("c10"))
          .isEqualTo(1_577_836_800_000_000_002L);

      h2.run("UPDATE t SET c7 = '-5000-01-01' WHERE id = 3");
      List<SourceRecord> tooEarly = task.settles("u");
      assertThatThrownBy(() -> sink.put(asJson(tooEarly))).hasMessage("The sink has stopped");
    }
  }

  @Test
  @LongRun
  void usersOwnTypesNeedAnUntypedParameter() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES, "&stringtype=unspecified");
        SteppedTask task = new SteppedTask(database, database.connect());
        JdbcSink sink = new JdbcSink(database, "copy")) {
      Client db = database.connect();
      db.run(
          "CREATE TYPE mood AS ENUM ('ok')",
          "CREATE TYPE pair AS (a text, b int)",
          "CREATE TABLE t(id int PRIMARY KEY, m mood, p pair, v tsvector, a text[])",
          "CREATE TABLE copy(LIKE t INCLUDING ALL)",
          "INSERT INTO t VALUES (1, 'ok', ('a \"b', 1), 'a:1 b', '{{\"a b\"}}')");
      sink.put(asJson(task.settles("r")));
      assertThat(texts(db, "copy")).isEqualTo(texts(db, "t"));
    }
  }

  @Test
  void typedKeysFindTheirRows() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES);
        SteppedTask task = new SteppedTask(database, database.connect());
        JdbcSink sink = new JdbcSink(database, "copy")) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE t(id numeric, d date, s timestamp, z timestamptz, u uuid, PRIMARY KEY (id, d, s, z, u))",
          "INSERT INTO t SELECT x + 0.1, d, '2020-01-01 00:00:00.000001', now(), gen_random_uuid()"
              + " FROM (VALUES (1, current_date), (2, 'infinity'), (3, current_date)) v(x, d)");
      sink.put(asJson(task.settles("rrr")));
      db.run("UPDATE t SET id = 9 WHERE id = 1.1", "DELETE FROM t WHERE id = 2.1");
      sink.put(asJson(task.settles("d-cd-")));
      assertThat(texts(db, "copy")).hasSize(2).isEqualTo(texts(db, "t"));
    }
  }
}
