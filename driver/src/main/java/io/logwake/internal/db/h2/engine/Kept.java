package io.logwake.internal.db.h2.engine;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.View;
import io.logwake.internal.sql.delta.Step;
import java.util.List;
import java.util.Map;
import org.h2.table.Table;

/**
 * A view with its H2 tables.
 *
 * @param table the table that users read
 * @param storage its delta and state tables, by name
 * @param inputs the ids of its sources
 */
record Kept(
    View view, Table table, List<Step> steps, Map<String, Table> storage, List<Integer> inputs) {
  int id() {
    return view.id();
  }

  Table stored(String name) {
    return requireNonNull(storage.get(name), name);
  }

  /** The step that writes the table that users read. */
  Step last() {
    return steps.stream()
        .filter(step -> step.kind() == Step.Kind.APPLY && step.target().isEmpty())
        .findFirst()
        .orElseThrow();
  }
}
