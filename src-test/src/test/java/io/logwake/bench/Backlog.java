package io.logwake.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Lets a bookmark fall a million records behind in a small heap, and then reads them all. */
final class Backlog {
  private static final int RECORDS = 1_000_000;
  private static final int PER_TRANSACTION = 10;

  private Backlog() {}

  static void onH2() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE, "")) {
      Client writer = database.connect();
      Client reader = database.connect();
      writer.run(
          "CREATE TABLE events(id INT PRIMARY KEY, amount DECIMAL(12,2), note VARCHAR(100))",
          "CREATE BOOKMARK behind FOR events");
      Path file = Path.of(writer.rows("CALL DATABASE_PATH()").get(0) + ".mv.db");

      System.out.printf(
          "Backlog of %,d records, %d to a transaction, in a heap of %d MiB%n",
          RECORDS, PER_TRANSACTION, Runtime.getRuntime().maxMemory() >> 20);
      Phase.measure(() -> write(writer.manual())).print("write", RECORDS);
      Phase.measure(() -> read(reader)).print("read", RECORDS);
      System.out.printf("  Every record is right. The file has %d MiB.%n", Files.size(file) >> 20);
    }
  }

  private static void write(Client writer) throws SQLException {
    try (PreparedStatement insert = writer.prepare("INSERT INTO events VALUES (?, ?, ?)")) {
      for (int id = 0; id < RECORDS; id++) {
        insert.setInt(1, id);
        insert.setBigDecimal(2, amount(id));
        insert.setString(3, note(id));
        insert.executeUpdate();
        if ((id + 1) % PER_TRANSACTION == 0) {
          writer.commit();
        }
      }
    }
  }

  private static void read(Client reader) throws SQLException {
    long start = System.nanoTime();
    int count = 0;
    long position = 0;
    // The order within a transaction is free, so each of its rows is ticked off as a bit.
    int seen = 0;
    try (PreparedStatement query = reader.prepare("SELECT * FROM CHANGES('events', 'behind')");
        ResultSet records = query.executeQuery()) {
      for (; records.next(); count++) {
        if (count == 0) {
          System.out.printf("  first record after %.2f s%n", (System.nanoTime() - start) / 1e9);
        }
        int place = count % PER_TRANSACTION;
        int id = records.getInt("id");
        int bit = 1 << (id % PER_TRANSACTION);
        seen = place == 0 ? 0 : seen;
        boolean right =
            records.getLong("_position") > position
                && id / PER_TRANSACTION == count / PER_TRANSACTION
                && (seen & bit) == 0
                && records.getString("_op").equals("INSERT")
                && records.getBigDecimal("amount").compareTo(amount(id)) == 0
                && records.getString("note").equals(note(id))
                && records.getBoolean("_first") == (place == 0)
                && records.getBoolean("_last") == (place == PER_TRANSACTION - 1);
        if (!right) {
          throw new AssertionError("Record " + count + ", of row " + id + ", is wrong");
        }
        seen |= bit;
        position = records.getLong("_position");
      }
    }
    assertThat(count).as("records read").isEqualTo(RECORDS);
  }

  private static BigDecimal amount(int id) {
    return BigDecimal.valueOf(id * 7L, 2);
  }

  private static String note(int id) {
    return "event " + id + " of a backlog that waits for its reader";
  }
}
