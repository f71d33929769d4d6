package io.logwake.internal.cli;

import io.logwake.internal.cli.output.OutputFormat;
import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.cli.script.ProgressPrinter;
import io.logwake.internal.cli.script.ScriptReader;
import io.logwake.internal.cli.script.StatementRunner;
import io.logwake.internal.cli.shell.Shell;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** {@code logwake sql}. */
@Command(
    name = "sql",
    description = "Run scripts, or open a shell. Without -f or -c it reads standard input.")
final class SqlCommand extends DatabaseCommand {
  /** What Java puts in an argument for bytes that are not text in the locale. */
  private static final char UNDECODED = 0xFFFD;

  private static final String NO_TABLE_AT_ALL = "42S04";

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "A script to run; - is standard input.")
  List<String> files = new ArrayList<>();

  @Option(
      names = {"-c", "--command"},
      paramLabel = "SQL",
      description = "Statements to run. Each -f and -c runs in the order given.")
  List<String> commands = new ArrayList<>();

  @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), csv or json.")
  OutputFormat format = OutputFormat.TABLE;

  SqlCommand(ProcessEnvironment environment) {
    super(environment);
  }

  @Override
  public Integer call() throws SQLException, IOException {
    checkInputs();
    try (Connection connection = database().open()) {
      StatementRunner runner = new StatementRunner(connection, format, out, messages);
      runner.showProgress(new ProgressPrinter(database()::open, messages, Duration.ofSeconds(2)));
      if (!files.isEmpty() || !commands.isEmpty()) {
        runInOrder(runner);
      } else if (environment.console() == null) {
        runFile(runner, "-");
      } else {
        if (url == null) {
          messages.say(whichDatabase().strip());
        }
        new Shell(connection, runner, messages, history()).run();
      }
    } catch (SQLException e) {
      throw NO_TABLE_AT_ALL.equals(e.getSQLState())
          ? new SQLException(e.getMessage() + whichDatabase(), NO_TABLE_AT_ALL, e)
          : e;
    }
    return 0;
  }

  /** Before connecting, so that a typing mistake runs nothing and creates no database. */
  private void checkInputs() throws IOException, SQLException {
    for (String file : files) {
      Path path = Path.of(file);
      if (!file.equals("-") && (!Files.isReadable(path) || Files.isDirectory(path))) {
        String cause =
            Files.isDirectory(path)
                ? "it is a folder"
                : Files.exists(path) ? "permission denied" : "there is no such file";
        throw new IOException("Cannot read " + file + ": " + cause);
      }
    }
    if (commands.stream().anyMatch(sql -> sql.indexOf(UNDECODED) >= 0)) {
      throw new SQLException(
          "-c holds bytes that are not text in this locale; use a UTF-8 locale, or -f", "22021");
    }
  }

  private void runInOrder(StatementRunner runner) throws SQLException, IOException {
    Iterator<String> file = files.iterator();
    Iterator<String> command = commands.iterator();
    for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
      if (option.shortestName().equals("-f")) {
        runFile(runner, file.next());
      } else if (option.shortestName().equals("-c")) {
        runner.run(ScriptReader.of(command.next()), "-c");
      }
    }
  }

  private void runFile(StatementRunner runner, String file) throws SQLException, IOException {
    if (file.equals("-")) {
      runner.run(new ScriptReader(environment.in()), "standard input");
    } else {
      try (InputStream in = new FileInputStream(file)) {
        runner.run(new ScriptReader(in), file);
      }
    }
  }

  private Path history() {
    String chosen = environment.variables().get("LOGWAKE_HISTORY");
    String home = environment.variables().getOrDefault("HOME", System.getProperty("user.home"));
    return chosen == null || chosen.isEmpty() ? Path.of(home, ".logwake_history") : Path.of(chosen);
  }
}
