package io.logwake.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.Polling;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import io.logwake.internal.cli.output.OutputFormat;
import io.logwake.internal.cli.output.StandardError;
import io.logwake.internal.cli.output.StandardOutput;
import io.logwake.internal.cli.script.ScriptReader;
import io.logwake.internal.cli.script.StatementRunner;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The command line reads PostgreSQL's results through a cursor, and scripts mean what they would
 * without one. {@code -Dall} takes each format and each kind of statement through a small heap.
 */
class LargeResultsTest {

  /** More rows than any fetch has, and more bytes than are held back. */
  private static final String MANY = "generate_series(1, 12000) x";

  @AutoClose private final TestDatabase database = TestDatabase.installed(Deployment.POSTGRES);
  private final Client other = database.connectPlain();
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final StatementRunner runner = runner(out);

  LargeResultsTest() throws SQLException {
    other.run("CREATE TABLE t(id INT PRIMARY KEY, note TEXT)");
  }

  private StatementRunner runner(OutputStream to) throws SQLException {
    return new StatementRunner(
        database.connect().connection(),
        OutputFormat.CSV,
        new StandardOutput(to),
        new StandardError(err));
  }

  private List<String> run(String script) throws SQLException, IOException {
    out.reset();
    runner.run(ScriptReader.of(script), "script");
    return out.toString(UTF_8).lines().toList();
  }

  private String failure(String script) {
    return catchThrowableOfType(SQLException.class, () -> run(script)).getSQLState();
  }

