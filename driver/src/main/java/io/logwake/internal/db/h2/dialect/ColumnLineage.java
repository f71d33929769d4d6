package io.logwake.internal.db.h2.dialect;

import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredFormat;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.delta.DeltaStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a source's new columns descend from its old ones.
 *
 * @param origins for each new column, its old place, or -1 if it was added
 */
public record ColumnLineage(StoredSource before, StoredSource after, List<Integer> origins) {

  /**
   * Gives slots to the columns that a table has now.
   *
   * @param sameType for a column's old and new place; one whose type has changed gets a new slot
   */
  public static ColumnLineage of(
      StoredSource before,
      Name name,
      List<String> columns,
      @Nullable List<Integer> key,
      List<Integer> origins,
      int freeSlot,
      BiPredicate<Integer, Integer> sameType) {
    List<Integer> slots = new ArrayList<>();
    int free = freeSlot;
    for (int origin : origins) {
      slots.add(
          origin >= 0 && sameType.test(origin, slots.size()) ? before.slots().get(origin) : free++);
    }
    return new ColumnLineage(before, before.reshaped(name, columns, slots, key), origins);
  }

  /** Whether the same slots are in the same places. */
  public boolean keepsSlots() {
    return before.slots().equals(after.slots());
  }

  /** The places of the columns that were added. */
  public List<Integer> added() {
    return IntStream.range(0, origins.size()).filter(i -> origins.get(i) < 0).boxed().toList();
  }

  /** The new places of the columns whose type has changed. */
  public List<Integer> retyped() {
    return IntStream.range(0, origins.size())
        .filter(
            i ->
                origins.get(i) >= 0
                    && !after.slots().get(i).equals(before.slots().get(origins.get(i))))
        .boxed()
        .toList();
  }

  /** The new name of each column that is left, by its old one. */
  public Map<String, String> names() {
    Map<String, String> names = new LinkedHashMap<>();
    for (int i = 0; i < origins.size(); i++) {
      if (origins.get(i) >= 0) {
        names.put(before.columns().get(origins.get(i)), after.columns().get(i));
      }
    }
    return names;
  }

  /** Whether a stored list of changed columns may name one that is gone or renamed. */
  public boolean losesNames() {
    Map<String, String> names = names();
    return before.columns().stream().anyMatch(name -> !name.equals(names.get(name)));
  }

  /** A name that a column has just got, and that the source has had before. Ask before storing. */
  public Optional<String> takenName(SqlRunner sql) throws SQLException {
    List<String> used =
        sql.list(
            "SELECT name FROM logwake.source_column WHERE source_id = ?",
            row -> row.getString(1),
            before.id());
    Map<String, String> names = names();
    return after.columns().stream()
        .filter(name -> !name.equals(names.get(name)) && used.contains(name))
        .findFirst();
  }

  /**
   * A dropped column's name stays under its slot. A renamed one takes its slot along, so its old
   * name is kept under a negative one, which no log has.
   */
  private void keepFormerNames(SqlRunner sql) throws SQLException {
    for (String name : before.columns()) {
      if (!after.columns().contains(name)) {
        sql.run(
            "INSERT INTO logwake.source_column(source_id, slot, name)"
                + " SELECT ?1, (SELECT LEAST(MIN(slot), 0) - 1 FROM logwake.source_column WHERE source_id = ?1), ?2"
                + " WHERE NOT EXISTS (SELECT 1 FROM logwake.source_column WHERE source_id = ?1 AND name = ?2)",
            before.id(),
            name);
      }
    }
  }

  /** Stores the new shape, and tells the views where their columns are now, or -1. */
  public void store(SqlRunner sql) throws SQLException {
    new SourceCatalog(sql).reshape(after);
    keepFormerNames(sql);
    ViewCatalog views = new ViewCatalog(sql);
    for (StoredView view : views.over(before)) {
      List<DeltaStep> steps = views.steps(view.id());
      for (int i = 0; i < steps.size(); i++) {
        if (steps.get(i).readsSource()
            && steps.get(i).source().equals(Integer.toString(before.id()))) {
          sql.run(
              "UPDATE logwake.view_step SET column_list = ? WHERE view_id = ? AND ordinal = ?",
              StoredFormat.encode(
                  steps.get(i).columns().stream()
                      .map(old -> old < 0 ? -1 : origins.indexOf(old))
                      .toList()),
              view.id(),
              i);
        }
      }
    }
  }
}
