package io.logwake.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.h2.tools.Server;

/** An empty database of one test's own. Closing it closes its clients and deletes it. */
public final class TestDatabase implements AutoCloseable {
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final Path folder;
  private final Server server;
  private final String url;
  private final List<Client> clients = Collections.synchronizedList(new ArrayList<>());

  public TestDatabase() {
    this(Deployment.MEMORY, "");
  }

  /** {@code options} is appended to the URL, as in {@code ;MODE=MySQL}. */
  public TestDatabase(Deployment deployment, String options) {
    try {
      boolean onDisk = deployment == Deployment.FILE || deployment == Deployment.AUTO_SERVER;
      folder = onDisk ? Files.createTempDirectory("logwake") : null;
      server =
          deployment == Deployment.TCP
              ? Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start()
              : null;
    } catch (IOException | SQLException e) {
      throw new IllegalStateException(e);
    }
    String memory = "mem:test" + NAMES.incrementAndGet();
    url =
        "jdbc:h2:"
            + switch (deployment) {
              case MEMORY -> memory;
              case FILE -> folder.resolve("db");
              case AUTO_SERVER -> folder.resolve("db") + ";AUTO_SERVER=TRUE";
              case TCP -> "tcp://127.0.0.1:" + server.getPort() + "/" + memory;
            }
            + options;
  }

  public String plainUrl() {
    return url;
  }

  public String url() {
    return url.replaceFirst("jdbc:", "jdbc:logwake:");
  }

  /** A new connection through Logwake. */
  public Client connect() throws SQLException {
    return connect(url(), "", "");
  }

  /** A new connection of the database's own driver. */
  public Client connectPlain() throws SQLException {
    return connect(url, "", "");
  }

  public Client connect(String toUrl, String user, String password) throws SQLException {
    Client client = new Client(DriverManager.getConnection(toUrl, user, password));
    clients.add(client);
    return client;
  }

  /** Closes every connection, which closes a file database and discards one in memory. */
  public void disconnect() throws SQLException {
    for (Client client : List.copyOf(clients)) {
      client.close();
    }
    clients.clear();
  }

  @Override
  public void close() throws SQLException, IOException {
    disconnect();
    if (server != null) {
      server.stop();
    }
    if (folder != null) {
      org.h2.store.fs.FileUtils.deleteRecursive(folder.toString(), true);
    }
  }
}
