package io.logwake.bench;

import static io.logwake.bench.Rounds.part;
import static io.logwake.bench.Rounds.print;
import static io.logwake.bench.Rounds.ratios;
import static java.util.stream.Collectors.joining;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What a change costs under the kinds of query whose upkeep could outgrow the query itself. */
final class ViewWork {
  private static final int SMALL = 20_000;
  private static final int LARGE = 200_000;
  private static final String RANKED =
      "SELECT * FROM (SELECT id, k, %s() OVER (PARTITION BY k ORDER BY x) AS n FROM t) r WHERE n <= 3";

  /**
   * The queries over {@code t} that a row at the end of each order must not make dearer with size.
   */
  private static final List<Map.Entry<String, String>> FLAT =
      List.of(
          Map.entry("top 3 by ROW_NUMBER", RANKED.formatted("ROW_NUMBER")),
          Map.entry("top 3 by RANK", RANKED.formatted("RANK")),
          Map.entry("DISTINCT ON", "SELECT DISTINCT ON (k) k, x, id FROM t ORDER BY k, x"),
          Map.entry(
              "running sum", "SELECT id, SUM(x) OVER (PARTITION BY k ORDER BY x) AS s FROM t"),
          Map.entry("rank", "SELECT id, RANK() OVER (ORDER BY x) AS r FROM t"),
          Map.entry("LAG", "SELECT id, LAG(x) OVER (PARTITION BY k ORDER BY id) AS l FROM t"),
          Map.entry(
              "BOOL_OR, BOOL_AND",
              "SELECT k, BOOL_OR(x < 0) AS a, BOOL_AND(x > 0) AS e FROM t GROUP BY k"),
          Map.entry(
              "variance, deviation",
              "SELECT k, CAST(VAR_SAMP(x) AS REAL) AS v, CAST(STDDEV_POP(x) AS REAL) AS d FROM t GROUP BY k"),
          Map.entry("text with LIMIT", "SELECT id, s FROM t ORDER BY s LIMIT 10"),
          Map.entry(
              "last 30 days",
              "SELECT k, SUM(x) AS s FROM t WHERE d > CURRENT_DATE - 30 GROUP BY k"));

  private static final String SHOPS =
      "SELECT name, sold, SUM(amount) AS total, RANK() OVER (PARTITION BY name ORDER BY SUM(amount)) AS place"
          + " FROM sale JOIN shop ON shop.id = sale.shop GROUP BY name, sold";

  private ViewWork() {}

  static void on(Deployment deployment) throws Exception {
    System.out.printf("Work for views on %s: median (lowest to highest)%n", deployment);
    part("subqueries", () -> subqueries(deployment));
    part("flat", () -> flat(deployment));
    part("large", () -> largeChanges(deployment));
    if (deployment.isPostgres()) {
      part("memory", () -> memory(deployment));
    }
  }

  private static void subqueries(Deployment deployment) throws Exception {
    Map<String, IntFunction<String>> kinds = new LinkedHashMap<>();
    kinds.put("scalar", n -> "SELECT " + each(n, "(SELECT SUM(x + %s) FROM m) AS c%1$s", ", "));
    kinds.put(
        "correlated",
        n ->
            "SELECT id, "
                + each(n, "(SELECT SUM(x + %s) FROM m WHERE k = o.k) AS c%1$s", ", ")
                + " FROM m o");
    kinds.put(
        "joined",
        n ->
            "SELECT id, "
                + each(n, "s%s", ", ")
                + " FROM m o "
                + each(
                    n,
                    "JOIN (SELECT k, SUM(x + %s) AS s%1$s FROM m GROUP BY k) g%1$s ON g%1$s.k = o.k",
                    " "));
    for (Map.Entry<String, IntFunction<String>> kind : kinds.entrySet()) {
      try (Viewed few = new Viewed(deployment, Viewed.IMMEDIATE);
          Viewed many = new Viewed(deployment, Viewed.IMMEDIATE)) {
        for (Viewed viewed : List.of(few, many)) {
          viewed.owner.run(
              "CREATE TABLE m(id INT PRIMARY KEY, k INT, x INT)",
              "CREATE INDEX ON m(k)",
              "INSERT INTO m SELECT x, MOD(x, 3), x FROM " + viewed.owner.range(1, 10));
          viewed.createViews(List.of(kind.getValue().apply(viewed.equals(few) ? 4 : 16)));
        }
        compare(
            kind.getKey() + " subqueries, 16 to 4",
            few,
            many,
            "INSERT INTO m VALUES (0, 1, 1)",
            "DELETE FROM m WHERE id = 0");
      }
    }
  }

  private static String each(int count, String text, String between) {
    return IntStream.rangeClosed(1, count).mapToObj(text::formatted).collect(joining(between));
  }

