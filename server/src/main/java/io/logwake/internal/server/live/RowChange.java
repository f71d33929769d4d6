package io.logwake.internal.server.live;

import io.logwake.api.Operation;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction did to one row.
 *
 * @param before null for an insert
 * @param after null for a delete
 */
record RowChange(long transaction, @Nullable Image before, @Nullable Image after) {
  /**
   * A row as JSON.
   *
   * @param key its key as JSON, if the reader was asked for that; otherwise empty
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Image(byte[] json, String key) {}

  Operation operation() {
    return before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE;
  }

  /**
   * As it is for a filter: a row that comes to meet it is inserted, and one that leaves it deleted.
   */
  RowChange filtered(boolean matchedBefore, boolean matchesAfter) {
    return new RowChange(transaction, matchedBefore ? before : null, matchesAfter ? after : null);
  }
}
