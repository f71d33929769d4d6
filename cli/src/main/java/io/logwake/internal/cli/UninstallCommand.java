package io.logwake.internal.cli;

import io.logwake.internal.cli.output.Output;
import io.logwake.internal.cli.process.Environment;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code logwake uninstall}. */
@Command(
    name = "uninstall",
    description =
        "Remove every Logwake object: views, change tables, bookmarks, the log and the triggers.")
final class UninstallCommand implements Callable<Integer> {
  private final Environment environment;
  @Mixin ConnectionOptions options = new ConnectionOptions();

  UninstallCommand(Environment environment) {
    this.environment = environment;
  }

  @Override
  public Integer call() throws SQLException, IOException {
    Output out = environment.out();
    try (Connection connection = options.database(environment).openExisting();
        Statement statement = connection.createStatement()) {
      if (Database.usesLogwake(connection, out)) {
        // This fails in a schema of that name that is the user's own, which must stay.
        String contents = contents(statement);
        statement.execute("DROP SCHEMA logwake CASCADE");
        out.line("Removed Logwake, with " + contents + ".");
        out.flush();
      }
    }
    return 0;
  }

  private static String contents(Statement statement) throws SQLException {
    try (ResultSet row =
        statement.executeQuery(
            "SELECT (SELECT COUNT(*) FROM logwake.view_def WHERE phase = 'ACTIVE'), COUNT(*) FILTER (WHERE kind = 'CHANGE_TABLE'), COUNT(*) FILTER (WHERE kind = 'BOOKMARK') FROM logwake.holder")) {
      row.next();
      return count(row.getInt(1), "view")
          + ", "
          + count(row.getInt(2), "change table")
          + " and "
          + count(row.getInt(3), "bookmark");
    }
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
