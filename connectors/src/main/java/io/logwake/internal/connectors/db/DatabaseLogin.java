package io.logwake.internal.connectors.db;

import static java.util.Objects.requireNonNull;

import io.logwake.jdbc.LogwakeDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/** A database to connect to. It is no record, so that printing it shows no password. */
public final class DatabaseLogin {
  private final String url;
  private final Properties credentials;
  private final LoginRules rules;

  /** Takes a JDBC URL with or without {@code logwake:}. The driver refuses an unknown database. */
  public DatabaseLogin(String url, Properties credentials) {
    this.url = url.replaceFirst("^jdbc:(logwake:)?", "jdbc:logwake:");
    this.credentials = credentials;
    rules =
        DatabaseAdapter.all().stream()
            .filter(adapter -> this.url.startsWith("jdbc:logwake:" + adapter.subprotocol() + ":"))
            .map(DatabaseAdapter::logins)
            .findFirst()
            .orElse(new LoginRules() {});
  }

  public LoginRules rules() {
    return rules;
  }

  public boolean hasPassword() {
    return !credentials.getProperty("password", "").isEmpty();
  }

  /** The same database, with every value sent as text. */
  public DatabaseLogin asText() {
    return new DatabaseLogin(rules.asText(url), credentials);
  }

  /** Connects, which creates an embedded database that is missing. */
  public Connection open() throws SQLException {
    return connectLocal(credentials);
  }

  public Connection openExisting() throws SQLException {
    Properties properties = (Properties) credentials.clone();
    rules.requireExisting(url, properties);
    return connectLocal(properties);
  }

  private Connection connectLocal(Properties properties) throws SQLException {
    try {
      return connect(url, properties);
    } catch (SQLException e) {
      throw rules.explain(e);
    }
  }

  /** Connects a remote client, as the user whom it names and as no other. */
  public Connection openRemote(String user, String password) throws SQLException {
    if (rules.requiresRemotePassword() && (user.isEmpty() || password.isEmpty())) {
      throw new SQLException("Give the database's user and password", "28000");
    }
    // In a database's protocol, it could end the name and begin a setting.
    if (user.indexOf(0) >= 0) {
      throw new SQLException("A user's name cannot hold a NUL character", "28000");
    }
    Properties login = new Properties();
    login.setProperty("user", user);
    login.setProperty("password", password);
    rules.admitRemote(login);
    return connect(rules.withoutLogin(url), login);
  }

  /** In Kafka Connect, {@code DriverManager} looked for drivers before the plug-in was loaded. */
  private static Connection connect(String url, Properties properties) throws SQLException {
    return requireNonNull(new LogwakeDriver().connect(url, properties));
  }
}
