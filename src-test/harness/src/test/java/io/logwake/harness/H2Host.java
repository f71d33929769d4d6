package io.logwake.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.h2.store.fs.FileUtils;
import org.h2.tools.Server;

/** An H2 database: in memory, in a folder of its own, or behind a server of its own. */
final class H2Host implements Host {
  private final Path folder;
  private final Server server;
  private final String url;

  H2Host(String name, Deployment deployment, String options) throws IOException, SQLException {
    boolean onDisk = deployment == Deployment.FILE || deployment == Deployment.AUTO_SERVER;
    folder = onDisk ? Files.createTempDirectory("logwake") : null;
    server =
        deployment == Deployment.TCP
            ? Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start()
            : null;
    url =
        "jdbc:h2:"
            + switch (deployment) {
              case FILE -> folder.resolve("db");
              case AUTO_SERVER -> folder.resolve("db") + ";AUTO_SERVER=TRUE";
              case TCP -> "tcp://127.0.0.1:" + server.getPort() + "/mem:" + name;
              default -> "mem:" + name;
            }
            + options;
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public Connection connect(String toUrl, String user, String password) throws SQLException {
    return DriverManager.getConnection(toUrl, user, password);
  }

  @Override
  public Connection administer() throws SQLException {
    return connect(url, "", "");
  }

  @Override
  public void createUser(String name) throws SQLException {
    try (Client administrator = new Client(administer())) {
      administrator.run("CREATE USER " + name + " PASSWORD '" + name + "'");
    }
  }

  @Override
  public void close() {
    if (server != null) {
      server.stop();
    }
    if (folder != null) {
      FileUtils.deleteRecursive(folder.toString(), true);
    }
  }
}
