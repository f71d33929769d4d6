package io.logwake.scripts;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Makes a test of each script case on each kind of database. */
final class Scripts {
  /** How a case reaches its empty database. */
  interface Way {
    void run(TestDatabase database, ScriptCase script, Deployment deployment) throws Exception;
  }

  /**
   * Otherwise a slower database than H2 in memory gets a sample: every third of the cases that are
   * for it alone, and every fifth of the others.
   */
  private static final boolean ALL =
      Stream.of("all", "script", "case", "deployments")
          .anyMatch(name -> System.getProperty(name) != null);

  private Scripts() {}

  /** Runs the cases on JDBC connections to the database itself. */
  static Stream<DynamicTest> tests(String names, String deployments) throws IOException {
    return tests(
        names,
        deployments,
        (database, script, deployment) -> new ScriptRunner(database, script).run(deployment));
  }

  /** The cases in files whose names start with a match of the regular expression. */
  static Stream<DynamicTest> tests(String names, String deployments, Way way) throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/scripts"))) {
      for (Path file :
          files.filter(f -> f.toFile().getName().matches("(" + names + ").*")).sorted().toList()) {
        int number = 0;
        for (ScriptCase script : ScriptCase.parse(file)) {
          boolean sampled = number++ % (script.runsOn(Deployment.MEMORY) ? 5 : 3) == 0 || ALL;
          for (String each : deployments.split(",", -1)) {
            Deployment deployment = Deployment.valueOf(each);
            String name = file.getFileName() + ": " + script.title() + " (" + deployment + ")";
            if ((sampled || deployment == Deployment.MEMORY)
                && script.runsOn(deployment)
                && name.contains(System.getProperty("case", ""))) {
              tests.add(DynamicTest.dynamicTest(name, () -> run(name, script, deployment, way)));
            }
          }
        }
      }
    }
    assertThat(tests).isNotEmpty();
    return tests.stream();
  }

  private static void run(String name, ScriptCase script, Deployment deployment, Way way)
      throws Exception {
    try (TestDatabase database =
        script.installsPlainly()
            ? TestDatabase.installed(deployment)
            : new TestDatabase(deployment, script.options())) {
      way.run(database, script, deployment);
    } catch (AssertionError e) {
      throw new AssertionError(name + "\n" + e.getMessage(), e.getCause());
    }
  }
}
