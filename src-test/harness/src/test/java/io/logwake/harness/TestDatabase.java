package io.logwake.harness;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** An empty database of one test's own. Closing it closes its clients and deletes it. */
public final class TestDatabase implements AutoCloseable {
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final Deployment deployment;
  private final Host host;
  private final List<Client> clients = Collections.synchronizedList(new ArrayList<>());

  public TestDatabase() {
    this(Deployment.MEMORY);
  }

  public TestDatabase(Deployment deployment) {
    this(deployment, "");
  }

  /** {@code options} is appended to the URL: {@code ;MODE=MySQL}, or {@code &autosave=always}. */
  public TestDatabase(Deployment deployment, String options) {
    this(deployment, options, false);
  }

  private TestDatabase(Deployment deployment, String options, boolean installed) {
    this.deployment = deployment;
    String name = "test" + NAMES.incrementAndGet();
    try {
      host =
          deployment.isPostgres()
              ? new PostgresHost(name, deployment, options, installed)
              : new H2Host(name, deployment, options);
    } catch (IOException | SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * For a test to which it does not matter who installs Logwake, or when. On PostgreSQL, where that
   * is slow, it has been done, unless {@code -Dpostgres.fresh} is given.
   */
  public static TestDatabase installed(Deployment deployment) {
    return new TestDatabase(deployment, "", !Boolean.getBoolean("postgres.fresh"));
  }

  /** A database in which statements wait for locks as long as a test runs, as PostgreSQL's do. */
  public static TestDatabase patient(Deployment deployment) {
    return new TestDatabase(deployment, deployment.isPostgres() ? "" : ";LOCK_TIMEOUT=600000");
  }

  public boolean isPostgres() {
    return deployment.isPostgres();
  }

  /** The URL for the database's own driver. It holds the owner's login. */
  public String plainUrl() {
    return host.url();
  }

  public String url() {
    return plainUrl().replaceFirst("jdbc:", "jdbc:logwake:");
  }

  /** A new connection through Logwake. */
  public Client connect() throws SQLException {
    return connect(url(), "", "");
  }

  /** A new connection through Logwake, which the caller closes. */
  public Connection open() throws SQLException {
    return host.connect(url(), "", "");
  }

  /** A new connection of the database's own driver. */
  public Client connectPlain() throws SQLException {
    return connect(plainUrl(), "", "");
  }

  /** An empty {@code user} is the owner. */
  public Client connect(String toUrl, String user, String password) throws SQLException {
    return keep(host.connect(toUrl, user, password));
  }

  /** A new connection of the database's own driver, with every right: on PostgreSQL a superuser. */
  public Client connectAdministrator() throws SQLException {
    return keep(host.administer());
  }

  /** Creates a user who has no right, and whose password is its name. It ends with the database. */
  public void createUser(String name) throws SQLException {
    host.createUser(name);
  }

  private Client keep(Connection connection) {
    Client client = new Client(connection);
    clients.add(client);
    return client;
  }

  /** Closes every connection, which closes an H2 file database and discards one in memory. */
  public void disconnect() throws SQLException {
    for (Client client : List.copyOf(clients)) {
      client.close();
    }
    clients.clear();
  }

  @Override
  public void close() throws SQLException, IOException {
    try (host) {
      disconnect();
    }
  }
}
