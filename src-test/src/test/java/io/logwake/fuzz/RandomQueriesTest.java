package io.logwake.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Random nested queries as views. {@code -Dqueries} and {@code -DfirstSeed} make a longer run,
 * which goes on after a mismatch and prints the share of queries that were refused.
 */
class RandomQueriesTest {
  /** Installing Logwake costs more than a query does, so seeds share a database. */
  private static final int SEEDS_PER_DATABASE = 25;

  private final Map<QueryRun.Outcome, Integer> outcomes = new EnumMap<>(QueryRun.Outcome.class);
  private final List<Path> mismatches = new ArrayList<>();

  @Test
  void onH2() throws Exception {
    run(Deployment.MEMORY, Sample.ALL ? 20 : 10);
  }

  @Test
  void onPostgres() throws Exception {
    run(Deployment.POSTGRES, 5);
  }

  private void run(Deployment deployment, int usually) throws SQLException, IOException {
    int queries = Integer.getInteger("queries", usually);
    long seed = Long.getLong("firstSeed", 1);
    for (long end = seed + queries; seed < end; ) {
      seed = run(deployment, seed, Math.min(end, seed + SEEDS_PER_DATABASE));
      if (queries > usually) {
        System.out.println(deployment + " up to seed " + seed + ": " + outcomes);
      }
    }
    int refused = outcomes.getOrDefault(QueryRun.Outcome.REFUSED, 0);
    System.out.printf(
        "%s: %d queries, %d mismatches, %.2f%% refused; %s%n",
        deployment, queries, mismatches.size(), 100.0 * refused / queries, outcomes);
    assertThat(mismatches).as("scripts of the failed seeds").isEmpty();
    assertThat(refused + outcomes.getOrDefault(QueryRun.Outcome.UNANSWERED, 0))
        .isLessThanOrEqualTo(queries / 10);
  }

  /** Runs seeds in one database up to the first that fails, and returns the next one. */
  private long run(Deployment deployment, long first, long end) throws SQLException, IOException {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client client = database.connect();
      for (String table : QueryRun.SCHEMA) {
        client.run(table);
      }
      // This keeps the tables captured from one seed to the next.
      client.run(
          "CREATE MATERIALIZED VIEW anchor AS SELECT 1 AS one FROM parent, child, bag WHERE FALSE");
      for (long seed = first; seed < end; seed++) {
        // A PostgreSQL session keeps the plans of dropped functions, and they slow its later DDL.
        Client own = database.connect();
        QueryRun run = new QueryRun(seed, database, own);
        try (own) {
          outcomes.merge(run.run(), 1, Integer::sum);
          own.run("DROP MATERIALIZED VIEW IF EXISTS v", "DROP VIEW IF EXISTS ordinary");
        } catch (SQLException | AssertionError e) {
          report(deployment.isPostgres() ? "postgres" : "h2", seed, run, e);
          return seed + 1;
        }
      }
      return end;
    }
  }

  private void report(String only, long seed, QueryRun run, Throwable failure) throws IOException {
    Path script = Path.of("target", "query-" + seed + "-" + only + ".sql");
    String reason = (failure + " " + failure.getCause()).replaceAll("\\s+", " ");
    Files.writeString(
        script,
        "-- follow: all\n-- only: %s\n-- case: query %d\n%s\n-- %s\n"
            .formatted(only, seed, run.script(), reason));
    System.out.println(script + ": " + reason);
    mismatches.add(script);
  }
}
