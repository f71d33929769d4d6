package io.logwake.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.logwake.connectors.Replication;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;

/**
 * Replicating a backlog of inserts, against writing the same rows to the target in JDBC batches.
 */
final class ReplicationSpeed {
  private static final int ROWS = 100_000;
  private static final int BATCH = 1_000;
  private static final String COLUMNS =
      "(id INT PRIMARY KEY, amount DECIMAL(12,2), placed DATE, note VARCHAR(100))";

  private ReplicationSpeed() {}

  static void between(Deployment first, Deployment second) throws Exception {
    try (TestDatabase source = new TestDatabase(first);
        TestDatabase target = new TestDatabase(second);
        HikariDataSource reading = pool(source);
        HikariDataSource writing = pool(target)) {
      Client from = source.connect();
      Client to = target.connectPlain();
      from.run("CREATE TABLE copied" + COLUMNS);
      to.run("CREATE TABLE direct" + COLUMNS);
      Replication replication =
          Replication.of(reading::getConnection, writing::getConnection, "copied");
      replication.drain();
      Rounds.Measurement<String> speed =
          table -> {
            int start = (int) to.number("SELECT COUNT(*) FROM " + table);
            if (table.equals("copied")) {
              insert(from, table, start);
              // Sealing is the source's own work, which goes on while it is written.
              from.rows("SELECT _position FROM CHANGES('copied', 0, max_rows => 1)");
            }
            long began = System.nanoTime();
            if (table.equals("copied")) {
              replication.drain();
            } else {
              insert(to, table, start);
              // Replication ends with its rows on disk too.
              to.run(to.onPostgres() ? "SELECT 1" : "CHECKPOINT SYNC");
            }
            return ROWS / ((System.nanoTime() - began) / 1e6);
          };
      List<String> tables = List.of("direct", "copied");
      Rounds.run(tables, 2, speed);
      double[][] rates = Rounds.run(tables, 5, speed);
      System.out.printf("Replication of %,d inserts from %s to %s%n", ROWS, first, second);
      Rounds.print("plain batches, 1,000 rows/s", rates[0]);
      Rounds.print("replication, 1,000 rows/s", rates[1]);
      Rounds.print("replication to plain", Rounds.ratios(rates[1], rates[0]));
      String sums = "SELECT COUNT(*), SUM(amount), MAX(placed), SUM(LENGTH(note)) FROM ";
      assertThat(to.rows(sums + "copied")).isEqualTo(to.rows(sums + "direct"));
    }
  }

  private static HikariDataSource pool(TestDatabase database) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(database.url());
    pool.setMaximumPoolSize(1);
    return pool;
  }

  private static void insert(Client db, String table, int start) throws SQLException {
    try (PreparedStatement insert =
        db.manual().prepare("INSERT INTO " + table + " VALUES (?, ?, ?, ?)")) {
      for (int id = start; id < start + ROWS; id++) {
        insert.setInt(1, id);
        insert.setBigDecimal(2, BigDecimal.valueOf(id * 7L, 2));
        insert.setObject(3, LocalDate.ofEpochDay(id % 20_000));
        insert.setString(4, "order " + id + " on its way to another database");
        insert.addBatch();
        if ((id + 1) % BATCH == 0) {
          insert.executeBatch();
          db.commit();
        }
      }
    }
    db.connection().setAutoCommit(true);
  }
}
