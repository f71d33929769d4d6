package io.logwake.harness;

import io.logwake.harness.server.InstalledTemplate;
import io.logwake.harness.server.PgBouncer;
import io.logwake.harness.server.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A database on this JVM's PostgreSQL server. Its owner is an ordinary role. */
final class PostgresHost implements Host {
  private static final int POOLED_CONNECTIONS = 3;

  private final PostgresServer server = PostgresServer.shared();
  private final List<String> users = new ArrayList<>();
  private final String name;
  private final String url;

  PostgresHost(String name, Deployment deployment, String options, boolean installed)
      throws SQLException {
    this.name = name;
    boolean pooled = deployment == Deployment.PGBOUNCER;
    int port = pooled ? PgBouncer.shared().port() : server.port();
    // PgBouncer before 1.21 cannot carry named prepared statements across transactions.
    url =
        server.ownerUrl(port, name)
            + (pooled ? "&prepareThreshold=0" : "")
            + System.getProperty("postgres.options", "")
            + options;
    if (installed) {
      server.copyDatabase(InstalledTemplate.name(), name);
    } else {
      server.createDatabase(name);
    }
    if (pooled) {
      fillPool(POOLED_CONNECTIONS);
    }
  }

  /** With several idle sessions to rotate among, no client keeps the same one by luck. */
  private void fillPool(int count) throws SQLException {
    if (count > 0) {
      try (Client client = new Client(connect(url, "", ""))) {
        client.run("BEGIN");
        fillPool(count - 1);
        client.run("COMMIT");
      }
    }
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public Connection connect(String toUrl, String user, String password) throws SQLException {
    // pgjdbc prefers the URL's login to the arguments, and the last in the URL to the others.
    return DriverManager.getConnection(
        user.isEmpty() ? toUrl : toUrl + "&user=" + user + "&password=" + password);
  }

  @Override
  public Connection administer() throws SQLException {
    return server.administer(name);
  }

  @Override
  public void createUser(String user) throws SQLException {
    server.run("CREATE ROLE " + user + " LOGIN PASSWORD '" + user + "'");
    users.add(user);
  }

  @Override
  public void close() throws SQLException {
    if (users.isEmpty()) {
      server.dropSoon(name);
    } else {
      server.drop(name);
    }
    for (String user : users) {
      server.run("DROP ROLE IF EXISTS " + user);
    }
  }
}
