package io.logwake.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Manual;
import io.logwake.harness.Polling;
import io.logwake.internal.cli.Running;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a client of {@code /live} gets. */
class LiveQueriesTest {
  private static final String SHOPS =
      "CREATE TABLE shops(id INT PRIMARY KEY, city VARCHAR(20), staff INT)";

  private static final String BLIND =
      "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)";

  private static String changes(LiveCopy copy) throws IOException {
    return copy.through("transaction").data().get("changes").toString().replace("\"", "");
  }

  @ParameterizedTest
  @MethodSource("io.logwake.consumers.LiveServer#h2OrAll")
  void rowsThenTransactionsForEachFilterAndNothingLeftBehind(Deployment deployment)
      throws Exception {
    try (LiveServer live =
        new LiveServer(
            deployment,
            SHOPS,
            "INSERT INTO shops VALUES (1, 'Oslo', 3), (2, 'Bern', 3), (3, NULL, 1)")) {
      Client db = live.db;
      live.serve("--live shops=shops --live-resume 0");
      LiveCopy all = live.open("shops");
      LiveCopy oslo = live.open("shops?CITY=Oslo&staff=3.0");
      LiveCopy nowhere = live.open("shops?city=%5CN");
      assertThat(all.next().data().get("key").toString()).isEqualTo("[\"id\"]");
      assertThat(all.loaded().texts()).containsExactly("1,Oslo,3", "2,Bern,3", "3,NULL,1");
      assertThat(oslo.loaded().texts()).containsExactly("1,Oslo,3");
      assertThat(nowhere.loaded().texts()).containsExactly("3,NULL,1");
      assertThat(db.rows("SELECT kind FROM logwake.retention")).containsExactly("WATCH");

      db.run(
          "UPDATE shops SET city = 'Oslo' WHERE id = 2",
          "UPDATE shops SET city = NULL WHERE id = 1",
          "UPDATE shops SET staff = 2 WHERE id = 3");
      assertThat(changes(all))
          .isEqualTo("[{op:UPDATE,old:{id:2,city:Bern,staff:3},row:{id:2,city:Oslo,staff:3}}]");
      assertThat(changes(oslo)).isEqualTo("[{op:INSERT,row:{id:2,city:Oslo,staff:3}}]");
      assertThat(changes(oslo)).isEqualTo("[{op:DELETE,old:{id:1,city:Oslo,staff:3}}]");
      assertThat(changes(nowhere)).isEqualTo("[{op:INSERT,row:{id:1,city:null,staff:3}}]");
      assertThat(changes(nowhere)).startsWith("[{op:UPDATE");

      // It spans pages, of which the last has nothing for the filter.
      db.run(
          "INSERT INTO shops SELECT x, CASE x WHEN 10 THEN 'Oslo' ELSE 'Rome' END, 3 FROM "
              + db.range(10, 2_200));
      oslo.reach(db, "SELECT * FROM shops WHERE city = 'Oslo'");
      all.reach(db, "SELECT * FROM shops");
      db.run("TRUNCATE TABLE shops");
      for (LiveCopy copy : List.of(all, oslo, nowhere)) {
        copy.reach(db, "SELECT * FROM shops");
        assertThat(copy.resets).isOne();
        copy.close();
      }
      db.await(
          "SELECT (SELECT COUNT(*) FROM logwake.retention), (SELECT COUNT(*) FROM logwake.sources)",
          "0,0");
      assertThat(live.metric("clients", "shops")).isZero();
      db.run("INSERT INTO shops VALUES (4, 'Riga', 1)");
      assertThat(live.open("shops").loaded().texts()).containsExactly("4,Riga,1");
    }
  }

  @ParameterizedTest
  @MethodSource("io.logwake.consumers.LiveServer#h2OrAll")
  void anIdResumesOnlyItsOwnStream(Deployment deployment) throws Exception {
    try (LiveServer live =
        new LiveServer(deployment, SHOPS, "INSERT INTO shops VALUES (1, 'Oslo', 3)")) {
      live.serve("--live shops=shops --live twin=shops");
      LiveCopy copy = live.open("shops?city=Oslo").loaded();
      for (int id = 2; id < 4; id++) {
        copy.close();
        Polling.await(() -> live.metric("clients", "shops") == 0);
        live.db.run("INSERT INTO shops VALUES (" + id + ", 'Oslo', 1)");
        assertThat(changes(copy)).isEqualTo("[{op:INSERT,row:{id:" + id + ",city:Oslo,staff:1}}]");
      }
      assertThat(List.of(copy.resets, copy.connections)).containsExactly(1, 3);

      String id = copy.lastId;
      String moved = id.substring(0, 15) + (id.charAt(15) == '1' ? '2' : '1') + id.substring(16);
      for (String garbage : List.of(moved, "reset", "-1", "f".repeat(28), "å %s")) {
        assertThat(live.open("shops?city=Oslo", garbage).next().name()).isEqualTo("reset");
      }
      assertThat(live.open("shops", id).next().name()).isEqualTo("reset");
      assertThat(live.open("twin?city=Oslo", id).next().name()).isEqualTo("reset");
      live.serve("--live shops=shops");
      assertThat(live.open("shops?city=Oslo", id).loaded().texts()).hasSize(3);
    }
  }

