package io.logwake.bench;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** What an enabled view costs the point reads of its table, which it cannot answer. */
final class UnusedRewrite {
  private UnusedRewrite() {}

  static void on(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment);
        Client off =
            new Client(
                DriverManager.getConnection(
                    database.url()
                        + (database.isPostgres() ? "&" : ";")
                        + "logwake.rewrite=off"))) {
      Client wrapped = database.connect();
      wrapped.run(
          "CREATE TABLE t(id INT PRIMARY KEY, k INT, x INT)",
          "INSERT INTO t SELECT x, MOD(x, 10), x FROM " + wrapped.range(1, 10_000),
          "CREATE MATERIALIZED VIEW v ENABLE QUERY REWRITE AS SELECT k, SUM(x) AS total FROM t GROUP BY k");
      int reads = database.isPostgres() ? 2_000 : 50_000;
      List<Client> clients = List.of(database.connectPlain(), wrapped, off);
      System.out.println(
          "Point reads beside an enabled view on " + deployment + ": to bare (target: 0.95)");
      for (boolean prepared : List.of(true, false)) {
        int count = prepared ? reads : reads / 5;
        Rounds.Measurement<Client> reading =
            client -> Rounds.rate(count, () -> read(client, prepared, count));
        Rounds.run(clients, 5, reading);
        double[][] rates = Rounds.run(clients, 21, reading);
        Rounds.print(
            prepared ? "prepared" : "each with its own text", Rounds.ratios(rates[1], rates[0]));
        Rounds.print("  with logwake.rewrite=off", Rounds.ratios(rates[2], rates[0]));
      }
    }
  }

  private static void read(Client client, boolean prepared, int count) throws SQLException {
    try (PreparedStatement query = client.prepare("SELECT x FROM t WHERE id = ?");
        Statement plain = client.connection().createStatement()) {
      for (int i = 0; i < count; i++) {
        int id = 1 + i * 7 % 10_000;
        query.setInt(1, id);
        ResultSet row =
            prepared
                ? query.executeQuery()
                : plain.executeQuery("SELECT x FROM t WHERE id = " + id);
        if (!row.next() || row.getInt(1) != id) {
          throw new AssertionError("Row " + id + " is wrong");
        }
      }
    }
  }
}
