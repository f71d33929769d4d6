package io.logwake.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.cli.output.OutputFormat;
import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.cli.script.NameSyntax;
import io.logwake.internal.cli.tail.TailLoop;
import io.logwake.internal.connectors.db.DatabaseLogin;
import io.logwake.internal.db.DatabaseType;
import io.logwake.internal.db.DatabaseTypes;
import io.logwake.internal.sql.Syntax;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code logwake tail}. */
@Command(name = "tail", description = "Follow the changes of a table or view.")
final class TailCommand extends DatabaseCommand {

  @Parameters(
      paramLabel = "SOURCE",
      description = "A table or view, named as in SQL; '*' for all of a bookmark's sources.")
  String source = "";

  @Option(
      names = "--bookmark",
      paramLabel = "B",
      description = "Start after this bookmark, and move it past what has been written.")
  @Nullable String bookmark;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (default), csv, or json with one object per line.")
  OutputFormat format = OutputFormat.TABLE;

  @Option(names = "--once", description = "Print what is waiting, then exit.")
  boolean once;

  TailCommand(ProcessEnvironment environment) {
    super(environment);
  }

  @Override
  public Integer call() throws SQLException, IOException {
    checkNames();
    DatabaseLogin database = database().asText();
    TailLoop tail =
        new TailLoop(source, bookmark, format.stream(out), messages, environment.stop().get());
    if (!once) {
      tail.follow(existing(database));
      return 0;
    }
    try (Connection connection = existing(database).open()) {
      tail.drain(connection);
    }
    if (bookmark == null) {
      messages.say("A watch has no earlier changes to show; --bookmark keeps them between runs.");
    }
    return 0;
  }

  /** It goes by the URL, so that wrong usage shows before any connection is made. */
  private void checkNames() {
    Syntax syntax =
        DatabaseTypes.find(requireNonNullElse(url, EMBEDDED.memoryUrl("")))
            .map(DatabaseType::syntax)
            .orElse(Syntax.PLAIN);
    if (source.equals(TailLoop.ALL) && bookmark == null) {
      throw wrong("'*' stands for a bookmark's sources, so it needs --bookmark");
    }
    if (!source.equals(TailLoop.ALL) && !NameSyntax.isName(source, 2, syntax)) {
      throw wrong("SOURCE must be a name, as in orders or 'sales.\"Order Lines\"'");
    }
    if (bookmark != null && !NameSyntax.isName(bookmark, 1, syntax)) {
      throw wrong("--bookmark must be a name, as in billing or '\"Night Run\"'");
    }
  }
}
