package io.logwake.internal.connectors.db.h2;

import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableAccess;
import io.logwake.internal.connectors.db.TableColumn;
import io.logwake.internal.connectors.db.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads H2's {@code information_schema}. */
final class H2TableAccess implements TableAccess {
  private static final String COLUMNS =
      """
      SELECT column_name, DATA_TYPE_SQL(table_schema, table_name, 'TABLE', dtd_identifier), is_nullable = 'YES', is_generated = 'ALWAYS'
      FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position""";

  private static final String EQUAL_BY_TEXT =
      """
      SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ?
        AND (data_type IN ('TINYINT', 'SMALLINT', 'INTEGER', 'BIGINT', 'UUID') OR (data_type = 'CHARACTER VARYING' AND collation_name = 'OFF'))""";

  /** H2 lists no dependencies, but stores a view's query with each name in full. */
  private static final String VIEWS_THAT_MENTION =
      "SELECT table_schema, table_name FROM information_schema.views WHERE LOCATE(?, view_definition) > 0 AND table_schema <> ?";

  @Override
  public boolean exists(SqlClient db, TableName table) throws SQLException {
    String query =
        "SELECT 1 FROM information_schema.tables WHERE table_schema = ? AND table_name = ?";
    return db.any(query, table.schema(), table.name());
  }

  @Override
  public Optional<TableName> resolve(SqlClient db, List<String> parts) throws SQLException {
    TableName table = db.inCurrentSchema(parts);
    return exists(db, table) ? Optional.of(table) : Optional.empty();
  }

  @Override
  public List<TableColumn> columns(SqlClient db, TableName table) throws SQLException {
    return db.list(COLUMNS, H2TableAccess::column, table.schema(), table.name());
  }

  private static TableColumn column(ResultSet row) throws SQLException {
    String type = row.getString(2);
    return new TableColumn(row.getString(1), type, type, row.getBoolean(3), row.getBoolean(4));
  }

  @Override
  public List<String> equalByText(SqlClient db, TableName table) throws SQLException {
    return db.texts(EQUAL_BY_TEXT, table.schema(), table.name());
  }

  @Override
  public boolean mayIgnoreCase() {
    return true;
  }

  @Override
  public List<Dependent> dependents(SqlClient db, List<TableName> own) throws SQLException {
    String schema = db.names().fold("logwake");
    List<TableName> gone = new ArrayList<>(own);
    for (int i = -1; i < gone.size(); i++) {
      String mention = i < 0 ? SqlClient.quote(schema) + "." : gone.get(i).sql();
      for (TableName view : db.list(VIEWS_THAT_MENTION, TableName::read, mention, schema)) {
        if (!gone.contains(view)) {
          gone.add(view);
        }
      }
    }
    return gone.stream().skip(own.size()).map(v -> new Dependent("view", v.toString())).toList();
  }

  @Override
  public String deleteOne(TableName table, String where) {
    return "DELETE FROM " + table.sql() + where + " FETCH FIRST ROW ONLY";
  }

  @Override
  public String transactionScoped() {
    return " ON COMMIT DROP TRANSACTIONAL";
  }

  @Override
  public String forUpdate() {
    return " FOR UPDATE WAIT 600";
  }
}
