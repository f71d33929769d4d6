package io.logwake.internal.sql.delta;

import io.logwake.internal.sql.render.Lookup;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Δ(view) = its query's rows − its own. This takes any query, and is all that REFRESH DEFERRED FULL
 * does.
 */
public final class WholeQuery {
  private WholeQuery() {}

  /**
   * The program for a query with so many columns, of which {@code key} identify a row if any do.
   */
  public static Program compile(
      String query,
      int width,
      @Nullable List<Integer> key,
      String prefix,
      Lookup lookup,
      DeltaCompiler.Tables tables)
      throws SQLException {
    Workspace workspace = new Workspace(prefix, lookup, tables);
    List<String> columns = IntStream.range(0, width).mapToObj(Workspace::column).toList();
    String delta =
        workspace.delta(
            Workspace.select(Workspace.WEIGHT, columns)
                + " FROM ("
                + query
                + ") q("
                + String.join(", ", columns)
                + ")");
    workspace.add(
        new Step(
            Step.Kind.WHOLE,
            Step.When.LOAD,
            "",
            delta,
            List.of(),
            List.of(),
            query,
            "each refresh: run the whole query"));
    List<Integer> index = workspace.indexable(delta, key == null ? workspace.columns(delta) : key);
    workspace.apply(delta, "", index, "apply the difference to the view");
    return workspace.program(key, index);
  }
}
