package io.logwake.internal.db.h2.engine;

import org.h2.result.Row;
import org.h2.table.Table;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Where in a table the rows of the latest groups were found, which spares a walk of its index. A
 * hint may be wrong, so the row is checked. The view's lock guards it.
 */
final class Hints {
  private static final int SLOTS = 256;

  private final long[] keys = new long[SLOTS];

  /** The row that starts with these values, if it is still where one with this hash was. */
  @Nullable Row find(Writer writer, Table table, int hash, Value[] values) {
    Row row = Rows.find(writer.session, table, keys[slot(hash)]).orElse(null);
    return row != null && writer.form.same(row.getValueList(), values) ? row : null;
  }

  Row note(int hash, Row row) {
    keys[slot(hash)] = row.getKey();
    return row;
  }

  private static int slot(int hash) {
    return (hash ^ hash >>> 16) & (SLOTS - 1);
  }
}
