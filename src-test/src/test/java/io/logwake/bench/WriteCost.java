package io.logwake.bench;

import static io.logwake.bench.Rounds.print;
import static io.logwake.bench.Rounds.ratios;

import io.logwake.bench.Shop.Setup;
import io.logwake.harness.Deployment;
import java.util.List;

/** Measures how the cost of a one-row write under a view grows with the table. */
final class WriteCost {
  private static final int SMALL = 100_000;
  private static final int LARGE = 1_000_000;

  private WriteCost() {}

  static void onH2() throws Exception {
    run(Deployment.MEMORY, "H2", 12, 21, 4_000);
  }

  static void onPostgres() throws Exception {
    run(Deployment.POSTGRES, "PostgreSQL", 3, 15, 1_000);
  }

  private static void run(Deployment deployment, String name, int warmUp, int rounds, int writes)
      throws Exception {
    try (Shop small = new Shop(deployment, Setup.VIEW, SMALL);
        Shop large = new Shop(deployment, Setup.VIEW, LARGE);
        Shop smallBare = new Shop(deployment, Setup.BARE, SMALL);
        Shop largeBare = new Shop(deployment, Setup.BARE, LARGE)) {
      List<Shop> shops = List.of(small, large, smallBare, largeBare);
      Rounds.run(shops, warmUp, shop -> shop.time(writes));
      double[][] micros = Rounds.run(shops, rounds, shop -> shop.time(writes));
      small.verifyView();
      large.verifyView();

      String bare = "bare " + name;
      System.out.printf(
          "One-row update on %s: median of %d rounds (lowest to highest)%n", name, rounds);
      print("100,000 rows, with the view, microseconds", micros[0]);
      print("1,000,000 rows, with the view, microseconds", micros[1]);
      print("100,000 rows, " + bare + ", microseconds", micros[2]);
      print("1,000,000 rows, " + bare + ", microseconds", micros[3]);
      print("1,000,000 to 100,000, with the view (target: 1.5)", ratios(micros[1], micros[0]));
      print("1,000,000 to 100,000, " + bare, ratios(micros[3], micros[2]));
      print("view to " + bare + ", 100,000 rows", ratios(micros[0], micros[2]));
      print("view to " + bare + ", 1,000,000 rows", ratios(micros[1], micros[3]));
      System.out.println("  Both views equal their query.");
    }
  }
}
