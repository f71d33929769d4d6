package io.logwake.bench;

import static io.logwake.bench.Rounds.print;
import static io.logwake.bench.Rounds.ratios;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.bench.Shop.Setup;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.List;

/** Measures how costs grow with the number of views, the size of a change and the log's length. */
final class Scaling {
  private static final int ROUNDS = 5;
  private static final int PAGE = 100;
  private static final int LOADED_AT_ONCE = 10_000;

  private Scaling() {}

  static void on(Deployment deployment) throws Exception {
    System.out.printf(
        "Scaling on %s: median of %d rounds (lowest to highest)%n", deployment, ROUNDS);
    views(deployment);
    log(deployment);
  }

  private static void views(Deployment deployment) throws Exception {
    try (Shop bare = new Shop(deployment, Setup.BARE, 100_000);
        Shop one = new Shop(deployment, Setup.VIEW, 100_000);
        Shop ten = new Shop(deployment, Setup.VIEW, 100_000)) {
      ten.addViews(9);
      int writes = deployment.isPostgres() ? 200 : 3_000;
      Rounds.run(List.of(one, ten), 3, shop -> shop.time(writes));
      double[][] micros = Rounds.run(List.of(one, ten), ROUNDS, shop -> shop.time(writes));
      print("a write under ten views to one (target: 6)", ratios(micros[1], micros[0]));

      Rounds.run(List.of(bare, one), 1, Shop::timeHalf);
      double[][] seconds = Rounds.run(List.of(bare, one), ROUNDS, Shop::timeHalf);
      print("half a table, to bare and a query (target: 2)", ratios(seconds[1], seconds[0]));
      one.verifyView();
      ten.verifyView();
    }
  }

  private static void log(Deployment deployment) throws Exception {
    try (TestDatabase small = new TestDatabase(deployment);
        TestDatabase large = new TestDatabase(deployment)) {
      List<Client> logs = List.of(logOf(small, 10_000), logOf(large, 1_000_000));
      Rounds.run(logs, 5, Scaling::timeReads);
      double[][] micros = Rounds.run(logs, ROUNDS, Scaling::timeReads);
      print("100 records of 10,000, microseconds", micros[0]);
      print("100 records of 1,000,000 to that (target: 1.5)", ratios(micros[1], micros[0]));
    }
  }

  private static Client logOf(TestDatabase database, int records) throws SQLException {
    Client client = database.connect();
    client.run("CREATE TABLE t(id INT PRIMARY KEY, x INT)", "CREATE BOOKMARK b FOR t");
    for (int first = 0; first < records; first += LOADED_AT_ONCE) {
      client.run(
          "INSERT INTO t SELECT x, x FROM " + client.range(first, first + LOADED_AT_ONCE - 1),
          "SELECT 1 FROM CHANGES('t', b, max_rows => 1)");
    }
    return client;
  }

  private static double timeReads(Client client) throws Exception {
    int reads = 100;
    return 1e6
        / Rounds.rate(
            reads,
            () -> {
              for (int i = 0; i < reads; i++) {
                assertThat(client.table("SELECT id, x FROM CHANGES('t', b, max_rows => ?)", PAGE))
                    .hasSize(PAGE);
              }
            });
  }
}
