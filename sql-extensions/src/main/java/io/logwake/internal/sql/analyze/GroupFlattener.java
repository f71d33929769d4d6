package io.logwake.internal.sql.analyze;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.sql.plan.Block;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Expr.Ref;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalAggregate;

/**
 * Turns Calcite's aggregate into a grouping. A selected value that is no aggregate is computed from
 * the grouping columns if it can be, joins them if they determine it through a key, and otherwise
 * has to be checked to be the same in each group, as the database checks it.
 */
final class GroupFlattener {
  private final LogicalAggregate aggregate;
  private final Block input;
  private final List<Expr> outputs = new ArrayList<>();

  GroupFlattener(LogicalAggregate aggregate, Block input) {
    this.aggregate = aggregate;
    this.input = input;
  }

  Block flatten() {
    aggregate.getGroupSet().forEachInt(column -> outputs.add(input.outputs().get(column)));
    List<Integer> key = IntStream.range(0, outputs.size()).boxed().toList();
    if (!key.isEmpty()) {
      addDeterminedColumns();
    }
    List<Expr> groups = List.copyOf(outputs);
    List<Input.Call> calls = new ArrayList<>();
    List<Expr> columns = new ArrayList<>(key.stream().map(column -> new Ref(0, column)).toList());
    for (AggregateCall call : aggregate.getAggCallList()) {
      Optional<Expr> computed = isOnly(call) ? over(groups, argument(call)) : Optional.empty();
      columns.add(computed.orElse(new Ref(0, groups.size() + calls.size())));
      if (computed.isEmpty()) {
        calls.add(
            new Input.Call(
                function(call), call.getArgList().isEmpty() ? -1 : output(argument(call))));
      }
    }
    Input grouping = new Input.Grouping(input.select(outputs), groups.size(), key, calls);
    return new Block(List.of(grouping), List.of(), columns);
  }

  private void addDeterminedColumns() {
    List<Expr> declared = List.copyOf(outputs);
    Set<Ref> grouped =
        declared.stream().filter(Ref.class::isInstance).map(Ref.class::cast).collect(toSet());
    Set<Integer> determined = Keys.determined(input, grouped);
    aggregate.getAggCallList().stream()
        .filter(GroupFlattener::isOnly)
        .map(this::argument)
        .filter(value -> over(declared, value).isEmpty())
        .flatMap(Expr::refs)
        .filter(ref -> determined.contains(ref.input()))
        .forEach(this::output);
  }

  /** The value as an expression over the grouping columns, if it is one. */
  private static Optional<Expr> over(List<Expr> groups, Expr value) {
    if (groups.contains(value)) {
      return Optional.of(new Ref(0, groups.indexOf(value)));
    }
    if (!(value instanceof Expr.Template template)) {
      return Optional.empty();
    }
    List<Expr> arguments =
        template.arguments().stream().flatMap(argument -> over(groups, argument).stream()).toList();
    return arguments.size() == template.arguments().size()
        ? Optional.of(new Expr.Template(template.pieces(), arguments))
        : Optional.empty();
  }

  private int output(Expr value) {
    if (!outputs.contains(value)) {
      outputs.add(value);
    }
    return outputs.indexOf(value);
  }

  private Expr argument(AggregateCall call) {
    return input.outputs().get(call.getArgList().get(0));
  }

  private static boolean isOnly(AggregateCall call) {
    return function(call) == Input.Aggregate.ONLY;
  }

  private static Input.Aggregate function(AggregateCall call) {
    return Input.Aggregate.valueOf(call.getAggregation().getName().replace("$", ""));
  }
}
