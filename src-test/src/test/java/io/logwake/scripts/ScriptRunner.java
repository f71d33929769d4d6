package io.logwake.scripts;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs a case. After every statement, each view must equal its query, and each replay its source.
 */
final class ScriptRunner {
  private static final Pattern CREATES =
      Pattern.compile(
          "(?is)CREATE (TABLE|MATERIALIZED VIEW) (\"[^\"]+\"|[\\w.]+)(?: AS\\s(.*);)?.*");
  private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");

  private final TestDatabase database;
  private final ScriptCase script;
  private final Map<String, Client> clients = new HashMap<>();
  private final Map<String, String> variables = new HashMap<>();
  private final List<Replay> replays = new ArrayList<>();
  private final Client judge;

  ScriptRunner(TestDatabase database, ScriptCase script) throws SQLException {
    this.database = database;
    this.script = script;
    this.judge = database.connect();
  }

  void run() {
    for (ScriptCase.Line line : script.lines()) {
      try {
        run(line);
        verify();
      } catch (SQLException | AssertionError e) {
        throw new AssertionError(
            "Line " + line.number() + ": " + line.sql() + "\n" + e.getMessage(), e);
      }
    }
  }

  private void run(ScriptCase.Line line) throws SQLException {
    Client client = client(line.connection());
    String sql =
        VARIABLE
            .matcher(line.sql())
            .replaceAll(name -> variables.getOrDefault(name.group(1), name.group()));
    Map<String, String> expected = line.expectations();
    if (expected.containsKey("error")) {
      String[] error = expected.get("error").split(" ", 2);
      SQLException failure = client.failure(sql);
      assertThat(failure.getSQLState()).as(failure.toString()).isEqualTo(error[0]);
      assertThat(failure.getMessage()).containsIgnoringCase(error.length > 1 ? error[1] : "");
    } else if (expected.containsKey("eventually")) {
      client.await(sql, rows(expected.get("eventually")));
    } else {
      execute(client, sql, expected);
      follow(sql);
    }
  }

  private void execute(Client client, String sql, Map<String, String> expected)
      throws SQLException {
    try (Statement statement = client.connection().createStatement()) {
      boolean hasRows = statement.execute(sql);
      if (expected.containsKey("count")) {
        assertThat(statement.getUpdateCount()).isEqualTo(Integer.parseInt(expected.get("count")));
      }
      if (expected.containsKey("warning")) {
        String warning =
            statement.getWarnings() == null ? "none" : statement.getWarnings().getMessage();
        assertThat(warning).containsIgnoringCase(expected.get("warning"));
      }
      if (hasRows || expected.containsKey("expect") || expected.containsKey("ordered")) {
        check(statement.getResultSet(), expected);
      }
    }
  }

  /** The first row's values become variables, under their columns' names. */
  private void check(ResultSet result, Map<String, String> expected) throws SQLException {
    List<String> labels = new ArrayList<>();
    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
      labels.add(result.getMetaData().getColumnLabel(i));
    }
    List<List<String>> table = Cells.rows(result);
    for (int i = 0; i < labels.size() && !table.isEmpty(); i++) {
      variables.put(labels.get(i).toLowerCase(Locale.ROOT), table.get(0).get(i));
    }
    List<String> rows = table.stream().map(Cells::join).toList();
    if (expected.containsKey("columns")) {
      assertThat(String.join(",", labels)).isEqualToIgnoringCase(expected.get("columns"));
    }
    if (expected.containsKey("expect")) {
      assertThat(rows).containsExactlyInAnyOrder(rows(expected.get("expect")));
    }
    if (expected.containsKey("ordered")) {
      assertThat(rows).containsExactly(rows(expected.get("ordered")));
    }
  }

  private static String[] rows(String expected) {
    return expected.isEmpty() ? new String[0] : expected.split(";", -1);
  }

  private void follow(String sql) throws SQLException {
    Matcher creates = CREATES.matcher(sql);
    if (creates.matches() && script.followsAll()) {
      replays.add(Replay.follow(judge, creates.group(2), "replay_" + replays.size()));
      if (creates.group(3) != null && !creates.group(1).equalsIgnoreCase("TABLE")) {
        Oracle.verifyColumns(judge, creates.group(2), creates.group(3));
      }
    }
  }

  private void verify() throws SQLException {
    if (script.followsAll() && !replays.isEmpty()) {
      for (List<String> view : judge.table("SELECT schema_name, name, query FROM logwake.views")) {
        String name = '"' + view.get(0) + "\".\"" + view.get(1) + '"';
        Oracle.verify(judge, name, view.get(2));
        assertThat(judge.rows("CHECK MATERIALIZED VIEW " + name)).containsExactly("0,0");
      }
      for (Replay replay : replays) {
        replay.verify(judge, Oracle.fresh("SELECT * FROM " + replay.source()));
      }
    }
  }

  /** A name that starts with "plain" bypasses Logwake; one that ends with "guest" is user GUEST. */
  private Client client(String name) throws SQLException {
    if (!clients.containsKey(name)) {
      String url = name.startsWith("plain") ? database.plainUrl() : database.url();
      String user = name.endsWith("guest") ? "guest" : "";
      clients.put(name, database.connect(url, user, user));
    }
    return clients.get(name);
  }
}
