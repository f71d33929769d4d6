package io.logwake.internal.connectors.kafka;

import io.logwake.internal.connectors.Failure;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a source's records have gone.
 *
 * @param order the last record's number within its transaction, from 1
 */
record Offset(long position, long order) {
  private static final String POSITION = "position";
  private static final String ORDER = "order";

  static @Nullable Offset of(@Nullable Map<String, ?> stored) throws SQLException {
    if (stored == null) {
      return null;
    }
    if (!(stored.get(POSITION) instanceof Number position)) {
      throw Failure.INVALID_ARGUMENT.error(
          "A stored offset lacks the number 'position'; mend or delete the connector's offsets");
    }
    return new Offset(
        position.longValue(), stored.get(ORDER) instanceof Number order ? order.longValue() : 0);
  }

  Map<String, Long> stored() {
    return Map.of(POSITION, position, ORDER, order);
  }
}
