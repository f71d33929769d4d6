package io.logwake.consumers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.logwake.api.Source;
import io.logwake.connectors.Composer;
import io.logwake.connectors.Publication;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Per-client composition. The oracle is each item's query, run for one client. */
@ParameterizedClass
@EnumSource(names = {"MEMORY", "POSTGRES"})
class PublicationTest {
  private static final String ORDERS =
      "SELECT o.id, o.amount FROM orders o JOIN shops s ON s.id = o.shop WHERE s.rep = :client";
  private static final String BOB = "bob'; --\"ж";

  private final TestDatabase database;
  private final HikariDataSource pool = new HikariDataSource();
  private final Client db;
  private Publication sales;

  PublicationTest(Deployment deployment) throws SQLException {
    database = TestDatabase.installed(deployment);
    db = database.connect();
    db.run(
        "CREATE TABLE shops(id INT PRIMARY KEY, rep VARCHAR(20))",
        "CREATE TABLE orders(id INT PRIMARY KEY, shop INT, amount INT)",
        "CREATE INDEX ON shops(rep)",
        "CREATE INDEX ON orders(shop)",
        "INSERT INTO orders VALUES (1, 1, 10), (2, 2, 20)");
    db.update("INSERT INTO shops VALUES (1, 'ann'), (2, ?)", BOB);
    pool.setJdbcUrl(database.url());
    pool.setMaximumPoolSize(1);
    sales = Publication.open("sales", pool::getConnection);
  }

  @AfterEach
  void close() throws Exception {
    try (database) {
      pool.close();
    }
  }

  private List<String> fetch(String client, boolean acknowledge) throws SQLException {
    List<String> changes = new ArrayList<>();
    long version =
        sales.fetch(client, (item, operation, row) -> changes.add(operation + " " + row.values()));
    assertThat(!acknowledge || sales.acknowledge(client, version)).isTrue();
    return changes.stream().sorted().toList();
  }

  private List<String> sync(String client) throws SQLException {
    return fetch(client, true);
  }

  private void write(String... statements) throws SQLException {
    db.run(statements);
    sales.compose();
  }

  @Test
  void eachClientGetsItsOwnChanges() throws SQLException {
    sales.addItem("orders", ORDERS, "id");
    assertThat(sync("ann")).containsExactly("INSERT [1, 10]", "RESET []");
    assertThat(sync(BOB)).containsExactly("INSERT [2, 20]", "RESET []");
    sales.addItem("orders", ORDERS, "ID");
    write(
        "UPDATE orders SET amount = 11 WHERE id = 1", "UPDATE shops SET rep = 'ann' WHERE id = 2");
    assertThat(sync("ann")).containsExactly("INSERT [2, 20]", "UPDATE [1, 11]");
    assertThat(sync(BOB)).containsExactly("DELETE [2, 20]");
    assertThat(sync(BOB)).isEmpty();

    write("INSERT INTO orders VALUES (3, 1, 30)");
    assertThat(fetch("ann", false)).containsExactly("INSERT [3, 30]");
    write("DELETE FROM orders WHERE id = 3");
    assertThat(sync("ann")).containsExactly("DELETE [3, 30]");

    List<String> everything = List.of("INSERT [1, 11]", "INSERT [2, 20]", "RESET []");
    sales.reset("ann");
    assertThat(sync("ann")).isEqualTo(everything);
    for (long lost : List.of(1L, Long.MAX_VALUE)) {
      assertThat(sales.acknowledge("ann", lost)).isFalse();
      assertThat(sync("ann")).isEqualTo(everything);
    }
    sales.remove("ann");
    assertThat(sync("ann")).isEqualTo(everything);
    sales.setMaxIdle(Duration.ZERO);
    write("DELETE FROM orders WHERE id = 2");
    assertThat(
            db.number(
                "SELECT COUNT(*) FROM logwake_rows_"
                    + db.rows("SELECT token FROM logwake_items").get(0)))
        .isEqualTo(1);
    assertThat(sync("ann")).containsExactly("INSERT [1, 11]", "RESET []");
    sales.drop();
    assertThat(db.rows("SELECT name FROM logwake.sources")).isEmpty();
  }

