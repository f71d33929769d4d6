package io.logwake.scripts;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.remote.RemoteServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the scripts through {@code logwake serve} and Avatica's thin client. */
class RemoteScriptsTest {
  @TestFactory
  Stream<DynamicTest> scripts() throws IOException {
    String names = System.getProperty("script", "main-job|reading");
    List<DynamicTest> tests = new ArrayList<>();
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/scripts"))) {
      for (Path file :
          files.filter(f -> f.toFile().getName().matches("(" + names + ").*")).sorted().toList()) {
        for (ScriptCase script : ScriptCase.parse(file)) {
          for (Deployment deployment : List.of(Deployment.MEMORY, Deployment.POSTGRES)) {
            String name = file.getFileName() + ": " + script.title() + " (" + deployment + ")";
            if (script.runsOn(deployment) && name.contains(System.getProperty("case", ""))) {
              tests.add(DynamicTest.dynamicTest(name, () -> run(name, script, deployment)));
            }
          }
        }
      }
    }
    assertThat(tests).isNotEmpty();
    return tests.stream();
  }

  private static void run(String name, ScriptCase script, Deployment deployment) throws Exception {
    // The protocol has no place for a warning.
    script.lines().forEach(line -> line.directives().remove("warning"));
    String serialization = System.getProperty("serialization", "protobuf");
    try (TestDatabase database = new TestDatabase(deployment, script.options())) {
      // The server opens only a database that exists.
      database.connect();
      try (RemoteServer server = new RemoteServer(database, Map.of())) {
        new ScriptRunner(database, script, user -> server.connect(serialization, user))
            .run(deployment);
      }
    } catch (AssertionError e) {
      throw new AssertionError(name + "\n" + e.getMessage(), e.getCause());
    }
  }
}
