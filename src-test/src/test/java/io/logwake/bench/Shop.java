package io.logwake.bench;

import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.SplittableRandom;

/** An in-memory database of orders and their customers, on which one-row writes are timed. */
final class Shop implements AutoCloseable {
  private static final String REVENUE =
      "SELECT c.region, SUM(o.amount) AS total, COUNT(*) AS orders"
          + " FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.region";
  private static final int ORDERS_PER_CUSTOMER = 100;
  private static final int REGIONS = 50;
  private static final int LOADED_AT_ONCE = 10_000;

  private final TestDatabase database = new TestDatabase();
  private final SplittableRandom random = new SplittableRandom(1);
  private final int orders;
  private final Client client;

  private Shop(int orders, boolean wrapped) throws SQLException {
    this.orders = orders;
    this.client = wrapped ? database.connect() : database.connectPlain();
    int customers = orders / ORDERS_PER_CUSTOMER;
    client.run(
        "CREATE TABLE customers(id INT PRIMARY KEY, region INT NOT NULL)",
        "CREATE TABLE orders(id INT PRIMARY KEY, customer INT NOT NULL REFERENCES customers,"
            + " amount DECIMAL(12,2) NOT NULL)",
        "INSERT INTO customers SELECT x, MOD(x, %d) FROM SYSTEM_RANGE(0, %d)"
            .formatted(REGIONS, customers - 1));
    for (int first = 0; first < orders; first += LOADED_AT_ONCE) {
      client.run(
          "INSERT INTO orders SELECT x, MOD(x, %d), MOD(x, 997) FROM SYSTEM_RANGE(%d, %d)"
              .formatted(customers, first, first + LOADED_AT_ONCE - 1));
    }
  }

  /** Reached through H2's own driver, with no view. */
  static Shop bare(int orders) throws SQLException {
    return new Shop(orders, false);
  }

  /** Reached through Logwake, with an immediate view of the revenue by region. */
  static Shop withView(int orders) throws SQLException {
    Shop shop = new Shop(orders, true);
    shop.client.run("CREATE MATERIALIZED VIEW revenue AS " + REVENUE);
    return shop;
  }

  /** Updates random orders, each in its own transaction, and returns the microseconds per write. */
  double time(int writes) throws SQLException {
    try (PreparedStatement update =
        client.prepare("UPDATE orders SET amount = amount + 1 WHERE id = ?")) {
      long start = System.nanoTime();
      for (int i = 0; i < writes; i++) {
        update.setInt(1, random.nextInt(orders));
        if (update.executeUpdate() != 1) {
          throw new IllegalStateException("An update missed its order");
        }
      }
      return (System.nanoTime() - start) / 1e3 / writes;
    }
  }

  void verifyView() throws SQLException {
    Oracle.verify(client, "revenue", REVENUE);
  }

  @Override
  public void close() throws SQLException, IOException {
    database.close();
  }
}
