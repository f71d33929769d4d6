package io.logwake.tpcds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.logwake.harness.Client;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** TPC-DS's tables on PostgreSQL, with their keys and an index on each reference to a dimension. */
final class Warehouse {
  /** The key of each fact table. That of a dimension is its first column. */
  static final Map<String, String> FACTS =
      Map.of(
          "store_sales", "ss_item_sk, ss_ticket_number",
          "store_returns", "sr_item_sk, sr_ticket_number",
          "catalog_sales", "cs_item_sk, cs_order_number",
          "catalog_returns", "cr_item_sk, cr_order_number",
          "web_sales", "ws_item_sk, ws_order_number",
          "web_returns", "wr_item_sk, wr_order_number",
          "inventory", "inv_item_sk, inv_date_sk, inv_warehouse_sk");

  static final List<Table> TABLES =
      Table.getBaseTables().stream().filter(table -> table != Table.DBGEN_VERSION).toList();

  private Warehouse() {}

  static String key(Table table) {
    return FACTS.getOrDefault(table.getName(), table.getColumns()[0].getName());
  }

  static Optional<Table> withColumn(String name) {
    return TABLES.stream()
        .filter(
            table ->
                Arrays.stream(table.getColumns()).anyMatch(c -> c.getName().equalsIgnoreCase(name)))
        .findFirst();
  }

  static void load(Client plain, double scale) throws SQLException {
    for (Table table : TABLES) {
      String name = table.getName();
      plain.run(
          Arrays.stream(table.getColumns())
              .map(column -> column.getName() + " " + type(column.getType()))
              .collect(joining(", ", "CREATE TABLE " + name + "(", ")")));
      copy(plain, table, Session.getDefaultSession().withScale(scale).withTable(table));
      plain.run("ALTER TABLE " + name + " ADD PRIMARY KEY (" + key(table) + ")");
      for (Column column : table.getColumns()) {
        if (column.getName().matches(".*_(sk|number)")
            && !key(table).startsWith(column.getName())) {
          plain.run("CREATE INDEX ON " + name + "(" + column.getName() + ")");
        }
      }
    }
    plain.run("VACUUM ANALYZE");
  }

  private static void copy(Client plain, Table table, Session session) throws SQLException {
    CopyIn copy =
        plain
            .connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + table.getName() + " FROM STDIN (NULL '')");
    for (List<List<String>> rows : Results.constructResults(table, session)) {
      byte[] line =
          rows.get(0).stream()
              .map(value -> requireNonNullElse(value, ""))
              .collect(joining("\t", "", "\n"))
              .getBytes(UTF_8);
      copy.writeToCopy(line, 0, line.length);
    }
    copy.endCopy();
  }

  private static String type(ColumnType type) {
    return switch (type.getBase()) {
      case IDENTIFIER -> "INTEGER";
      case DECIMAL ->
          "DECIMAL(%s, %s)"
              .formatted(type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
      case CHAR, VARCHAR -> type.getBase() + "(" + type.getPrecision().orElseThrow() + ")";
      default -> type.getBase().name();
    };
  }
}
