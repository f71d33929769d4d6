package io.logwake.internal.server.live;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The changes that committed while a read of the table was beginning, each of which that read may
 * or may not show. With a key it does not matter which: the last change says what a row is
 * afterwards.
 */
final class Overlap {
  /** For each key that was touched, its row; none if that is gone. */
  private final Map<String, Optional<byte[]>> rows = new LinkedHashMap<>();

  private final boolean hasKey;
  private long bytesLeft;
  private boolean settles = true;

  Overlap(boolean hasKey, long mostBytes) {
    this.hasKey = hasKey;
    bytesLeft = mostBytes;
  }

  void add(RowChange change) {
    note(change.before(), false);
    note(change.after(), true);
  }

  private void note(RowChange.@Nullable Image row, boolean exists) {
    if (row != null && settles) {
      bytesLeft -= row.json().length + row.key().length();
      settles = hasKey && bytesLeft >= 0;
      rows.put(row.key(), exists ? Optional.of(row.json()) : Optional.empty());
    }
  }

  /**
   * Whether the read can be made exact. Without a key, nothing tells whether it has a change's copy
   * of a row.
   */
  boolean settles() {
    return settles;
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  /** Whether a row that was read gives way to {@link #rows}. */
  boolean replaces(RowChange.Image row) {
    return rows.containsKey(row.key());
  }

  List<byte[]> rows() {
    return rows.values().stream().flatMap(Optional::stream).toList();
  }
}
