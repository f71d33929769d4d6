package io.logwake.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.connectors.Replication;
import io.logwake.connectors.Replication.OnExtraRows;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No run, in either direction, undoes a committed change unasked. */
@ParameterizedClass
@MethodSource("variants")
class TwoWayTest {
  private static final String ROWS = "SELECT * FROM o ORDER BY id";

  @AutoClose private final TestDatabase first;
  @AutoClose private final TestDatabase second;
  private final Client a;
  private final Client b;
  private final List<String> lines = new ArrayList<>();

  TwoWayTest(Deployment one, Deployment other) throws SQLException {
    first = TestDatabase.installed(one);
    second = TestDatabase.installed(other);
    a = first.connect();
    b = second.connect();
    a.run(
        "CREATE TABLE o(id INT PRIMARY KEY, v VARCHAR(9))",
        "INSERT INTO o VALUES (1, 'a'), (2, 'b')");
    forth().drain();
    assertThatThrownBy(back()::drain).hasMessageContaining("--no-snapshot");
    back().withoutSnapshot().drain();
    lines.clear();
  }

  private Replication forth() {
    return Replication.of(first::open, second::open, "o").reportTo(lines::add);
  }

  private Replication back() {
    return Replication.of(second::open, first::open, "o").reportTo(lines::add);
  }

  private static String bookmark(Client side) throws SQLException {
    return "BOOKMARK \"" + side.rows("SELECT name FROM logwake.bookmarks").get(0) + '"';
  }

  private static void force(Replication replication) throws SQLException {
    replication.recopy().onExtraRows(OnExtraRows.DELETE).drain();
  }

  private void refused(Replication... runs) throws SQLException {
    List<List<String>> before = List.of(a.rows(ROWS), b.rows(ROWS));
    for (Replication run : runs) {
      assertThatThrownBy(run::drain)
          .hasMessageContainingAll("both ways", "--recopy --on-extra-rows delete")
          .hasFieldOrPropertyWithValue("SQLState", "LW005");
      assertThat(List.of(a.rows(ROWS), b.rows(ROWS))).isEqualTo(before);
    }
  }

  private void settleAt(String... rows) throws SQLException {
    back().drain();
    forth().drain();
    back().drain();
    assertThat(a.rows(ROWS)).containsExactly(rows);
    assertThat(b.rows(ROWS)).containsExactly(rows);
  }

  @Test
  void refusedCopiesLeaveBothSidesChangesWaiting() throws SQLException {
    b.run("UPDATE o SET v = 'B' WHERE id = 2");
    a.run("UPDATE o SET v = 'A' WHERE id = 1");
    refused(forth().recopy(), back().recopy(), forth().recopy());
    settleAt("1,A", "2,B");
  }

  @Test
  void aColumnWithValuesWaitsForTheOption() throws SQLException {
    a.run("ALTER TABLE o ADD w INT DEFAULT 5", "INSERT INTO o VALUES (3, 'c', 6)");
    b.run("UPDATE o SET v = 'MINE' WHERE id = 2");
    refused(forth());
    back().drain();
    refused(forth(), back().recopy(), forth());
    force(forth());
    settleAt("1,a,5", "2,MINE,5", "3,c,6");
  }

  @Test
  void anAllowedCopyHasWhatWasSentWhileItWaited() throws SQLException {
    a.run("ALTER TABLE o ADD w INT DEFAULT 5");
    b.run("UPDATE o SET v = 'MINE' WHERE id = 2");
    refused(forth());
    back().drain();
    forth().onExtraRows(OnExtraRows.DELETE).drain();
    settleAt("1,a,5", "2,MINE,5");
  }

  @Test
  void emptyColumnsNeedNoCopy() throws SQLException {
    a.run("ALTER TABLE o ADD w INT", "INSERT INTO o VALUES (3, 'c', 6)");
    b.run("UPDATE o SET v = 'MINE' WHERE id = 2");
    forth().drain();
    settleAt("1,a,NULL", "2,MINE,NULL", "3,c,6");
    a.run("ALTER TABLE o ADD x INT", "ALTER TABLE o ADD y INT", "UPDATE o SET y = 1 WHERE id = 1");
    b.run("ALTER TABLE o ADD x INT", "ALTER TABLE o ADD z INT", "UPDATE o SET z = 2 WHERE id = 2");
    forth().drain();
    back().drain();
    forth().drain();
    for (Client side : List.of(a, b)) {
      assertThat(side.rows("SELECT y, z FROM o ORDER BY id"))
          .containsExactly("1,NULL", "NULL,2", "NULL,NULL");
    }
    assertThat(lines).isEmpty();
  }

  @Test
  void aRunningReplicationTakesAnEmptyColumnAndStopsAtACopy() throws Exception {
    try (Threads threads = new Threads()) {
      threads.start(() -> assertThatThrownBy(forth()::run).hasMessageContaining("both ways"));
      a.run("INSERT INTO o VALUES (3, 'c')");
      b.await("SELECT MAX(id) FROM o", "3");
      a.run("ALTER TABLE o ADD w INT", "INSERT INTO o VALUES (4, 'd', 7)");
      // H2 cannot be asked for a table while that is altered.
      a.await("SELECT lag_records FROM logwake.bookmarks", "0");
      b.run("UPDATE o SET v = 'MINE' WHERE id = 2");
      a.run("ALTER " + bookmark(a) + " RESET WITH SNAPSHOT");
      threads.join();
    }
    back().drain();
    force(forth());
    settleAt("1,a,NULL", "2,MINE,NULL", "3,c,NULL", "4,d,7");
  }

  @Test
  void bothSidesAlteredHaveAWayOut() throws SQLException {
    a.run("ALTER TABLE o RENAME COLUMN v TO u");
    b.run("UPDATE o SET v = 'MINE' WHERE id = 2", "ALTER TABLE o RENAME COLUMN v TO u");
    refused(forth(), back(), forth());
    a.run("UPDATE o SET u = 'MINE' WHERE id = 2");
    force(forth());
    force(back());
    settleAt("1,a", "2,MINE");
  }

  @Test
  void lostBookmarksHideNoChange() throws SQLException {
    b.run("UPDATE o SET v = 'MINE' WHERE id = 2", "DROP " + bookmark(b));
    refused(forth().recopy());
    a.run("DROP " + bookmark(a));
    refused(forth().recopy(), back().recopy());
    force(back());
    force(forth());
    settleAt("1,a", "2,MINE");
  }

  static List<Arguments> variants() {
    return Sample.first(
        1,
        List.of(
            Arguments.of(Deployment.MEMORY, Deployment.POSTGRES),
            Arguments.of(Deployment.POSTGRES, Deployment.MEMORY)));
  }
}