  @Test
  void aSessionsIsolationLevelHidesNoChange() throws SQLException {
    sales =
        Publication.open(
            "sales", () -> new Client(database.open()).at("SERIALIZABLE").connection());
    sales.addItem("orders", ORDERS, "id");
    assertThat(sync("ann")).containsExactly("INSERT [1, 10]", "RESET []");
    write("UPDATE orders SET amount = 11");
    assertThat(sync("ann")).containsExactly("UPDATE [1, 11]");
  }

  @Test
  void anItemWhoseBookmarkIsGoneOrExpiredIsComposedAgain() throws SQLException {
    sales.addItem("orders", ORDERS, "id");
    sync("ann");
    write(
        "DROP BOOKMARK \"" + db.rows("SELECT name FROM logwake.bookmarks").get(0) + '"',
        "UPDATE orders SET id = 5 WHERE id = 1");
    assertThat(sync("ann")).containsExactly("INSERT [5, 10]", "RESET []");

    String bookmark = "BOOKMARK \"" + db.rows("SELECT name FROM logwake.bookmarks").get(0) + '"';
    db.run(
        "ALTER " + bookmark + " SET MAX LAG 1 MILLISECONDS",
        "UPDATE orders SET id = 6 WHERE id = 5",
        "REFRESH MATERIALIZED VIEW " + db.rows("SELECT name FROM logwake.views").get(0));
    db.await(
        "SELECT state, (SELECT SUM(records) FROM logwake.sources) FROM logwake.bookmarks",
        "EXPIRED,0");
    write("ALTER " + bookmark + " SET MAX LAG NONE");
    assertThat(sync("ann")).containsExactly("DELETE [5, 10]", "INSERT [6, 10]");
  }

  @Test
  void clientsEqualTheirQueriesUnderRandomWrites() throws SQLException {
    Map<String, String> items =
        Map.of(
            "totals",
                "select o.shop AS id, SUM(amount) total /* :client, FROM */ from orders o JOIN shops s ON s.id = o.shop AND s.rep = :client group by o.shop;",
            "nested",
                "SELECT * FROM orders WHERE shop IN (SELECT id FROM shops WHERE rep = :client) AND ':client' IS DISTINCT FROM 'x'",
            "both",
                "SELECT DISTINCT id FROM shops WHERE rep = :CLIENT UNION SELECT id FROM orders WHERE amount = 0");
    for (Map.Entry<String, String> item : items.entrySet()) {
      sales.addItem(item.getKey(), item.getValue(), "id");
    }
    Random random = new Random(6);
    Map<String, Map<Object, String>> copies = new HashMap<>();
    for (int round = 0; round < 8; round++) {
      db.update(
          "INSERT INTO orders VALUES (?, ?, ?)",
          10 + round,
          1 + random.nextInt(2),
          random.nextInt(2));
      db.update(
          "UPDATE shops SET rep = ? WHERE id = ?", "c" + random.nextInt(2), 1 + random.nextInt(2));
      db.update(
          "UPDATE orders SET id = -id, amount = amount + 1 WHERE id = ?",
          10 + random.nextInt(round + 1));
      sales.compose();
      String client = "c" + random.nextInt(2);
      long version =
          sales.fetch(
              client,
              (item, operation, row) -> {
                Map<Object, String> copy =
                    copies.computeIfAbsent(client + item, key -> new HashMap<>());
                switch (operation) {
                  case RESET -> copy.clear();
                  case DELETE -> copy.remove(row.get("id"));
                  default ->
                      copy.put(
                          row.get("id"),
                          row.values().stream().map(String::valueOf).collect(joining(",")));
                }
              });
      if (round % 3 != 2) {
        sales.acknowledge(client, version);
      }
      for (Map.Entry<String, String> item : items.entrySet()) {
        assertThat(copies.get(client + item.getKey()).values())
            .containsExactlyInAnyOrderElementsOf(
                db.rows(item.getValue().replaceAll("(?i)= :client", "= '" + client + "'")));
      }
    }
  }