  /**
   * A column, a value for it in SQL, that as JSON, and a filter that must and one that must not
   * find it.
   */
  private static final String TYPES =
      """
      BIGINT | 9007199254740993 | "9007199254740993" | 9007199254740993.0 | 9007199254740992
      BIGINT | -9007199254740991 | -9007199254740991 | |
      NUMERIC(30, 2) | 1.00 | 1.0 | 1 | 1.004
      NUMERIC(30, 20) | 0.12345678901234567891 | "0.12345678901234567891" | |
      REAL | 0.1 | 0.1 | 0.1 | 0.2
      DOUBLE PRECISION | CAST('NaN' AS DOUBLE PRECISION) | "NaN" | |
      BOOLEAN | TRUE | true | true | false
      CHAR(4) | 'ab' | "ab  " | ab | a
      VARCHAR(3) | 'a''b' | "a'b" | a'b | a'b' OR '1'='1
      VARCHAR(9) | '\\N' | "\\\\N" | \\\\N | \\N
      VARCHAR(9) | '' | "" | ~ | x
      VARCHAR(20) | CONCAT('å', CHR(10), CHR(10), 'id: 1', CHR(13)) | "å\\n\\nid: 1\\r" | |
      DATE | DATE '2024-02-29' | "2024-02-29" | 2024-02-29 | 2024-03-01
      TIME | TIME '10:00:00' | "10:00:00" | 10:00:00.0 | 10:00:00.2
      TIMESTAMP(0) | TIMESTAMP '2024-01-02 03:04:00' | "2024-01-02T03:04:00" | 2024-01-02T03:04:00 | 2024-01-02 03:04:00.1
      TIMESTAMP WITH TIME ZONE | '2024-01-02 03:04:05+00' | "2024-01-02T03:04:05Z" | 2024-01-02T04:04:05+01:00 | 2024-01-02T03:04:05+01:00
      UUID | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11" | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 |
      BIGINT ARRAY | ARRAY[1, NULL, 9007199254740993] | [1,null,"9007199254740993"] | |
      """;

  private static final String H2_TYPES =
      """
      VARCHAR_IGNORECASE(9) | 'Oslo' | "Oslo" | OSLO | Osl
      ENUM('sad', 'glad') | 'glad' | "glad" | glad | sad
      VARBINARY(9) | X'00ff' | "AP8=" | |
      JSON | JSON '{"a": [1.5, 12345678901234567890]}' | {"a":[1.5,"12345678901234567890"]} | |
      ROW(a INT, b VARCHAR(9)) | ROW(NULL, NULL) | [null,null] | | \\N
      CLOB | 'long' | "long" | long | short
      """;

