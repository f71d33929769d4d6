package io.logwake.internal.connectors.db.h2;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.db.LoginRules;
import java.io.File;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** H2 takes settings after semicolons, and creates a database that is missing. */
final class H2LoginRules implements LoginRules.Embedded {
  private static final String NOT_FOUND = "90146";
  private static final String IN_USE = "90020";

  /** The server's own connection has applied these; most would need an administrator again. */
  private static final Pattern LOGIN =
      Pattern.compile(
          "(?is)\\s*(USER|PASSWORD|PASSWORD_HASH|AUTHREALM|IFEXISTS|INIT|TRACE_\\w+|DB_CLOSE_DELAY|CACHE_SIZE|WRITE_DELAY)\\s*=.*");

  @Override
  public String memoryUrl(String name) {
    return "jdbc:logwake:h2:mem:" + name;
  }

  /**
   * The first process to open it serves it to the others. H2's trace file would keep failed
   * statements, passwords and all, but only an administrator may turn it off, and a named user need
   * not be one.
   */
  @Override
  public String fileUrl(boolean namedUser) {
    return "jdbc:logwake:h2:./logwake;AUTO_SERVER=TRUE" + (namedUser ? "" : ";TRACE_LEVEL_FILE=0");
  }

  /** H2 follows a link that has the database's name, as one to the launcher may. */
  @Override
  public String file() throws IOException {
    return new File("logwake").getCanonicalPath() + ".mv.db";
  }

  /** H2 would serve a shared file on every interface. */
  @Override
  public void prepareProcess() {
    System.getProperties().putIfAbsent("h2.bindAddress", "127.0.0.1");
  }

  @Override
  public void requireExisting(String url, Properties properties) {
    if (!url.toUpperCase(Locale.ROOT).contains(";IFEXISTS=")) {
      properties.setProperty("IFEXISTS", "TRUE");
    }
  }

  @Override
  public SQLException explain(SQLException failure) {
    return IN_USE.equals(failure.getSQLState())
        ? new SQLException(
            "Another process has this H2 file open; stop that, or add ;AUTO_SERVER=TRUE to the URL of both, in quotes on a command line",
            IN_USE,
            failure)
        : failure;
  }

  /** The rest would blame a setting that the user never gave. */
  @Override
  public @Nullable String missingDatabase(SQLException failure) {
    return NOT_FOUND.equals(failure.getSQLState())
        ? String.valueOf(failure.getMessage()).replaceFirst("(?s), and IFEXISTS.*", "")
        : null;
  }

  @Override
  public String withoutLogin(String url) {
    return Stream.of(url.split("(?<!\\\\);", -1))
        .filter(LOGIN.asMatchPredicate().negate())
        .collect(joining(";"));
  }

  @Override
  public void admitRemote(Properties login) {
    login.setProperty("IFEXISTS", "TRUE");
  }
}
