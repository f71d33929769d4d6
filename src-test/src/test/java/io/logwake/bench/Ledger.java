package io.logwake.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** An H2 database in memory whose table only grows, on which inserts and point reads are timed. */
final class Ledger implements AutoCloseable {
  /** What keeps track of the entries. */
  enum Setup {
    /** Nothing, and H2's own driver reaches them. */
    BARE,
    /** Nothing, through Logwake. */
    WRAPPED,
    /** Nothing, through Logwake, while another table has a view and a bookmark. */
    BESIDE,
    /** An {@link AuditTrigger}, and H2's own driver reaches them. */
    AUDIT,
    CAPTURE,
    VIEW
  }

  private static final int ACCOUNTS = 1_000;
  private static final String BALANCES =
      "SELECT a.region, SUM(e.amount) AS total, COUNT(*) AS entries FROM entries e JOIN accounts a ON a.id = e.account GROUP BY a.region";

  private final TestDatabase database = new TestDatabase();
  private final Setup setup;
  private final Client client;
  private int entries;

  Ledger(Setup setup) throws SQLException {
    this.setup = setup;
    this.client =
        setup == Setup.BARE || setup == Setup.AUDIT ? database.connectPlain() : database.connect();
    client.run(
        "CREATE TABLE accounts(id INT PRIMARY KEY, region INT NOT NULL) AS SELECT x, MOD(x, 50) FROM "
            + client.range(0, ACCOUNTS - 1),
        "CREATE TABLE entries(id INT PRIMARY KEY, account INT NOT NULL, amount DECIMAL(12, 2) NOT NULL, note VARCHAR(40))");
    switch (setup) {
      case BARE, WRAPPED -> {}
      case BESIDE ->
          client.run(
              "CREATE MATERIALIZED VIEW regions AS SELECT DISTINCT region FROM accounts",
              "CREATE BOOKMARK reader FOR accounts");
      case AUDIT -> client.run(AuditTrigger.DEFINITION.toArray(String[]::new));
      case CAPTURE -> client.run("CREATE BOOKMARK reader FOR entries");
      case VIEW -> client.run("CREATE MATERIALIZED VIEW balances AS " + BALANCES);
    }
  }

  /** Rows per second on a new database, until the last is sealed. Each batch is a transaction. */
  static double insertRate(Setup setup, int rows, int batch) throws Exception {
    try (Ledger ledger = new Ledger(setup)) {
      double rate = Rounds.rate(rows, () -> ledger.insert(rows, batch));
      ledger.verify();
      return rate;
    }
  }

  void insert(int rows, int batch) throws SQLException {
    client.connection().setAutoCommit(batch == 1);
    try (PreparedStatement insert = client.prepare("INSERT INTO entries VALUES (?, ?, ?, ?)")) {
      for (int row = 1; row <= rows; row++) {
        insert.setInt(1, entries++);
        insert.setInt(2, entries % ACCOUNTS);
        insert.setBigDecimal(3, BigDecimal.valueOf(row, 2));
        insert.setString(4, "an entry");
        if (batch == 1) {
          insert.executeUpdate();
        } else {
          insert.addBatch();
          if (row % batch == 0) {
            insert.executeBatch();
            client.commit();
          }
        }
      }
    }
    client.connection().setAutoCommit(true);
    if (setup == Setup.CAPTURE) {
      client.run("SELECT 1 FROM CHANGES('entries', reader, max_rows => 1)");
    }
  }

  /** Reads a row and then updates it, so many times. */
  void readAndWrite(int times) throws SQLException {
    try (PreparedStatement read = client.prepare("SELECT account FROM entries WHERE id = ?");
        PreparedStatement write = client.prepare("UPDATE entries SET account = ? WHERE id = ?")) {
      for (int i = 0; i < times; i++) {
        int id = (int) (i * 7919L % entries);
        read.setInt(1, id);
        try (ResultSet row = read.executeQuery()) {
          row.next();
          write.setInt(1, (row.getInt(1) + 1) % ACCOUNTS);
        }
        write.setInt(2, id);
        write.executeUpdate();
      }
    }
  }

  private void verify() throws SQLException {
    if (setup == Setup.CAPTURE || setup == Setup.AUDIT) {
      String copies = setup == Setup.AUDIT ? "audit" : "CHANGES('entries', reader)";
      assertThat(client.number("SELECT COUNT(*) FROM " + copies)).isEqualTo(entries);
      assertThat(
              client.number(
                  "SELECT COUNT(DISTINCT e.id) FROM "
                      + copies
                      + " c LEFT JOIN entries e ON e.id = c.id"
                      + " AND (e.account, e.amount, e.note) = (c.account, c.amount, c.note)"))
          .isEqualTo(entries);
    } else if (setup == Setup.VIEW) {
      Oracle.verify(client, "balances", BALANCES);
    }
  }

  @Override
  public void close() throws SQLException, IOException {
    database.close();
  }
}
