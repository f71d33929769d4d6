package io.logwake.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.logwake.connectors.Publication;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** What a compose round after 100 changed rows costs with 50 clients, and with 5,000. */
final class ComposeCost implements AutoCloseable {
  private static final int ROWS_PER_CLIENT = 20;
  private static final int CHANGED = 100;
  private static final String QUERY =
      "SELECT o.id, o.amount FROM orders o JOIN shops s ON s.id = o.shop WHERE s.rep = :client";

  private final TestDatabase database;
  private final HikariDataSource pool = new HikariDataSource();
  private final Client db;
  private final Publication sales;
  private final int rows;
  private final Random random = new Random(1);

  private ComposeCost(Deployment deployment, int clients) throws SQLException {
    rows = clients * ROWS_PER_CLIENT;
    database = new TestDatabase(deployment);
    db = database.connect();
    db.run(
        "CREATE TABLE shops(id INT PRIMARY KEY, rep VARCHAR(20))",
        "CREATE TABLE orders(id INT PRIMARY KEY, shop INT, amount INT)",
        "CREATE INDEX ON shops(rep)",
        "CREATE INDEX ON orders(shop)",
        "INSERT INTO shops SELECT x, CONCAT('c', x) FROM " + db.range(0, clients - 1),
        "INSERT INTO orders SELECT x, MOD(x, " + clients + "), 0 FROM " + db.range(0, rows - 1),
        "ANALYZE");
    pool.setJdbcUrl(database.url());
    pool.setMaximumPoolSize(2);
    sales = Publication.open("sales", pool::getConnection);
    List<String> names = IntStream.range(0, clients).mapToObj(i -> "c" + i).toList();
    sales.add(names);
    sales.addItem("orders", QUERY, "id");
    sales.compose();
  }

  static void on(Deployment deployment) throws Exception {
    try (ComposeCost few = new ComposeCost(deployment, 50);
        ComposeCost many = new ComposeCost(deployment, 5_000)) {
      List<ComposeCost> both = List.of(few, many);
      Rounds.run(both, 20, ComposeCost::round);
      double[][] millis = Rounds.run(both, 41, ComposeCost::round);
      System.out.println("A compose round after 100 changed rows, on " + deployment);
      Rounds.print("50 clients, ms", millis[0]);
      Rounds.print("5,000 clients, ms", millis[1]);
      Rounds.print("5,000 to 50", Rounds.ratios(millis[1], millis[0]));
      few.verify();
      many.verify();
    }
  }

  private double round() throws SQLException {
    String ids =
        random
            .ints(0, rows)
            .distinct()
            .limit(CHANGED)
            .mapToObj(Integer::toString)
            .collect(joining(", "));
    db.run("UPDATE orders SET amount = amount + 1 WHERE id IN (" + ids + ")");
    long start = System.nanoTime();
    sales.compose();
    return (System.nanoTime() - start) / 1e6;
  }

  private void verify() throws SQLException {
    for (int client = 0; client < 50; client += 7) {
      List<String> got = new ArrayList<>();
      sales.fetch(
          "c" + client, (item, operation, row) -> got.add(row.get("id") + "," + row.get("amount")));
      assertThat(got.subList(1, got.size()))
          .containsExactlyInAnyOrderElementsOf(
              db.rows(QUERY.replace(":client", "?"), "c" + client));
    }
  }

  @Override
  public void close() throws SQLException, IOException {
    try (database) {
      pool.close();
    }
  }
}
