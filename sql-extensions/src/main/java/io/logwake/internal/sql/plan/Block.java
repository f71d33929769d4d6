package io.logwake.internal.sql.plan;

import io.logwake.internal.sql.plan.Expr.Ref;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Select, project and inner join: the outputs of each combination of rows that meets all
 * conditions.
 */
public record Block(List<Input> inputs, List<Expr> conditions, List<Expr> outputs) {
  /** A column that a condition equates with an expression over other inputs. */
  public record Binding(Ref column, Expr value) {}

  /** The first {@code width} columns of one input. */
  public static Block of(Input input, int width) {
    List<Expr> columns = IntStream.range(0, width).<Expr>mapToObj(i -> new Ref(0, i)).toList();
    return new Block(List.of(input), List.of(), columns);
  }

  public Block select(List<Expr> newOutputs) {
    return new Block(inputs, conditions, newOutputs);
  }

  public Block where(List<Expr> more) {
    return new Block(inputs, concat(conditions, more), outputs);
  }

  /** The cross product with {@code right}, whose outputs follow this block's. */
  public Block times(Block right) {
    UnaryOperator<List<Expr>> shift =
        list ->
            list.stream()
                .map(e -> e.map(ref -> new Ref(ref.input() + inputs.size(), ref.column())))
                .toList();
    return new Block(
        concat(inputs, right.inputs),
        concat(conditions, shift.apply(right.conditions)),
        concat(outputs, shift.apply(right.outputs)));
  }

  /** Every column that a condition or an output reads. */
  public Stream<Ref> refs() {
    return concat(conditions, outputs).stream().flatMap(Expr::refs).distinct();
  }

  public List<Binding> bindings() {
    List<Binding> bindings = new ArrayList<>();
    for (Expr condition : conditions) {
      if (condition instanceof Expr.Template equality && equality.isEquality()) {
        for (int side = 0; side < 2; side++) {
          Expr value = equality.arguments().get(1 - side);
          if (equality.arguments().get(side) instanceof Ref column
              && !value.inputs().contains(column.input())) {
            bindings.add(new Binding(column, value));
          }
        }
      }
    }
    return bindings;
  }

  /** This block and those that feed its inputs, at any depth. */
  public Stream<Block> blocks() {
    return Stream.concat(
        Stream.of(this),
        inputs.stream()
            .flatMap(i -> i instanceof Input.Grouping g ? g.rows().blocks() : Stream.empty()));
  }

  /** The sources that are read at any depth. */
  public List<Relation> sources() {
    return blocks()
        .flatMap(block -> block.inputs.stream())
        .flatMap(i -> i instanceof Input.Scan scan ? Stream.of(scan.relation()) : Stream.empty())
        .distinct()
        .toList();
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
