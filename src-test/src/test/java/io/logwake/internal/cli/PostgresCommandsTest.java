package io.logwake.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Polling;
import io.logwake.harness.Sessions;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import io.logwake.internal.cli.output.StandardError;
import io.logwake.internal.cli.output.StandardOutput;
import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.cli.process.StopRequest;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line on PostgreSQL. It is tested here, and not in its module, for the server. */
class PostgresCommandsTest {
  private static final String SCHEMA =
      """
      CREATE TABLE t(id INT PRIMARY KEY, ok BOOLEAN);
      CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) n FROM t;
      CREATE BOOKMARK b FOR t;
      INSERT INTO t VALUES (1, TRUE)""";

  @AutoClose private final TestDatabase database = new TestDatabase(Deployment.POSTGRES);
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final Map<String, String> variables = new HashMap<>();
  private final StopRequest stop = new StopRequest();
  private String url = database.plainUrl();

  @Test
  void aScriptIsReadAsTheServerReadsIt() {
    String script =
        """
        CREATE FUNCTION a() RETURNS TEXT LANGUAGE plpgsql AS $f$ BEGIN RETURN $$;$$; END $f$;
        CREATE FUNCTION b() RETURNS TEXT BEGIN ATOMIC SELECT 1; SELECT E'\\';'; END;
        SET standard_conforming_strings = off; SET escape_string_warning = off;
        SELECT a(), b(), '\\';' c, '{"k":1}'::jsonb ? 'k' d;
        SELECT missing""";
    assertThat(run("sql", "--format", "csv", "-c", script)).isEqualTo(1);
    assertThat(out().lines()).containsExactly("a,b,c,d", ";,';,';,TRUE");
    assertThat(err()).startsWith("error: -c, line 5: column").endsWith("[SQLSTATE 42703]\n");
  }

  @Test
  void adviceCanBeRunAndThenAnswersItsQuery(@TempDir Path folder) throws Exception {
    Client client = database.connect();
    client.run("CREATE TABLE sale(shop INT, cents INT)", "INSERT INTO sale VALUES (1, 5), (2, 7)");
    Path queries =
        Files.writeString(folder.resolve("q.sql"), "SELECT SUM(cents) FROM sale WHERE shop = $1");
    assertThat(run("advise", "-f", queries.toString())).as(err()).isZero();
    client.run(out());
    assertThat(client.number("SELECT SUM(cents) FROM sale WHERE shop = ?", 2)).isEqualTo(7);
    assertThat(client.number("SELECT rewrites FROM logwake.views")).isEqualTo(1);
  }

  @Test
  void valuesKeepTheirKindsInJson() {
    String query =
        """
        SELECT TRUE t, B'1' bit, '{"k":1}'::jsonb j, '{{1,2},{3,NULL}}'::int[] a, ARRAY[FALSE] f,
          '\\x00ff'::bytea b, 1.50 n, 'NaN'::numeric nan, 'infinity'::date d, NULL::bool z""";
    assertThat(run("sql", "--format", "json", "-c", query)).isZero();
    assertThat(out().replaceAll("\\s", ""))
        .isEqualTo(
            """
            [{"t":true,"bit":"1","j":{"k":1},"a":[[1,2],[3,null]],"f":[false],\
            "b":"00ff","n":1.50,"nan":"NaN","d":"infinity","z":null}]""");
  }

