package io.logwake.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random views, and queries that nearly match them, under writes. Each query gives the same rows,
 * metadata and errors with and without rewriting. {@code -Drewrites} and {@code -DfirstSeed} make a
 * longer run.
 */
class RandomRewritesTest {
  private static final int QUERIES_PER_VIEW = 100;

  /** A string of two statements is never rewritten. */
  private static final String AS_IT_IS = "; SELECT 1";

  static Stream<Deployment> deployments() {
    return Stream.of(System.getProperty("deployments", "MEMORY,POSTGRES").split(",", -1))
        .map(Deployment::valueOf);
  }

  @ParameterizedTest
  @MethodSource("deployments")
  void nobodyCanTell(Deployment deployment) throws Exception {
    int wanted = Integer.getInteger("rewrites", deployment.isPostgres() ? 300 : 1_500);
    long asked = 0;
    long rewritten = 0;
    List<String> differences = new ArrayList<>();
    try (TestDatabase database = TestDatabase.installed(deployment)) {
      Client db = database.connect();
      for (long seed = Long.getLong("firstSeed", 1);
          asked < wanted && differences.size() < 5;
          seed++) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        NearMisses shop = new NearMisses(random, database.isPostgres());
        db.run(shop.schema().toArray(String[]::new));
        NearMisses.Shape shape = shop.view();
        String view =
            "CREATE MATERIALIZED VIEW v REFRESH %s ENABLE QUERY REWRITE AS %s"
                .formatted(seed % 3 == 0 ? "ON READ" : "IMMEDIATE", shop.spell(shape, false).sql());
        db.run(view);
        for (int i = 0; i < QUERIES_PER_VIEW; i++, asked++) {
          if (i % 10 == 0) {
            db.run(shop.write());
          }
          if (i % 20 == 15) {
            db.run("BEGIN", random.nextBoolean() ? shop.write() : "SELECT 1");
          }
          NearMisses.Query query = shop.spell(shop.near(shape), true);
          boolean prepared = !query.parameters().isEmpty() || random.nextBoolean();
          List<String> expected = outcome(db, query, AS_IT_IS, prepared);
          if (i % 20 >= 15 && expected.get(0).startsWith("fails")) {
            db.run(i % 20 == 19 ? "ROLLBACK" : "ROLLBACK; BEGIN");
            continue;
          }
          List<String> actual = outcome(db, query, "", prepared);
          if (!actual.equals(expected)
              && (database.isPostgres() || !failsByQuirkOfH2(query, expected))) {
            differences.add(
                "seed %s: %s%n%s%nexpected %s%nbut got  %s"
                    .formatted(seed, view, query, expected, actual));
          }
          if (i % 20 == 19) {
            db.run("COMMIT");
          }
        }
        rewritten += db.number("SELECT rewrites FROM logwake.views");
        db.run("DROP MATERIALIZED VIEW v", "DROP TABLE orders", "DROP TABLE customers");
      }
    }
    System.out.printf("%s: %s queries, of which %s were rewritten%n", deployment, asked, rewritten);
    differences.forEach(System.out::println);
    assertThat(differences).isEmpty();
    assertThat(rewritten).isGreaterThan(asked / 10);
  }

  private static List<String> outcome(
      Client db, NearMisses.Query query, String suffix, boolean prepared) {
    String sql = query.sql() + suffix;
    try (Statement statement =
        prepared
            ? db.prepare(sql, query.parameters().toArray())
            : db.connection().createStatement()) {
      assertThat(prepared ? ((PreparedStatement) statement).execute() : statement.execute(sql))
          .isTrue();
      ResultSet rows = statement.getResultSet();
      ResultSetMetaData columns = rows.getMetaData();
      List<String> lines = new ArrayList<>();
      while (rows.next()) {
        StringJoiner line = new StringJoiner(",");
        for (int i = 1; i <= columns.getColumnCount(); i++) {
          Object value = rows.getObject(i);
          line.add(value == null ? "NULL" : value.getClass().getSimpleName() + " " + value);
        }
        // A group of tags may show any of its spellings.
        lines.add(
            sql.contains(".tag")
                ? line.toString().toLowerCase(Locale.ROOT).replaceAll("\\b1\\.00\\b", "1.0")
                : line.toString());
      }
      if (!query.sorted()) {
        Collections.sort(lines);
      }
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        lines.add(
            List.of(
                    columns.getColumnLabel(i),
                    columns.getColumnName(i),
                    columns.getTableName(i),
                    columns.getColumnTypeName(i),
                    columns.getPrecision(i),
                    columns.getScale(i),
                    columns.isNullable(i))
                .toString());
      }
      return lines;
    } catch (SQLException e) {
      return List.of("fails with " + e.getSQLState());
    }
  }

  /**
   * It has internal errors on some queries with DISTINCT, and divides even in the groups that
   * HAVING drops.
   */
  private static boolean failsByQuirkOfH2(NearMisses.Query query, List<String> outcome) {
    return outcome.equals(List.of("fails with HY000"))
        || (outcome.equals(List.of("fails with 22012"))
            && query.sql().toUpperCase(Locale.ROOT).contains("HAVING"));
  }
}