  @Test
  void whatCannotBeKeptIsNamed() throws SQLException {
    Map<String, String> refusals =
        Map.of(
            ORDERS + " ORDER BY 1 LIMIT 1",
            "has LIMIT",
            "SELECT id, RANK() OVER (ORDER BY id) r FROM shops WHERE rep = :client",
            "has OVER",
            "SELECT MAX(id) id FROM shops WHERE rep = :client",
            "GROUP BY beside an aggregate",
            "SELECT id FROM (SELECT id FROM shops WHERE rep = :client) t",
            "only in the outermost",
            "SELECT rep FROM shops",
            "no column id",
            ORDERS + "; DROP TABLE orders",
            "needs one query");
    refusals.forEach(
        (query, cause) ->
            assertThatThrownBy(() -> sales.addItem("bad", query, "id"))
                .hasMessageContainingAll("bad", cause));
    assertThat(db.rows("SELECT name FROM logwake_items")).isEmpty();
    assertThatThrownBy(() -> sync("")).hasMessageContaining("client needs a name");

    sales.addItem("orders", ORDERS, "amount");
    sync("ann");
    assertThatThrownBy(() -> write("INSERT INTO orders VALUES (3, 1, 10)"))
        .hasMessageContainingAll("Item orders", "two rows with one key");
    write("UPDATE orders SET amount = 12 WHERE id = 1");
    assertThat(sync("ann")).containsExactly("INSERT [1, 12]", "UPDATE [3, 10]");
  }

  /** Gives each client its largest order, by comparing the query with the key map. */
  public static final class Largest implements Composer {
    static final List<String> CALLS = new ArrayList<>();
    private Context context;

    @Override
    public void init(Context given) {
      context = given;
    }

    @Override
    public boolean needCompose() throws SQLException {
      Source orders = context.baseTables().get(0);
      List<String> changed =
          new Client(context.connection())
              .rows("SELECT id FROM " + context.changeLog(orders) + " c");
      CALLS.add(orders.key().get(0).name().toLowerCase(Locale.ROOT) + changed);
      return context.isDirty(orders) || context.isDirty(context.baseTables().get(1));
    }

    @Override
    public void doCompose(String client) throws SQLException {
      CALLS.add(client + (context.isNew(client) ? " new" : ""));
      Client db = new Client(context.connection());
      db.update(
          "INSERT INTO "
              + context.output()
              + " SELECT logwake_client, TRUE, id, NULL FROM "
              + context.keyMap()
              + " m WHERE logwake_client = ?",
          client);
      db.update(
          "INSERT INTO "
              + context.output()
              + " SELECT CAST(? AS VARCHAR), FALSE, q.* FROM ("
              + context.query()
              + ") q",
          client,
          client);
    }

    @Override
    public void destroy() {
      CALLS.add("end");
    }
  }

  @Test
  @LongRun
  void aComposerComesAndGoesByARegistryElsewhere() throws Exception {
    try (TestDatabase registry = new TestDatabase()) {
      Client entries = registry.connect();
      Largest.CALLS.clear();
      sales = Publication.open("sales", pool::getConnection, registry::open);
      sales.registerComposer("top", Largest.class, "orders", "shops");
      sales.addItem("top", ORDERS + " ORDER BY amount DESC LIMIT 1", "id");
      assertThat(sync("ann")).containsExactly("INSERT [1, 10]", "RESET []");
      sales.compose();
      write("INSERT INTO orders VALUES (3, 1, 30)");
      assertThat(sync("ann")).containsExactly("DELETE [1, 10]", "INSERT [3, 30]");
      assertThat(Largest.CALLS)
          .containsExactly("id[]", "ann new", "end", "id[]", "end", "id[3]", "ann", "end");

      sales.addItem("top", ORDERS, "id");
      sales.deregisterComposer("top");
      sales.compose();
      assertThat(sync("ann")).containsExactly("INSERT [1, 10]", "INSERT [3, 30]", "RESET []");
      entries.run(
          "INSERT INTO logwake_composers VALUES ('sales', 'top', 'java.lang.Thread', 'orders')");
      assertThatThrownBy(sales::compose)
          .hasMessageContaining("java.lang.Thread is no public Composer");
    }
  }
}
