package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What a SQL or BI tool finds when it lists a database through the driver. */
@ParameterizedClass
@EnumSource(names = {"MEMORY", "TCP", "POSTGRES"})
class CatalogListingTest {
  @AutoClose private final TestDatabase database;
  private final Client client;

  CatalogListingTest(Deployment deployment) throws SQLException {
    database = TestDatabase.installed(deployment);
    client = database.connect();
    client.run(
        "CREATE TABLE shop(id INT PRIMARY KEY, name VARCHAR(9) NOT NULL, doc JSON)",
        "CREATE TABLE sale(id INT PRIMARY KEY, shop INT, cents INT NOT NULL, tip INT)");
  }

  private String folded(String name) {
    return database.isPostgres() ? name : name.toUpperCase(Locale.ROOT);
  }

  private static List<String> values(ResultSet rows, String label) throws SQLException {
    List<String> values = new ArrayList<>();
    try (rows) {
      while (rows.next()) {
        values.add(String.valueOf(rows.getString(label)).toLowerCase(Locale.ROOT));
      }
    }
    return values;
  }

  private Client analyst(String... relations) throws SQLException {
    database.createUser("guest");
    client.run("GRANT SELECT ON " + String.join(", ", relations) + " TO guest");
    return database.connect(database.url(), "guest", "guest");
  }

  @Test
  void schemaLogwakeHasOnlyTheDocumentedObjectsAndTheOthersSayWhatTheyAre() throws SQLException {
    client.run(
        "CREATE MATERIALIZED VIEW v AS SELECT shop, MAX(cents) AS most FROM sale GROUP BY shop",
        "CREATE CHANGE TABLE history FOR sale");
    DatabaseMetaData metaData = analyst("v", "history").connection().getMetaData();
    String logwake = folded("logwake");
    List<String> documented =
        List.of(
            "alerts bookmarks columns log progress retention sources subscriptions views"
                .split(" "));
    assertThat(values(metaData.getTables(null, logwake, "%", null), "TABLE_NAME"))
        .containsExactlyInAnyOrderElementsOf(documented);
    assertThat(values(metaData.getColumns(null, logwake, "%", "%"), "TABLE_NAME"))
        .hasSameElementsAs(documented);
    assertThat(values(metaData.getFunctions(null, logwake, "%"), "FUNCTION_NAME")).isEmpty();
    assertThat(values(metaData.getProcedures(null, logwake, "%"), "PROCEDURE_NAME"))
        .isEqualTo(database.isPostgres() ? List.of("maintain") : List.of());
    try (ResultSet tables = metaData.getTables(null, logwake, "%", null)) {
      if (tables.getType() != ResultSet.TYPE_FORWARD_ONLY) {
        assertThat(tables.last() && tables.isLast()).isTrue();
        assertThat(tables.getRow()).isEqualTo(documented.size());
        assertThat(tables.absolute(-9) && tables.isFirst()).isTrue();
        assertThat(tables.previous()).isFalse();
      }
    }

    assertThat(values(metaData.getTables(null, null, folded("v"), null), "REMARKS"))
        .singleElement()
        .asString()
        .contains("materialized view");
    client.run(
        "COMMENT ON MATERIALIZED VIEW v IS 'mine'",
        "ALTER MATERIALIZED VIEW v REFRESH ON READ",
        "ALTER TABLE sale ADD COLUMN note INT");
    assertThat(values(metaData.getTables(null, null, folded("v"), null), "REMARKS"))
        .containsExactly("mine");
    assertThat(values(metaData.getTables(null, null, folded("history"), null), "REMARKS"))
        .singleElement()
        .asString()
        .contains("change table");
  }

  /** The view's columns that are listed as NOT NULL. */
  private List<String> withoutNull(Client reader, String view) throws SQLException {
    List<String> found = new ArrayList<>();
    try (ResultSet columns =
        reader.connection().getMetaData().getColumns(null, null, folded(view), "%")) {
      while (columns.next()) {
        boolean lacksNull = columns.getString("IS_NULLABLE").equals("NO");
        assertThat(columns.getInt(11))
            .isEqualTo(
                lacksNull ? DatabaseMetaData.columnNoNulls : DatabaseMetaData.columnNullable);
        if (lacksNull) {
          found.add(columns.getString("COLUMN_NAME").toLowerCase(Locale.ROOT));
        }
      }
    }
    return found;
  }

  @Test
  void aViewsColumnsAreNotNullWhereItsQueryAndItsTablesSaySo() throws SQLException {
    client.run(
        """
        CREATE MATERIALIZED VIEW totals AS SELECT name, s.shop, COUNT(*) AS n, SUM(cents * 2) AS total, SUM(tip) AS tips, COALESCE(MAX(tip), 0) AS top,
          SUM(cents) FILTER (WHERE cents > 5) AS large, CASE WHEN MAX(tip) > 1 THEN 'yes' ELSE 'no' END AS kind, CASE WHEN MAX(cents) > 1 THEN 'yes' END AS partial
        FROM sale s JOIN shop h ON h.id = s.shop GROUP BY name, s.shop""",
        "CREATE MATERIALIZED VIEW padded AS SELECT h.id, total, NULLIF(h.id, 1) AS other, %s AS part, (SELECT MAX(cents) FROM sale) AS most FROM shop h LEFT JOIN totals ON shop = h.id"
            .formatted(database.isPostgres() ? "CAST(h.name AS JSON)->>'a'" : "NULL || h.name"),
        "CREATE MATERIALIZED VIEW above REFRESH ON READ AS SELECT total + 1 AS more, tips, RANK() OVER (ORDER BY n) AS place FROM totals");
    Client analyst = analyst("totals", "padded", "above");
    assertThat(withoutNull(analyst, "totals"))
        .containsExactly("name", "shop", "n", "total", "top", "kind");
    assertThat(withoutNull(analyst, "padded")).containsExactly("id");
    assertThat(withoutNull(analyst, "above")).containsExactly("more", "place");

    database
        .connectPlain()
        .run(
            "ALTER TABLE sale ALTER COLUMN cents DROP NOT NULL",
            "ALTER TABLE sale ALTER COLUMN tip SET NOT NULL");
    assertThat(withoutNull(analyst, "above")).containsExactly("tips", "place");
  }
}
