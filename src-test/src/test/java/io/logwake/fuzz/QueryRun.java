package io.logwake.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Oracle;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * One seed: one random query as a view, compared with the query after each of some random
 * transactions. The tables have no constraint but their keys, so they stay full and every write
 * counts. Every fourth view is deferred, and as many are REFRESH ON READ. Every third may read the
 * clock, which moves between transactions. Every fifth query leaves a choice among ties, so all
 * that can be asked is that the check at CREATE lets it pass.
 */
final class QueryRun {
  /** How a seed ended, if not with a mismatch. */
  enum Outcome {
    REFUSED,
    /** The database itself failed on the query, as H2 does on some valid ones. */
    UNANSWERED,
    /** The query leaves a choice, and its view was created. */
    TIED,
    /** The view was right, but its rows were the same throughout. */
    STEADY,
    CHANGING
  }

  static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE parent(k INT PRIMARY KEY, x INT, y INT, s VARCHAR(3))",
          "CREATE TABLE child(k INT PRIMARY KEY, x INT, y INT, s CHAR(3))",
          "CREATE TABLE bag(k INT, x INT, y INT, s VARCHAR(3))");

  private static final int TRANSACTIONS = 14;
  private static final int KEYS = 6;

  private final Random random;
  private final boolean postgres;
  private final boolean deferred;
  private final boolean onRead;
  private final boolean tied;
  private final boolean timed;
  private final InjectedClock clock = new InjectedClock();
  private final Client client;
  private final List<String> script = new ArrayList<>();

  QueryRun(long seed, TestDatabase database, Client client) {
    // Neighbouring seeds would start alike.
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.postgres = database.isPostgres();
    this.tied = seed % 5 == 0;
    this.deferred = seed % 4 == 0 && !tied;
    this.onRead = seed % 4 == 2 && !tied;
    this.timed = seed % 3 == 1 && !tied;
    this.client = client;
  }

  /** What has been run so far, in the format of the test scripts. */
  String script() {
    return String.join(";\n", SCHEMA) + ";\n" + String.join("\n", script);
  }

  Outcome run() throws SQLException {
    if (postgres) {
      // Without statistics a nested query seems dear, and compiling it takes most of the run.
      client.run("SET jit = off");
    }
    for (String table : RandomWrites.TABLES) {
      client.run("DELETE FROM " + table);
      for (int i = random.nextInt(7) + (tied ? 4 : 0); i > 0; i--) {
        run(insert(table));
      }
    }
    RandomQueries queries = new RandomQueries(random, postgres);
    if (timed) {
      queries.withClock();
      run(clock.move(random));
    }
    String query = (tied ? queries.withTies() : queries).query();
    try {
      return follow(query);
    } catch (SQLException e) {
      if (!failsOnH2(client, query)) {
        throw e;
      }
      System.out.println("Unanswered: " + e.getMessage().lines().findFirst().orElse(""));
      return Outcome.UNANSWERED;
    }
  }

  /** A 0A000 that names no place is that of a compiled form that failed its own check. */
  static boolean isRefusal(SQLException failure) {
    return "0A000".equals(failure.getSQLState())
        && failure.getMessage().matches(".*( at line |in the ordinary view).*");
  }

  /** Whether the database is H2, and has no answer to compare a view with. */
  static boolean failsOnH2(Client client, String query) throws SQLException {
    if (client.onPostgres()) {
      return false;
    }
    try {
      client.rows(Oracle.fresh(query));
      return false;
    } catch (SQLException e) {
      return true;
    }
  }

  private Outcome follow(String query) throws SQLException {
    try {
      // An ordinary view gives the query in the database's own spelling.
      boolean indirect =
          random.nextInt(6) == 0 && (postgres || !query.matches(".*WITH (RECURSIVE|cte|own).*"));
      if (indirect) {
        run("CREATE VIEW ordinary AS " + query);
      }
      String mode = deferred ? "REFRESH DEFERRED " : onRead ? "REFRESH ON READ " : "";
      run(
          "CREATE MATERIALIZED VIEW v "
              + mode
              + "AS "
              + (indirect ? "SELECT * FROM ordinary" : query));
    } catch (SQLException e) {
      if (isRefusal(e)
          || (query.contains("RECURSIVE") && e.getMessage().contains("present time"))) {
        System.out.println(e.getMessage());
        return Outcome.REFUSED;
      }
      throw e;
    }
    if (tied) {
      return Outcome.TIED;
    }
    // On PostgreSQL the view's table is made from the query itself, and metadata is slow to read.
    if (!postgres) {
      Oracle.verifyColumns(client, "v", query);
    }
    verify(query);
    String anyNull = nullsInColumnsListedWithout();
    Set<List<String>> answers = new HashSet<>();
    for (int i = 0; i < TRANSACTIONS; i++) {
      run("BEGIN");
      for (int writes = 1 + random.nextInt(random.nextBoolean() ? 1 : 8); writes > 0; writes--) {
        run(write());
      }
      // Such a read runs the query itself, by the database's own clock.
      if (onRead && !timed && i % 4 == 0) {
        verify(query);
      }
      run("COMMIT");
      boolean ticks = timed && i % 3 == 1;
      if (ticks) {
        run(clock.move(random));
      }
      if (deferred) {
        // Every other refresh takes in two transactions.
        if (i % 3 == 0) {
          continue;
        }
        run("REFRESH MATERIALIZED VIEW v INCREMENTAL");
      }
      if (ticks && !deferred) {
        Polling.awaitPassing(() -> verify(query));
      }
      verify(query);
      assertThat(client.rows(anyNull)).as(anyNull).isEmpty();
      answers.add(client.rows("SELECT * FROM v").stream().sorted().toList());
    }
    if (random.nextInt(10) == 0) {
      run("REFRESH MATERIALIZED VIEW v");
      verify(query);
    }
    return answers.size() > 1 ? Outcome.CHANGING : Outcome.STEADY;
  }

  /** A query for the view's rows that contradict its metadata. */
  private String nullsInColumnsListedWithout() throws SQLException {
    StringBuilder query = new StringBuilder("SELECT * FROM v WHERE FALSE");
    try (ResultSet columns =
        client.connection().getMetaData().getColumns(null, null, postgres ? "v" : "V", "%")) {
      while (columns.next()) {
        if (columns.getString("IS_NULLABLE").equals("NO")) {
          query.append(" OR \"").append(columns.getString("COLUMN_NAME")).append("\" IS NULL");
        }
      }
    }
    return query.toString();
  }

  private void verify(String query) throws SQLException {
    Oracle.verify(client, "v", clock.in(query));
  }

  private String write() {
    String table = RandomWrites.TABLES.get(random.nextInt(RandomWrites.TABLES.size()));
    String column = random.nextBoolean() ? "x" : "y";
    String where =
        " WHERE " + List.of("k", "k", "x").get(random.nextInt(3)) + " = " + random.nextInt(5);
    return switch (random.nextInt(20)) {
      case 0 -> "DELETE FROM " + table + (random.nextInt(3) == 0 ? "" : " WHERE x IS NULL");
      case 1, 2, 3, 4 -> "DELETE FROM " + table + where;
      case 5, 6, 7, 8 -> "UPDATE " + table + " SET " + column + " = " + number() + where;
      case 9 -> "UPDATE " + table + " SET " + column + " = MOD(" + column + " + 1, 4)";
      case 10 -> "UPDATE " + table + " SET s = " + text() + where;
      case 11 -> "INSERT INTO bag SELECT * FROM bag" + where + " ORDER BY 1, 2, 3, 4 LIMIT 1";
      default -> insert(table);
    };
  }

  private String insert(String table) {
    String rest = number() + ", " + number() + ", " + text();
    return table.equals("bag")
        ? "INSERT INTO bag VALUES (" + number() + ", " + rest + ")"
        : "INSERT INTO %s SELECT %d, %s WHERE NOT EXISTS (SELECT 1 FROM %1$s WHERE k = %2$d)"
            .formatted(table, random.nextInt(KEYS), rest);
  }

  private String number() {
    return random.nextInt(6) == 0 ? "NULL" : Integer.toString(random.nextInt(4));
  }

  private String text() {
    return List.of("NULL", "'a'", "'a'", "'A'", "'b'").get(random.nextInt(5));
  }

  private void run(String sql) throws SQLException {
    script.add(sql + ";");
    client.run(sql);
  }
}
