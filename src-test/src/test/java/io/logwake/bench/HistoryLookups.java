package io.logwake.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Questions to a change table that must not cost more as it grows. Each row has ten records. */
final class HistoryLookups {
  /** A database with a history, and a time and a position from the middle of that. */
  private record History(Client client, int rows, String time, long position) {}

  private HistoryLookups() {}

  static void on(Deployment deployment) throws Exception {
    System.out.printf(
        "History on %s, 1,000,000 records to 10,000: median (lowest to highest)%n", deployment);
    try (TestDatabase small = TestDatabase.patient(deployment);
        TestDatabase large = TestDatabase.patient(deployment)) {
      List<History> both = List.of(written(small, 1_000), written(large, 100_000));
      compare("one row's history", both, 10, history -> "SELECT * FROM history WHERE id = ?");
      compare(
          "a range of _time",
          both,
          1,
          history ->
              "SELECT * FROM history WHERE _time BETWEEN %1$s AND %1$s + INTERVAL '0.000001' SECOND AND ? > 0"
                  .formatted(history.time()));
      compare(
          "AS_OF a time, by key",
          both,
          1,
          history -> "SELECT * FROM AS_OF('t', " + history.time() + ") WHERE id = ? AND x = 4");
      compare(
          "AS_OF a position, by key",
          both,
          1,
          history -> "SELECT * FROM AS_OF('t', " + history.position() + ") WHERE id = ? AND x = 4");
    }
  }

  private static History written(TestDatabase database, int rows) throws SQLException {
    Client client = database.connect();
    client.run(
        "CREATE TABLE t(id INT PRIMARY KEY, x INT, note VARCHAR(20))",
        "CREATE CHANGE TABLE history FOR t",
        "INSERT INTO t SELECT x, 0, 'a note' FROM " + client.range(1, rows));
    for (int x = 1; x < 10; x++) {
      client.run("UPDATE t SET x = " + x);
      if (x == 4) {
        client.run("INSERT INTO t VALUES (0, 0, 'the middle')");
      }
    }
    List<String> middle = client.table("SELECT _time, _position FROM history WHERE id = 0").get(0);
    client.run(database.isPostgres() ? "VACUUM ANALYZE" : "ANALYZE");
    return new History(
        client,
        rows,
        "TIMESTAMP WITH TIME ZONE '" + middle.get(0) + "'",
        Long.parseLong(middle.get(1)));
  }

  private static void compare(
      String label, List<History> both, int expected, Function<History, String> query)
      throws Exception {
    Random random = new Random(1);
    Rounds.Measurement<History> asking =
        history ->
            Rounds.seconds(
                () ->
                    assertThat(
                            history
                                .client()
                                .rows(query.apply(history), 1 + random.nextInt(history.rows())))
                        .hasSize(expected));
    Rounds.run(both, 20, asking);
    double[][] seconds = Rounds.run(both, 31, asking);
    Rounds.print(label, Rounds.ratios(seconds[1], seconds[0]));
    Rounds.print("  ms", Arrays.stream(seconds[1]).map(each -> 1e3 * each).toArray());
  }
}
