package io.logwake.scripts;

import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.remote.RemoteServer;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the scripts through {@code logwake serve} and Avatica's thin client. */
class RemoteScriptsTest {
  @TestFactory
  Stream<DynamicTest> scripts() throws IOException {
    return Scripts.tests(
        System.getProperty("script", "main-job|reading"),
        "MEMORY,POSTGRES",
        RemoteScriptsTest::run);
  }

  private static void run(TestDatabase database, ScriptCase script, Deployment deployment)
      throws Exception {
    // The protocol has no place for a warning.
    script.lines().forEach(line -> line.directives().remove("warning"));
    String serialization = System.getProperty("serialization", "protobuf");
    // The server opens only a database that exists.
    database.connect();
    try (RemoteServer server = new RemoteServer(database, Map.of())) {
      new ScriptRunner(database, script, user -> server.connect(serialization, user))
          .run(deployment);
    }
  }
}
