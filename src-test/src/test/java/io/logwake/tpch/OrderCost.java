package io.logwake.tpch;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * For each TPC-H query as the only view: the time of one new order with its lines, commit and
 * capture included, against the time of the query. It takes {@code -Dscale}, {@code -Ddeployment}
 * and {@code -Dnumbers=1,3}.
 */
class OrderCost {
  private static final int ORDERS = 300;
  private static final int QUERY_SECONDS = 30;
  // TPC-H uses the first 8 of every 32 order keys, and leaves the rest for new orders.
  private static final int TO_FREE_KEY = 8;

  @Test
  void measure() throws Exception {
    Deployment deployment = Deployment.valueOf(System.getProperty("deployment", "POSTGRES"));
    String chosen = System.getProperty("numbers");
    int[] numbers =
        chosen == null
            ? IntStream.rangeClosed(1, Queries.COUNT).toArray()
            : Arrays.stream(chosen.split(",")).mapToInt(Integer::parseInt).toArray();
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client client = database.connect();
      Queries.load(client, Double.parseDouble(System.getProperty("scale", "0.1")));
      List<String> keys =
          client.rows("SELECT o_orderkey FROM orders ORDER BY 1 LIMIT " + 2 * ORDERS);
      System.out.println("| query | create, s | recompute, ms | new order, ms | ratio |");
      double logs = 0;
      int affected = 0;
      for (int number : numbers) {
        String query = Queries.text(number);
        if (query.matches("(?s).*\\b(orders|lineitem|revenue)\\b.*")) {
          logs += Math.log(measure(client, number, query, keys));
          affected++;
        }
      }
      System.out.printf(
          "Geometric mean over %d queries: %.0f%n", affected, Math.exp(logs / affected));
    }
  }

  private static double measure(Client client, int number, String query, List<String> keys)
      throws SQLException {
    double recompute = recompute(client, query);
    long start = System.nanoTime();
    client.run("CREATE MATERIALIZED VIEW v AS " + query);
    double create = millisSince(start);
    place(client, keys.subList(0, ORDERS));
    double order = place(client, keys.subList(ORDERS, keys.size()));
    client.run("DROP MATERIALIZED VIEW v");
    for (String column : List.of("lineitem WHERE MOD(l_orderkey", "orders WHERE MOD(o_orderkey")) {
      client.run("DELETE FROM " + column + ", 32) >= " + TO_FREE_KEY);
    }
    System.out.printf(
        "| Q%d | %.1f | %.0f | %.2f | %.0f |%n",
        number, create / 1000, recompute, order, recompute / order);
    return recompute / order;
  }

  /** The better of two runs, or the timeout. */
  private static double recompute(Client client, String query) throws SQLException {
    double best = QUERY_SECONDS * 1000.0;
    for (int run = 0; run < 2; run++) {
      long start = System.nanoTime();
      try (Statement statement = client.connection().createStatement()) {
        statement.setQueryTimeout(QUERY_SECONDS);
        statement.execute(Oracle.fresh(query));
      } catch (SQLException e) {
        if (!"57014".equals(e.getSQLState())) {
          throw e;
        }
        break;
      }
      best = Math.min(best, millisSince(start));
    }
    return best;
  }

  /** Places orders again under new keys, each in a transaction, and returns the mean time. */
  private static double place(Client client, List<String> keys) throws SQLException {
    client.connection().setAutoCommit(false);
    long start = System.nanoTime();
    for (String key : keys) {
      for (Table<?> table : List.of(Table.ORDERS, Table.LINEITEM)) {
        client.update(table.copyOfOrder(TO_FREE_KEY), Long.parseLong(key));
      }
      client.commit();
    }
    double mean = millisSince(start) / keys.size();
    client.connection().setAutoCommit(true);
    return mean;
  }

  private static double millisSince(long start) {
    return (System.nanoTime() - start) / 1e6;
  }
}
