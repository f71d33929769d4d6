package io.logwake.internal.sql.delta;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.delta.DeltaStep.When;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Expr.Ref;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.KeyFinder;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Δ(R₁ ⋈ … ⋈ Rₙ) = Σᵢ R₁ ⋈ … ⋈ Rᵢ₋₁ ⋈ ΔRᵢ ⋈ old Rᵢ₊₁ ⋈ … ⋈ old Rₙ, where the tables hold the new
 * rows, old R = R − ΔR, and the weights of joined rows multiply. If only one input changed, old and
 * new are the same and the sum is a single flat join.
 *
 * <p>If several changed, the terms hold pairs of an old and a new row that never existed together.
 * They cancel, but an expression could fail on them, so expressions wait until after netting; see
 * {@link TwoPhaseJoin}.
 */
final class JoinDelta {
  private final JoinBlock block;
  private final List<Stage> inputs;
  private final ProgramBuilder builder;
  private final List<Integer> order;

  JoinDelta(JoinBlock block, List<Stage> inputs, ProgramBuilder builder) {
    this.block = block;
    this.inputs = inputs;
    this.builder = builder;
    this.order =
        IntStream.range(0, inputs.size())
            .boxed()
            .sorted(Comparator.comparing(i -> parents(block, i)))
            .toList();
  }

  /**
   * How many inputs a row of this one determines. The sum may take the inputs in any order, and old
   * rows are dearer to read than new ones, so the busy tables of facts come last.
   */
  private static int parents(JoinBlock block, int input) {
    Set<Ref> known = block.refs().filter(ref -> ref.input() == input).collect(toSet());
    return (int)
        KeyFinder.determined(block, known).stream().filter(other -> other != input).count();
  }

  /** Adds the steps, and returns the delta table that they fill. */
  String compile() throws SQLException {
    String target = builder.delta(definition());
    compile(target);
    return target;
  }

  /** A query with the columns of the block's delta. */
  String definition() throws SQLException {
    for (Expr expression : block.expressions().toList()) {
      admit(expression);
    }
    return whole(block.outputs(), Stage::definition, List.of());
  }

  /** Adds the steps that add the block's change to a delta table. */
  void compile(String target) throws SQLException {
    if (!inputs.get(0).isStored()) {
      alone(0, When.ALWAYS, block, target);
      return;
    }
    String load = whole(block.outputs(), Stage::stored, block.conditions());
    builder.query(When.LOAD, "", target, load, "first load or REFRESH: read all rows");
    for (int i = 0; i < inputs.size(); i++) {
      if (!othersOf(i).contains(inputs.get(i).delta())) {
        alone(i, When.ALONE, block, target);
      }
    }
    if (inputs.size() > 1) {
      together(target);
    }
  }

  private void admit(Expr expression) throws SQLException {
    if (expression instanceof Expr.Template template) {
      Optional<String> objection =
          builder
              .dialect()
              .objection(template, ref -> inputs.get(ref.input()).type(ref.column(), builder));
      if (objection.isPresent()) {
        throw SqlState.UNSUPPORTED.error(objection.get());
      }
      for (Expr argument : template.arguments()) {
        admit(argument);
      }
    }
  }

  private void together(String target) throws SQLException {
    TwoPhaseJoin phases = new TwoPhaseJoin(block);
    JoinBlock raw = phases.isDirect() ? block : phases.raw();
    String pairs =
        phases.isDirect()
            ? target
            : builder.delta(whole(raw.outputs(), Stage::definition, List.of()));
    sum(order, raw, pairs);
    if (!phases.isDirect()) {
      String netted = builder.net(When.UPKEEP, pairs, "the joined rows");
      builder.query(
          When.UPKEEP,
          netted,
          target,
          phases.evaluation(netted),
          "evaluate expressions on the joined rows");
    }
  }

  /**
   * Adds the steps for the change of the block's {@link TwoPhaseJoin#raw first phase} while one
   * input stays as it is, and returns the delta table that they fill.
   */
  String pairsBeside(int unchanged) throws SQLException {
    JoinBlock raw = new TwoPhaseJoin(block).raw();
    String pairs = builder.delta(whole(raw.outputs(), Stage::definition, List.of()));
    List<Integer> changing = order.stream().filter(i -> i != unchanged).toList();
    changing.forEach(i -> alone(i, When.ALONE, raw, pairs));
    if (changing.size() > 1) {
      sum(changing, raw, pairs);
    }
    return pairs;
  }

  List<Stage> inputs() {
    return inputs;
  }

  /** Adds the one term for a change of this input and no other. */
  private void alone(int changed, When when, JoinBlock join, String target) {
    new JoinTerm(join, inputs, JoinTerm.drivenBy(changed, join), builder)
        .add(when, othersOf(changed), target);
  }

  /** Adds the terms for a change of several of these inputs, which are in the order of the sum. */
  private void sum(List<Integer> changing, JoinBlock join, String target) throws SQLException {
    OldRowCopies previous =
        new OldRowCopies(
            changing.stream().skip(1).map(inputs::get).toList(),
            changing.stream()
                .filter(i -> !block.inputs().get(i).feeds().isEmpty())
                .map(inputs::get)
                .toList(),
            builder);
    for (int changed : changing.stream().sorted().toList()) {
      List<Stage> stages = new ArrayList<>(inputs);
      List<JoinTerm.Form> forms = new ArrayList<>(JoinTerm.drivenBy(changed, join));
      for (int later : changing.subList(changing.indexOf(changed) + 1, changing.size())) {
        previous
            .of(inputs.get(later))
            .ifPresentOrElse(
                copy -> stages.set(later, copy), () -> forms.set(later, JoinTerm.Form.OLD));
      }
      for (JoinTerm term : new JoinTerm(join, stages, forms, builder).expanded()) {
        term.add(When.TOGETHER, othersOf(changed), target);
      }
    }
    previous.catchUp();
  }

  private List<String> othersOf(int input) {
    return IntStream.range(0, inputs.size())
        .filter(i -> i != input)
        .mapToObj(i -> inputs.get(i).delta())
        .distinct()
        .toList();
  }

  /** The join over whole tables, in an order that the database chooses. */
  private String whole(List<Expr> outputs, Function<Stage, String> table, List<Expr> conditions) {
    Function<Ref, String> columns =
        ref -> "t" + ref.input() + "." + inputs.get(ref.input()).storedColumn(ref.column());
    return DeltaSql.select(DeltaSql.WEIGHT, DeltaSql.named(DeltaSql.sql(outputs, columns)))
        + IntStream.range(0, inputs.size())
            .mapToObj(i -> table.apply(inputs.get(i)) + " t" + i)
            .collect(joining(", ", " FROM ", ""))
        + DeltaSql.where(conditions, columns);
  }
}
