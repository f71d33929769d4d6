package io.logwake.internal.cli.output;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Writes rows in one format, holding at most a page of them. */
public interface Printer {
  /** Names the columns of the rows that follow. Repeating the same names has no effect. */
  void columns(List<String> labels) throws IOException;

  void row(List<Cell> cells) throws IOException;

  /** Hands every row so far to the operating system, or fails. */
  void flush() throws IOException;

  /** Ends the result, and flushes. */
  default void finish() throws IOException {
    flush();
  }

  default void columnsOf(ResultSet rows) throws SQLException, IOException {
    ResultSetMetaData columns = rows.getMetaData();
    List<String> labels = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      labels.add(columns.getColumnLabel(i));
    }
    columns(labels);
  }

  /** Writes the row that {@code rows} stands on. */
  default void rowOf(ResultSet rows) throws SQLException, IOException {
    ResultSetMetaData columns = rows.getMetaData();
    List<Cell> cells = new ArrayList<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      cells.add(Cell.read(rows, columns, i));
    }
    row(cells);
  }
}
