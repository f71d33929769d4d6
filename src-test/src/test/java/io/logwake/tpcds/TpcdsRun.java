package io.logwake.tpcds;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.TestDatabase;
import io.trino.tpcds.Table;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Each TPC-DS query as an immediate view on PostgreSQL. It must equal the query while writes change
 * the answer, and its one-row commits are timed against the query. {@code -Dpart} is a pattern for
 * the templates' numbers.
 */
public final class TpcdsRun {
  /**
   * So many rows of each fact table are deleted and inserted again, each in a commit of its own.
   */
  private static final int TIMED_ROWS = 10;

  /** The tables are emptied in so many commits, until the answer is another. */
  private static final int SHARES = 32;

  private final Client client;
  private final String query;
  private final List<Table> written;

  private TpcdsRun(Client client, String text) throws SQLException {
    this.client = client;
    this.query = withoutTies(text);
    List<Table> read =
        Warehouse.TABLES.stream()
            .filter(table -> text.matches("(?s).*\\b" + table.getName() + "\\b.*"))
            .toList();
    List<Table> facts =
        read.stream().filter(table -> Warehouse.FACTS.containsKey(table.getName())).toList();
    this.written = facts.isEmpty() ? read.subList(0, 1) : facts;
  }

  public static void run() throws Exception {
    try (TestDatabase database = TestDatabase.patient(Deployment.POSTGRES)) {
      Warehouse.load(
          database.connectPlain(), Double.parseDouble(System.getProperty("scale", "0.1")));
      run(database.connect());
    }
  }

  static void run(Client client) throws Exception {
    client.run("SET jit = off");
    List<String> wrong = new ArrayList<>();
    List<String> slower = new ArrayList<>();
    System.out.println("TPC-DS, ms:  query   CREATE  one row: median  slowest  to the query");
    for (int number = 1; number <= 99; number++) {
      if (Integer.toString(number).matches(System.getProperty("part", ".*"))) {
        for (String query : QueryTemplate.answered(number, client)) {
          System.out.printf("  %2d", number);
          try {
            if (new TpcdsRun(client, query).measure() > 1) {
              slower.add("Q" + number);
            }
          } catch (SQLException | AssertionError e) {
            System.out.println(" " + e.toString().replaceAll("\\s+", " "));
            wrong.add("Q" + number);
          }
        }
      }
    }
    System.out.println("With a commit slower than the query: " + slower);
    assertThat(wrong).as("views that failed").isEmpty();
  }

  /** A limit must leave no choice, so all columns follow those of the order. */
  private String withoutTies(String text) throws SQLException {
    String all =
        IntStream.rangeClosed(1, width(text)).mapToObj(Integer::toString).collect(joining(", "));
    boolean ordered = text.matches("(?is).*order\\s+by((?!\\bselect\\b).)*");
    return text.replaceFirst("LIMIT 100$", (ordered ? ", " : "ORDER BY ") + all + " $0");
  }

  private int width(String text) throws SQLException {
    try (PreparedStatement statement = client.prepare(text)) {
      return statement.getMetaData().getColumnCount();
    }
  }

  /** Returns how many times as long as the query the slowest commit takes. */
  private double measure() throws SQLException {
    String columns = IntStream.range(0, width(query)).mapToObj(i -> "c" + i).collect(joining(", "));
    double creation = millis("CREATE MATERIALIZED VIEW v(" + columns + ") AS " + query);
    try {
      double asking = Math.min(millis(query), millis(query));
      Oracle.verify(client, "v", query);
      // The first round plans each step.
      oneRowCommits();
      double[] first = oneRowCommits();
      double[] second = oneRowCommits();
      double[] commits =
          IntStream.range(0, first.length)
              .mapToDouble(i -> Math.min(first[i], second[i]))
              .sorted()
              .toArray();
      double slowest = commits[commits.length - 1];
      System.out.printf(
          " %13.0f %8.0f %16.1f %8.1f %13.2f",
          asking, creation, commits[commits.length / 2], slowest, slowest / asking);
      changeAnswer();
      System.out.println();
      return slowest / asking;
    } finally {
      client.run("DROP MATERIALIZED VIEW v");
      for (Table table : written) {
        client.run("VACUUM " + table.getName());
      }
    }
  }

  private double[] oneRowCommits() throws SQLException {
    DoubleStream.Builder times = DoubleStream.builder();
    for (Table table : written) {
      String name = table.getName();
      String key = Warehouse.key(table);
      String rows =
          "SELECT ROW(%s), t FROM %s t WHERE %s ORDER BY %1$s LIMIT %s"
              .formatted(key, name, share(table, 199, 0), TIMED_ROWS);
      for (List<String> row : client.table(rows)) {
        times.add(millis("DELETE FROM %s WHERE (%s) = %s".formatted(name, key, row.get(0))));
        times.add(
            millis(
                "INSERT INTO %s SELECT * FROM unnest(ARRAY[$r$%s$r$::%1$s])"
                    .formatted(name, row.get(1))));
      }
    }
    return times.build().toArray();
  }

  private static String share(Table table, int shares, int share) {
    return "mod(abs(hash_record(ROW(%s))), %s) = %s".formatted(Warehouse.key(table), shares, share);
  }

  /** Deletes rows until the answer differs, and puts them back. */
  private void changeAnswer() throws SQLException {
    Object before = Cells.bag(client.table("TABLE v"));
    for (Table table : written) {
      client.run("CREATE TEMP TABLE gone_%s (LIKE %1$s)".formatted(table.getName()));
    }
    try {
      for (int share = 0; Cells.bag(client.table("TABLE v")).equals(before); share++) {
        assertThat(share).as("commits that left the answer as it was").isLessThan(SHARES);
        List<String> moves = new ArrayList<>();
        for (Table table : written) {
          moves.add(
              "WITH d AS (DELETE FROM %s WHERE %s RETURNING *) INSERT INTO gone_%1$s TABLE d"
                  .formatted(table.getName(), share(table, SHARES, share)));
        }
        client.run(String.join("; ", moves));
      }
      Oracle.verify(client, "v", query);
    } finally {
      for (Table table : written) {
        client.run(
            "INSERT INTO %s TABLE gone_%1$s; DROP TABLE gone_%1$s".formatted(table.getName()));
      }
    }
    assertThat(Cells.bag(client.table("TABLE v")))
        .as("the view with all rows back")
        .isEqualTo(before);
  }

  private double millis(String sql) throws SQLException {
    long start = System.nanoTime();
    client.run(sql);
    return (System.nanoTime() - start) / 1e6;
  }
}
