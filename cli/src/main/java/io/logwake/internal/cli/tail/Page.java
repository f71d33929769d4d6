package io.logwake.internal.cli.tail;

import io.logwake.internal.cli.output.Printer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/**
 * What one read has printed and flushed.
 *
 * @param position the last record's position
 * @param time the last record's time; null without records
 */
record Page(int records, long position, @Nullable OffsetDateTime time) {
  static final int SIZE = 2_000;

  /** The end of a {@code CHANGES} call that reads one page. */
  static String arguments(int waitMs) {
    return "wait_ms => " + waitMs + ", max_rows => " + SIZE + ")";
  }

  static Page print(PreparedStatement read, Printer printer) throws SQLException, IOException {
    Page page = new Page(0, 0, null);
    try (ResultSet rows = read.executeQuery()) {
      printer.columnsOf(rows);
      // By place, since a source may have a column whose name differs only in letter case.
      int time = timeColumn(rows.getMetaData());
      while (rows.next()) {
        printer.rowOf(rows);
        page =
            new Page(page.records + 1, rows.getLong(1), rows.getObject(time, OffsetDateTime.class));
      }
    }
    printer.flush();
    return page;
  }

  private static int timeColumn(ResultSetMetaData columns) throws SQLException {
    int column = columns.getColumnCount();
    while (!columns.getColumnLabel(column).equalsIgnoreCase("_time")) {
      column--;
    }
    return column;
  }

  boolean isAfter(OffsetDateTime moment) {
    return time != null && time.isAfter(moment);
  }

  /** The present by the database's clock, which is the one that stamps records. */
  static OffsetDateTime now(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT CURRENT_TIMESTAMP")) {
      row.next();
      return row.getObject(1, OffsetDateTime.class);
    }
  }
}
