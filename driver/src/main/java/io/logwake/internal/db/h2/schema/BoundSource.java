package io.logwake.internal.db.h2.schema;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/**
 * A source with its H2 tables.
 *
 * @param table the one that has its row trigger, if any
 * @param target the one that it should follow, if any; see {@link SourceTargets}
 * @param hasViews whether any view reads it
 * @param jsonNames its columns' names as JSON strings
 */
public record BoundSource(
    StoredSource source,
    @Nullable Table table,
    Table pending,
    Table log,
    @Nullable Table target,
    SourceDrift drift,
    SourceState state,
    boolean hasViews,
    List<String> jsonNames) {

  public int id() {
    return source.id();
  }

  /** Whether a write to this table can be captured as it is. */
  public boolean isSettledOn(Table written) {
    return drift == SourceDrift.NONE && !state.rebuilt() && written.equals(table);
  }

  /** Why its records cannot be trusted for now, or null. */
  public @Nullable String problem() {
    return (drift == SourceDrift.NONE && state.rebuilt() ? SourceDrift.DETACHED : drift)
        .problem(source.name());
  }

  public int width() {
    return source.columns().size();
  }

  /** A row of its table as it is stored, with NULL for the columns that nothing wants. */
  public Value[] stored(Value[] row) {
    if (source.storage().withheld().isEmpty()) {
      return row;
    }
    Value[] stored = row.clone();
    for (int i = 0; i < stored.length; i++) {
      stored[i] = source.stores(i) ? row[i] : ValueNull.INSTANCE;
    }
    return stored;
  }

  /** A row of NULLs, for a side that a record or a mark does not have. */
  public Value[] nulls() {
    Value[] nulls = new Value[width()];
    Arrays.fill(nulls, ValueNull.INSTANCE);
    return nulls;
  }

  /** The source's table, or an error if it is no longer the one that was captured. */
  public Table intact() throws SQLException {
    if (table == null || !isSettledOn(table)) {
      throw (drift.passes() ? SqlState.SERIALIZATION : SqlState.WOULD_BREAK)
          .error(String.valueOf(problem()));
    }
    return table;
  }
}
