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
import io.logwake.internal.cli.Running;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Replication stops where changes are lost, and a new copy deletes nobody else's rows unasked. */
@ParameterizedClass
@MethodSource("variants")
class RecopyTest {
  private static final String TABLE = "CREATE TABLE t(id INT PRIMARY KEY, v INT)";

  @AutoClose private final TestDatabase source;
  @AutoClose private final TestDatabase target;
  private final Client from;
  private final Client to;

  RecopyTest(Deployment first, Deployment second) throws SQLException {
    source = TestDatabase.installed(first);
    target = TestDatabase.installed(second);
    from = source.connect();
    to = target.connect();
    from.run(TABLE, "INSERT INTO t VALUES (1, 0), (2, 0)");
  }

  private Replication replication(String... tables) {
    return Replication.of(
        source::open, target::open, tables.length == 0 ? new String[] {"t"} : tables);
  }

  private String bookmark() throws SQLException {
    return "BOOKMARK \"" + from.rows("SELECT name FROM logwake.bookmarks").get(0) + '"';
  }

  private void deleteAndReset(int id) throws SQLException {
    from.run("DELETE FROM t WHERE id = " + id, "ALTER " + bookmark() + " RESET WITH SNAPSHOT");
  }

  private List<String> ids() throws SQLException {
    return to.rows("SELECT id FROM t ORDER BY id");
  }

  private static void stops(Replication replication, String state, String... words) {
    assertThatThrownBy(replication::drain)
        .hasMessageContainingAll(words)
        .hasFieldOrPropertyWithValue("SQLState", state);
  }

  private Running command(String... options) {
    List<String> line =
        new ArrayList<>(
            List.of(
                "replicate",
                "--url",
                source.url(),
                "--to",
                target.url(),
                "--tables",
                "t",
                "--once"));
    line.addAll(List.of(options));
    return new Running(line.toArray(String[]::new));
  }

  @Test
  void aBookmarkThatIsGoneStopsItUntilARecopy() throws SQLException {
    assertThat(command().code()).isZero();
    from.run("DROP " + bookmark(), "DELETE FROM t WHERE id = 1");
    Running refused = command();
    assertThat(refused.code()).isOne();
    assertThat(refused.said()).contains("LW003", "--recopy");
    stops(replication().withoutSnapshot(), "LW003", "is gone");
    assertThat(from.rows("SELECT name FROM logwake.bookmarks")).isEmpty();
    assertThat(from.rows("SELECT kind FROM logwake.alerts")).containsExactly("replication failed");
    assertThat(command("--recopy").code()).isZero();
    assertThat(ids()).containsExactly("2");
    assertThat(to.number("SELECT COUNT(*) FROM logwake_replication")).isOne();

    to.run("INSERT INTO t VALUES (9, 0)");
    from.run("DROP SCHEMA logwake CASCADE");
    stops(replication(), "LW003", "is gone");
    stops(replication().recopy(), "LW005", "--on-extra-rows");
    assertThat(command("--on-extra-rows", "delete").code()).isZero();
    assertThat(ids()).containsExactly("2");
  }

  @Test
  void soDoesOneThatIsDroppedMovedOrCutUnderIt() throws Exception {
    from.run("CREATE TABLE u(id INT PRIMARY KEY)");
    replication("t", "u").withoutSnapshot().drain();
    from.run("INSERT INTO u VALUES (1)", "ALTER " + bookmark() + " RESET");
    stops(replication("t", "u"), "LW003", "has moved past", "--recopy");
    assertThatThrownBy(replication("t", "u")::drain).hasMessageNotContaining("RESET");
    int id = 10;
    for (String loss : List.of("ALTER %s DROP u", "DROP %s")) {
      Replication running = replication("t", "u").recopy();
      try (Threads threads = new Threads()) {
        from.update("INSERT INTO u VALUES (?)", ++id);
        threads.start(
            () ->
                assertThatThrownBy(running::run)
                    .hasMessageContaining("--recopy")
                    .hasFieldOrPropertyWithValue("SQLState", "LW003"));
        to.await("SELECT MAX(id) FROM u", Integer.toString(id));
        from.run(loss.formatted(bookmark()));
        threads.join();
      }
    }
  }

  @Test
  void aTargetOfFormat1GoesOnAndIsProtected() throws SQLException {
    replication().drain();
    to.run("DROP TABLE logwake_replicated_tables");
    from.run("INSERT INTO t VALUES (3, 0)");
    replication().drain();
    assertThat(ids()).containsExactly("1", "2", "3");
    deleteAndReset(1);
    stops(replication(), "LW005", "only the target has (1)");
    replication().onExtraRows(OnExtraRows.DELETE).drain();
    deleteAndReset(2);
    replication().drain();
    assertThat(ids()).containsExactly("3");

    to.run("DROP TABLE logwake_replicated_tables");
    from.run("DROP " + bookmark(), "UPDATE t SET id = 4");
    stops(replication(), "LW003", "may have filled");
    replication().recopy().onExtraRows(OnExtraRows.DELETE).drain();
    replication().drain();
    assertThat(ids()).containsExactly("4");
  }

