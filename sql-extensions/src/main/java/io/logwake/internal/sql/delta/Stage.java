package io.logwake.internal.sql.delta;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Relation;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What every compiled operator offers to the one above it: a table of its current rows, and a delta
 * table of how they have just changed. This is all that stages know of each other.
 *
 * @param label its name in EXPLAIN
 * @param stored the SQL name of the table of current rows
 * @param definition a FROM item with the same columns, valid before any table is created
 * @param storedColumns the SQL name there of each column that is used, by the operator's numbering
 * @param deltaColumns the number in the delta table of each column that is used
 * @param state the name of the stored table if the view owns it, which then has the delta's layout
 * @param source the stored table if the view does not own it
 */
record Stage(
    String label,
    String stored,
    String definition,
    Map<Integer, String> storedColumns,
    String delta,
    Map<Integer, Integer> deltaColumns,
    @Nullable String state,
    @Nullable Relation source) {

  String storedColumn(int column) {
    return requireNonNull(storedColumns.get(column));
  }

  int deltaNumber(int column) {
    return requireNonNull(deltaColumns.get(column));
  }

  ColumnType type(int column, Workspace workspace) {
    return workspace.types(delta).get(deltaNumber(column));
  }

  String deltaColumn(int column) {
    return Workspace.column(deltaNumber(column));
  }

  /** The rows before the change, as weighted rows: old = new − delta. */
  String before() {
    List<Integer> columns = List.copyOf(new TreeSet<>(deltaColumns.keySet()));
    return "("
        + Workspace.select(
            Workspace.WEIGHT,
            columns.stream().map(c -> storedColumn(c) + " AS " + deltaColumn(c)).toList())
        + " FROM "
        + stored
        + " UNION ALL "
        + Workspace.select("-w", columns.stream().map(this::deltaColumn).toList())
        + " FROM "
        + Workspace.qualified(delta)
        + ")";
  }
}
