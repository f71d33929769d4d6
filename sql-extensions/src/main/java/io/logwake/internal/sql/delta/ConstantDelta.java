package io.logwake.internal.sql.delta;

import io.logwake.internal.sql.plan.Input;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** Δ(VALUES) = its rows in a load, and nothing ever after. */
final class ConstantDelta {
  private ConstantDelta() {}

  static Stage compile(Input.Constant constant, Usage.Use use, Workspace workspace)
      throws SQLException {
    List<Integer> columns = IntStream.range(0, constant.width()).boxed().toList();
    String names = String.join(", ", columns.stream().map(Workspace::column).toList());
    String query =
        "SELECT "
            + Workspace.WEIGHT
            + ", "
            + names
            + " FROM ("
            + constant.values()
            + ") v("
            + names
            + ")";
    String delta = workspace.delta(query);
    workspace.query(
        Step.When.LOAD, "", delta, query, "first load or REFRESH: take the constant rows");
    String state = use.isJoined() ? workspace.store(delta, constant.key(), "constant rows") : null;
    return Stage.of("constant rows", delta, state, columns);
  }
}
