package io.logwake.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Oracle;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Words that the compiler looks for, as the names of columns, tables and windows. Wherever the
 * database takes one, the view is right or refused. {@code -Dall} tries them all.
 */
class KeywordsAsNamesTest {
  private static final List<String> WORDS =
      List.of(
          ("range at between cube current cycle escape exclude exists filter first following format"
                  + " grouping groups ignore index interval key last materialized minus name next no nulls"
                  + " operator ordinality over partition passing percent preceding qualify read recursive"
                  + " ref regexp respect rollup row rows search sets share ties time top unbounded unknown"
                  + " use value values within zone")
              .split(" "));
  private static final List<String> QUERIES =
      List.of(
          "SELECT @, @ + 1 AS a, -@ b, id + @ c FROM t WHERE @ > 1 AND id < @ OR @ = id ORDER BY @ DESC, id LIMIT 3",
          "SELECT SUM(id) OVER (PARTITION BY @ ORDER BY @, id ROWS 1 PRECEDING) a, SUM(@) OVER (ORDER BY id - @ RANGE CURRENT ROW) b, @ FROM t",
          "SELECT MAX(@) a, ARRAY_AGG(id ORDER BY @, id) b, @ FROM t GROUP BY @ HAVING @ IN (SELECT @ FROM t WHERE id > 1)",
          "SELECT ABS(-u.id) @ FROM t @ JOIN t u ON @.id = u.@ ORDER BY @ LIMIT 2",
          "WITH @ AS (SELECT id FROM t) SELECT SUM(id) OVER @ AS @ FROM @ WINDOW @ AS (ORDER BY id ROWS 1 PRECEDING)");

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void areRightOrRefused(Deployment deployment) throws Exception {
    List<String> refused = new ArrayList<>();
    int kept = 0;
    try (TestDatabase database = new TestDatabase(deployment)) {
      for (String word : Sample.ALL ? WORDS : WORDS.subList(0, 1)) {
        try (Client client = database.connect()) {
          kept += check(client, word, refused);
        }
      }
    }
    refused.forEach(System.out::println);
    assertThat(kept).isGreaterThan(5 * refused.size());
  }

  /** Returns how many views were kept. They start empty, so that the check at CREATE is blind. */
  private static int check(Client client, String word, List<String> refused) throws SQLException {
    String name = client.onPostgres() ? '"' + word + '"' : '`' + word + '`';
    client.run("CREATE TABLE t(id INT PRIMARY KEY, " + name + " INT)");
    List<String> kept = new ArrayList<>();
    for (String query : QUERIES.stream().map(text -> text.replace("@", word)).toList()) {
      if (isValid(client, query)) {
        try {
          client.run("CREATE MATERIALIZED VIEW v" + kept.size() + " AS " + query);
          kept.add(query);
        } catch (SQLException e) {
          assertThat(e.getSQLState()).as("%s: %s", query, e).isEqualTo("0A000");
          refused.add(query + ": " + e.getMessage());
        }
      }
    }
    client.run("INSERT INTO t VALUES (1, 3), (2, 3), (3, 1), (4, 4), (5, 9)");
    for (int i = 0; i < kept.size(); i++) {
      Oracle.verify(client, "v" + i, kept.get(i));
    }
    client.run("DROP TABLE t CASCADE");
    return kept.size();
  }

  private static boolean isValid(Client client, String query) {
    try {
      client.rows(query);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }
}
