package io.logwake.internal.sql.mask;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The order in which the database would meet a FROM clause's rows: that of an inner query's ORDER
 * BY, or of a function's result. Stored rows have none, so whatever relies on it sorts by its keys.
 *
 * @param known false if there is an order that no keys express, as in a union of sorted queries
 */
record Order(List<Key> keys, boolean known) {
  static final Order NONE = new Order(List.of(), true);
  static final Order UNKNOWN = new Order(List.of(), false);

  /** A value to sort by; {@code direction} is empty, or such as " DESC NULLS LAST". */
  record Key(Term value, String direction) {}

  boolean exists() {
    return !equals(NONE);
  }

  Order then(Order next) {
    return known && next.known
        ? new Order(Stream.concat(keys.stream(), next.keys.stream()).toList(), true)
        : UNKNOWN;
  }

  /** The keys for the construct that starts the span, which relies on them. */
  List<Key> keysFor(Span span, String construct) throws SQLException {
    if (!known) {
      throw span.unsupported(0, construct + " that relies on the ORDER BY of an inner query");
    }
    return keys;
  }

  /** Adds an ORDER BY clause, unless there is no key. */
  static void write(List<Key> keys, Text text) {
    String before = "ORDER BY";
    for (Key key : keys) {
      text.add(before).add(key.value());
      if (!key.direction().isEmpty()) {
        text.add(key.direction().strip());
      }
      before = ",";
    }
  }
}
