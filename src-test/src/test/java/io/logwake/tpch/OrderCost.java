package io.logwake.tpch;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * For each TPC-H query as the only view: the time of one new order with its lines, against the time
 * of the query. The order's time is all that its writer waits for: the inserts, capture, upkeep and
 * the commit. It takes {@code -Dscale} and {@code -Dnumbers=1,3}.
 */
public final class OrderCost {
  private static final int WARM_UP = 300;
  private static final int ROUNDS = 7;
  private static final int ORDERS_PER_ROUND = 40;
  private static final int QUERY_SECONDS = 20;
  // TPC-H uses the first 8 of every 32 order keys, and leaves the rest for new orders.
  private static final int TO_FREE_KEY = 8;

  private final Client client;
  private final List<String> keys;

  private OrderCost(Client client) throws SQLException {
    this.client = client;
    this.keys =
        client.rows(
            "SELECT o_orderkey FROM orders ORDER BY 1 LIMIT "
                + (WARM_UP + ROUNDS * ORDERS_PER_ROUND));
  }

  public static void on(Deployment deployment) throws SQLException, IOException {
    int[] numbers = Queries.chosen();
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client client = database.connect();
      if (database.isPostgres()) {
        client.run("SET synchronous_commit = off", "SET statement_timeout = 0");
      }
      Queries.load(client, Double.parseDouble(System.getProperty("scale", "0.1")));
      if (database.isPostgres()) {
        client.run("VACUUM");
      }
      new OrderCost(client).print(numbers);
    }
  }

  private void print(int[] numbers) throws SQLException, IOException {
    System.out.println("| query | create, s | recompute, ms | new order, ms | ratio |");
    place(keys);
    removeNewOrders();
    System.out.printf("| no view | | | %.2f | |%n", place(keys));
    removeNewOrders();
    double logs = 0;
    int affected = 0;
    for (int number : numbers) {
      String query = Queries.text(number);
      if (query.matches("(?s).*\\b(orders|lineitem|revenue)\\b.*")) {
        logs += Math.log(measure(number, query));
        affected++;
      }
    }
    System.out.printf(
        "Geometric mean over %d queries: %.0f%n", affected, Math.exp(logs / affected));
  }

  /** Orders and the query take turns, so that both meet the same load of the machine. */
  private double measure(int number, String query) throws SQLException {
    long start = System.nanoTime();
    client.run("CREATE MATERIALIZED VIEW v AS " + query);
    double create = millisSince(start);
    place(keys.subList(0, WARM_UP));
    List<Double> orders = new ArrayList<>();
    List<Double> queries = new ArrayList<>();
    for (int first = WARM_UP; first < keys.size(); first += ORDERS_PER_ROUND) {
      orders.add(place(keys.subList(first, first + ORDERS_PER_ROUND)));
      if (queries.stream().mapToDouble(time -> time).sum() < QUERY_SECONDS * 500) {
        queries.add(recompute(query));
      }
    }
    double recompute = median(queries);
    boolean finished = recompute < QUERY_SECONDS * 1000;
    if (finished) {
      Oracle.verify(client, "v", query);
    }
    client.run("DROP MATERIALIZED VIEW v");
    removeNewOrders();
    double ratio = recompute / median(orders);
    System.out.printf(
        "| Q%d | %.1f | %s%.0f | %.2f | %3$s%.0f |%n",
        number, create / 1000, finished ? "" : "> ", recompute, median(orders), ratio);
    return ratio;
  }

  /** The query's time, or its timeout. */
  private double recompute(String query) throws SQLException {
    long start = System.nanoTime();
    try (Statement statement = client.connection().createStatement()) {
      statement.setQueryTimeout(QUERY_SECONDS);
      try {
        statement.execute(Oracle.fresh(query));
      } finally {
        // On H2 the timeout is the session's.
        statement.setQueryTimeout(0);
      }
    } catch (SQLException e) {
      if (!"57014".equals(e.getSQLState())) {
        throw e;
      }
      return QUERY_SECONDS * 1000.0;
    }
    return millisSince(start);
  }

  /** Places orders again under new keys, each in a transaction, and returns the mean time. */
  private double place(List<String> originals) throws SQLException {
    String order = Table.ORDERS.copyOfOrder(TO_FREE_KEY);
    String lines = Table.LINEITEM.copyOfOrder(TO_FREE_KEY);
    return client.onPostgres()
        ? inOneRoundTrip(order + "; " + lines, originals)
        : oneByOne(order, lines, originals);
  }

  /**
   * The query takes one round trip too. PostgreSQL runs a string of statements as one transaction.
   */
  private double inOneRoundTrip(String inserts, List<String> originals) throws SQLException {
    try (PreparedStatement both = client.prepare(inserts)) {
      long start = System.nanoTime();
      for (String key : originals) {
        both.setLong(1, Long.parseLong(key));
        both.setLong(2, Long.parseLong(key));
        both.execute();
      }
      return millisSince(start) / originals.size();
    }
  }

  private double oneByOne(String ofOrder, String ofLines, List<String> originals)
      throws SQLException {
    client.connection().setAutoCommit(false);
    try (PreparedStatement order = client.prepare(ofOrder);
        PreparedStatement lines = client.prepare(ofLines)) {
      long start = System.nanoTime();
      for (String key : originals) {
        for (PreparedStatement insert : List.of(order, lines)) {
          insert.setLong(1, Long.parseLong(key));
          insert.executeUpdate();
        }
        client.commit();
      }
      return millisSince(start) / originals.size();
    } finally {
      client.connection().setAutoCommit(true);
    }
  }

  private void removeNewOrders() throws SQLException {
    long last = Long.parseLong(keys.get(keys.size() - 1)) + TO_FREE_KEY;
    String delete = "DELETE FROM %s WHERE %s <= %d AND MOD(%2$s, 32) >= %d";
    client.run(
        delete.formatted("lineitem", "l_orderkey", last, TO_FREE_KEY),
        delete.formatted("orders", "o_orderkey", last, TO_FREE_KEY));
  }

  private static double median(List<Double> times) {
    return times.stream().sorted().toList().get((times.size() - 1) / 2);
  }

  private static double millisSince(long start) {
    return (System.nanoTime() - start) / 1e6;
  }
}
