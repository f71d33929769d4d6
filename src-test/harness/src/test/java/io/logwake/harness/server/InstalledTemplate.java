package io.logwake.harness.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Sessions;
import java.sql.DriverManager;
import java.sql.SQLException;

/**
 * A database on the shared server that holds schema {@code logwake} and nothing else. Copying it
 * takes a fraction of the time that installing does.
 */
public final class InstalledTemplate {
  private static final String NAME = "installed";
  private static final Once<String> CREATED = new Once<>(InstalledTemplate::create);

  private InstalledTemplate() {}

  /** Creates it at the first call. */
  public static String name() {
    return CREATED.get();
  }

  private static String create() throws SQLException {
    PostgresServer server = PostgresServer.shared();
    server.createDatabase(NAME);
    String url = server.ownerUrl(server.port(), NAME).replace("jdbc:", "jdbc:logwake:");
    try (Client owner = new Client(DriverManager.getConnection(url))) {
      owner.run(
          "CREATE TABLE t(n INT)", "CREATE BOOKMARK b FOR t", "DROP BOOKMARK b", "DROP TABLE t");
    }
    try (Client administrator = new Client(server.administer(NAME))) {
      administrator.await("SELECT pid FROM " + Sessions.OTHERS);
      assertThat(administrator.rows("SELECT id FROM logwake.source_def")).isEmpty();
      // Objects then get the names that they have in a new installation.
      administrator.run("UPDATE logwake.format SET last_id = 0");
    }
    return NAME;
  }
}
