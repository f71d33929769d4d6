package io.logwake.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The 22 queries as views, through inserts, updates and deletes on every table. Each database and
 * mode takes its own quarter of them, or all with {@code -Dall}.
 */
class AllQueriesTest {
  private final Map<String, String> views = new TreeMap<>();
  private final Map<String, Set<List<String>>> answers = new HashMap<>();

  @ParameterizedTest
  @CsvSource({
    "MEMORY, DEFERRED, 0",
    "POSTGRES, IMMEDIATE, 1",
    "MEMORY, IMMEDIATE, 2",
    "POSTGRES, DEFERRED, 3"
  })
  void eachStaysEqualToItsQueryWhileItsAnswerChanges(
      Deployment deployment, String mode, int quarter) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client client = database.connect();
      Queries.load(client, 0.001);
      for (int number = 1; number <= Queries.COUNT; number++) {
        if (number % 4 == quarter || Sample.ALL) {
          String query = Queries.text(number);
          client.run("CREATE MATERIALIZED VIEW q" + number + " REFRESH " + mode + " AS " + query);
          Oracle.verifyColumns(client, "q" + number, query);
          views.put("q" + number, query);
        }
      }
      verify(client);
      for (String round : rounds()) {
        client.run(round.strip().split(";"));
        if (mode.equals("DEFERRED")) {
          refresh(client);
        }
        verify(client);
      }
      assertThat(views.keySet())
          .isNotEmpty()
          .allSatisfy(
              view ->
                  assertThat(answers.get(view)).as("answers of %s", view).hasSizeGreaterThan(2));
    }
  }

  private void refresh(Client client) throws SQLException {
    for (String view : views.keySet()) {
      client.run("REFRESH MATERIALIZED VIEW " + view + " INCREMENTAL");
    }
  }

  private void verify(Client client) throws SQLException {
    for (Map.Entry<String, String> view : views.entrySet()) {
      Oracle.verify(client, view.getKey(), view.getValue());
      answers
          .computeIfAbsent(view.getKey(), name -> new HashSet<>())
          .add(client.rows("SELECT * FROM " + view.getKey()).stream().sorted().toList());
    }
  }

  private static List<String> rounds() throws IOException {
    try (InputStream file = AllQueriesTest.class.getResourceAsStream("/tpch/workload.sql")) {
      return List.of(new String(file.readAllBytes(), UTF_8).split("\n\n"));
    }
  }
}
