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
import org.junit.jupiter.api.TestFactory;

/** Runs every case of every script, embedded and over TCP, against the same expectations. */
class ScriptsTest {
  @TestFactory
  Stream<DynamicTest> scripts() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    String only = System.getProperty("script", "");
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/scripts"))) {
      for (Path file :
          files.filter(f -> f.getFileName().toString().startsWith(only)).sorted().toList()) {
        for (ScriptCase script : ScriptCase.parse(file)) {
          for (String deployment : System.getProperty("deployments", "MEMORY,TCP").split(",", -1)) {
            String name = file.getFileName() + ": " + script.title() + " (" + deployment + ")";
            tests.add(
                DynamicTest.dynamicTest(
                    name, () -> run(name, script, Deployment.valueOf(deployment))));
          }
        }
      }
    }
    assertThat(tests).isNotEmpty();
    return tests.stream();
  }

  private static void run(String name, ScriptCase script, Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment, script.options())) {
      new ScriptRunner(database, script).run();
    } catch (AssertionError e) {
      throw new AssertionError(name + "\n" + e.getMessage(), e.getCause());
    }
  }
}
