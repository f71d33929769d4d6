package io.logwake.internal.db.h2.engine;

import io.logwake.internal.catalog.View;
import io.logwake.internal.sql.State;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Iterator;
import org.h2.index.Index;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Removes and adds rows of a view's table, or of its state.
 *
 * @param index finds the rows to remove
 * @param captured the table as a source, if it is one
 */
record RowWriter(Writer writer, View view, Table table, Index index, @Nullable Captured captured) {
  void write(int weight, long copies, Value[] values) throws SQLException {
    Iterator<Row> equal = weight < 0 ? equalRows(values) : Collections.emptyIterator();
    for (long i = 0; i < copies; i++) {
      if (weight > 0) {
        Rows.insert(writer.session, table, values.clone());
      } else {
        Rows.delete(writer.session, table, next(equal));
      }
      capture(weight, values);
    }
  }

  /** One removal and one addition, in place if they agree in every indexed column. */
  void replace(Value[] before, Value[] after) throws SQLException {
    // H2 would keep an index entry that is equal but spelled otherwise, and cannot move a row's
    // key.
    if (!keepsIndexes(before, after)) {
      write(Pending.REMOVED, 1, before);
      write(Pending.ADDED, 1, after);
      return;
    }
    table.lock(writer.session, Table.WRITE_LOCK);
    table.updateRow(
        writer.session,
        next(equalRows(before)),
        table.createRow(after.clone(), SearchRow.MEMORY_CALCULATE));
    capture(Pending.REMOVED, before);
    capture(Pending.ADDED, after);
  }

  private boolean keepsIndexes(Value[] before, Value[] after) {
    for (Index each : Internals.indexes(table)) {
      for (Column column : each.getIndexType().isScan() ? new Column[0] : each.getColumns()) {
        if (!writer.form.same(before[column.getColumnId()], after[column.getColumnId()])) {
          return false;
        }
      }
    }
    return true;
  }

  private void capture(int weight, Value[] values) throws SQLException {
    if (captured != null) {
      writer.capture(captured, weight, values);
    }
  }

  private Row next(Iterator<Row> equal) throws SQLException {
    if (!equal.hasNext()) {
      throw State.WOULD_BREAK.error(
          "View "
              + view.name()
              + " lacks a row that it should have, so it or a table was changed outside Logwake; run REFRESH MATERIALIZED VIEW");
    }
    return equal.next();
  }

  private Iterator<Row> equalRows(Value[] values) {
    Row key =
        index.getIndexType().isScan() ? null : table.createRow(values, SearchRow.MEMORY_CALCULATE);
    return Rows.stream(index.find(writer.session, key, key, false))
        .filter(row -> writer.form.same(row.getValueList(), values))
        .iterator();
  }
}
