package io.logwake.scripts;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs every case of every script, on H2 and PostgreSQL, against the same expectations. */
class ScriptsTest {
  @TestFactory
  Stream<DynamicTest> scripts() throws IOException {
    return Scripts.tests(
        System.getProperty("script", ""), System.getProperty("deployments", "MEMORY,POSTGRES"));
  }
}
