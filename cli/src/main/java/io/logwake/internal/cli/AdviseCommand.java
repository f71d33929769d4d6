package io.logwake.internal.cli;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.cli.script.ScriptReader;
import io.logwake.internal.db.DatabaseCatalog;
import io.logwake.internal.jdbc.LogwakeConnection;
import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.match.ViewProposal;
import io.logwake.internal.view.ViewAdvice;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code logwake advise}. Its output is a script. */
@Command(
    name = "advise",
    description =
        "Print, for each slow query, the view that would answer it and what writers would pay. It creates nothing.")
final class AdviseCommand extends DatabaseCommand {
  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "The queries, with a semicolon after each; - (default) is standard input.")
  String file = "-";

  /** The name of each view that has been printed, by its query. */
  private final Map<String, String> advised = new HashMap<>();

  AdviseCommand(ProcessEnvironment environment) {
    super(environment);
  }

  @Override
  public Integer call() throws SQLException, IOException {
    try (InputStream in = file.equals("-") ? environment.in() : new FileInputStream(file);
        Connection connection = existing(database()).open()) {
      LogwakeSession session = connection.unwrap(LogwakeConnection.class).session();
      ScriptReader queries = new ScriptReader(in);
      Syntax syntax = session.backend().metadata().naming().syntax();
      for (String query = queries.next(syntax); query != null; query = queries.next(syntax)) {
        out.line("-- The query on line " + queries.line() + ":");
        advise(session, query);
        out.line("");
        out.flush();
      }
    }
    return 0;
  }

  private void advise(LogwakeSession session, String query) throws SQLException, IOException {
    ViewAdvice advice;
    try {
      advice = session.alone(() -> ViewAdvice.of(session.backend(), query));
    } catch (SQLException e) {
      if (session.backend().sql().connection().isClosed()) {
        throw e;
      }
      comment("No view can answer it: " + e.getMessage());
      return;
    }
    ViewProposal view = advice.proposal();
    if (advised.containsKey(view.query())) {
      comment("View " + advised.get(view.query()) + " answers it too.");
      return;
    }
    String name = freeName(session);
    advised.put(view.query(), name);
    if (!view.added().isEmpty()) {
      comment(
          "It gets rows for every value of "
              + String.join(", ", view.added())
              + ", so it helps least if those are many.");
    }
    if (!advice.uncaptured().isEmpty()) {
      comment(
          "Writers of "
              + list(advice.uncaptured())
              + " would pay for capture: one more insert for each changed row, and no lock.");
    }
    if (!advice.captured().isEmpty()) {
      comment(
          "Writers of "
              + list(advice.captured())
              + " would pay nothing more, since they are captured already.");
    }
    comment(
        "As REFRESH IMMEDIATE, each commit would also keep the view"
            + (view.unindexed().isEmpty()
                ? "."
                : ", and scan a table unless you index "
                    + String.join(", ", view.unindexed())
                    + "."));
    out.line("CREATE MATERIALIZED VIEW " + name + " (" + String.join(", ", view.columns()) + ")");
    out.line("REFRESH ON READ ENABLE QUERY REWRITE AS");
    out.line(view.query() + ";");
  }

  private String freeName(LogwakeSession session) throws SQLException {
    DatabaseCatalog catalog = session.backend().metadata();
    for (int number = 1; ; number++) {
      String name = "advised_" + number;
      if (!advised.containsValue(name)
          && catalog.resolve(new Name(null, catalog.naming().fold(name))).isEmpty()) {
        return name;
      }
    }
  }

  private static String list(List<Name> names) {
    return names.stream().map(Name::toString).collect(joining(", "));
  }

  private void comment(String text) throws IOException {
    for (String line : text.lines().toList()) {
      out.line("-- " + line);
    }
  }
}
