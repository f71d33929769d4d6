package io.logwake.internal.sql.plan;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.delta.DeltaStep;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;

/**
 * A plan as an indented tree, and a delta program as lists. In a plan, {@code t1.c2} is column 2 of
 * a block's input 1. Operators are numbered, and one that is read again is shown only once.
 */
final class PlanPrinter {
  private final StringBuilder text = new StringBuilder();
  private final IdentityHashMap<Input, Integer> numbers = new IdentityHashMap<>();

  private PlanPrinter() {}

  static String plan(JoinBlock plan) {
    PlanPrinter printer = new PlanPrinter();
    printer.block(plan, "");
    return printer.text.toString();
  }

  private void block(JoinBlock block, String indent) {
    Function<Expr.Ref, String> columns =
        ref ->
            "t"
                + ref.input()
                + "."
                + (block.inputs().get(ref.input()) instanceof Input.Scan scan
                    ? scan.relation().columnNames().get(ref.column())
                    : "c" + ref.column());
    line(
        indent
            + "select "
            + list(block.outputs(), e -> e instanceof Expr.Padding ? "padding" : e.sql(columns)));
    block.conditions().forEach(condition -> line(indent + "  where " + condition.sql(columns)));
    for (int i = 0; i < block.inputs().size(); i++) {
      Input input = block.inputs().get(i);
      String start = indent + "  t" + i + ": ";
      if (input instanceof Input.Scan scan) {
        line(start + scan.relation().name());
      } else if (numbers.containsKey(input)) {
        line(start + "#" + numbers.get(input));
      } else {
        numbers.put(input, numbers.size() + 1);
        line(
            start + "#" + numbers.size() + " " + operator(input) + optional(", key ", input.key()));
        input.feeds().forEach(feed -> block(feed, indent + "    "));
      }
    }
  }

  private static String operator(Input input) {
    if (input instanceof Input.Constant constant) {
      return "constant " + constant.values();
    } else if (input instanceof Input.Expansion expansion) {
      return "expansion by " + sql(expansion.query());
    } else if (input instanceof Input.Union union) {
      return (union.converts() ? "converting union (" : "union (") + union.label() + ")";
    } else if (input instanceof Input.Grouping grouping) {
      return "grouping by %d columns [%s]%s"
          .formatted(
              grouping.groups(),
              list(grouping.calls(), PlanPrinter::call),
              grouping.present() < 0 ? "" : ", counting rows with c" + grouping.present());
    } else if (input instanceof Input.Windows windows) {
      return "windows by %d columns [%s]%s"
              .formatted(
                  windows.partitions(),
                  list(
                      windows.functions(),
                      w -> sql(w.function()) + " OVER (" + sql(w.frame()) + ")"),
                  windows.keep() == null ? "" : ", keeping " + sql(windows.keep()))
          + (windows.first() == null ? "" : "," + windows.first().sql());
    } else if (input instanceof Input.Top top) {
      return "top by "
          + list(top.order(), s -> "c" + s.column() + s.direction())
          + top.limit().sql();
    } else if (input instanceof Input.Recursion recursion) {
      return recursion.all() ? "recursion with duplicates" : "recursion";
    } else if (input instanceof Input.Timed timed) {
      return "timed [" + list(timed.values(), value -> sql(value.arguments().get(0))) + "]";
    }
    return "the recursion's own rows";
  }

  private static String call(Input.Call call) {
    return call.text() != null
        ? sql(call.text())
        : call.function() + (call.argument() < 0 ? "(*)" : "(c" + call.argument() + ")");
  }

  static String program(DeltaProgram program) {
    PlanPrinter out = new PlanPrinter();
    out.line(
        "view"
            + optional(", key ", program.key())
            + ", index "
            + program.lookup()
            + optional(", writers share source ", program.shared())
            + (program.tally() == null ? "" : ", a tally in " + program.tally().state()));
    for (DeltaProgram.Storage table : program.tables()) {
      out.line(
          "%s %s, width %d%s"
              .formatted(
                  table.delta() ? "delta" : "state",
                  table.name(),
                  table.types().size(),
                  table.indexes().stream().map(index -> ", " + index).collect(joining())));
    }
    program.wanted().stream()
        .map(
            index ->
                (index.present() ? "uses index " : "lacks index ")
                    + index.table()
                    + index.columns())
        .distinct()
        .forEach(out::line);
    out.line("");
    program.steps().forEach(out::step);
    return out.text.toString();
  }

  private void step(DeltaStep step) {
    line(
        "%s %s %s%s%s-> %s: %s"
            .formatted(
                step.kind(),
                step.when(),
                step.readsSource()
                    ? "source " + step.source() + " "
                    : step.source().isEmpty() ? "" : step.source() + " ",
                step.columns().isEmpty() ? "" : step.columns() + " ",
                step.others().isEmpty() ? "" : "beside " + step.others() + " ",
                step.target().isEmpty() ? "view" : step.target(),
                step.strategy()));
    if (!step.query().isEmpty()) {
      line(
          "    "
              + step.query()
                  .replace("logwake.", "")
                  .replace("\"", "")
                  .replace("CAST(1 AS BIGINT)", "1"));
    }
  }

  private static String sql(Expr overRows) {
    return overRows.sql(ref -> "c" + ref.column());
  }

  private static <T> String list(List<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(", "));
  }

  private static String optional(String label, Object value) {
    return value == null ? "" : label + value;
  }

  private void line(String line) {
    text.append(line.stripTrailing()).append('\n');
  }
}
