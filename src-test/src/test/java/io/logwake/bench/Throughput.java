package io.logwake.bench;

import static io.logwake.bench.Rounds.print;
import static io.logwake.bench.Rounds.ratios;

import io.logwake.bench.Shop.Setup;
import io.logwake.harness.Deployment;
import java.time.Duration;
import java.util.List;

/** Measures what capture, and one view, leave of PostgreSQL's throughput. */
final class Throughput {
  private static final int ORDERS = 100_000;
  private static final int MOST_CLIENTS = 8;
  private static final int ROUNDS = Integer.getInteger("rounds", 5);
  private static final Duration TURN =
      Duration.ofMillis(Math.round(1e3 * Double.parseDouble(System.getProperty("seconds", "2"))));

  private Throughput() {}

  static void onPostgres() throws Exception {
    try (Shop bare = new Shop(Deployment.POSTGRES, Setup.BARE, ORDERS);
        Shop captured = new Shop(Deployment.POSTGRES, Setup.CAPTURE, ORDERS);
        Shop viewed = new Shop(Deployment.POSTGRES, Setup.VIEW, ORDERS)) {
      List<Load> loads =
          List.of(
              new Load(bare, MOST_CLIENTS),
              new Load(captured, MOST_CLIENTS),
              new Load(viewed, MOST_CLIENTS));
      Rounds.run(loads, 1, load -> load.run(MOST_CLIENTS, 1, TURN));

      System.out.printf(
          "One-row updates on PostgreSQL: median of %d rounds of %d ms (lowest to highest)%n",
          ROUNDS, TURN.toMillis());
      for (int statements : new int[] {1, 10}) {
        for (int clients : new int[] {1, MOST_CLIENTS}) {
          double[][] rates = Rounds.run(loads, ROUNDS, load -> load.run(clients, statements, TURN));
          viewed.verifyView();
          System.out.printf(" clients: %d, updates in a transaction: %d%n", clients, statements);
          print("bare tables, transactions per second", rates[0]);
          print("capture to bare", ratios(rates[1], rates[0]));
          print("view to bare", ratios(rates[2], rates[0]));
        }
      }
      System.out.println("  The view equals its query, and each update gave one record.");
    }
  }
}
