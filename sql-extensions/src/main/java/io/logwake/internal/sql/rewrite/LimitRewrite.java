package io.logwake.internal.sql.rewrite;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Expr.Ref;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Limit;
import java.util.ArrayList;
import java.util.List;

/** LIMIT and DISTINCT ON. Within a partition, a limit is a condition on the rows' numbers. */
public final class LimitRewrite {
  private LimitRewrite() {}

  public static JoinBlock top(JoinBlock rows, List<Input.Sort> order, Limit limit) {
    OutputCollector columns = new OutputCollector(List.of());
    List<Input.Sort> sorts = new ArrayList<>();
    List<Expr> outputs = rows.outputs().stream().<Expr>map(columns::ref).toList();
    for (Input.Sort sort : order) {
      int column = columns.number(rows.output(sort.column()));
      if (sorts.stream().noneMatch(earlier -> earlier.column() == column)) {
        sorts.add(new Input.Sort(column, sort.direction()));
      }
    }
    return JoinBlock.of(new Input.Top(rows.select(columns.list()), sorts, limit), 0)
        .select(outputs);
  }

  /** The first row, in the given order, for each value of the first {@code keys} outputs. */
  public static JoinBlock distinctOn(JoinBlock rows, int keys, List<Input.Sort> order) {
    Input.Top first = new Input.Top(rows, order, new Limit(null, "1", false));
    return JoinBlock.of(perPartition(first, keys), rows.width());
  }

  /** The limit applied to each value of the first {@code partitions} outputs. */
  static Input.Windows perPartition(Input.Top top, int partitions) {
    List<String> pieces = new ArrayList<>(List.of(top.order().isEmpty() ? "" : "ORDER BY "));
    List<Expr> sorted = new ArrayList<>();
    for (Input.Sort sort : top.order()) {
      sorted.add(new Ref(0, sort.column()));
      pieces.add(sort.direction() + (sorted.size() < top.order().size() ? ", " : ""));
    }
    Expr order = new Expr.Template(pieces, sorted);
    Limit limit = top.limit();
    List<Input.Window> functions = new ArrayList<>();
    functions.add(new Input.Window(Expr.text("ROW_NUMBER()"), order));
    if (limit.withTies()) {
      functions.add(new Input.Window(Expr.text("RANK()"), order));
    }
    int width = top.rows().width();
    Expr offset = Expr.text(limit.offset() == null ? "0" : limit.offset());
    // Subtracting keeps the database from pushing the test into the query that numbers the rows.
    Expr keep = Expr.format("%s - %s > 0", new Ref(0, width), offset);
    if (limit.count() != null) {
      Ref place = new Ref(0, width + functions.size() - 1);
      keep = Expr.format("%s AND %s - %s <= %s", keep, place, offset, Expr.text(limit.count()));
    }
    String skipped = requireNonNullElse(limit.offset(), "0");
    return new Input.Windows(top.rows(), partitions, functions, keep)
        .limitedTo(
            limit.count() == null || !(skipped + " " + limit.count()).matches("\\d{1,4} \\d{1,4}")
                ? null
                : new Limit(null, "(" + skipped + " + " + limit.count() + ")", limit.withTies()));
  }
}
