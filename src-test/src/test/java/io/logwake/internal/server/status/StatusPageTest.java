package io.logwake.internal.server.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import io.logwake.internal.connectors.db.SqlClient;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The page's charts, by a clock that the test moves. */
class StatusPageTest {
  private Instant now = Instant.EPOCH;

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void itChartsAnHourOfLag(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client client = database.connect();
      SqlClient db = new SqlClient(client.connection());
      LagHistory history = new LagHistory(() -> now);
      assertThat(StatusPage.of(db, Set.of(), List.of(), history))
          .contains("no views or bookmarks yet");
      client.run(
          "CREATE TABLE t(id INT PRIMARY KEY)",
          "CREATE BOOKMARK b FOR t",
          "CREATE MATERIALIZED VIEW v REFRESH DEFERRED FULL EVERY 90 MINUTES AS SELECT id FROM t");
      history.sampleIfDue(db);
      now = now.plusSeconds(60);
      client.run("INSERT INTO t SELECT x FROM " + client.range(1, 1200));
      history.sampleIfDue(db);
      now = now.plusSeconds(60);
      client.update(
          "ACKNOWLEDGE b THROUGH ?",
          client.number("SELECT MAX(_position) FROM CHANGES('t', 'b', max_rows => 600)"));

      assertThat(StatusPage.of(db, Set.of(), List.of(), history))
          .contains(
              "deferred, full, every 1 h 30 min",
              "last 2 min",
              ">600<",
              "points=\"3,27 90,3 177,15 177,15\"",
              "peak 1,200");

      now = now.plusSeconds(3_600);
      history.sampleIfDue(db);
      assertThat(StatusPage.of(db, Set.of(), List.of(), history))
          .contains("peak 600")
          .doesNotContain("peak 1,200");
    }
  }
}
