package io.logwake.internal.db.h2.engine;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.index.Cursor;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.table.Table;
import org.h2.util.DateTimeUtils;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.h2.value.ValueTimestampTimeZone;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes rows beneath SQL. That needs no grant, fires no trigger, converts no value, and
 * leaves the user's running statement undisturbed, yet it commits and rolls back as usual.
 */
final class Rows {
  private Rows() {}

  static void insert(SessionLocal session, Table table, Value... values) {
    table.lock(session, Table.WRITE_LOCK);
    table.addRow(session, table.createRow(values, SearchRow.MEMORY_CALCULATE));
  }

  static void delete(SessionLocal session, Table table, Row row) {
    table.lock(session, Table.WRITE_LOCK);
    table.removeRow(session, row);
  }

  /** Changes the row with a given key. Only one transaction at a time may do so. */
  static void update(SessionLocal session, Table table, long key, Consumer<Value[]> change) {
    table.lock(session, Table.WRITE_LOCK);
    Row old = table.getRow(session, key);
    Value[] values = old.getValueList().clone();
    change.accept(values);
    table.updateRow(session, old, table.createRow(values, SearchRow.MEMORY_CALCULATE));
  }

  static Optional<Row> find(SessionLocal session, Table table, long key) {
    return range(session, table, key, key).findFirst();
  }

  static Stream<Row> all(SessionLocal session, Table table) {
    return stream(table.getScanIndex(session).find(session, null, null, false));
  }

  /** The rows whose keys are in a closed range, in key order. */
  static Stream<Row> range(SessionLocal session, Table table, long first, long last) {
    Row from = table.getTemplateRow();
    Row to = table.getTemplateRow();
    from.setKey(first);
    to.setKey(last);
    return stream(table.getScanIndex(session).find(session, from, to, false));
  }

  static Stream<Row> stream(Cursor cursor) {
    return java.util.stream.StreamSupport.stream(
        new java.util.Spliterators.AbstractSpliterator<>(
            Long.MAX_VALUE, java.util.Spliterator.ORDERED) {
          @Override
          public boolean tryAdvance(Consumer<? super Row> action) {
            boolean more = cursor.next();
            if (more) {
              action.accept(cursor.get());
            }
            return more;
          }
        },
        false);
  }

  /** The values of a row from one column on. */
  static Value[] tail(Row row, int from) {
    return Arrays.copyOfRange(row.getValueList(), from, row.getColumnCount());
  }

  static Value[] pick(Value[] values, List<Integer> columns) {
    Value[] picked = new Value[columns.size()];
    Arrays.setAll(picked, i -> values[columns.get(i)]);
    return picked;
  }

  static Value[] join(Value[] head, Value[] tail) {
    Value[] values = Arrays.copyOf(head, head.length + tail.length);
    System.arraycopy(tail, 0, values, head.length, tail.length);
    return values;
  }

  static Value text(@Nullable String text) {
    return text == null ? ValueNull.INSTANCE : ValueVarchar.get(text);
  }

  /** Microseconds since 1970, as a timestamp in UTC. */
  static Value time(long micros) {
    long seconds = Math.floorDiv(micros, 1_000_000L);
    long nanos =
        DateTimeUtils.nanosFromLocalSeconds(seconds) + Math.floorMod(micros, 1_000_000L) * 1_000;
    return ValueTimestampTimeZone.fromDateValueAndNanos(
        DateTimeUtils.dateValueFromLocalSeconds(seconds), nanos, 0);
  }
}
