package io.logwake.internal.sql.delta;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Limit;
import io.logwake.internal.sql.plan.WindowReach;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Windows and limits: Δf = Σ f(new rows of p) − stored f(p), over the touched partitions p, where f
 * is the operator's own SQL. A limit has one partition. It reads only its first rows, in an index's
 * order, and so does a ranking of which only those count. See also {@link WindowRanges}.
 */
final class WindowAndLimitDelta {

  private final Input operator;
  private final ProgramBuilder builder;
  private final String change;
  private final String rows;

  /** For an operator whose rows change as the delta table {@code delta} says. */
  WindowAndLimitDelta(Input operator, String delta, ProgramBuilder builder) throws SQLException {
    this.operator = operator;
    this.builder = builder;
    this.change = builder.net(DeltaStep.When.ALWAYS, delta, "the rows to order");
    this.rows = builder.store(change, operator.key(), "rows to order");
  }

  Stage top(Input.Top top) throws SQLException {
    boolean indexed = builder.indexInOrder(rows, 0, top.order());
    Dialect.Order order = builder.order(rows, "r.", 0, top.order());
    String select = DeltaSql.select(DeltaSql.WEIGHT, columns()) + " FROM ";
    String table = DeltaSql.qualified(rows);
    Results results = results(select + table + " r");
    replace(
        results,
        change,
        List.of(),
        "first rows",
        DeltaStep.When.ALWAYS,
        "%s%s r%s%s"
            .formatted(
                select,
                builder.dialect().leading(table, order, top.limit()),
                top.order().isEmpty() ? "" : " ORDER BY " + String.join(", ", order.items()),
                top.limit().sql()),
        top.limit().count() != null && (top.order().isEmpty() || indexed)
            ? "read the first rows from an index"
            : "scan all rows to find those within the limit");
    return finish(results, "first rows");
  }

  Stage windows(Input.Windows windows) throws SQLException {
    List<Integer> partition = JoinBlock.upTo(windows.partitions());
    Optional<WindowRanges> ranges = WindowRanges.of(windows, rows, builder);
    List<String> columns = new ArrayList<>(columns());
    for (Input.Window window : ranges.map(WindowRanges::functions).orElse(windows.functions())) {
      columns.add(
          window.function().sql(WindowAndLimitDelta::ofRow)
              + " OVER ("
              + (partition.isEmpty()
                  ? ""
                  : "PARTITION BY "
                      + String.join(", ", DeltaSql.columns("r.", partition.size()))
                      + " ")
              + window.frame().sql(WindowAndLimitDelta::ofRow)
              + ")");
    }
    String select = DeltaSql.select(DeltaSql.WEIGHT, DeltaSql.named(columns));
    builder.index(change, Dialect.Access.GROUPING, partition);
    Results results = results(select + from(rows, change, List.of()));
    Expr keep = windows.keep();
    UnaryOperator<String> kept =
        from ->
            keep == null
                ? select + from
                : "SELECT r.* FROM (%s) r WHERE %s"
                    .formatted(select + from, keep.sql(WindowAndLimitDelta::ofRow));
    Optional<String> first = firstRows(windows);
    if (first.isPresent()) {
      builder.index(results.state(), Dialect.Access.GROUP, partition);
      replace(
          results,
          change,
          partition,
          "windows",
          DeltaStep.When.ALWAYS,
          kept.apply(first.get()),
          "read the first rows of each touched partition from an index");
      return finish(results, "windows");
    }
    builder.query(
        DeltaStep.When.LOAD,
        "",
        results.both(),
        kept.apply(from(rows, change, List.of())),
        "first load or REFRESH: compute all windows");
    String whole = change;
    if (ranges.isPresent()) {
      whole = ranges.get().compile(change, results.state(), results.both(), columns);
    } else {
      builder.index(rows, Dialect.Access.GROUP, partition);
      builder.index(results.state(), Dialect.Access.GROUP, partition);
    }
    replace(
        results,
        whole,
        partition,
        "windows",
        DeltaStep.When.UPKEEP,
        kept.apply(from(rows, whole, partition)),
        ranges.isPresent()
            ? "if there are any, compute those partitions anew"
            : partition.isEmpty()
                ? "scan all rows for a window without PARTITION BY"
                : "read all rows of each touched partition");
    return finish(results, "windows");
  }

  /** The FROM clause for the only rows that count, if an index finds those. */
  private Optional<String> firstRows(Input.Windows windows) {
    Limit limit = windows.first();
    List<Input.Sort> sorts = WindowReach.of(windows.functions().get(0)).order();
    int groups = windows.partitions();
    if (limit == null || !builder.indexInOrder(rows, groups, sorts)) {
      return Optional.empty();
    }
    return Optional.of(
        " "
            + builder
                .dialect()
                .firstOfEach(
                    groups == 0 ? "(SELECT 1 AS w)" : touched(change, groups),
                    DeltaSql.qualified(rows),
                    inPartition(rows, JoinBlock.upTo(groups)),
                    builder.order(rows, "r.", groups, sorts),
                    limit));
  }

  /**
   * The stored results, and a delta table for the old and the new ones of what is computed again.
   */
  private record Results(String both, String state) {}

  private Results results(String definition) throws SQLException {
    String both = builder.delta(definition);
    builder.tablesOf(operator).rows = rows;
    builder.tablesOf(operator).types = builder.types(both);
    return new Results(both, builder.stateFor(both));
  }

  /**
   * Adds the steps that put a query's rows in place of those of the partitions that a delta has.
   */
  private void replace(
      Results results,
      String delta,
      List<Integer> partition,
      String label,
      DeltaStep.When when,
      String query,
      String strategy) {
    builder.query(
        DeltaStep.When.UPKEEP,
        delta,
        results.both(),
        "SELECT -1, r.*" + from(results.state(), delta, partition),
        "take the old " + label);
    builder.query(when, delta, results.both(), query, strategy);
  }

  private Stage finish(Results results, String label) throws SQLException {
    String delta = builder.net(DeltaStep.When.ALWAYS, results.both(), "the old and new " + label);
    builder.keep(delta, results.state(), operator.key(), label);
    return Stage.of(label, delta, results.state(), builder.columns(delta));
  }

  private List<String> columns() {
    return DeltaSql.columns("r.", builder.types(rows).size());
  }

  /** The rows {@code r} of a state table that are in the partitions that a delta has. */
  private String from(String state, String delta, List<Integer> partition) {
    return partition.isEmpty()
        ? " FROM " + DeltaSql.qualified(state) + " r"
        : " "
            + builder.lookUp(
                touched(delta, partition.size()), "g", state, "r", inPartition(state, partition));
  }

  private static String touched(String delta, int partitions) {
    String list = String.join(", ", DeltaSql.columns("", partitions));
    return "(SELECT " + list + " FROM " + DeltaSql.qualified(delta) + " GROUP BY " + list + ")";
  }

  private List<String> inPartition(String state, List<Integer> partition) {
    return builder
        .dialect()
        .same(builder.values(state, "r.", partition), DeltaSql.columns("g.", partition.size()));
  }

  private static String ofRow(Expr.Ref ref) {
    return "r." + DeltaSql.column(ref.column());
  }
}
