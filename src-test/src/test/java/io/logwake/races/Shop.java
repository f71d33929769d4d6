package io.logwake.races;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import java.sql.SQLException;
import java.util.Map;
import java.util.Random;

/** Two tables on both sides of a join, views over them, and writers who share a few hot keys. */
final class Shop {
  static final int CUSTOMERS = 8;
  static final int ORDERS = 40;

  static final Map<String, String> VIEWS =
      Map.of(
          "revenue",
          "SELECT c.region, SUM(o.amount) total, COUNT(*) n, MAX(o.amount) top1 FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.region",
          "lines",
          "SELECT c.region, o.amount FROM orders o JOIN customers c ON c.id = o.customer");

  private Shop() {}

  static void create(Client client) throws SQLException {
    client.run(
        "CREATE TABLE customers(id INT PRIMARY KEY, region INT)",
        "CREATE TABLE orders(id INT PRIMARY KEY, customer INT, amount INT)",
        "CREATE INDEX ON orders(customer)",
        "INSERT INTO customers SELECT x, MOD(x, 3) FROM " + client.range(0, CUSTOMERS),
        "INSERT INTO orders SELECT x, MOD(x, "
            + CUSTOMERS
            + "), x FROM "
            + client.range(0, ORDERS));
  }

  static void createViews(Client client) throws SQLException {
    for (Map.Entry<String, String> view : VIEWS.entrySet()) {
      client.run("CREATE MATERIALIZED VIEW " + view.getKey() + " AS " + view.getValue());
    }
  }

  /**
   * One transaction. It takes at most one shared row of each table, customers first, so bare tables
   * would never deadlock. The last customer and the last order are left alone.
   */
  static void write(Client client, Random random, int ownKey) throws SQLException {
    int kind = random.nextInt(6);
    if (kind < 3) {
      client.update(
          "UPDATE customers SET region = ? WHERE id = ?",
          random.nextInt(3),
          random.nextInt(CUSTOMERS));
    }
    if (kind > 1) {
      client.update(
          "UPDATE orders SET amount = ?, customer = ? WHERE id = ?",
          random.nextInt(50),
          random.nextInt(CUSTOMERS + 1),
          random.nextInt(ORDERS));
    }
    if (kind == 5 && client.update("DELETE FROM orders WHERE id = ?", ownKey) == 0) {
      client.update(
          "INSERT INTO orders VALUES (?, ?, ?)",
          ownKey,
          random.nextInt(CUSTOMERS),
          random.nextInt(50));
    }
    if (!client.connection().getAutoCommit()) {
      client.commit();
    }
  }

  /** Commits so many transactions. The only failure allowed is 40001, and only if it says so. */
  static void keepWriting(Client writer, int number, int transactions, boolean mayConflict)
      throws SQLException {
    Random random = new Random(number);
    for (int done = 0; done < transactions; ) {
      try {
        write(writer, random, 1000 + number);
        done++;
      } catch (SQLException e) {
        if (!mayConflict || !e.getSQLState().equals("40001")) {
          throw e;
        }
        writer.run("ROLLBACK");
      }
    }
  }

  static void verifyViews(Client client) throws SQLException {
    for (Map.Entry<String, String> view : VIEWS.entrySet()) {
      Oracle.verify(client, view.getKey(), view.getValue());
    }
    assertThat(client.rows("SELECT message FROM logwake.alerts")).isEmpty();
  }
}
