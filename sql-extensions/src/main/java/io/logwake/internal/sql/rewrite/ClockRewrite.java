package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.KeyFinder;
import io.logwake.internal.sql.plan.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Makes each use of the clock a column of an {@link Input.Timed}. A comparison is stored with the
 * rows whose values it reads. A value of the clock alone is stored in one row, which all others
 * join.
 */
public final class ClockRewrite {

  private ClockRewrite() {}

  /** {@code mark} makes calls of {@link Operator.Timed} where it can. */
  public static JoinBlock stored(JoinBlock plan, UnaryOperator<Expr> mark) {
    return PlanRewrite.apply(plan, block -> of(block.rewrite(mark)));
  }

  /** Whether the moment itself is a value in some rows of a finished plan. */
  public static boolean changesAtEachTick(JoinBlock plan) {
    return plan.allInputs()
        .anyMatch(
            input ->
                input instanceof Input.Timed timed
                    && timed.values().stream()
                        .anyMatch(value -> value.arguments().get(0) instanceof Expr.Moment));
  }

  private static JoinBlock of(JoinBlock block) {
    // A comparison may read the result of another, which then comes first.
    List<Expr> tests =
        block
            .expressions()
            .flatMap(e -> e.largest(ClockRewrite::isInnermostTest))
            .distinct()
            .toList();
    if (!tests.isEmpty() && !RecursionRewrite.isStep(block)) {
      Set<Integer> read = tests.get(0).inputs();
      Set<Integer> below =
          read.size() == 1 ? read : Set.copyOf(JoinBlock.upTo(block.inputs().size()));
      return of(
          withTests(
              block, below, tests.stream().filter(t -> below.containsAll(t.inputs())).toList()));
    }
    JoinBlock rest = block.rewrite(ClockRewrite::withoutTests);
    List<Expr> values =
        rest.expressions()
            .flatMap(
                e -> e.largest(p -> p instanceof Expr.Moment || p.isCall(Operator.Timed.class)))
            .distinct()
            .toList();
    if (values.isEmpty()) {
      return block;
    }
    List<Input> inputs = new ArrayList<>(rest.inputs());
    inputs.add(
        new Input.Timed(
            JoinBlock.of(Input.Constant.ONE_ROW, 1),
            values.stream().map(value -> call(Operator.Timed.Shape.ANY, List.of(value))).toList(),
            List.of()));
    return replaced(
        new JoinBlock(inputs, rest.conditions(), rest.outputs()), values, inputs.size() - 1, 1);
  }

  private static boolean isTest(Expr part) {
    return part.isCall(Operator.Timed.class) && part.refs().findAny().isPresent();
  }

  private static boolean isInnermostTest(Expr part) {
    return isTest(part) && part.parts().skip(1).noneMatch(ClockRewrite::isTest);
  }

  /** A recursive branch cannot store its rows, so its comparisons read the joined clock. */
  private static Expr withoutTests(Expr value) {
    return value.replace(
        part ->
            Optional.of(part)
                .filter(ClockRewrite::isTest)
                .map(test -> withoutTests(test.arguments().get(0)).enclosed()));
  }

  private static JoinBlock withTests(JoinBlock block, Set<Integer> below, List<Expr> tests) {
    BlockSplitter split = new BlockSplitter(block, below);
    List<Expr.Call> moved = tests.stream().map(test -> (Expr.Call) split.moved(test)).toList();
    JoinBlock rows = split.below();
    List<Expr.Call> values =
        moved.stream()
            .map(test -> call(((Operator.Timed) test.operator()).shape(), test.arguments()))
            .toList();
    JoinBlock above =
        split.above(JoinBlock.of(new Input.Timed(rows, values, KeyFinder.of(rows)), 0));
    return replaced(above, List.copyOf(moved), 0, rows.width());
  }

  /** A call whose arguments are plain text over columns and the moment. */
  private static Expr.Call call(Operator.Timed.Shape shape, List<Expr> arguments) {
    List<Expr> plain = arguments.stream().map(ClockRewrite::unmarked).toList();
    return shape == Operator.Timed.Shape.ANY || plain.get(1).readsClock()
        ? new Expr.Call(new Operator.Timed(Operator.Timed.Shape.ANY), plain.subList(0, 1))
        : new Expr.Call(new Operator.Timed(shape), plain);
  }

  private static Expr unmarked(Expr value) {
    return value.replace(
        part ->
            part.isCall(Operator.Timed.class)
                ? Optional.of(unmarked(part.arguments().get(0)).enclosed())
                : Optional.empty());
  }

  /** The block with each of some values as a column of one input, from {@code first} on. */
  private static JoinBlock replaced(JoinBlock block, List<Expr> values, int input, int first) {
    return block.rewrite(
        e ->
            e.replace(
                part ->
                    values.contains(part)
                        ? Optional.of(new Expr.Ref(input, first + values.indexOf(part)))
                        : Optional.empty()));
  }
}
