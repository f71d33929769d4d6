package io.logwake.internal.db.h2.schema;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.sql.delta.DeltaStep;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.h2.index.Index;
import org.h2.table.Column;
import org.h2.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * A view with its H2 tables.
 *
 * @param table the table that users read
 * @param storage its delta and state tables, by name
 * @param inputs the ids of its sources
 * @param tally null unless it can be kept in place
 */
public record BoundView(
    StoredView view,
    Table table,
    List<DeltaStep> steps,
    Map<String, Table> storage,
    List<Integer> inputs,
    @Nullable StoredTally tally,
    Scratch scratch) {
  /** What is remembered between runs. The view's lock guards it. */
  public static final class Scratch {
    private final Map<String, DeltaTable> deltas = new HashMap<>();
    private final IdentityHashMap<DeltaStep, Index> lookups = new IdentityHashMap<>();
    public final GroupRowCache stateHints = new GroupRowCache();
    public final GroupRowCache viewHints = new GroupRowCache();

    /** In a read-only database, whether it is stale but has been found to equal its query. */
    public volatile boolean unaffected;
  }

  /** The same view, writing to another table. */
  public BoundView on(Table other) {
    return new BoundView(view, other, steps, storage, inputs, tally, new Scratch());
  }

  public int id() {
    return view.id();
  }

  /** Whether it is deferred, and no read refreshes it. */
  public boolean isOnlyRefreshed() {
    return view.mode().deferred() && !view.mode().onRead();
  }

  public Table stored(String name) {
    return requireNonNull(storage.get(name), name);
  }

  /** For the holder of its lock. The first call empties them all. */
  public DeltaTable delta(String name) {
    if (scratch.deltas.isEmpty()) {
      Map<String, DeltaTable> emptied = new HashMap<>();
      for (DeltaStep step : steps) {
        if (step.kind() != DeltaStep.Kind.APPLY && !step.target().isEmpty()) {
          DeltaTable delta = new DeltaTable(stored(step.target()));
          delta.clear();
          emptied.put(step.target(), delta);
        }
      }
      scratch.deltas.putAll(emptied);
    }
    return requireNonNull(scratch.deltas.get(name), name);
  }

  /** For the holder of its lock: the index by which an APPLY step finds the rows to remove. */
  public Index lookup(DeltaStep step) {
    Index known = scratch.lookups.get(step);
    if (known == null || !known.isValid()) {
      known = index(step.target().isEmpty() ? table : stored(step.target()), step.columns());
      scratch.lookups.put(step, known);
    }
    return known;
  }

  private static Index index(Table table, List<Integer> columns) {
    for (Index index : EngineInternals.indexes(table)) {
      Column[] indexed = index.getColumns();
      boolean fits =
          !index.getIndexType().isScan()
              && !index.getIndexType().isSpatial()
              && indexed.length == columns.size();
      for (int i = 0; fits && i < indexed.length; i++) {
        fits = indexed[i].getColumnId() == columns.get(i);
      }
      if (fits) {
        return index;
      }
    }
    return table.getScanIndex(null);
  }

  /** The step that writes the table that users read. */
  public DeltaStep last() {
    for (int i = steps.size() - 1; ; i--) {
      if (steps.get(i).kind() == DeltaStep.Kind.APPLY && steps.get(i).target().isEmpty()) {
        return steps.get(i);
      }
    }
  }
}
