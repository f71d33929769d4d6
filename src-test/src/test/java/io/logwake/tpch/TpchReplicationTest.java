package io.logwake.tpch;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.connectors.Replication;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** TPC-H, with its foreign keys, goes from H2 to PostgreSQL and on to H2 while it is written. */
@LongRun
class TpchReplicationTest {
  private static final List<String> REFERENCES =
      List.of(
          "nation(n_regionkey) region",
          "supplier(s_nationkey) nation",
          "customer(c_nationkey) nation",
          "partsupp(ps_partkey) part",
          "partsupp(ps_suppkey) supplier",
          "orders(o_custkey) customer",
          "lineitem(l_orderkey) orders",
          "lineitem(l_partkey,l_suppkey) partsupp");

  @Test
  void theTablesCompareEqual() throws Exception {
    try (TestDatabase first = TestDatabase.patient(Deployment.MEMORY);
        TestDatabase second = TestDatabase.patient(Deployment.POSTGRES);
        TestDatabase third = TestDatabase.patient(Deployment.MEMORY);
        Threads threads = new Threads()) {
      List<Client> databases = List.of(first.connect(), second.connect(), third.connect());
      for (Client db : databases) {
        for (Table<?> table : Table.ALL) {
          db.run(table.create());
        }
        for (String reference : REFERENCES) {
          db.run(
              reference.replaceFirst(
                  "(\\w+)(\\S+) (\\w+)", "ALTER TABLE $1 ADD FOREIGN KEY $2 REFERENCES $3"));
        }
      }
      Wholesaler wholesaler = new Wholesaler(first.url());
      wholesaler.load();
      // By name, children come before their parents.
      String[] tables =
          Table.ALL.stream()
              .map(table -> table.shape().getTableName())
              .sorted()
              .toArray(String[]::new);
      Replication there = Replication.of(first::open, second::open, tables);
      Replication back = Replication.of(second::open, third::open, tables);
      threads.start(there::run);
      threads.start(back::run);
      for (int round = 0;
          round < 2 || (round < 600 && databases.get(2).number("SELECT COUNT(*) FROM region") == 0);
          round++) {
        wholesaler.insertOrders(5);
        wholesaler.updateOrders(5);
        wholesaler.deleteOrders(5);
        Thread.sleep(200);
      }
      there.stop();
      back.stop();
      threads.join();
      Replication.of(first::open, second::open, tables).drain();
      Replication.of(second::open, third::open, tables).drain();
      for (Table<?> table : Table.ALL) {
        List<String> original = rows(databases.get(0), table);
        assertThat(original).isNotEmpty();
        assertThat(rows(databases.get(1), table)).isEqualTo(original);
        assertThat(rows(databases.get(2), table)).isEqualTo(original);
      }
    }
  }

  private static List<String> rows(Client db, Table<?> table) throws SQLException {
    String columns =
        table.shape().getColumns().stream()
            .map(column -> column.getColumnName())
            .collect(joining(", "));
    return db.rows(
        "SELECT CONCAT_WS('|', "
            + columns
            + ") FROM "
            + table.shape().getTableName()
            + " ORDER BY "
            + table.key());
  }
}
