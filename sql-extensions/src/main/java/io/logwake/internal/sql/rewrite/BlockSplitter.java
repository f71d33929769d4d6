package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Expr.Ref;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Cuts a block in two. Some inputs go below, with the conditions that need only them and no
 * subquery or clock. The block above reads those rows as its input 0, and keeps all else.
 */
final class BlockSplitter {
  private final JoinBlock block;
  private final List<Integer> lower;
  private final List<Integer> upper;
  private final OutputCollector columns = new OutputCollector(List.of());

  BlockSplitter(JoinBlock block, Set<Integer> below) {
    this.block = block;
    List<Integer> all = JoinBlock.upTo(block.inputs().size());
    this.lower = all.stream().filter(below::contains).toList();
    this.upper = all.stream().filter(input -> !below.contains(input)).toList();
    block.refs().filter(ref -> below.contains(ref.input())).forEach(columns::number);
  }

  /** Has a value computed below, and returns it as a column above. */
  Expr store(Expr value) {
    return columns.ref(value);
  }

  /** One of the block's expressions as it reads above. */
  Expr moved(Expr expression) {
    return expression.map(
        ref ->
            lower.contains(ref.input())
                ? columns.ref(ref)
                : new Ref(upper.indexOf(ref.input()) + 1, ref.column()));
  }

  JoinBlock below() {
    return new JoinBlock(
            lower.stream().map(block.inputs()::get).toList(),
            block.conditions().stream().filter(this::goesBelow).toList(),
            columns.list())
        .rewrite(e -> e.map(ref -> new Ref(lower.indexOf(ref.input()), ref.column())));
  }

  /** The block above, given the rows from below as a block of one input. */
  JoinBlock above(JoinBlock rows) {
    List<Input> inputs = new ArrayList<>(rows.inputs());
    upper.forEach(input -> inputs.add(block.inputs().get(input)));
    List<Expr> conditions = block.conditions().stream().filter(c -> !goesBelow(c)).toList();
    return new JoinBlock(inputs, conditions, block.outputs()).rewrite(this::moved);
  }

  private boolean goesBelow(Expr condition) {
    return lower.containsAll(condition.inputs())
        && !condition.readsClock()
        && condition.calls(Operator.Subquery.class).findAny().isEmpty();
  }
}
