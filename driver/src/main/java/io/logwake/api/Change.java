package io.logwake.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One change record. It is immutable, and its {@code toString} shows no row value. */
public interface Change {
  /** Its place in the database's one log. Positions rise, and have gaps. */
  long position();

  Operation operation();

  Source source();

  /** The row afterwards; for a delete, the deleted row. All NULL for a reset or DDL. */
  Row row();

  /** The row before. All NULL unless this is an update or a delete. */
  Row oldRow();

  /** The key of {@link #row}. It has no values for a reset or DDL. */
  RowKey key();

  /** The columns that an update has changed; otherwise none. */
  List<String> changedColumns();

  /** The same for one transaction's records, and rising. */
  long transaction();

  /** Whether it is the first record of its transaction that this reader gets. */
  boolean isFirst();

  /** Whether it is the last record of its transaction that this reader gets. */
  boolean isLast();

  /** When the transaction last wrote. */
  Instant time();

  /** {@code snapshot}, {@code truncate}, the writer's tag, or null. */
  @Nullable String origin();

  /** The login of whoever wrote it, if the bookmark or the watch is WITH USER; otherwise null. */
  @Nullable String user();

  /** The approximate size of the row's data. */
  int bytes();

  /**
   * The record as a JSON object, whose fields are named after the columns of {@code CHANGES('*')}.
   * Those that do not apply to its operation are null, and {@code _row} of DDL lists the columns.
   */
  String toJson();
}
