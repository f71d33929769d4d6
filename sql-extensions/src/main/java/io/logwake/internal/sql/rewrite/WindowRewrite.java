package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Replaces window functions by columns, with one operator for each different PARTITION BY. */
public record WindowRewrite(SubqueryRewrite subqueries) {
  /** The block without window functions in its outputs. */
  public JoinBlock remove(JoinBlock block) {
    List<Expr.Call> all =
        block.outputs().stream().flatMap(e -> e.calls(Operator.Window.class)).distinct().toList();
    if (all.isEmpty()) {
      return block;
    }
    List<Expr> partition = partition(all.get(0));
    List<Expr.Call> calls = all.stream().filter(call -> partition(call).equals(partition)).toList();
    OutputCollector columns = new OutputCollector(partition);
    List<Input.Window> functions = calls.stream().map(call -> window(call, columns)).toList();
    block.outputs().stream().flatMap(Expr::refs).forEach(columns::number);
    if (columns.size() == 0) {
      columns.number(Expr.text("0"));
    }
    JoinBlock rows = new RowFunctionRewrite(subqueries).remove(block.select(columns.list()));
    JoinBlock result = JoinBlock.of(new Input.Windows(rows, partition.size(), functions, null), 0);
    return remove(
        result.select(
            block.outputs().stream()
                .map(output -> output.replace(part -> above(part, calls, columns)))
                .toList()));
  }

  private static Optional<Expr> above(Expr part, List<Expr.Call> calls, OutputCollector columns) {
    if (part instanceof Expr.Call call && calls.contains(call)) {
      return Optional.of(new Expr.Ref(0, columns.size() + calls.indexOf(call)));
    }
    return part instanceof Expr.Ref ? Optional.of(columns.ref(part)) : Optional.empty();
  }

  private static Input.Window window(Expr.Call call, OutputCollector columns) {
    Operator.Window window = (Operator.Window) call.operator();
    int split = window.function().size() - 1;
    List<Expr> arguments = call.arguments();
    Expr function =
        columns.carried(new Expr.Template(window.function(), arguments.subList(0, split)));
    List<Expr> frame = new ArrayList<>();
    for (Expr value : arguments.subList(split, inText(call))) {
      frame.add(inFrame(window.frame().get(frame.size()), value, columns));
    }
    return new Input.Window(function, new Expr.Template(window.frame(), frame));
  }

  /** An item of the order is stored, so that an index can have it. */
  private static Expr inFrame(String before, Expr value, OutputCollector columns) {
    boolean sorts = before.matches("(?s).*(ORDER BY|,) ?") && !value.isConstant();
    boolean storable =
        value
            .parts()
            .noneMatch(part -> part instanceof Expr.Template text && mayBeUnstorable(text));
    return sorts && storable ? columns.ref(value.bare()) : columns.carried(value);
  }

  /** A column would lose an explicit collation, and cannot hold an anonymous row. */
  private static boolean mayBeUnstorable(Expr.Template text) {
    return String.join(" ", text.pieces()).matches("(?is)\\(.*,.*|.*\\b(COLLATE|ROW)\\b.*");
  }

  private static List<Expr> partition(Expr.Call call) {
    return call.arguments().stream().skip(inText(call)).distinct().toList();
  }

  private static int inText(Expr.Call call) {
    Operator.Window window = (Operator.Window) call.operator();
    return window.function().size() + window.frame().size() - 2;
  }
}
