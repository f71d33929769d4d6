package io.logwake.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Polling;
import io.logwake.harness.server.PostgresServer;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Databases that subscribe to one that has Logwake, as docs/reference/postgresql.md sets them up.
 */
@Tag("psql")
class SubscribersTest {
  private final PostgresServer server = PostgresServer.logical(false);
  private final Client app;
  private final Client publisher;
  private final Client subscriber;
  @TempDir Path folder;

  SubscribersTest() throws SQLException {
    server.createDatabase("published");
    server.createDatabase("subscribing");
    app = logwake("published");
    publisher = new Client(server.administer("published"));
    subscriber = new Client(server.administer("subscribing"));
    Estate.create(app);
  }

  private Client logwake(String database) throws SQLException {
    return new Client(
        DriverManager.getConnection(
            server.ownerUrl(server.port(), database).replace("jdbc:", "jdbc:logwake:")));
  }

  @AfterEach
  void close() throws SQLException {
    subscriber.run("DROP SUBSCRIPTION IF EXISTS s");
    app.close();
    publisher.close();
    subscriber.close();
    server.drop("subscribing");
    server.drop("published");
  }

  private void subscribeAndWrite(String tables) throws SQLException {
    publisher.run(
        "CREATE PUBLICATION p FOR " + tables,
        "SELECT pg_create_logical_replication_slot('s', 'pgoutput')");
    subscriber.run(
        "CREATE SUBSCRIPTION s CONNECTION '%s' PUBLICATION p WITH (create_slot = false)"
            .formatted(server.connectionInfo("published")));
    subscriber.await("SELECT DISTINCT srsubstate FROM pg_subscription_rel", "r");
    Estate.write(app);
    app.run("UPDATE sale SET cents = 8 WHERE id = 2");
    subscriber.await("SELECT cents FROM sale WHERE id = 2", "8");
    Polling.awaitPassing(() -> Estate.verifyViews(subscriber));
  }

  @Test
  void oneWithoutLogwakeGetsTheViewsAsTables() throws Exception {
    Estate.shell(
        server,
        folder,
        "published",
        "subscribing",
        "pg_dump -Fc --schema-only --no-publications -N logwake -T history -f schema.dump;"
            + " pg_restore -l schema.dump | grep -v 'TRIGGER .* logwake_' > list; pg_restore -L list -d $SECOND schema.dump");
    subscribeAndWrite("TABLES IN SCHEMA public");
    assertThat(subscriber.rows("SELECT nspname FROM pg_namespace")).doesNotContain("logwake");
  }

  @Test
  void oneOfAllTablesIsACopyThatCanTakeOver() throws Exception {
    Estate.shell(
        server,
        folder,
        "published",
        "subscribing",
        "pg_dump -s | psql -qX -v ON_ERROR_STOP=1 -o /dev/null $SECOND");
    subscribeAndWrite("ALL TABLES");
    try (Client copy = logwake("subscribing")) {
      app.rows("SELECT * FROM CHANGES('sale', 'b')");
      copy.await("SELECT _op FROM CHANGES('sale', 'b') WHERE cents = 8", "UPDATE");
      subscriber.run("DROP SUBSCRIPTION s");
      Estate.verify(copy);
    }
  }
}