  @Test
  void rowsThatWereThereBeforeOrCameSinceStay() throws SQLException {
    to.run(TABLE, "INSERT INTO t VALUES (9, 0)");
    replication().drain();
    from.run("UPDATE t SET v = 1");
    deleteAndReset(1);
    stops(replication(), "LW005", "only the target has (2)");
    assertThat(to.rows("SELECT * FROM t ORDER BY id")).containsExactly("1,0", "2,0", "9,0");
    replication().onExtraRows(OnExtraRows.KEEP).drain();
    assertThat(to.rows("SELECT * FROM t ORDER BY id")).containsExactly("1,0", "2,1", "9,0");
    replication().recopy().onExtraRows(OnExtraRows.DELETE).drain();
    assertThat(ids()).containsExactly("2");

    // As many rows as before, and a new copy that nobody has asked for.
    to.run("UPDATE t SET id = 8");
    from.run("ALTER TABLE t RENAME COLUMN v TO w");
    stops(replication(), "LW005", "only the target has (1)");
    to.run("DELETE FROM t", "INSERT INTO t(id) VALUES (2)");
    replication().drain();
    assertThat(to.rows("SELECT id, w FROM t")).containsExactly("2,1");
  }

  @Test
  void keysOfAnyTypeAndTablesWithoutOneAreKnownAgain() throws SQLException {
    from.run(
        "CREATE TABLE k(a CHAR(4), b UUID, c DATE, d VARCHAR(9), PRIMARY KEY(a, b, c, d))",
        "INSERT INTO k VALUES ('x', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '2026-01-01', 'ж ')",
        "CREATE TABLE bag(n INT)",
        "INSERT INTO bag VALUES (1), (1), (NULL)",
        "CREATE MATERIALIZED VIEW counts AS SELECT n, COUNT(*) c FROM bag GROUP BY n");
    String[] tables = {"k", "bag", "counts"};
    replication(tables).drain();
    from.run("UPDATE k SET a = 'y'", "INSERT INTO bag VALUES (2)");
    replication(tables).drain();
    from.run("DELETE FROM k", "DELETE FROM bag WHERE n = 1");
    replication(tables).recopy().drain();
    assertThat(to.rows("SELECT a FROM k")).isEmpty();
    assertThat(to.rows("SELECT n FROM bag")).containsExactlyInAnyOrder("2", "NULL");

    to.run("INSERT INTO counts VALUES (7, 7)");
    stops(replication(tables).recopy(), "LW005", "only the target has (1)");
    to.run("DELETE FROM counts WHERE n = 7", "INSERT INTO bag VALUES (7)");
    stops(replication(tables), "LW005", "has no key");
  }

  @Test
  void whatAGoneBookmarkHasAppliedIsNotSentBack() throws SQLException {
    replication().drain();
    Replication back = Replication.of(target::open, source::open, "t").withoutSnapshot();
    back.drain();
    from.run("INSERT INTO t VALUES (3, 0)");
    replication().drain();
    from.run("DROP " + bookmark(), "DELETE FROM t WHERE id = 3");
    replication().recopy().onExtraRows(OnExtraRows.DELETE).drain();
    from.run("DELETE FROM t WHERE id = 2");
    back.drain();
    assertThat(from.rows("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void aChainIsCopiedAgainUnasked() throws Exception {
    try (TestDatabase third = new TestDatabase()) {
      Client last = third.connect();
      Replication onward = Replication.of(target::open, third::open, "t");
      replication().drain();
      onward.drain();
      from.run("ALTER TABLE t ADD w INT DEFAULT 5");
      replication().drain();
      onward.recopy().drain();
      assertThat(last.rows("SELECT w FROM t")).containsExactly("5", "5");
    }
  }

  @Test
  void twoSourcesFillOneTable() throws Exception {
    try (TestDatabase other = new TestDatabase()) {
      other.connect().run(TABLE, "INSERT INTO t VALUES (9, 0)");
      replication().drain();
      Replication.of(other::open, target::open, "t").drain();
      deleteAndReset(1);
      stops(replication(), "LW005", "only the target has");
      assertThat(ids()).containsExactly("1", "2", "9");
    }
  }

  @Test
  void aChangeGoesRoundARingOnce() throws Exception {
    try (TestDatabase third = new TestDatabase()) {
      Client last = third.connect();
      List<Replication> ring =
          List.of(
              replication(),
              Replication.of(target::open, third::open, "t"),
              Replication.of(third::open, source::open, "t").withoutSnapshot());
      for (int round = 0; round < 5; round++) {
        for (Replication link : ring) {
          link.drain();
          if (round == 1 || round == 2) {
            from.run("UPDATE t SET v = v + 1 WHERE id = 1");
            to.run("UPDATE t SET v = v - 1 WHERE id = 2");
          }
        }
      }
      for (Client node : List.of(from, to, last)) {
        assertThat(node.rows("SELECT v FROM t ORDER BY id")).containsExactly("6", "-6");
      }
      to.run("UPDATE t SET v = 0");
      stops(replication().recopy(), "LW005", "both ways");
    }
  }

  static List<Arguments> variants() {
    return Sample.first(
        1,
        List.of(
            Arguments.of(Deployment.MEMORY, Deployment.POSTGRES),
            Arguments.of(Deployment.POSTGRES, Deployment.MEMORY)));
  }
}
