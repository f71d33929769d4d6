package io.logwake.harness.server;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;

/** This JVM's throw-away PgBouncer, in transaction mode, before its {@link PostgresServer}. */
public final class PgBouncer {
  private static final Once<PgBouncer> SHARED = new Once<>(PgBouncer::new);

  // Round robin hands a client another session for each transaction, as a busy pool does.
  private static final String SETTINGS =
      """
      [databases]
      * = host=127.0.0.1 port=%s auth_user=%s
      [pgbouncer]
      listen_addr = 127.0.0.1
      listen_port = %s
      unix_socket_dir =
      auth_type = scram-sha-256
      auth_file = users
      pool_mode = transaction
      server_round_robin = 1
      ignore_startup_parameters = extra_float_digits
      """;

  private final PostgresServer server = PostgresServer.shared();
  private final int port = Daemon.freePort();

  private PgBouncer() throws IOException, SQLException {
    Path program =
        Programs.find("pgbouncer")
            .orElseThrow(() -> new IOException("Install pgbouncer, or leave out -Ppgbouncer"));
    Daemon daemon = new Daemon("pgbouncer", false);
    String user = PostgresServer.SUPERUSER;
    daemon.write("users", "\"%s\" \"%s\"\n".formatted(user, server.superusersPassword()));
    Path settings = daemon.write("pgbouncer.ini", SETTINGS.formatted(server.port(), user, port));
    daemon.start("KILL", this::answers, program.toString(), settings.toString());
  }

  /** Starts it at the first call. */
  public static PgBouncer shared() {
    return SHARED.get();
  }

  private boolean answers() {
    try {
      DriverManager.getConnection(server.ownerUrl(port, "postgres")).close();
      return true;
    } catch (SQLException starting) {
      return false;
    }
  }

  public int port() {
    return port;
  }
}
