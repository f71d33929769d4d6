package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.KeyFinder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * R ⋈[f(r) = s] S = (R with the column k = f(r)) ⋈[k = s] S. The extended R is stored and indexed,
 * so a change of S looks it up instead of scanning it. This is the last rewrite, over a whole plan.
 */
public final class ComputedKeyRewrite {
  /** A column would lose an explicit collation, and cannot hold an anonymous row. */
  private static final Pattern UNSTORABLE = Pattern.compile("(?i)\\b(COLLATE|ROW)\\b");

  private ComputedKeyRewrite() {}

  public static JoinBlock stored(JoinBlock plan) {
    return PlanRewrite.apply(plan, ComputedKeyRewrite::extended);
  }

  private static JoinBlock extended(JoinBlock block) {
    for (Expr condition : block.conditions()) {
      for (int side = 0; side < 2 && condition.isEquality(); side++) {
        Expr key = condition.arguments().get(side);
        Expr value = condition.arguments().get(1 - side);
        if (isStorable(key, block) && needsLookup(key, value, block)) {
          return extended(withColumn(block, condition, key, value));
        }
      }
    }
    return block;
  }

  private static JoinBlock withColumn(JoinBlock block, Expr equality, Expr key, Expr value) {
    List<Expr> others = new ArrayList<>(block.conditions());
    others.remove(equality);
    // The value travels as a last output, so that the split renumbers its columns.
    BlockSplitter split =
        new BlockSplitter(
            new JoinBlock(block.inputs(), others, block.outputs()).append(List.of(value)),
            storedInputs(block, key, value));
    Expr column = split.store(key);
    JoinBlock joined =
        split.above(split.below().fenced("rows with the value that they are joined by"));
    return joined
        .where(List.of(Expr.Template.equality(column, joined.output(block.width()))))
        .slice(0, block.width());
  }

  /**
   * The key's input, and those that can only filter it: the key may fail on a row that they drop.
   */
  private static Set<Integer> storedInputs(JoinBlock block, Expr key, Expr value) {
    List<Expr> apart =
        block.conditions().stream()
            .filter(c -> Collections.disjoint(c.inputs(), value.inputs()))
            .toList();
    Set<Expr.Ref> known =
        block.refs().filter(ref -> key.inputs().contains(ref.input())).collect(Collectors.toSet());
    Set<Integer> stored =
        new HashSet<>(KeyFinder.determined(new JoinBlock(block.inputs(), apart, List.of()), known));
    stored.removeIf(input -> List.of().equals(block.inputs().get(input).key()));
    stored.addAll(key.inputs());
    return stored;
  }

  private static boolean isStorable(Expr key, JoinBlock block) {
    if (!(key instanceof Expr.Template)
        || key.inputs().size() != 1
        || RecursionRewrite.isStep(block)) {
      return false;
    }
    Input input = block.inputs().get(key.inputs().iterator().next());
    return !(input instanceof Input.Constant)
        && !List.of().equals(input.key())
        && !UNSTORABLE.matcher(key.sql(ref -> "c")).find();
  }

  /** Whether no chain of the join's plain equalities leads from the value's inputs to the key's. */
  private static boolean needsLookup(Expr key, Expr value, JoinBlock block) {
    Set<Integer> reached = new HashSet<>(value.inputs());
    for (boolean grew = true; grew; ) {
      grew = false;
      for (JoinBlock.Binding binding : block.bindings()) {
        Set<Integer> given = binding.value().inputs();
        grew |=
            !given.isEmpty() && reached.containsAll(given) && reached.add(binding.column().input());
      }
    }
    return !reached.isEmpty() && !reached.containsAll(key.inputs());
  }
}
