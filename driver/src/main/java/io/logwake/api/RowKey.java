package io.logwake.api;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells one row from all others. Equal keys have the same stored form.
 *
 * @param values those of the source's key, or of the whole row if it has none. Binary ones are
 *     read-only {@code ByteBuffer}s.
 */
public record RowKey(String schema, String source, List<@Nullable Object> values) {
  public RowKey {
    values = Collections.unmodifiableList(new ArrayList<>(values));
  }
}