  @Test
  void tailStatusAndCheck() throws SQLException {
    assertThat(run("status")).isZero();
    assertThat(out()).contains("no schema logwake");
    assertThat(run("sql", "-c", SCHEMA)).isZero();
    assertThat(run("status")).isZero();
    assertThat(out()).containsSubsequence("Sources", "Views", "IMMEDIATE", "Bookmarks", "ACTIVE");

    assertThat(run("tail", "T", "--bookmark", "B", "--once", "--format", "json")).isZero();
    assertThat(out()).hasLineCount(1).contains("\"_op\":\"INSERT\",\"id\":1,\"ok\":true");
    assertThat(run("tail", "*", "--bookmark", "b", "--once", "--format", "json")).isZero();
    assertThat(out()).isEmpty();
    // H2 would take this for a quoted name.
    assertThat(run("tail", "`t; DROP TABLE t`", "--once")).isEqualTo(2);

    assertThat(run("check")).isZero();
    Client plain = database.connectPlain();
    plain.run("ALTER TABLE t DISABLE TRIGGER USER", "DELETE FROM t");
    Polling.await(() -> run("check") == 0);
    plain.run("SET logwake.keeping = on", "INSERT INTO v SELECT * FROM v", "RESET logwake.keeping");
    assertThat(run("check")).isEqualTo(1);
    assertThat(out()).contains("0 missing, 1 extra");
    plain.run("CREATE TABLE child() INHERITS (t)");
    assertThat(run("check")).isEqualTo(1);
    assertThat(out()).contains("a table inherits from it");
    assertThat(err()).contains("2 checks failed");
  }

  @Test
  void aTailGoesOnAfterTheServerHasEndedItsSession() throws Exception {
    assertThat(run("sql", "-c", SCHEMA)).isZero();
    Client plain = database.connectPlain();
    try (Threads threads = new Threads()) {
      threads.start(
          () -> assertThat(run("tail", "t", "--bookmark", "b", "--format", "json")).isZero());
      Polling.await(() -> out().contains("\"id\":1"));
      plain.run("INSERT INTO t VALUES (2)");
      Polling.await(() -> out().contains("\"id\":2"));

      plain.run("SELECT pg_terminate_backend(pid, 30000) FROM " + Sessions.OTHERS);
      plain.run("INSERT INTO t VALUES (3)");
      Polling.await(() -> "output, after " + err(), () -> out().contains("\"id\":3"));
      stop.request();
      threads.join();
    }
    assertThat(err()).contains("connecting again");
  }

  @Test
  void aTailWithoutABookmarkFailsWithItsSession() throws Exception {
    assertThat(run("sql", "-c", SCHEMA)).isZero();
    try (Running tail = new Running("tail", "t", "--url", url)) {
      Polling.await(() -> tail.said().contains("Watching"));
      database.connectPlain().run("INSERT INTO t VALUES (4711)");
      Polling.await(() -> "output, after " + tail.said(), () -> tail.said().contains("| 4711 |"));
      database
          .connectPlain()
          .run("SELECT pg_terminate_backend(pid, 30000) FROM " + Sessions.OTHERS);
      assertThat(tail.code()).isOne();
      assertThat(tail.said()).contains("later changes were not kept", "--bookmark");
    }
  }

  @Test
  void theDemoLeavesOnlySchemaLogwake() throws SQLException {
    assertThat(run("demo")).as(err()).isZero();
    assertThat(out()).contains("| UPDATE | Ada", "The view equals its query", "volumes |");
    assertThat(err()).isEmpty();
    Client client = database.connect();
    assertThat(client.rows("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'logwake%'"))
        .containsExactly("logwake");
    assertThat(
            client.rows(
                "SELECT name FROM logwake.sources UNION SELECT name FROM logwake.bookmarks"))
        .isEmpty();
  }

  @Test
  void passwordsAreTakenAndNeverShown() throws SQLException {
    database.createUser("guest");
    url = url.substring(0, url.indexOf('?'));
    variables.put("LOGWAKE_PASSWORD", "guest");
    assertThat(run("sql", "--user", "guest", "--format", "csv", "-c", "SELECT 1 one")).isZero();
    assertThat(out().lines()).containsExactly("one", "1");

    url += "?password=hunter2&connectTimeout=hunter2";
    assertThat(run("status", "--user", "guest")).isEqualTo(1);
    assertThat(err()).contains("connectTimeout").doesNotContain("hunter2");
  }

  private int run(String... arguments) {
    out.reset();
    err.reset();
    return Main.run(
        new ProcessEnvironment(
            InputStream.nullInputStream(),
            new StandardOutput(out),
            new StandardError(err),
            variables,
            null,
            () -> stop),
        Stream.concat(Stream.of(arguments), Stream.of("--url", url)).toArray(String[]::new));
  }

  private String out() {
    return out.toString(UTF_8);
  }

  private String err() {
    return err.toString(UTF_8);
  }
}
