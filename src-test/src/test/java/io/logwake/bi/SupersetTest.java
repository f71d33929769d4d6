package io.logwake.bi;

import static io.logwake.bi.Superset.JSON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import java.net.URI;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Apache Superset charts two views and a change table through psycopg2, as a user who may only read
 * those. It is a long run: there is a test only if {@code -Dsuperset} names the program.
 */
class SupersetTest {
  private static final String SUM_BY_REGION =
      """
      {"viz_type": "pie", "groupby": ["region"], "metric": %s}""";

  private static final String SUM =
      """
      {"expressionType": "SIMPLE", "aggregate": "SUM", "column": {"column_name": "total"}, "label": "sum"}""";

  private static final String CHANGES_PER_MINUTE =
      """
      {"viz_type": "echarts_timeseries_bar", "x_axis": "_time", "time_grain_sqla": "PT1M",
       "groupby": ["_op"], "metrics": ["count"]}""";

  private static final String MINUTE =
      """
      {"columnType": "BASE_AXIS", "expressionType": "SQL", "sqlExpression": "_time", "label": "_time", "timeGrain": "PT1M"}""";

  @TempDir Path home;
  private Superset superset;
  private Client owner;
  private int connection;

  @TestFactory
  Stream<DynamicTest> withTheProgram() {
    return Stream.ofNullable(System.getProperty("superset"))
        .map(program -> dynamicTest("aReadOnlyUserCharts", () -> run(Path.of(program))));
  }

  private void run(Path program) throws Exception {
    try (Superset started = new Superset(program, home);
        TestDatabase database = new TestDatabase(Deployment.POSTGRES)) {
      superset = started;
      createShop(database);
      superset.logIn();
      connect(URI.create(database.plainUrl().substring("jdbc:".length())));
      browse();
      chart();
      useSqlLab();
    }
  }

  /** The owner's connection stays open, so this process seals and refreshes. */
  private void createShop(TestDatabase database) throws SQLException {
    database.createUser("analyst");
    owner = database.connect();
    String totals =
        " AS SELECT region, SUM(amount) AS total, COUNT(*) AS n FROM sales GROUP BY region";
    owner.run(
        "CREATE TABLE sales(id INT PRIMARY KEY, region VARCHAR(20) NOT NULL, amount NUMERIC(10, 2), sold TIMESTAMP, tags TEXT[], extra JSONB)",
        "CREATE MATERIALIZED VIEW totals REFRESH IMMEDIATE" + totals,
        "CREATE MATERIALIZED VIEW totals_on_read REFRESH ON READ" + totals,
        "CREATE CHANGE TABLE sales_history FOR sales",
        "GRANT SELECT ON totals, totals_on_read, sales_history TO analyst",
        """
        INSERT INTO sales VALUES (1, 'north', 50, '2026-01-02 03:04', '{a,b}', '{"k": 1}'),
          (2, 'north', 25.5, NULL, NULL, NULL), (3, 'south', 5, NULL, NULL, NULL)""");
    database
        .connectAdministrator()
        .run("ALTER ROLE analyst SET default_transaction_read_only = on");
  }

  private void connect(URI server) throws Exception {
    String uri =
        "postgresql+psycopg2://analyst:analyst@" + server.getAuthority() + server.getPath();
    // Superset's own check is off, so that it is the database that refuses writes.
    Map<String, Object> settings =
        Map.of("database_name", "shop", "sqlalchemy_uri", uri, "allow_dml", true);
    connection = superset.post("database/", settings).get("id").asInt();
  }

  private void browse() throws Exception {
    String database = "database/" + connection;
    assertThat(superset.get(database + "/schemas/").get("result"))
        .map(JsonNode::asText)
        .contains("public");
    assertThat(
            rows(
                superset.get(database + "/tables/?q=(schema_name:public)").get("result"),
                "value",
                "type"))
        .containsExactlyInAnyOrder(
            "sales,table", "sales_history,view", "totals,table", "totals_on_read,table");

    for (String view : List.of("totals", "totals_on_read")) {
      JsonNode table = superset.get(database + "/table_metadata/?schema=public&name=" + view);
      assertThat(rows(table.get("columns"), "name", "type"))
          .containsExactly("region,VARCHAR", "total,NUMERIC", "n,BIGINT");
    }
    JsonNode history = superset.get(database + "/table_metadata/?schema=public&name=sales_history");
    assertThat(rows(history.get("columns"), "name", "type"))
        .startsWith("_position,BIGINT", "_op,VARCHAR", "id,INTEGER", "region,VARCHAR")
        .contains("_old_amount,NUMERIC", "_time,TIMESTAMP");
    assertThat(sqlLab(history.get("selectStar").asText())).hasSize(3);
  }

