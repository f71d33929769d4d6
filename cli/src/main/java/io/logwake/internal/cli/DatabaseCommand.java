package io.logwake.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.logwake.api.ConnectionSource;
import io.logwake.internal.cli.output.PasswordFilter;
import io.logwake.internal.cli.output.StandardError;
import io.logwake.internal.cli.output.StandardOutput;
import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.connectors.db.DatabaseAdapter;
import io.logwake.internal.connectors.db.DatabaseLogin;
import io.logwake.internal.connectors.db.LoginRules;
import io.logwake.internal.sql.SqlState;
import java.io.Console;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What every command has: its process, and the options that name a database. */
abstract class DatabaseCommand implements Callable<Integer> {
  /** The kind of database that needs no URL. */
  static final LoginRules.Embedded EMBEDDED =
      DatabaseAdapter.all().stream()
          .map(DatabaseAdapter::logins)
          .filter(LoginRules.Embedded.class::isInstance)
          .map(LoginRules.Embedded.class::cast)
          .findFirst()
          .orElseThrow();

  final ProcessEnvironment environment;
  final StandardOutput out;
  final StandardError messages;

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "JDBC URL of H2 or PostgreSQL, with or without logwake: (default: the file logwake.mv.db in the current folder; for demo, a database in memory).")
  @Nullable String url;

  @Option(
      names = "--user",
      paramLabel = "USER",
      description = "Database user. The password comes from LOGWAKE_PASSWORD or a prompt.")
  @Nullable String user;

  DatabaseCommand(ProcessEnvironment environment) {
    this.environment = environment;
    out = environment.out();
    messages = environment.messages();
  }

  ParameterException wrong(String message) {
    return new ParameterException(spec.commandLine(), message);
  }

  void requirePort(String option, int port) {
    if (port < 0 || port > 0xFFFF) {
      throw wrong(option + " must be from 0 to 65535");
    }
  }

  /** The database that the options name. It may ask for the password. */
  DatabaseLogin database() throws SQLException {
    return database(EMBEDDED.fileUrl(user != null));
  }

  DatabaseLogin database(String defaultUrl) throws SQLException {
    return database("--url", requireNonNullElse(url, defaultUrl), user, "LOGWAKE_PASSWORD");
  }

  /** The same for the URL of any option, with the variable that holds its password. */
  DatabaseLogin database(String option, String given, @Nullable String user, String variable)
      throws SQLException {
    Properties credentials = new Properties();
    String password = environment.variables().get(variable);
    if (user != null) {
      credentials.setProperty("user", user);
      Console console = environment.console();
      if (password == null && console != null && !PasswordFilter.inUrl(given)) {
        char[] typed = console.readPassword("Password for %s: ", user);
        if (typed == null) {
          throw SqlState.CANNOT_CONNECT.error(
              "No password was typed; type one, or set " + variable);
        }
        password = new String(typed);
      }
    }
    if (password != null && !PasswordFilter.inUrl(given)) {
      messages.passwords().add(password);
      credentials.setProperty("password", password);
    }
    if (!given.startsWith("jdbc:")) {
      throw SqlState.CANNOT_CONNECT.error(
          option + " needs a JDBC URL, such as jdbc:h2:./shop or jdbc:postgresql://localhost/shop");
    }
    return new DatabaseLogin(given, credentials);
  }

  /** Connects to a database that must be there already. */
  static ConnectionSource existing(DatabaseLogin database) {
    return () -> {
      try {
        return database.openExisting();
      } catch (SQLException e) {
        String missing = database.rules().missingDatabase(e);
        String remedy = "; check --url, or create the database with logwake sql";
        throw missing == null ? e : new SQLException(missing + remedy, e.getSQLState(), e);
      }
    };
  }

  /** A sentence, after a space, for a user who may have forgotten --url or be in another folder. */
  String whichDatabase() throws IOException {
    return url == null ? " Without --url, the database is " + EMBEDDED.file() + "." : "";
  }

  /** Whether Logwake has ever been used in the database; if not, the user is told. */
  boolean usesLogwake(Connection connection) throws SQLException, IOException {
    try (ResultSet schemas = connection.getMetaData().getSchemas()) {
      while (schemas.next()) {
        if ("logwake".equalsIgnoreCase(schemas.getString("TABLE_SCHEM"))) {
          return true;
        }
      }
    }
    out.line(
        "This database has no schema logwake: nothing is captured, and there are no views."
            + whichDatabase());
    out.flush();
    return false;
  }
}