  private static final String POSTGRES_TYPES =
      """
      text COLLATE blind | 'Oslo' | "Oslo" | OSLO | Osl
      "Mood" | 'glad' | "glad" | glad | sad
      bytea | '\\x00ff' | "AP8=" | |
      json | E'{"a":\\n[1.5, 12345678901234567890]}' | {"a":[1.5,"12345678901234567890"]} | |
      pair | ROW(NULL, NULL) | "(,)" | | \\N
      jsonb | '{"a": 1}' | {"a":1} | {"a":1.0} | {}
      timestamp | 'infinity' | "infinity" | infinity | today
      interval | '1 day' | "1 day" | 24 hours | 1 hour
      """;

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void valuesAreTypedAndFiltersCompareAsTheDatabaseDoes(Deployment deployment) throws Exception {
    List<String[]> types =
        (TYPES + (deployment.isPostgres() ? POSTGRES_TYPES : H2_TYPES))
            .lines()
            .map(line -> line.split(" ?\\| ?", -1))
            .toList();
    StringJoiner columns = new StringJoiner(", ", "CREATE TABLE t(_op INT, ", ")");
    StringJoiner values = new StringJoiner(", ", "INSERT INTO t VALUES (0, ", ")");
    StringJoiner json = new StringJoiner(",", "{\"_op\":0,", "}");
    StringJoiner meets = new StringJoiner("&", "t?", "&_op=0");
    List<String> misses = new ArrayList<>();
    for (String[] type : types) {
      String name = "k" + types.indexOf(type);
      columns.add(name + " " + type[0]);
      values.add(type[1]);
      json.add("\"" + name + "\":" + type[2]);
      if (!type[3].isEmpty()) {
        meets.add(name + "=" + URLEncoder.encode(type[3].replace("~", ""), UTF_8));
      }
      if (!type[4].isEmpty()) {
        misses.add("t?" + name + "=" + URLEncoder.encode(type[4], UTF_8));
      }
    }
    try (LiveServer live = new LiveServer(deployment)) {
      if (deployment.isPostgres()) {
        live.db.run(
            BLIND,
            "CREATE TYPE \"Mood\" AS ENUM ('sad', 'glad')",
            "CREATE TYPE pair AS (a int, b text)");
      }
      live.db.run(columns.toString(), values.toString());
      live.serve("--live t=t");
      LiveCopy meeting = live.open(meets.toString());
      Map<String, LiveCopy> missing = new LinkedHashMap<>();
      for (String miss : misses) {
        missing.put(miss, live.open(miss));
      }
      assertThat(meeting.loaded().rows()).map(JsonNode::toString).containsExactly(json.toString());
      for (String miss : misses) {
        assertThat(missing.get(miss).loaded().rows()).as(miss).isEmpty();
      }
      live.db.run(values.toString());
      meeting.through("transaction");
      assertThat(meeting.rows())
          .map(JsonNode::toString)
          .containsExactly(json.toString(), json.toString());

      for (Map.Entry<String, String> bad :
          Map.of(
                  "nope=1", "There is no column 'nope'; the columns are _op, k0, k1",
                  "k0=one", "'one' is no value of that",
                  "k0=1.5", "'1.5' is no value of that",
                  "k0=", "'' is no value of that; write \\N for NULL",
                  "k12=2023-02-29", "Column 'k12' has type",
                  "k19=mad", "'mad' is no value of that",
                  "k20=AP8", "takes no filter",
                  "k21=1", "takes no filter",
                  "k0=1&K0=2", "given twice",
                  "k8=%ff", "not URL-encoded UTF-8")
              .entrySet()) {
        Pull refusal = Pull.get(live.url("/live/t?" + bad.getKey()));
        assertThat(refusal.status() + " " + refusal.body())
            .startsWith("400 ")
            .contains(bad.getValue());
      }

      live.db.run("REPAIR SOURCE t");
      for (String miss : misses) {
        assertThat(missing.get(miss).next().name()).as(miss).isEqualTo("reset");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("io.logwake.consumers.LiveServer#h2OrAll")
  void aStreamOutlivesSchemaChangesAndLostConnections(Deployment deployment) throws Exception {
    String view =
        "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT city, %s FROM shops GROUP BY city";
    try (LiveServer live =
        new LiveServer(
            deployment, SHOPS, "INSERT INTO shops VALUES (1, 'Oslo', 3), (2, 'Bern', 4)")) {
      Client db = live.db;
      db.run(
          "CREATE TABLE t(id INT CONSTRAINT t_key PRIMARY KEY, a INT, b INT)",
          "INSERT INTO t VALUES (1, 2, 3)",
          view.formatted("COUNT(*) AS n"));
      live.serve("--live t=t --live v=v");
      LiveCopy table = live.open("t").loaded();
      LiveCopy filtered = live.open("t?b=3").loaded();
      for (String change :
          List.of(
              "ALTER TABLE t DROP COLUMN b; ALTER TABLE t ADD COLUMN b INT",
              "ALTER TABLE t ADD COLUMN c INT DEFAULT 7",
              "ALTER TABLE t DROP COLUMN b",
              "ALTER TABLE t DROP CONSTRAINT t_key; INSERT INTO t SELECT * FROM t")) {
        db.run(change);
        table.reach(db, "SELECT * FROM t");
      }
      assertThat(filtered.through("refused").data().get("reason").asText())
          .contains("no column 'b'");
      table.close();

      LiveCopy cities = live.open("v").loaded();
      db.run(view.formatted("SUM(staff) AS staff, COUNT(*) AS n"));
      cities.reach(db, "SELECT * FROM v");
      db.run("DROP MATERIALIZED VIEW v CASCADE");
      cities.through("unavailable");
      LiveCopy late = live.open("v?city=Oslo");
      assertThat(late.next().name()).isEqualTo("unavailable");
      db.run(view.formatted("MAX(id) AS id"));
      cities.reach(db, "SELECT * FROM v");
      assertThat(late.loaded().texts()).containsExactly("Oslo,1");

      db.run(
          deployment.isPostgres()
              ? "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()"
              : "SELECT ABORT_SESSION(session_id) FROM information_schema.sessions WHERE session_id <> SESSION_ID()");
      db.run("INSERT INTO shops VALUES (3, 'Riga', 1)");
      cities.through("unavailable");
      cities.reach(db, "SELECT * FROM v");
    }
  }

  @ParameterizedTest
  @MethodSource("io.logwake.consumers.LiveServer#postgresOrAll")
  void aUserNeedsOnlyToReadTheSource(Deployment deployment) throws Exception {
    try (LiveServer live =
        new LiveServer(deployment, SHOPS, "CREATE TABLE secret(id INT)", "WATCH secret")) {
      live.database.createUser("viewer");
      live.db.run("GRANT SELECT ON shops TO viewer", "INSERT INTO shops VALUES (1, 'Oslo', 3)");
      String url =
          live.database.url().replaceFirst("user=\\w+&password=[^&]+", "ApplicationName=live");
      Map<String, String> password = Map.of("LOGWAKE_PASSWORD", "viewer");
      live.serve(password, url, "--user viewer --live s=secret");
      assertThat(live.running().code()).isOne();
      assertThat(live.running().said()).contains("42501");

      live.serve(password, url, "--user viewer --live shops=shops");
      LiveCopy copy = live.open("shops?city=Oslo").loaded();
      live.db.run("INSERT INTO shops VALUES (2, 'Oslo', 1)");
      copy.reach(live.db, "SELECT * FROM shops");
      live.db.run("REVOKE SELECT ON shops FROM viewer");
      assertThat(copy.through("unavailable").data().toString()).contains("42501");
    }
  }

  @ParameterizedTest
  @MethodSource("io.logwake.consumers.LiveServer#h2OrAll")
  void filtersFollowACollation(Deployment deployment) throws Exception {
    try (LiveServer live = new LiveServer(deployment)) {
      live.db.run(
          deployment.isPostgres() ? BLIND : "SET COLLATION ENGLISH STRENGTH SECONDARY",
          SHOPS,
          "INSERT INTO shops VALUES (1, 'Oslo', 1)");
      live.serve("--live shops=shops");
      List<LiveCopy> copies =
          List.of(live.open("shops?city=OSLO").loaded(), live.open("shops?city=oslo").loaded());
      if (deployment.isPostgres()) {
        live.db.run("ALTER TABLE shops ALTER city TYPE varchar(20) COLLATE blind");
      }
      for (int id = 2; id < 4; id++) {
        live.db.run("INSERT INTO shops VALUES (" + id + ", 'osLO', 1)");
        for (LiveCopy copy : copies) {
          copy.reach(live.db, "SELECT * FROM shops");
        }
      }
    }
  }

  /** The first block of the page, and the events that its comments show. */
  @Test
  void theManualsExampleGivesWhatItShows(@TempDir Path folder) throws Exception {
    List<String> lines =
        Manual.block("docs/reference/live", "sh")
            .replace("./shop", folder + "/shop")
            .lines()
            .toList();
    try (Running sql = new Running(words(lines.get(0)))) {
      assertThat(sql.code()).as(sql.said()).isZero();
    }
    try (Running server = new Running(words(lines.get(1).replace("8080", "0").replace(" &", "")));
        LiveCopy copy =
            new LiveCopy(
                words(lines.get(2))[1].replace("http://127.0.0.1:8080", server.address()))) {
      List<String> events = new ArrayList<>();
      for (LiveCopy.Event event : List.of(copy.next(), copy.next())) {
        events.addAll(List.of("# event: " + event.name(), "# data: " + event.data()));
      }
      assertThat(lines).filteredOn(line -> line.matches("# (event|data).*")).isEqualTo(events);
    }
  }

  private static String[] words(String command) {
    return Pattern.compile("\"([^\"]*)\"|(\\S+)")
        .matcher(command)
        .results()
        .skip(1)
        .map(word -> requireNonNullElse(word.group(1), word.group(2)))
        .toArray(String[]::new);
  }
}
