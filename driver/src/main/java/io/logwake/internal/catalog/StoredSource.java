package io.logwake.internal.catalog;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A captured table or view.
 *
 * @param slots for each column, the number in the names of its copies in Logwake's tables. It stays
 *     when other columns come and go, so SQL that names a copy never reads another column.
 * @param key the columns that pair an old row with a new one; null if it has no key
 * @param logged whether anything holds its log; if not, only views use its changes
 * @param readings by slot, an expression for the value of a copy {@code %1$s}, where the copy is
 *     not the value itself
 * @param logTable the relation that has its records
 */
public record StoredSource(
    int id,
    Name name,
    List<String> columns,
    List<Integer> slots,
    @Nullable List<Integer> key,
    CreationPhase phase,
    boolean logged,
    Map<Integer, String> readings,
    SourceStorage storage,
    String logTable) {
  /** The same source with another name, other columns and another key. */
  public StoredSource reshaped(
      Name newName, List<String> names, List<Integer> newSlots, @Nullable List<Integer> newKey) {
    return new StoredSource(
        id, newName, names, newSlots, newKey, phase, logged, readings, storage, logTable);
  }

  public StoredSource with(SourceStorage other) {
    return new StoredSource(
        id, name, columns, slots, key, phase, logged, readings, other, logTable);
  }

  /** The same, read through a relation that stands for its log. */
  public StoredSource through(String relation) {
    return new StoredSource(
        id, name, columns, slots, key, phase, logged, readings, storage, relation);
  }

  public boolean isKey(int column) {
    return key != null && key.contains(column);
  }

  public boolean stores(int column) {
    return !storage.withheld().contains(slots.get(column));
  }

  /** A FROM item with its records, which needs an alias unless all copies are values. */
  public String log() {
    return readings.isEmpty()
        ? logTable
        : IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    "%s AS %s, %s AS %s"
                        .formatted(typed(i, after(i)), after(i), typed(i, before(i)), before(i)))
            .collect(
                joining(
                    ", ",
                    "(SELECT pos, op, txn, txn_end, is_first, is_last, snapshot_id, written, origin, changed, bytes, login, ",
                    " FROM " + logTable + ")"));
  }

  /** The value of a column's stored copy. */
  public String typed(int column, String copy) {
    return readings.getOrDefault(slots.get(column), "%s").formatted(copy);
  }

  /** The log column that holds a source column after the change. */
  public String after(int column) {
    return "c" + slots.get(column);
  }

  /** The log column that holds a source column before the change. */
  public String before(int column) {
    return "o" + slots.get(column);
  }
}
