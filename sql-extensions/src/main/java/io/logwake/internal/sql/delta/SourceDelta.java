package io.logwake.internal.sql.delta;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Δ(source) = the transaction's captured rows, cut to the columns that the view uses, then netted.
 * Cutting first makes an update of other columns cancel out.
 */
final class SourceDelta {
  private SourceDelta() {}

  static Stage compile(Relation source, int id, List<Integer> used, Workspace workspace)
      throws SQLException {
    List<String> names = used.stream().map(source.columnNames()::get).map(Name::quote).toList();
    Map<Integer, String> storedColumns = new HashMap<>();
    Map<Integer, Integer> deltaColumns = new HashMap<>();
    for (int i = 0; i < used.size(); i++) {
      storedColumns.put(used.get(i), names.get(i));
      deltaColumns.put(used.get(i), i);
    }
    String table = source.name().sql();
    String delta =
        workspace.delta(
            Workspace.select(Workspace.WEIGHT, Workspace.named(names)) + " FROM " + table);
    workspace.add(
        new Step(
            Step.Kind.INPUT,
            Step.When.UPKEEP,
            Integer.toString(id),
            delta,
            List.of(),
            used,
            "",
            "net the changes of " + source.name()));
    return new Stage(
        source.name().toString(), table, table, storedColumns, delta, deltaColumns, null, source);
  }

  /**
   * The same for a deferred view, from the log. The table is ahead of the log's end by the time a
   * join would read it, so a join reads a copy that each refresh keeps.
   */
  static Stage deferred(Relation source, int id, Usage.Use use, Workspace workspace)
      throws SQLException {
    List<Integer> used = use.columns().isEmpty() && use.isJoined() ? List.of(0) : use.columns();
    List<String> names = used.stream().map(source.columnNames()::get).map(Name::quote).toList();
    String delta =
        workspace.delta(
            Workspace.select(Workspace.WEIGHT, Workspace.named(names))
                + " FROM "
                + source.name().sql());
    workspace.add(
        new Step(
            Step.Kind.RECORDS,
            Step.When.ALWAYS,
            Integer.toString(id),
            delta,
            List.of(),
            used,
            "",
            "net the new records of " + source.name()));
    List<Integer> key = source.key();
    String copy =
        !use.isJoined()
            ? null
            : workspace.store(
                delta,
                key != null && used.containsAll(key)
                    ? key.stream().map(used::indexOf).toList()
                    : null,
                "copy of " + source.name());
    return Stage.of(source.name().toString(), delta, copy, used);
  }
}