  private void chart() throws Exception {
    String sumByRegion = "{\"columns\": [\"region\"], \"metrics\": [" + SUM + "]}";
    int immediate = createChart("totals", SUM_BY_REGION.formatted(SUM), sumByRegion);
    int onRead = createChart("totals_on_read", SUM_BY_REGION.formatted(SUM), sumByRegion);
    int changes =
        createChart(
            "sales_history",
            CHANGES_PER_MINUTE,
            """
            {"columns": [%s, "_op"], "metrics": ["count"],
             "filters": [{"col": "_time", "op": "TEMPORAL_RANGE", "val": "2000-01-01 : 2200-01-01"}]}"""
                .formatted(MINUTE));
    expectCharts(immediate, onRead, changes, 3, "north,75.5", "south,5.0");

    owner.run(
        "UPDATE sales SET amount = 60 WHERE id = 1",
        "DELETE FROM sales WHERE id = 3",
        "INSERT INTO sales(id, region, amount) VALUES (4, 'west', 7)");
    expectCharts(immediate, onRead, changes, 6, "north,85.5", "west,7.0");
  }

  /** Only the view that is refreshed on read may be behind for a client without Logwake. */
  private void expectCharts(int immediate, int onRead, int changes, int records, String... sums)
      throws Exception {
    List<String> perMinute = rows(data(changes), "_time", "_op", "count");
    assertThat(rows(data(immediate), "region", "sum")).containsExactlyInAnyOrder(sums);
    Polling.awaitPassing(
        () -> assertThat(rows(data(onRead), "region", "sum")).containsExactlyInAnyOrder(sums));
    assertThat(owner.number("SELECT COUNT(*) FROM sales_history")).isEqualTo(records);
    assertThat(perMinute)
        .containsExactlyInAnyOrderElementsOf(
            owner.rows(
                "SELECT floor(extract(epoch FROM _time) / 60)::bigint * 60000, _op, COUNT(*) FROM sales_history GROUP BY 1, 2"));
  }

  private int createChart(String table, String form, String query) throws Exception {
    int dataset =
        superset
            .post(
                "dataset/", Map.of("database", connection, "schema", "public", "table_name", table))
            .get("id")
            .asInt();
    String context =
        """
        {"datasource": {"id": %s, "type": "table"}, "queries": [%s], "result_format": "json", "result_type": "full"}"""
            .formatted(dataset, query);
    Map<String, Object> chart =
        Map.of(
            "slice_name", table,
            "datasource_id", dataset,
            "datasource_type", "table",
            "viz_type", JSON.readTree(form).get("viz_type"),
            "params", form,
            "query_context", context);
    return superset.post("chart/", chart).get("id").asInt();
  }

  private JsonNode data(int chart) throws Exception {
    return superset.get("chart/" + chart + "/data/?force=true").at("/result/0/data");
  }

  private void useSqlLab() throws Exception {
    assertThat(rows(sqlLab("SELECT * FROM sales_history WHERE _op = 'UPDATE'"), "id", "_changed"))
        .containsExactly("1,[\"amount\"]");
    long position = owner.number("SELECT MAX(_position) FROM sales_history");
    assertThat(rows(sqlLab("SELECT MAX(_position) AS p FROM sales_history"), "p"))
        .containsExactly(Long.toString(position));
    assertThat(rows(sqlLab("SELECT name, mode FROM logwake.views"), "name", "mode"))
        .containsExactlyInAnyOrder("totals,IMMEDIATE", "totals_on_read,ON READ");
    assertThat(superset.refusal("sqllab/execute/", statement("SELECT * FROM sales")))
        .contains("permission denied for table sales");
    assertThat(superset.refusal("sqllab/execute/", statement("DELETE FROM totals")))
        .containsPattern("permission denied|read-only transaction");
  }

  private JsonNode sqlLab(String sql) throws Exception {
    return superset.post("sqllab/execute/", statement(sql)).get("data");
  }

  private Map<String, Object> statement(String sql) {
    return Map.of("database_id", connection, "schema", "public", "sql", sql);
  }

  /** Some fields of each object, joined by commas. Superset gives times as fractional numbers. */
  private static List<String> rows(JsonNode objects, String... fields) {
    List<String> rows = new ArrayList<>();
    for (JsonNode object : objects) {
      List<String> values = new ArrayList<>();
      for (String field : fields) {
        JsonNode value = object.get(field);
        values.add(field.equals("_time") ? Long.toString(value.asLong()) : value.asText());
      }
      rows.add(String.join(",", values));
    }
    return rows;
  }
}
