package io.logwake.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A copy of a source that is built from its records alone, checking each against the contract. */
public final class Replay {
  private static final int FIXED_COLUMNS = 10;

  private final String source;
  private final String bookmark;
  private final Map<List<String>, Long> copy = new HashMap<>();
  private final Map<List<Object>, Long> netOfTransaction = new HashMap<>();
  private boolean nets = true;
  private long position;
  private long transaction;
  private boolean inTransaction;

  public Replay(String source, String bookmark) {
    this.source = source;
    this.bookmark = bookmark;
  }

  /** Creates a bookmark with a snapshot, and a replay for it. */
  public static Replay follow(Client client, String source, String bookmark) throws SQLException {
    client.run("CREATE BOOKMARK " + bookmark + " FOR " + source + " WITH SNAPSHOT");
    return new Replay(source, bookmark);
  }

  /** For a bookmark with EACH OPERATION, whose transactions may add a row and remove it again. */
  public Replay ofOperations() {
    nets = false;
    return this;
  }

  public String source() {
    return source;
  }

  public Map<List<String>, Long> copy() {
    return copy;
  }

  /** Applies and acknowledges at most so many records, and returns how many there were. */
  public int read(Client client, int maxRows) throws SQLException {
    int count = 0;
    try (PreparedStatement query =
            client.prepare(
                "SELECT * FROM CHANGES('" + source + "', ?, max_rows => ?)", bookmark, maxRows);
        ResultSet records = query.executeQuery()) {
      for (; records.next(); count++) {
        checkPlace(records);
        apply(records);
      }
    }
    if (count > 0) {
      assertThat(client.update("ACKNOWLEDGE " + bookmark + " THROUGH ?", position)).isEqualTo(1);
    }
    return count;
  }

  /** Reads all that is waiting, a page at a time. */
  public void catchUp(Client client, int pageSize) throws SQLException {
    int count = pageSize;
    while (count == pageSize) {
      count = read(client, pageSize);
    }
    assertThat(inTransaction).as("%s ends within a transaction", source).isFalse();
  }

  /** Catches up, and compares the copy with a query. */
  public void verify(Client client, String query) throws SQLException {
    catchUp(client, 1_000);
    assertThat(copy).as("replay of %s", source).isEqualTo(Cells.bag(client.table(query)));
  }

  private void checkPlace(ResultSet record) throws SQLException {
    assertThat(record.getLong("_position")).isGreaterThan(position).isLessThan(1L << 53);
    assertThat(record.getBoolean("_first")).as("_first").isEqualTo(!inTransaction);
    if (inTransaction) {
      assertThat(record.getLong("_txn")).isEqualTo(transaction);
    } else {
      assertThat(record.getLong("_txn")).isGreaterThan(transaction);
      netOfTransaction.clear();
    }
    position = record.getLong("_position");
    transaction = record.getLong("_txn");
    inTransaction = !record.getBoolean("_last");
  }

  private void apply(ResultSet record) throws SQLException {
    int width = (record.getMetaData().getColumnCount() - FIXED_COLUMNS) / 2;
    List<String> row = Cells.row(record, 3, width);
    List<String> old = Cells.row(record, 3 + width, width);
    String op = record.getString("_op");
    assertThat(record.getString("_changed") != null)
        .as("_changed is set")
        .isEqualTo(op.equals("UPDATE"));
    switch (op) {
      case "RESET" -> copy.clear();
      case "INSERT" -> {
        assertThat(old).containsOnlyNulls();
        change(row, scales(record, 3, width), 1);
      }
      case "DELETE" -> {
        assertThat(row).isEqualTo(old);
        change(old, scales(record, 3 + width, width), -1);
      }
      default -> {
        assertThat(op).isEqualTo("UPDATE");
        change(old, scales(record, 3 + width, width), -1);
        change(row, scales(record, 3, width), 1);
      }
    }
  }

  /** Cells leave out a decimal's trailing zeros, but a change from 1.0 to 1 is a change. */
  private static List<Integer> scales(ResultSet record, int first, int count) throws SQLException {
    List<Integer> scales = new ArrayList<>();
    for (int column = first; column < first + count; column++) {
      int type = record.getMetaData().getColumnType(column);
      if ((type == Types.NUMERIC || type == Types.DECIMAL) && record.getString(column) != null) {
        scales.add(record.getString(column).replaceFirst("^[^.]*", "").length());
      }
    }
    return scales;
  }

  private void change(List<String> row, List<Integer> scales, long weight) {
    List<Object> stored = List.of(row, scales);
    long before = netOfTransaction.getOrDefault(stored, 0L);
    assertThat(nets ? before * weight : 0)
        .as("%s has %s both removed and added in one transaction", source, row)
        .isNotNegative();
    netOfTransaction.put(stored, before + weight);
    long copies = copy.merge(row, weight, Long::sum);
    assertThat(copies).as("copies of %s in the replay of %s", row, source).isNotNegative();
    copy.remove(row, 0L);
  }
}
