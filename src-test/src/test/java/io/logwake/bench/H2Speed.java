package io.logwake.bench;

import static io.logwake.bench.Rounds.print;
import static io.logwake.bench.Rounds.ratios;

import io.logwake.bench.Ledger.Setup;
import java.util.List;

/** Measures what the wrapper, capture and one view leave of H2's throughput in memory. */
final class H2Speed {
  private static final int WARM_UP = 3;
  private static final int ROUNDS = 11;
  private static final int ROWS = 200_000;

  private H2Speed() {}

  static void run() throws Exception {
    System.out.printf("H2 in memory: median of %d rounds (lowest to highest)%n", ROUNDS);
    uncaptured();
    for (int batch : new int[] {1, 1_000}) {
      Rounds.Measurement<Setup> insert =
          setup -> Ledger.insertRate(setup, setup == Setup.VIEW ? ROWS / 5 : ROWS, batch);
      List<Setup> setups = List.of(Setup.BARE, Setup.CAPTURE, Setup.VIEW, Setup.AUDIT);
      Rounds.run(setups, WARM_UP, insert);
      double[][] rates = Rounds.run(setups, ROUNDS, insert);
      System.out.printf(" inserts, %d to a commit%n", batch);
      print("bare, rows per second", rates[0]);
      print(
          "capture to bare (target: " + (batch == 1 ? 0.4 : 0.5) + ")", ratios(rates[1], rates[0]));
      print("a hand-written audit trigger to bare", ratios(rates[3], rates[0]));
      print("view to bare" + (batch == 1 ? " (target: 0.2)" : ""), ratios(rates[2], rates[0]));
    }
  }

  private static void uncaptured() throws Exception {
    try (Ledger bare = new Ledger(Setup.BARE);
        Ledger wrapped = new Ledger(Setup.WRAPPED);
        Ledger beside = new Ledger(Setup.BESIDE)) {
      List<Ledger> ledgers = List.of(bare, wrapped, beside);
      for (Ledger ledger : ledgers) {
        ledger.insert(10_000, 1_000);
      }
      Rounds.Measurement<Ledger> points =
          ledger -> Rounds.rate(20_000, () -> ledger.readAndWrite(20_000));
      Rounds.run(ledgers, 3 * WARM_UP, points);
      double[][] rates = Rounds.run(ledgers, 3 * ROUNDS, points);
      System.out.println(" a point read and a point write of an uncaptured table");
      print("bare, pairs per second", rates[0]);
      print("wrapped to bare (target: 0.95)", ratios(rates[1], rates[0]));
      print("with another table captured (target: 0.95)", ratios(rates[2], rates[0]));
    }
  }
}
