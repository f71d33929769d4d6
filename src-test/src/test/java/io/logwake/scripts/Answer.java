package io.logwake.scripts;

import io.logwake.harness.Cells;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;

/** A result as scripts spell it. Decimals lose their trailing zeros; cast one to see its scale. */
record Answer(List<String> labels, List<List<String>> table) {
  static Answer of(ResultSet result) throws SQLException {
    ResultSetMetaData columns = result.getMetaData();
    List<String> labels = new ArrayList<>();
    List<Integer> decimals = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      labels.add(columns.getColumnLabel(i));
      if (columns.getColumnType(i) == Types.NUMERIC) {
        decimals.add(i - 1);
      }
    }
    List<List<String>> table = Cells.rows(result);
    table.forEach(row -> decimals.forEach(i -> row.set(i, Cells.shortest(row.get(i)))));
    return new Answer(labels, table);
  }

  List<String> rows() {
    return table.stream().map(Cells::join).toList();
  }
}
