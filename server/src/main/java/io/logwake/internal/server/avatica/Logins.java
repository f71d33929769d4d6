package io.logwake.internal.server.avatica;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Properties;
import java.util.regex.Pattern;

/** Connects a remote client to the server's database, as the user whom it names and as no other. */
public final class Logins {
  /** The most that PostgreSQL's driver may hold of one result. */
  static final int RESULT_MB = 64;

  private static final Pattern POSTGRES_LOGIN = Pattern.compile("(?is)(user|password)(=.*)?");

  /** The server's own connection has applied these; most would need an administrator again. */
  private static final Pattern H2_LOGIN =
      Pattern.compile(
          "(?is)\\s*(USER|PASSWORD|PASSWORD_HASH|AUTHREALM|IFEXISTS|INIT|TRACE_\\w+|DB_CLOSE_DELAY|CACHE_SIZE|WRITE_DELAY)\\s*=.*");

  private final boolean postgres;
  private final String url;

  /** Takes the server's own {@code jdbc:logwake:} URL, and leaves out any login that is in it. */
  public Logins(String own) {
    postgres = own.startsWith("jdbc:logwake:postgresql:");
    if (postgres) {
      String[] parts = own.split("\\?", 2);
      url =
          parts.length == 1
              ? own
              : parts[0] + "?" + without(parts[1].split("&", -1), POSTGRES_LOGIN, "&");
    } else {
      url = without(own.split("(?<!\\\\);", -1), H2_LOGIN, ";");
    }
  }

  private static String without(String[] settings, Pattern unwanted, String separator) {
    return Arrays.stream(settings)
        .filter(setting -> !unwanted.matcher(setting).matches())
        .collect(joining(separator));
  }

  Connection open(String user, String password) throws SQLException {
    // PostgreSQL's driver would fill in the server's system user, or a password from its .pgpass.
    if (postgres && (user.isEmpty() || password.isEmpty())) {
      throw new SQLException("Give the database's user and password", "28000");
    }
    // In PostgreSQL's protocol, it would end the name and begin a setting.
    if (user.indexOf(0) >= 0) {
      throw new SQLException("A user's name cannot hold a NUL character", "28000");
    }
    Properties properties = new Properties();
    properties.setProperty("user", user);
    properties.setProperty("password", password);
    if (postgres) {
      // The database may trust the server's address or certificate, which are not the client's.
      properties.setProperty("requireAuth", "password,md5,scram-sha-256");
      properties.setProperty("maxResultBuffer", RESULT_MB + "M");
      // Or a value's text would change once its statement has run a few times.
      properties.setProperty("binaryTransfer", "false");
    } else {
      properties.setProperty("IFEXISTS", "TRUE");
    }
    return DriverManager.getConnection(url, properties);
  }
}
