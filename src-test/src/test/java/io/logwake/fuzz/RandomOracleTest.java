package io.logwake.fuzz;

import io.logwake.harness.Deployment;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random views under random transactions. {@code -Dseeds} and {@code -DfirstSeed} make a longer
 * run.
 */
class RandomOracleTest {
  static LongStream h2Seeds() {
    return seeds(Sample.ALL ? 4 : 3);
  }

  static LongStream postgresSeeds() {
    return seeds(Sample.ALL ? 2 : 1);
  }

  private static LongStream seeds(long usually) {
    long first = Long.getLong("firstSeed", 1);
    return LongStream.range(first, first + Long.getLong("seeds", usually));
  }

  @ParameterizedTest
  @MethodSource("h2Seeds")
  void onH2(long seed) throws Exception {
    run(
        seed,
        seed % 10 == 4 ? Deployment.TCP : seed % 10 == 3 ? Deployment.FILE : Deployment.MEMORY);
  }

  @ParameterizedTest
  @MethodSource("postgresSeeds")
  void onPostgres(long seed) throws Exception {
    run(seed, Deployment.POSTGRES);
  }

  /** Views must equal their queries, and replays their sources. */
  private static void run(long seed, Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment, "")) {
      RandomRun run = new RandomRun(seed, database);
      try {
        run.run();
      } catch (SQLException | AssertionError e) {
        String only = deployment.isPostgres() ? "postgres" : "h2";
        Path script = Path.of("target", "seed-" + seed + "-" + only + ".sql");
        Files.writeString(
            script,
            "-- follow: all\n-- only: "
                + only
                + "\n-- case: seed "
                + seed
                + "\n"
                + run.script()
                + "\n");
        System.out.println(Files.readString(script));
        throw new AssertionError(
            "Seed " + seed + " failed; its script is " + script + "\n" + e.getMessage(), e);
      }
    }
  }
}
