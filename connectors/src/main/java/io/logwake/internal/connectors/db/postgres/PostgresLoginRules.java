package io.logwake.internal.connectors.db.postgres;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.db.LoginRules;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** PostgreSQL's driver takes settings in the URL's query. */
final class PostgresLoginRules implements LoginRules {
  /** The most that the driver may hold of one result for a remote client. */
  private static final int RESULT_MB = 64;

  private static final Pattern LOGIN = Pattern.compile("(?is)(user|password)(=.*)?");

  /** Held, since a logger that nothing refers to forgets its level. */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  /** The driver would log a malformed URL to standard error, password and all. */
  @Override
  public void prepareProcess() {
    DRIVER_LOG.setLevel(Level.OFF);
  }

  @Override
  public SQLException explain(SQLException failure) {
    return "28000".equals(failure.getSQLState())
        ? new SQLException(
            failure.getMessage() + "; check the user's name, which --user gives", "28000", failure)
        : failure;
  }

  /** Once a statement has run a few times, the driver would spell values in the JVM's time zone. */
  @Override
  public String asText(String url) {
    return url + (url.contains("?") ? "&" : "?") + "binaryTransfer=false&binaryTransferEnable=";
  }

  /** The driver would fill in the server's system user, or a password from its .pgpass. */
  @Override
  public boolean requiresRemotePassword() {
    return true;
  }

  @Override
  public String withoutLogin(String url) {
    String[] parts = url.split("\\?", 2);
    return parts.length == 1
        ? url
        : Stream.of(parts[1].split("&", -1))
            .filter(LOGIN.asMatchPredicate().negate())
            .collect(joining("&", parts[0] + "?", ""));
  }

  @Override
  public void admitRemote(Properties login) {
    // The database may trust the server's address or certificate, which are not the client's.
    login.setProperty("requireAuth", "password,md5,scram-sha-256");
    login.setProperty("maxResultBuffer", RESULT_MB + "M");
    // Or a value's text would change once its statement has run a few times.
    login.setProperty("binaryTransfer", "false");
  }

  @Override
  public SQLException explainToRemote(SQLException failure) {
    String limit =
        "A result has passed %s MB, which has ended the connection; turn autocommit off, so that results stream";
    return String.valueOf(failure.getMessage()).startsWith("Result set exceeded maxResultBuffer")
        ? SqlState.LIMIT.error(limit.formatted(RESULT_MB))
        : failure;
  }
}