  /** The number of lines with {@code yyy} that a process with a heap of 32 MB prints. */
  private long inSmallHeap(String... arguments) throws IOException {
    ProcessBuilder command = Jvm.command(Main.class, List.of("-Xmx32m"), arguments);
    command.command().addAll(List.of("--url", database.plainUrl()));
    Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      long lines = process.inputReader(UTF_8).lines().filter(line -> line.contains("yyy")).count();
      assertThat(Polling.awaitExit(process)).isZero();
      return lines;
    } finally {
      process.destroyForcibly();
    }
  }

  static Stream<String> formats() {
    return Sample.ALL ? Stream.of("table", "csv", "json") : Stream.of("csv");
  }

  @ParameterizedTest
  @MethodSource("formats")
  void aResultMayBeSeveralTimesTheHeap(String format) throws Exception {
    String widening =
        "SELECT repeat('y', CASE WHEN x <= 100 THEN 3 ELSE 200000 END) FROM generate_series(1, 460) x";
    assertThat(inSmallHeap("sql", "--format", format, "-c", widening)).isEqualTo(460);
    if (Sample.ALL) {
      String wide = "SELECT repeat('y', 1000000) FROM generate_series(1, 100)";
      for (String script :
          List.of(
              wide,
              "BEGIN; " + wide + "; COMMIT",
              "PREPARE p AS " + wide + "; EXECUTE p",
              "DECLARE c CURSOR WITH HOLD FOR " + wide + "; FETCH ALL c",
              "INSERT INTO t SELECT generate_series(1, 100) RETURNING repeat('y', 1000000)")) {
        assertThat(inSmallHeap("sql", "--format", format, "-c", script)).as(script).isEqualTo(100);
      }
      String narrow = "SELECT x, 'yyy' FROM generate_series(1, 1000000) x";
      assertThat(inSmallHeap("sql", "--format", format, "-c", narrow)).isEqualTo(1_000_000);
      String columns =
          "SELECT 'yyy'" + ", x % 10".repeat(1000) + " FROM generate_series(1, 2000) x";
      assertThat(inSmallHeap("sql", "--format", format, "-c", columns)).isEqualTo(2000);

      run("CREATE BOOKMARK b FOR t");
      other.run("INSERT INTO t SELECT x, repeat('y', 50000) FROM generate_series(101, 2100) x");
      String changes = "SELECT * FROM CHANGES('t', 'b')";
      assertThat(inSmallHeap("sql", "--format", format, "-c", changes)).isEqualTo(2000);
      assertThat(inSmallHeap("tail", "t", "--bookmark", "b", "--once", "--format", format))
          .isEqualTo(2000);
    }
  }

  @Test
  void transactionsAreTheScriptsOwn() throws Exception {
    assertThat(run("BEGIN; INSERT INTO t SELECT x FROM " + MANY + " RETURNING id; TABLE t"))
        .hasSize(24_002);
    assertThat(other.number("SELECT COUNT(*) FROM t")).isZero();
    assertThat(failure("SELECT 1 / 0")).isEqualTo("22012");
    assertThat(failure("SELECT 1")).isEqualTo("25P02");
    assertThat(run("ROLLBACK; SELECT COUNT(*) FROM t")).containsExactly("count", "0");

    run(
        """
        SELECT 1; VACUUM t; SELECT 1; CALL logwake.maintain();
        SELECT 1; CREATE INDEX CONCURRENTLY ON t(note); SELECT 7 AS id INTO made""");
    assertThat(other.rows("TABLE made")).containsExactly("7");
    assertThat(err.toString(UTF_8)).isEmpty();

    assertThat(failure("SELECT 1 / (x - 5500) FROM " + MANY)).isEqualTo("22012");
    assertThat(out.toString(UTF_8)).isEmpty();
    run("INSERT INTO t VALUES (1)");
    assertThat(other.number("SELECT COUNT(*) FROM t")).isOne();
  }

  @Test
  void aWriteCommitsBeforeItsRowsArePrinted() throws Exception {
    other.run(
        "ALTER TABLE t ADD UNIQUE (note) DEFERRABLE INITIALLY DEFERRED",
        "CREATE FUNCTION add(n INT) RETURNS INT LANGUAGE sql AS 'INSERT INTO t VALUES (n) RETURNING id'",
        "CREATE FUNCTION say(n INT) RETURNS INT LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE 'row %', n; RETURN n; END$$",
        "CREATE FUNCTION late() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE 'at commit'; RETURN NULL; END$$",
        "CREATE CONSTRAINT TRIGGER late AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.id = -1) EXECUTE FUNCTION late()");
    String duplicate = "CASE WHEN x > 11998 THEN 'same' END";
    assertThat(failure("INSERT INTO t SELECT x, " + duplicate + " FROM " + MANY + " RETURNING *"))
        .isEqualTo("23505");
    assertThat(out.toString(UTF_8)).isEmpty();

    assertThat(run("SELECT CASE x WHEN 9000 THEN add(-1) + say(x) ELSE x END FROM " + MANY))
        .hasSize(12_001)
        .endsWith("11999", "12000");
    assertThat(other.rows("SELECT id FROM t")).containsExactly("-1");
    assertThat(err.toString(UTF_8).lines())
        .containsExactly("warning: row 9000", "warning: at commit");

    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    assertThatThrownBy(
            () ->
                runner(closed).run("INSERT INTO t SELECT x FROM " + MANY + " RETURNING *, 'long'"))
        .isInstanceOf(IOException.class);
    assertThat(other.number("SELECT COUNT(*) FROM t")).isEqualTo(12_001);
  }

  @Test
  void cancellingEndsALaterFetchAndUndoesTheStatement() throws Exception {
    String slow =
        "WITH w AS (INSERT INTO t VALUES (1) RETURNING id) SELECT id, pg_sleep(CASE x WHEN 9000 THEN 80 ELSE 0 END) FROM w, ";
    try (Threads threads = new Threads()) {
      threads.start(
          () -> assertThatThrownBy(() -> run(slow + MANY)).hasMessageContaining("user request"));
      other.await(
          "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'",
          "1");
      runner.cancel();
      threads.join();
    }
    assertThat(run("SELECT COUNT(*) FROM t")).containsExactly("count", "0");
  }

  @Test
  void changesAndViewsAreReadAsInAutoCommit() throws Exception {
    run(
        """
        CREATE MATERIALIZED VIEW v REFRESH ON READ AS SELECT SUM(id * 2) n FROM t;
        CREATE CHANGE TABLE history FOR t; CREATE BOOKMARK b FOR t; WATCH t""");
    try (Threads threads = new Threads()) {
      threads.start(
          () ->
              assertThat(run("SELECT id FROM CHANGES('t', 'b', wait_ms => 60000)"))
                  .hasSize(301)
                  .contains("300"));
      other.run("INSERT INTO t SELECT generate_series(1, 300)");
      threads.join();
    }
    assertThat(failure("SELECT 1 / (id - 300) FROM CHANGES('t')")).isEqualTo("22012");
    assertThat(run("SELECT id FROM CHANGES('t')")).hasSize(301);
    assertThat(run("SELECT id FROM CHANGES('t')")).containsExactly("id");
    assertThat(run("TABLE v")).containsExactly("n", "90300");

    other.run("ALTER TABLE t ADD COLUMN extra INT");
    assertThat(run("SELECT COUNT(extra) FROM history")).containsExactly("count", "0");
    assertThat(failure("SELECT missing FROM history")).isEqualTo("42703");
  }
}
