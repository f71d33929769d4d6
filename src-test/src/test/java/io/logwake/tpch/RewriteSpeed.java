package io.logwake.tpch;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Each TPC-H query, unchanged, with and without its own view. It takes {@code -Dscale} and {@code
 * -Dnumbers=1,3}.
 */
public final class RewriteSpeed {
  private static final int ROUNDS = 3;
  private static final int READS = 100;
  private static final int QUERY_SECONDS = 10;

  private RewriteSpeed() {}

  public static void on(Deployment deployment) throws SQLException, IOException {
    int[] numbers = Queries.chosen();
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client client = database.connect();
      Client plain = database.connectPlain();
      Queries.load(client, Double.parseDouble(System.getProperty("scale", "0.1")));
      if (database.isPostgres()) {
        client.run("VACUUM");
      }
      System.out.printf(
          "TPC-H on %s%n| query | its tables, ms | rewritten, ms | ratio |%n", deployment);
      double logs = 0;
      for (int number : numbers) {
        logs += Math.log(measure(client, plain, number));
      }
      System.out.printf(
          "Geometric mean over %d queries: %.0f%n",
          numbers.length, Math.exp(logs / numbers.length));
    }
  }

  private static double measure(Client client, Client plain, int number)
      throws SQLException, IOException {
    String query = Queries.text(number);
    client.run("CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS " + query);
    List<Double> slow = new ArrayList<>();
    List<Double> fast = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      if (slow.stream().mapToDouble(time -> time).sum() < 1_000) {
        slow.add(millis(plain, Oracle.fresh(query), QUERY_SECONDS));
      }
      reuseResults(client, false);
      for (int i = 0; i < READS; i++) {
        fast.add(millis(client, query, 0));
      }
      reuseResults(client, true);
    }
    double before = median(slow);
    assertThat(client.number("SELECT rewrites FROM logwake.views"))
        .isGreaterThan(ROUNDS * READS * 9 / 10);
    if (before < QUERY_SECONDS * 500) {
      assertThat(client.table(query)).isEqualTo(plain.table(query));
    }
    client.run("DROP MATERIALIZED VIEW v");
    System.out.printf(
        "| Q%d | %.0f | %.2f | %.0f |%n", number, before, median(fast), before / median(fast));
    return before / median(fast);
  }

  /** H2 would hand out the view's last result again. The queries need that for their subqueries. */
  private static void reuseResults(Client client, boolean on) throws SQLException {
    if (!client.onPostgres()) {
      client.run("SET OPTIMIZE_REUSE_RESULTS " + (on ? 1 : 0));
    }
  }

  /** The time to prepare a query and read its rows, or its timeout. */
  private static double millis(Client client, String query, int seconds) throws SQLException {
    long start = System.nanoTime();
    try (PreparedStatement statement = client.prepare(query)) {
      if (seconds > 0) {
        statement.setQueryTimeout(seconds);
      }
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        rows.getObject(1);
      }
    } catch (SQLException e) {
      if (!"57014".equals(e.getSQLState())) {
        throw e;
      }
    }
    return (System.nanoTime() - start) / 1e6;
  }

  private static double median(List<Double> times) {
    return times.stream().sorted().toList().get(times.size() / 2);
  }
}
