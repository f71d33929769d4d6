package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A plain read that is long enough to be fetched in several pages behaves as one result. */
@ParameterizedClass
@MethodSource("variants")
class LongReadTest {
  private static final int RECORDS = 12_000;
  private static final String READ = "SELECT id FROM CHANGES('items', b)";

  @AutoClose private final TestDatabase database;
  private final Client client;

  LongReadTest(Deployment deployment) throws SQLException {
    database = TestDatabase.installed(deployment);
    client = database.connect();
    client.run(
        "CREATE TABLE items(id INT PRIMARY KEY)",
        "CREATE BOOKMARK b FOR items",
        "INSERT INTO items SELECT x FROM " + client.range(1, RECORDS));
  }

  @Test
  void rowsAreNumberedAcrossPages() throws SQLException {
    assertReads(READ, 0, 1, RECORDS);
  }

  @Test
  void limitsCountAcrossPages() throws SQLException {
    assertReads(READ + " LIMIT 5000", 0, 1, 5_000);
    assertReads(READ + " LIMIT 7001", 0, 1, 7_001);
    assertReads(READ + " ORDER BY _position FETCH FIRST 5001 ROWS ONLY", 0, 1, 5_001);
    assertReads(READ + " LIMIT 20 OFFSET 4990", 0, 4_991, 5_010);
    assertReads(READ, 6_000, 1, 6_000);
    assertReads("SELECT id FROM CHANGES('items', b, max_rows => 10001)", 0, 1, 10_001);
    assertThat(client.rows(READ + " LIMIT 0")).isEmpty();
  }

  @Test
  void aFilterMayEmptyWholePages() throws SQLException {
    assertReads(READ + " WHERE id <= 3", 0, 1, 3);
    assertReads(READ + " WHERE id > 11000 LIMIT 10", 0, 11_001, 11_010);
  }

  @Test
  void aggregatesAndOrdersSeeAllPages() throws SQLException {
    assertReads("SELECT COUNT(*) FROM CHANGES('items', b)", 0, RECORDS, RECORDS);
    assertReads(READ + " ORDER BY id DESC LIMIT 1", 0, RECORDS, RECORDS);
    assertReads("SELECT ROW_NUMBER() OVER (ORDER BY id) FROM CHANGES('items', b)", 0, 1, RECORDS);
    assertThat(client.rows("SELECT DISTINCT _op FROM CHANGES('items', b)"))
        .containsExactly("INSERT");
  }

  @Test
  void laterCommitsStayOutOfAnOpenRead() throws SQLException {
    try (PreparedStatement query = client.prepare(READ);
        ResultSet records = query.executeQuery()) {
      Client other = database.connect();
      other.run("INSERT INTO items VALUES (0)");
      assertThat(other.rows(READ)).hasSize(RECORDS + 1);
      assertThat(Cells.rows(records)).hasSize(RECORDS);
    }
  }

  @Test
  void recordsPurgedAheadOfAnOpenReadFailIt() throws SQLException {
    try (PreparedStatement byBookmark = client.prepare(READ);
        PreparedStatement byPosition = client.prepare("SELECT id FROM CHANGES('items', 0)");
        ResultSet first = byBookmark.executeQuery();
        ResultSet second = byPosition.executeQuery()) {
      Client other = database.connect();
      other.update(
          "ACKNOWLEDGE b THROUGH ?",
          other.number("SELECT MAX(_position) FROM CHANGES('items', b)"));
      other.await("SELECT records FROM logwake.sources", "0");
      for (ResultSet records : List.of(first, second)) {
        assertThatThrownBy(() -> Cells.rows(records))
            .hasFieldOrPropertyWithValue("SQLState", "LW003");
      }
    }
  }

  @Test
  void setMaxRowsTakesNoMoreFromWatchesThanItReturns() throws SQLException {
    client.run(
        "CREATE TABLE t(id INT PRIMARY KEY)",
        "WATCH t",
        "WATCH items",
        "INSERT INTO t VALUES (1), (2)",
        "INSERT INTO t VALUES (3), (4), (5), (6)",
        "INSERT INTO items VALUES (0)");
    String netted = "SELECT id FROM CHANGES('t', net => TRUE)";
    String both = "SELECT id FROM CHANGES('t') UNION ALL SELECT id FROM CHANGES('items')";
    try (Statement read = client.connection().createStatement()) {
      read.setMaxRows(3);
      assertThat(Cells.rows(read.executeQuery(netted))).hasToString("[[1], [2]]");
      assertThatThrownBy(() -> read.executeQuery(netted))
          .hasFieldOrPropertyWithValue("SQLState", "54000");
      assertThat(Cells.rows(read.executeQuery(both))).hasToString("[[3], [4], [5]]");
      assertThat(Cells.rows(read.executeQuery(both))).hasToString("[[6], [0]]");
    }
  }

  @Test
  void metadataOutlastsTheFirstPage() throws SQLException {
    try (PreparedStatement query = client.prepare(READ);
        ResultSet records = query.executeQuery()) {
      ResultSetMetaData columns = records.getMetaData();
      assertThat(records.absolute(11_000)).isTrue();
      assertThat(records.getInt(columns.getColumnLabel(1))).isEqualTo(11_000);
    }
  }

  @Test
  void aScrollableReadMovesBothWays() throws SQLException {
    try (PreparedStatement query =
            client
                .connection()
                .prepareStatement(
                    READ, ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY);
        ResultSet records = query.executeQuery()) {
      assertThat(records.getType()).isEqualTo(ResultSet.TYPE_SCROLL_INSENSITIVE);
      assertThat(records.last()).isTrue();
      assertThat(records.getRow()).isEqualTo(RECORDS);
      assertThat(records.absolute(5_001)).isTrue();
      assertThat(records.previous()).isTrue();
      assertThat(records.getInt("id")).isEqualTo(5_000);
      records.beforeFirst();
      assertThat(Cells.rows(records)).hasSize(RECORDS);
    }
  }

  /** The query gives the numbers from first to last, and the cursor always knows its place. */
  private void assertReads(String sql, int maxRows, int first, int last) throws SQLException {
    try (Statement statement = client.connection().createStatement()) {
      statement.setMaxRows(maxRows);
      ResultSet rows = statement.executeQuery(sql);
      assertThat(rows.isBeforeFirst()).as(sql).isTrue();
      for (int number = first; number <= last; number++) {
        assertThat(rows.next()).as("%s has %d", sql, number).isTrue();
        assertThat(List.of(rows.getInt(1), rows.getRow(), rows.isFirst(), rows.isLast()))
            .as(sql)
            .isEqualTo(List.of(number, number - first + 1, number == first, number == last));
      }
      assertThat(rows.next()).as(sql).isFalse();
      assertThat(rows.isAfterLast()).as(sql).isTrue();
      assertThat(rows.getRow()).as(sql).isZero();
    }
  }

  static List<Deployment> variants() {
    return Sample.first(2, List.of(Deployment.MEMORY, Deployment.POSTGRES, Deployment.TCP));
  }
}
