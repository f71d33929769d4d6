package io.logwake.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Writes and reads one transaction, under a view and a bookmark, in a small heap. */
public record HugeTransaction(int rows, int noteLength) {
  private static final int CUSTOMERS = 1_000;
  private static final int WARM_UPS = 2;
  private static final int BATCH = 1_000;
  private static final String REVENUE =
      "SELECT c.region, SUM(o.amount) AS total, COUNT(*) AS n FROM orders o JOIN customers c ON c.id = o.customer GROUP BY c.region";

  /** Seconds, by the clock and of this process's processor time. */
  public record Cost(double write, double commit, double read, double processor) {
    double total() {
      return write + commit + read;
    }
  }

  /** Compares the large transaction with the median of three small ones around it. */
  static void compare(Deployment deployment) throws SQLException, IOException {
    int rows = Integer.getInteger("rows", 1_000_000);
    System.out.printf(
        "One transaction, %s, in a heap of %d MiB%n",
        deployment, Runtime.getRuntime().maxMemory() >> 20);
    for (int round = 0; round < WARM_UPS; round++) {
      report(deployment, rows / 10, "warm-up");
    }
    Cost before = report(deployment, rows / 10, "");
    Cost large = report(deployment, rows, "");
    List<Cost> small =
        List.of(before, report(deployment, rows / 10, ""), report(deployment, rows / 10, ""));
    System.out.printf(
        "  Ten times the rows take %.1f times as long, and %.1f times this JVM's processor time%n",
        large.total() / median(small, Cost::total),
        large.processor() / median(small, Cost::processor));
  }

  private static double median(List<Cost> costs, ToDoubleFunction<Cost> measure) {
    return costs.stream().mapToDouble(measure).sorted().toArray()[costs.size() / 2];
  }

  private static Cost report(Deployment deployment, int rows, String remark)
      throws SQLException, IOException {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Cost cost = new HugeTransaction(rows, 40).run(create(database.connect()));
      System.out.printf(
          "  %,9d rows: write %.1f s, commit %.1f s, read %.1f s; processor %.1f s %s%n",
          rows, cost.write(), cost.commit(), cost.read(), cost.processor(), remark);
      return cost;
    }
  }

  /** Creates the tables, the view and the bookmark. */
  public static Client create(Client client) throws SQLException {
    client.run(
        "CREATE TABLE customers(id INT PRIMARY KEY, region INT NOT NULL)",
        "CREATE TABLE orders(id INT PRIMARY KEY, customer INT NOT NULL, amount INT NOT NULL, note VARCHAR)",
        "INSERT INTO customers SELECT x, MOD(x, 50) FROM " + client.range(0, CUSTOMERS - 1),
        "CREATE MATERIALIZED VIEW revenue AS " + REVENUE,
        "CREATE BOOKMARK reader FOR orders");
    return client;
  }

  /** Fails unless the view and every record are right. */
  public Cost run(Client client) throws SQLException {
    client.run(client.onPostgres() ? "SET statement_timeout = 0" : "SET QUERY_TIMEOUT 0");
    Duration processor = processor();
    long start = System.nanoTime();
    write(client.manual());
    long written = System.nanoTime();
    client.commit();
    long committed = System.nanoTime();
    client.connection().setAutoCommit(true);
    read(client);
    Cost cost =
        new Cost(
            (written - start) / 1e9,
            (committed - written) / 1e9,
            (System.nanoTime() - committed) / 1e9,
            processor().minus(processor).toMillis() / 1e3);
    Oracle.verify(client, "revenue", REVENUE);
    return cost;
  }

  private void write(Client client) throws SQLException {
    try (PreparedStatement insert = client.prepare("INSERT INTO orders VALUES (?, ?, ?, ?)")) {
      for (int id = 0; id < rows; id++) {
        insert.setInt(1, id);
        insert.setInt(2, id % CUSTOMERS);
        insert.setInt(3, id % 97);
        insert.setString(4, note(id));
        insert.addBatch();
        if ((id + 1) % BATCH == 0 || id == rows - 1) {
          insert.executeBatch();
        }
      }
    }
  }

  private void read(Client client) throws SQLException {
    BitSet seen = new BitSet(rows);
    int count = 0;
    try (PreparedStatement query = client.prepare("SELECT * FROM CHANGES('orders', reader)");
        ResultSet records = query.executeQuery()) {
      for (; records.next(); count++) {
        int id = records.getInt("id");
        if (!records.getString("note").equals(note(id))
            || records.getInt("amount") != id % 97
            || records.getBoolean("_first") != (count == 0)
            || records.getBoolean("_last") != (count == rows - 1)) {
          throw new AssertionError("Record " + count + ", of row " + id + ", is wrong");
        }
        seen.set(id);
      }
    }
    assertThat(count).isEqualTo(rows).isEqualTo(seen.nextClearBit(0));
  }

  private String note(int id) {
    return id + "n".repeat(noteLength);
  }

  private static Duration processor() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
