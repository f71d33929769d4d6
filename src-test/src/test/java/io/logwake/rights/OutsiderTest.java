package io.logwake.rights;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A user without SELECT, on a connection without Logwake. The tests list the objects of schema
 * {@code logwake} themselves, so they cover any that is added.
 */
class OutsiderTest {
  private static final List<String> REFUSALS = List.of("42501", "90096");

  /** PostgreSQL's row security confines these to the user's own bookmark. */
  private static final List<String> OWN_ROWS_ONLY =
      List.of("DELETE FROM logwake.holder", "DELETE FROM logwake.subscription");

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void noRoutineShowsAValueOrChangesAnything(Deployment deployment) throws Exception {
    try (Vault vault = new Vault(deployment)) {
      List<String> before = vault.state();
      List<String> calls = Calls.all(vault.owner);
      assertThat(calls).hasSizeGreaterThan(100);
      for (String call : calls) {
        assertThat(vault.shown(call)).as(call).doesNotContain(Vault.SECRET);
      }
      assertThat(vault.state()).isEqualTo(before);
      vault.owner.run("DELETE FROM secret");
      assertThat(vault.owner.rows("SELECT _op FROM CHANGES('secret')"))
          .containsExactly("UPDATE", "DELETE");
      assertThat(vault.owner.rows("SELECT * FROM words")).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void noRelationShowsAValueOrCanBeWritten(Deployment deployment) throws Exception {
    try (Vault vault = new Vault(deployment)) {
      assertThat(vault.relations()).hasSizeGreaterThan(20);
      for (String relation : vault.relations()) {
        assertThat(vault.shown("SELECT * FROM " + relation))
            .as(relation)
            .doesNotContain(Vault.SECRET);
      }
      List<String> before = vault.state();
      for (List<String> table :
          vault.owner.table(
              "SELECT 'logwake.' || t.table_name, c.column_name FROM information_schema.tables t"
                  + " JOIN information_schema.columns c ON c.table_schema = t.table_schema AND c.table_name = t.table_name"
                  + " WHERE UPPER(t.table_schema) = 'LOGWAKE' AND t.table_type = 'BASE TABLE' AND c.ordinal_position = 1")) {
        String name = table.get(0);
        String column = table.get(1);
        for (String write :
            List.of(
                "INSERT INTO " + name + "(" + column + ") VALUES (NULL)",
                "UPDATE " + name + " SET " + column + " = " + column,
                "DELETE FROM " + name,
                "TRUNCATE TABLE " + name,
                "DROP TABLE " + name + " CASCADE")) {
          if (deployment.isPostgres() && OWN_ROWS_ONLY.contains(write)) {
            vault.guest.run(write);
          } else {
            assertThat(vault.guest.failure(write).getSQLState()).as(write).isIn(REFUSALS);
          }
        }
      }
      assertThat(vault.state()).isEqualTo(before);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void aFailingViewShowsAWriterNoValue(Deployment deployment) throws Exception {
    try (Vault vault = new Vault(deployment)) {
      vault.owner.run(
          "CREATE MATERIALIZED VIEW numbers AS SELECT CAST(s.word || o.id AS INT) n FROM open_to_all o JOIN secret s ON s.id = o.id");
      Client wrapped = vault.database.connect(vault.database.url(), "guest", "guest");
      for (Client writer : List.of(vault.guest, wrapped)) {
        SQLException failure = writer.failure("INSERT INTO open_to_all VALUES (1)");
        assertThat(failure.getMessage()).containsIgnoringCase("numbers");
        failure.forEach(error -> assertThat(error.toString()).doesNotContain(Vault.SECRET));
      }
    }
  }
}
