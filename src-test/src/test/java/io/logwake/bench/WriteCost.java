package io.logwake.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Measures how the cost of a one-row write under a view grows with the table. */
public final class WriteCost {
  private static final int SMALL = 100_000;
  private static final int LARGE = 1_000_000;
  private static final int WARM_UP_ROUNDS = 12;
  private static final int ROUNDS = 21;
  private static final int WRITES_PER_ROUND = 4_000;

  private WriteCost() {}

  public static void main(String[] arguments) throws SQLException, IOException {
    try (Shop small = Shop.withView(SMALL);
        Shop large = Shop.withView(LARGE);
        Shop smallBare = Shop.bare(SMALL);
        Shop largeBare = Shop.bare(LARGE)) {
      List<Shop> shops = List.of(small, large, smallBare, largeBare);
      rounds(shops, WARM_UP_ROUNDS);
      double[][] micros = rounds(shops, ROUNDS);
      small.verifyView();
      large.verifyView();

      System.out.println("One-row update: median of " + ROUNDS + " rounds (lowest to highest)");
      print("100,000 rows, with the view, microseconds", micros[0]);
      print("1,000,000 rows, with the view, microseconds", micros[1]);
      print("100,000 rows, bare H2, microseconds", micros[2]);
      print("1,000,000 rows, bare H2, microseconds", micros[3]);
      print("1,000,000 to 100,000, with the view (target: 1.5)", ratios(micros[1], micros[0]));
      print("1,000,000 to 100,000, bare H2", ratios(micros[3], micros[2]));
      print("view to bare H2, 100,000 rows", ratios(micros[0], micros[2]));
      print("view to bare H2, 1,000,000 rows", ratios(micros[1], micros[3]));
      System.out.println("  Both views equal their query.");
    }
  }

  /** Each round starts with another shop, so that a drifting machine favours none. */
  private static double[][] rounds(List<Shop> shops, int rounds) throws SQLException {
    double[][] micros = new double[shops.size()][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int turn = 0; turn < shops.size(); turn++) {
        int shop = (round + turn) % shops.size();
        micros[shop][round] = shops.get(shop).time(WRITES_PER_ROUND);
      }
    }
    return micros;
  }

  /** Taken within each round, where both sides met the same machine. */
  private static double[] ratios(double[] above, double[] below) {
    return IntStream.range(0, above.length).mapToDouble(i -> above[i] / below[i]).toArray();
  }

  private static void print(String label, double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    System.out.printf(
        "  %-52s %8.2f  (%.2f to %.2f)%n",
        label, sorted[sorted.length / 2], sorted[0], sorted[sorted.length - 1]);
  }
}
