package io.logwake.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.harness.Client;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** TPC-H's 22 queries, with only their spelling adjusted, and a database for them. */
final class Queries {
  static final int COUNT = 22;

  /** The foreign keys that no primary key starts with. */
  private static final List<String> INDEXED =
      List.of(
          "nation(n_regionkey)",
          "supplier(s_nationkey)",
          "customer(c_nationkey)",
          "partsupp(ps_suppkey)",
          "orders(o_custkey)",
          "lineitem(l_partkey, l_suppkey)",
          "lineitem(l_suppkey)");

  private Queries() {}

  /** The numbers that {@code -Dnumbers=1,3} gives, or else all. */
  static int[] chosen() {
    String chosen = System.getProperty("numbers", "");
    return chosen.isEmpty()
        ? IntStream.rangeClosed(1, COUNT).toArray()
        : Arrays.stream(chosen.split(",")).mapToInt(Integer::parseInt).toArray();
  }

  static String text(int number) throws IOException {
    List<String> statements = statements(number);
    return statements.get(statements.size() - 1);
  }

  /** Creates, fills and indexes the tables, and creates the ordinary view that Q15 reads. */
  static void load(Client client, double scale) throws SQLException, IOException {
    for (Table<?> table : Table.at(scale)) {
      client.run(table.create());
      client.connection().setAutoCommit(false);
      Wholesaler.load(client.connection(), table);
      client.connection().setAutoCommit(true);
    }
    for (String columns : INDEXED) {
      client.run("CREATE INDEX ON " + columns);
    }
    client.run(statements(15).get(0), "ANALYZE");
  }

  private static List<String> statements(int number) throws IOException {
    try (InputStream file = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return List.of(
          new String(file.readAllBytes(), UTF_8)
              .replaceAll("(?m)^--.*$", "")
              .replaceAll("decimal '([0-9.]+)'", "$1")
              .replaceAll("date\\(('[0-9-]+')\\)", "DATE $1")
              .replaceAll("\\bvalue\\b", "\"value\"")
              .strip()
              .split(";"));
    }
  }
}
