package io.logwake.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Test cleaners that empty every listed table, those of schema logwake too. */
class CleanersTest {
  private static final String LISTED =
      "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1 ";

  static List<Arguments> cleaners() {
    return Sample.first(
        3,
        List.of(
            Arguments.of("together", "ASC", "plain", true, false),
            Arguments.of("truncate", "ASC", "logwake", true, false),
            Arguments.of("delete", "ASC", "superuser", true, true),
            Arguments.of("together", "DESC", "logwake", false, false),
            Arguments.of("together", "ASC", "superuser", true, true),
            Arguments.of("truncate", "DESC", "plain", false, false),
            Arguments.of("delete", "DESC", "plain", false, false),
            Arguments.of("delete", "DESC", "logwake", true, false)));
  }

  @ParameterizedTest(name = "{0} {1}, by {2}, autocommit {3}, triggers off {4}")
  @MethodSource("cleaners")
  void everythingGoesOn(String how, String order, String who, boolean autocommit, boolean disables)
      throws Exception {
    try (TestDatabase database = TestDatabase.installed(Deployment.POSTGRES)) {
      Client logwake = database.connect();
      Client plain = database.connectPlain();
      Estate.create(logwake);
      plain.run("UPDATE sale SET cents = cents + 1");
      Client cleaner =
          who.equals("plain")
              ? plain
              : who.equals("logwake") ? logwake : database.connectAdministrator();
      List<String> tables = cleaner.rows(LISTED + order);
      List<String> statements = new ArrayList<>();
      if (how.equals("together")) {
        statements.add("TRUNCATE " + String.join(", ", tables) + " RESTART IDENTITY CASCADE");
      } else {
        tables.forEach(
            table ->
                statements.add(
                    how.equals("delete")
                        ? "DELETE FROM " + table
                        : "TRUNCATE " + table + " CASCADE"));
      }
      for (String table : disables ? tables : List.<String>of()) {
        statements.add(0, "ALTER TABLE " + table + " DISABLE TRIGGER ALL");
        statements.add("ALTER TABLE " + table + " ENABLE TRIGGER ALL");
      }
      statements.add(
          0,
          "UPDATE sale SET cents = 1" + (how.equals("together") || disables ? " WHERE FALSE" : ""));
      run(cleaner, autocommit, statements);

      Estate.write(plain);
      if (!disables) {
        Estate.verifyViews(plain);
      }
      assertThat(plain.rows("SELECT id FROM sale")).containsExactly("90");
      Estate.verify(logwake);
    }
  }

  private static void run(Client cleaner, boolean autocommit, List<String> statements)
      throws SQLException {
    cleaner.connection().setAutoCommit(autocommit);
    cleaner.run(statements.toArray(String[]::new));
    cleaner.connection().setAutoCommit(true);
  }
}