  private static void flat(Deployment deployment) throws Exception {
    try (Viewed small = new Viewed(deployment, Viewed.IMMEDIATE);
        Viewed large = new Viewed(deployment, Viewed.IMMEDIATE)) {
      for (Viewed viewed : List.of(small, large)) {
        viewed.owner.run(
            "CREATE TABLE t(id INT PRIMARY KEY, k INT, x INT, s VARCHAR, d DATE)",
            "INSERT INTO t SELECT x, MOD(x, 2), x, 's' || x, CURRENT_DATE - CAST(MOD(x, 60) AS INT) FROM "
                + viewed.owner.range(1, viewed.equals(small) ? SMALL : LARGE));
      }
      for (Map.Entry<String, String> query : FLAT) {
        if (!query.getKey().matches(System.getProperty("query", ".*"))) {
          continue;
        }
        small.createViews(List.of(query.getValue()));
        large.createViews(List.of(query.getValue()));
        compare(
            query.getKey() + ", 200,000 rows to 20,000",
            small,
            large,
            "INSERT INTO t VALUES (999999, 1, 999999, 'z', CURRENT_DATE)",
            "DELETE FROM t WHERE id = 999999");
        for (Viewed viewed : List.of(small, large)) {
          viewed.owner.run("DROP BOOKMARK replay", "DROP MATERIALIZED VIEW v0");
        }
      }
    }
  }

  /** Prints how much longer a write takes in the second database. */
  private static void compare(String label, Viewed first, Viewed second, String write, String undo)
      throws Exception {
    Rounds.Measurement<Viewed> writing =
        viewed -> {
          double seconds = Rounds.seconds(() -> viewed.owner.run(write));
          viewed.owner.run(undo);
          return seconds;
        };
    Rounds.run(List.of(first, second), 30, writing);
    double[][] seconds = Rounds.run(List.of(first, second), 21, writing);
    print(label, ratios(seconds[1], seconds[0]));
    print("  ms", Arrays.stream(seconds[1]).map(each -> 1e3 * each).toArray());
    first.verify();
    second.verify();
  }

  private static void largeChanges(Deployment deployment) throws Exception {
    try (Viewed viewed = new Viewed(deployment, Viewed.IMMEDIATE)) {
      Client client = viewed.owner;
      String sales =
          "INSERT INTO sale SELECT x, MOD(x, 2), MOD(x / 2, 365), MOD(x, 997) FROM "
              + client.range(1, LARGE);
      client.run(
          "CREATE TABLE shop(id INT PRIMARY KEY, name VARCHAR(20))",
          "CREATE TABLE sale(id INT PRIMARY KEY, shop INT, sold INT, amount INT)",
          "CREATE INDEX ON sale(shop)",
          "INSERT INTO shop VALUES (0, 'a'), (1, 'b')",
          sales);
      viewed.createViews(List.of(SHOPS));
      client.manual();
      List<String> steps =
          List.of(
              "CREATE TABLE plain AS " + SHOPS,
              "REFRESH MATERIALIZED VIEW v0",
              "UPDATE shop SET name = name || 'x' WHERE id = 0",
              "DELETE FROM sale WHERE MOD(id, 25) < 2",
              "CREATE MATERIALIZED VIEW again AS " + SHOPS);
      double[][] seconds =
          Rounds.run(steps, 7, step -> timeLarge(client, step, sales + " WHERE MOD(x, 25) < 2"));
      print("a full refresh, to CREATE TABLE AS", ratios(seconds[1], seconds[0]));
      print("CREATE, with its check, to CREATE TABLE AS", ratios(seconds[4], seconds[0]));
      print("renaming one of two shops, to a full refresh", ratios(seconds[2], seconds[1]));
      print("the commit of deleting 8%, to a full refresh", ratios(seconds[3], seconds[1]));
      print("  a full refresh, ms", Arrays.stream(seconds[1]).map(each -> 1e3 * each).toArray());
      viewed.verify();
    }
  }

  /** A delete's own time is not the view's, which is kept at the commit. */
  private static double timeLarge(Client client, String step, String restock) throws Exception {
    boolean deletes = step.startsWith("DELETE");
    double statement = Rounds.seconds(() -> client.run(Oracle.fresh(step)));
    double commit = Rounds.seconds(client::commit);
    client.run("DROP TABLE IF EXISTS plain", "DROP MATERIALIZED VIEW IF EXISTS again");
    if (deletes) {
      client.run(restock);
    }
    client.commit();
    client.rows("SELECT COUNT(*) FROM CHANGES('v0', replay)");
    client.commit();
    return commit + (deletes ? 0 : statement);
  }

  private static void memory(Deployment deployment) throws Exception {
    try (Viewed viewed = new Viewed(deployment, Viewed.IMMEDIATE)) {
      Client client = viewed.owner;
      client.run(
          "CREATE TABLE shop(id INT PRIMARY KEY, name VARCHAR(20))",
          "CREATE TABLE sale(id INT PRIMARY KEY, shop INT, sold INT, amount INT)",
          "INSERT INTO shop VALUES (0, 'a')");
      viewed
          .connectAdministrator()
          .run("GRANT pg_read_all_stats TO " + client.rows("SELECT current_user").get(0));
      double[] megabytes = new double[51];
      for (int round = 0; round < megabytes.length; round++) {
        client.run(
            "CREATE MATERIALIZED VIEW v AS " + SHOPS,
            "INSERT INTO sale VALUES (" + round + ", 0, 0, 1)",
            "DROP MATERIALIZED VIEW v");
        megabytes[round] =
            client.number("SELECT SUM(total_bytes) FROM pg_backend_memory_contexts") / 1e6;
      }
      print(
          "a round of CREATE, a write and DROP, MB kept",
          new double[] {(megabytes[50] - megabytes[10]) / 40});
    }
  }
}
