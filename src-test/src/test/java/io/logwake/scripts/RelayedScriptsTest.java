package io.logwake.scripts;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Runs some of the scripts through H2's TCP server and through PgBouncer. */
class RelayedScriptsTest {
  /** What a view computes does not depend on how its client is connected, so those are left out. */
  @TestFactory
  Stream<DynamicTest> overTcp() throws IOException {
    return Scripts.tests("main-job|reading|rights-h2|schema-changes|views-transactions", "TCP");
  }

  @TestFactory
  @Tag("pgbouncer")
  Stream<DynamicTest> throughPgBouncer() throws IOException {
    return Scripts.tests(
        System.getProperty("script", "main-job|bookmarks|postgres-migrations|postgres-syntax"),
        "PGBOUNCER");
  }
}
