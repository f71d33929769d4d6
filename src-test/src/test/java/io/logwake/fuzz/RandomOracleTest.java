package io.logwake.fuzz;

import io.logwake.harness.Deployment;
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
  static LongStream seeds() {
    long first = Long.getLong("firstSeed", 1);
    return LongStream.range(first, first + Long.getLong("seeds", 30));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void viewsEqualTheirQueriesAndReplaysTheirSources(long seed) throws Exception {
    Deployment deployment =
        seed % 10 == 0 ? Deployment.TCP : seed % 10 == 5 ? Deployment.FILE : Deployment.MEMORY;
    try (TestDatabase database = new TestDatabase(deployment, "")) {
      RandomRun run = new RandomRun(seed, database);
      try {
        run.run();
      } catch (SQLException | AssertionError e) {
        Path script = Path.of("target", "seed-" + seed + ".sql");
        Files.writeString(
            script, "-- follow: all\n-- case: seed " + seed + "\n" + run.script() + "\n");
        System.out.println(Files.readString(script));
        throw new AssertionError(
            "Seed " + seed + " failed; its script is " + script + "\n" + e.getMessage(), e);
      }
    }
  }
}
