package io.logwake.internal.server.live;

import static java.util.stream.Collectors.joining;

import io.logwake.api.Column;
import io.logwake.api.Source;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A source's columns and key. Clients' rows are stale once any of it differs.
 *
 * @param source with the names that clients see
 * @param fields the same columns, as SQL names them
 * @param stored what the catalog held when it was described
 * @param types the records' types, with their sizes
 */
record SourceShape(
    TableName table, Source source, List<Field> fields, List<Stored> stored, List<String> types) {
  /** A record's first column of the source, after {@code _position} and {@code _op}. */
  static final int FIRST = 3;

  /** {@code logwake.columns} cannot tell a column from one that was dropped and added again. */
  private static final String STORED =
      "SELECT c.name, c.is_key, s.id, k.slot FROM logwake.columns c"
          + " JOIN logwake.source_def s ON s.schema_name = c.schema_name AND s.table_name = c.source AND s.phase = 'ACTIVE'"
          + " JOIN logwake.source_column k ON k.source_id = s.id AND k.place = c.ordinal - 1"
          + " WHERE c.schema_name = ? AND c.source = ? ORDER BY c.ordinal";

  /**
   * A column's quoted names: in the table, and in a record, where they may have a suffix.
   *
   * @param comparand the type to which a filter's value is cast; empty if it takes no filter
   */
  record Field(
      String inTable, String after, String before, String comparand, boolean equalsByText) {}

  record Stored(String name, boolean key, int source, int slot) {}

  /** Clients need new rows, because the source was reset or has another shape. */
  static final class Outdated extends Exception {
    private static final long serialVersionUID = 1;
  }

  /** {@code records} is any result of {@code CHANGES} on the table. */
  static SourceShape of(SqlClient db, TableName table, ResultSetMetaData records)
      throws SQLException, Outdated {
    List<Stored> stored = stored(db, table);
    Map<String, String> bases = new HashMap<>();
    db.tables().columns(db, table).forEach(column -> bases.put(column.name(), column.base()));
    if (stored.isEmpty() || records.getColumnCount() < FIRST + 2 * stored.size()) {
      throw new Outdated();
    }
    List<String> names =
        db.names()
            .portable(
                new Source(
                    table.schema(),
                    table.name(),
                    stored.stream().map(one -> new Column(one.name(), "", false)).toList()));
    List<String> byText = db.tables().equalByText(db, table);
    List<Column> columns = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    for (Stored column : stored) {
      int at = FIRST + columns.size();
      String base = bases.get(column.name());
      if (base == null) {
        throw new Outdated();
      }
      fields.add(
          new Field(
              SqlClient.quote(column.name()),
              SqlClient.quote(records.getColumnLabel(at)),
              SqlClient.quote(records.getColumnLabel(at + stored.size())),
              db.types().comparand(base),
              byText.contains(column.name())));
      columns.add(
          new Column(names.get(columns.size()), records.getColumnTypeName(at), column.key()));
    }
    return new SourceShape(
        table, new Source(table.schema(), table.name(), columns), fields, stored, types(records));
  }

  /** Checks a read of the records, before any of its rows is taken. */
  void require(SqlClient db, ResultSetMetaData records) throws SQLException, Outdated {
    if (!types.equals(types(records)) || !stored.equals(stored(db, table))) {
      throw new Outdated();
    }
  }

  boolean hasKey() {
    return stored.stream().anyMatch(Stored::key);
  }

  /** A select list of all columns, under one of their names. */
  String list(Function<Field, String> name) {
    return fields.stream().map(name).collect(joining(", "));
  }

  private static List<Stored> stored(SqlClient db, TableName table) throws SQLException {
    return db.list(
        STORED,
        row -> new Stored(row.getString(1), row.getBoolean(2), row.getInt(3), row.getInt(4)),
        table.schema(),
        table.name());
  }

  private static List<String> types(ResultSetMetaData records) throws SQLException {
    List<String> types = new ArrayList<>();
    for (int i = 1; i <= records.getColumnCount(); i++) {
      types.add(
          String.join(
              " ",
              records.getColumnLabel(i),
              records.getColumnTypeName(i),
              records.getPrecision(i) + "," + records.getScale(i)));
    }
    return types;
  }
}
