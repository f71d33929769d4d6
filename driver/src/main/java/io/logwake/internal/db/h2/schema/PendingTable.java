package io.logwake.internal.db.h2.schema;

import io.logwake.internal.db.h2.engine.NetEffect;
import io.logwake.internal.db.h2.engine.RowAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.result.Row;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueInteger;
import org.h2.value.ValueNull;
import org.h2.value.ValueVarchar;

/**
 * The columns of a source's pending table. A row's key is its transaction's number, then its own
 * within the transaction, so one range of the primary key holds a transaction and no index is
 * needed. A row may carry a {@link ImageBundle} of the images before it.
 */
public final class PendingTable {
  public static final String COLUMNS =
      "id BIGINT PRIMARY KEY, kind INT, stamp BIGINT, origin VARCHAR_CASESENSITIVE, earlier VARBINARY";
  public static final int KEY = 0;
  static final int KIND = 1;
  public static final int STAMP = 2;
  public static final int ORIGIN = 3;
  public static final int EARLIER = 4;
  public static final int WIDTH = 5;

  /** The kinds of row. For an image, the kind is its weight. */
  public static final int REMOVED = -1;

  public static final int ADDED = 1;

  /** Shows that a statement is still under way; see {@code StatementNesting}. */
  public static final int OPEN = 0;

  /** Shows that views have taken in the transaction's earlier rows. */
  public static final int APPLIED = 2;

  /**
   * Multiplies the kind of an image that needs no APPLIED row, because its statement is the whole
   * transaction and cannot succeed without maintenance.
   */
  public static final int PROMPT = 3;

  /** Has the login of the transaction's writer as its origin. */
  public static final int LOGIN = 4;

  /**
   * Added to the size of an image's kind: it is removed by an update, and the next one replaces it.
   */
  public static final int REPLACED = 8;

  /** Likewise: when its trigger fired, the table no longer had what its operation had left. */
  public static final int OVERTAKEN = 16;

  /** The tag of the images that TRUNCATE removes. Views do not pass it on. */
  public static final Value TRUNCATED = ValueVarchar.get("truncate");

  private static final int ROW_BITS = 28;
  public static final long MAX_ROWS = (1L << ROW_BITS) - 1;

  private PendingTable() {}

  public static long key(long transaction, long row) {
    return transaction << ROW_BITS | row;
  }

  public static long transaction(long key) {
    return key >>> ROW_BITS;
  }

  /**
   * Whether an open transaction's own row has not been rolled back. This looks beneath snapshots,
   * since a statement's snapshot can be older than the rows that its triggers wrote.
   */
  public static boolean exists(Table pending, long key) {
    return RowAccess.map(pending.getScanIndex(null)).containsKey(key);
  }

  /** A row's values, but for its key and stamp. */
  public static Value[] row(int kind, Value origin, Value[] image) {
    Value none = ValueNull.INSTANCE;
    return RowAccess.join(new Value[] {none, ValueInteger.get(kind), none, origin, none}, image);
  }

  public static int kind(Row row) {
    return row.getValue(KIND).getInt() % REPLACED;
  }

  /** Whether an image has {@link #REPLACED} or {@link #OVERTAKEN}. */
  public static boolean has(Row row, int flag) {
    return (Math.abs(row.getValue(KIND).getInt()) & flag) != 0;
  }

  /** The rows of the transaction of {@code key}, from that key on. */
  public static Stream<Row> from(SessionLocal session, Table pending, long key) {
    return RowAccess.range(session, pending, key, key(transaction(key), MAX_ROWS))
        .mapMulti((stored, rows) -> ImageBundle.unpack(pending, stored).forEach(rows));
  }

  public static Stream<NetEffect.Image> images(Stream<Row> rows) {
    return rows.filter(PendingTable::isImage).map(PendingTable::image);
  }

  public static List<NetEffect.Image> images(List<Row> rows) {
    List<NetEffect.Image> images = new ArrayList<>(rows.size());
    for (Row row : rows) {
      if (isImage(row)) {
        images.add(image(row));
      }
    }
    return images;
  }

  public static boolean isImage(Row row) {
    return kind(row) % 2 != 0;
  }

  /** An image's weight; 0 for any other row. */
  public static int weight(Row row) {
    return kind(row) % 2;
  }

  private static NetEffect.Image image(Row row) {
    return new NetEffect.Image(row.getKey(), weight(row), RowAccess.tail(row, WIDTH));
  }
}
