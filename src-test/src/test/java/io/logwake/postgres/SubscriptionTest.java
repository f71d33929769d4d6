package io.logwake.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import io.logwake.harness.Replay;
import io.logwake.harness.Sample;
import io.logwake.harness.server.PostgresServer;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tables that a logical-replication subscription fills. The machine's PostgreSQL may be 15, whose
 * worker can defer triggers; the embedded one is newer, and cannot.
 */
@ParameterizedClass
@MethodSource("variants")
class SubscriptionTest {
  private static final String TABLES =
      "CREATE TABLE shop(id INT PRIMARY KEY, city TEXT); CREATE TABLE sale(id INT PRIMARY KEY, shop INT, cents INT)";
  private static final String PARTITIONS =
      " PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF sale FOR VALUES FROM (0) TO (10);"
          + " CREATE TABLE high(cents INT, shop INT, id INT NOT NULL); ALTER TABLE sale ATTACH PARTITION high DEFAULT";
  private static final Map<String, String> VIEWS =
      Map.of(
          "takings",
              "SELECT city, SUM(cents) AS cents FROM sale JOIN shop ON shop.id = sale.shop GROUP BY city",
          "pairs", "SELECT a.id AS one, b.id AS other FROM sale a JOIN sale b ON a.shop = b.shop",
          "total", "SELECT MAX(cents) AS cents FROM takings");

  private final PostgresServer server;
  private final Client publisher;
  private final Client superuser;
  private final Client app;
  private boolean subscribed;

  SubscriptionTest(boolean embedded) throws SQLException {
    server = PostgresServer.logical(embedded);
    server.createDatabase("origin");
    server.createDatabase("replica");
    publisher = new Client(server.administer("origin"));
    superuser = new Client(server.administer("replica"));
    app =
        new Client(
            DriverManager.getConnection(
                server.ownerUrl(server.port(), "replica").replace("jdbc:", "jdbc:logwake:")));
    publisher.run(
        TABLES,
        "CREATE TABLE step(n INT)",
        "INSERT INTO shop VALUES (1, 'Oslo'), (2, 'Rome'); INSERT INTO sale VALUES (1, 1, 5), (2, 1, 6), (11, 2, 7)",
        "CREATE PUBLICATION p FOR ALL TABLES",
        "SELECT pg_create_logical_replication_slot('s', 'pgoutput')");
    app.run("CREATE TABLE step(n INT)");
  }

  @AfterEach
  void close() throws SQLException {
    app.close();
    if (subscribed) {
      superuser.run("DROP SUBSCRIPTION s");
    }
    superuser.close();
    publisher.close();
    server.drop("replica");
    server.drop("origin");
  }

  private void subscribe() throws SQLException {
    superuser.run(
        "CREATE SUBSCRIPTION s CONNECTION '"
            + server.connectionInfo("origin")
            + "' PUBLICATION p WITH (create_slot = false)");
    subscribed = true;
    superuser.await("SELECT DISTINCT srsubstate FROM pg_subscription_rel", "r");
  }

  private List<Replay> createViews() throws SQLException {
    for (String view : List.of("takings", "pairs", "total")) {
      app.run("CREATE MATERIALIZED VIEW " + view + " AS " + VIEWS.get(view));
    }
    return List.of(
        Replay.follow(app, "sale", "of_sale"), Replay.follow(app, "takings", "of_takings"));
  }

  private void verifyAfter(List<Replay> replays, String... transactions) throws SQLException {
    for (String writes : transactions) {
      publisher.run(writes + "; INSERT INTO step VALUES (1)");
      app.await("SELECT COUNT(*) FROM step", publisher.rows("SELECT COUNT(*) FROM step").get(0));
      for (Map.Entry<String, String> view : VIEWS.entrySet()) {
        Oracle.verify(app, view.getKey(), view.getValue());
      }
      for (Replay replay : replays) {
        replay.verify(app, "SELECT * FROM " + replay.source());
      }
    }
    assertThat(app.rows("SELECT message FROM logwake.alerts")).isEmpty();
    assertThat(
            superuser.rows(
                "SELECT apply_error_count + sync_error_count FROM pg_stat_subscription_stats"))
        .containsExactly("0");
  }

  private void verifyAllKindsOfWrite(List<Replay> replays) throws SQLException {
    verifyAfter(
        replays,
        "SELECT",
        "INSERT INTO sale VALUES (3, 2, 8), (4, 3, 9); INSERT INTO shop VALUES (3, 'Oslo')",
        "UPDATE sale SET cents = cents + 1; UPDATE shop SET city = 'Bern' WHERE id = 1",
        "UPDATE sale SET id = id + 20 WHERE id < 3",
        "DELETE FROM sale WHERE shop = 2",
        "INSERT INTO sale VALUES (5, 1, 1); TRUNCATE sale, shop; INSERT INTO shop VALUES (1, 'Oslo'); INSERT INTO sale VALUES (6, 1, 2)");
    assertThat(app.rows("SELECT * FROM takings")).containsExactly("Oslo,2");
  }

  @Test
  void theViewsComeFirst() throws SQLException {
    app.run(TABLES);
    List<Replay> replays = createViews();
    subscribe();
    verifyAllKindsOfWrite(replays);
  }

  @Test
  void theSubscriptionComesFirst() throws SQLException {
    app.run(TABLES);
    subscribe();
    verifyAllKindsOfWrite(createViews());
  }

  /**
   * A trigger of the replica's own writes one table of the join while the other's row is not yet
   * captured.
   */
  @Test
  void partitionsAndTriggersOfTheReplica() throws SQLException {
    app.run(
        TABLES + PARTITIONS,
        """
        CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          UPDATE public.shop SET city = city || '!' WHERE id = NEW.shop;
          UPDATE public.sale SET id = 109 - id WHERE shop = 9;
          RETURN NULL;
        END $$""",
        "INSERT INTO sale VALUES (8, 9, 1), (9, 9, 1)",
        "CREATE TRIGGER a_first AFTER INSERT ON sale FOR EACH ROW WHEN (NEW.shop <> 9) EXECUTE FUNCTION touch()",
        "ALTER TABLE sale ENABLE REPLICA TRIGGER a_first");
    List<Replay> replays = createViews();
    subscribe();
    verifyAfter(
        replays,
        "SELECT",
        "INSERT INTO sale VALUES (3, 1, 8)",
        "UPDATE sale SET id = id + 20 WHERE id < 3",
        "TRUNCATE sale");
  }

  @Test
  void aTableThatLogwakeCannotArmIsRefusedOrReported() throws SQLException {
    superuser.run(TABLES, "GRANT ALL ON shop, sale TO app");
    app.run("CREATE BOOKMARK b FOR sale");
    subscribe();
    assertThat(app.failure("CREATE BOOKMARK c FOR shop").getMessage())
        .contains("a subscription fills it");
    assertThat(app.failure("SELECT * FROM CHANGES('sale', b)").getMessage())
        .contains("a subscription fills it");

    superuser.run("ALTER TABLE sale OWNER TO app");
    assertThat(app.rows("SELECT _op FROM CHANGES('sale', b)")).startsWith("RESET").hasSize(4);
    publisher.run("INSERT INTO sale VALUES (3, 2, 8)");
    app.await(
        "SELECT _op, id FROM CHANGES('sale', b) ORDER BY id",
        "INSERT,1",
        "INSERT,2",
        "INSERT,3",
        "INSERT,11",
        "RESET,NULL");
  }

  static List<Boolean> variants() {
    return Sample.first(1, List.of(false, true));
  }
}
