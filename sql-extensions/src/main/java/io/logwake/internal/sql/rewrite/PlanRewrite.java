package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import java.util.IdentityHashMap;
import java.util.function.UnaryOperator;

/**
 * Applies a rule to each block of a finished plan, from the bottom up. Shared inputs stay shared.
 */
final class PlanRewrite {

  private final UnaryOperator<JoinBlock> rule;
  private final IdentityHashMap<Input, Input> done = new IdentityHashMap<>();

  private PlanRewrite(UnaryOperator<JoinBlock> rule) {
    this.rule = rule;
  }

  static JoinBlock apply(JoinBlock plan, UnaryOperator<JoinBlock> rule) {
    return new PlanRewrite(rule).of(plan);
  }

  private JoinBlock of(JoinBlock block) {
    return rule.apply(
        new JoinBlock(
            block.inputs().stream().map(this::of).toList(), block.conditions(), block.outputs()));
  }

  private Input of(Input input) {
    Input result = done.get(input);
    if (result == null) {
      result = input.withFeeds(input.feeds().stream().map(this::of).toList());
      done.put(input, result);
    }
    return result;
  }
}
