package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Block;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Expr.Ref;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Operator;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Replaces functions that return rows, in FROM or in a select list, by an operator's columns. */
public record Expansions(Subqueries subqueries) {
  /** The block without such functions in its outputs, and without subqueries. */
  public Block remove(Block block) {
    List<Expr.Call> calls =
        block.outputs().stream().flatMap(Expansions::outermost).distinct().toList();
    if (calls.isEmpty()) {
      return subqueries.remove(block);
    }
    List<Expr> texts = calls.stream().map(Expansions::plain).toList();
    Columns columns = new Columns(List.of());
    block.outputs().stream().flatMap(Expansions::around).forEach(columns::number);
    Input.Expansion expansion;
    if (calls.get(0).operator() instanceof Operator.TableColumn table) {
      Expr query = columns.carried(texts.get(0));
      expansion = new Input.Expansion(rows(block, columns), query, table.width(), table.position());
    } else {
      // The functions of one select list advance together, so one query must call them all.
      String list = String.join(", ", Collections.nCopies(calls.size(), "%s"));
      Expr query =
          columns.carried(
              Expr.format(
                  "SELECT s.*, row_number() OVER () FROM (SELECT " + list + ") s",
                  texts.toArray(Expr[]::new)));
      expansion =
          new Input.Expansion(
              rows(block, columns),
              query,
              calls.size() + 1,
              ((Operator.SetCall) calls.get(0).operator()).position());
    }
    return subqueries.remove(
        Block.of(expansion, 0)
            .select(
                block.outputs().stream()
                    .map(output -> output.replace(part -> above(part, calls, columns)))
                    .toList()));
  }

  private Block rows(Block block, Columns columns) {
    return subqueries.remove(block.select(columns.list()));
  }

  private static boolean isCall(Expr part) {
    return part instanceof Expr.Call call
        && (call.operator() instanceof Operator.SetCall
            || call.operator() instanceof Operator.TableColumn);
  }

  private static Stream<Expr.Call> outermost(Expr value) {
    return isCall(value)
        ? Stream.of((Expr.Call) value)
        : value.arguments().stream().flatMap(Expansions::outermost);
  }

  /** The columns that an expression reads outside such calls. */
  private static Stream<Expr> around(Expr value) {
    if (value instanceof Ref) {
      return Stream.of(value);
    }
    return isCall(value) ? Stream.empty() : value.arguments().stream().flatMap(Expansions::around);
  }

  /** A call as the text that it was written in. */
  private static Expr plain(Expr value) {
    return value.replace(
        part -> isCall(part) ? Optional.of(plain(part.arguments().get(0))) : Optional.empty());
  }

  private static Optional<Expr> above(Expr part, List<Expr.Call> calls, Columns columns) {
    if (!(part instanceof Expr.Call call)) {
      return part instanceof Ref ? Optional.of(columns.ref(part)) : Optional.empty();
    }
    int column =
        call.operator() instanceof Operator.TableColumn table
            ? table.column()
            : call.operator() instanceof Operator.SetPlace ? calls.size() : calls.indexOf(call);
    return column < 0 ? Optional.empty() : Optional.of(new Ref(0, columns.size() + column));
  }

  /**
   * The inner join with a lateral table that reads no other, if {@code right} is one. Neither side
   * needs to be stored for that.
   *
   * @param bound replaces the right side's parameters by the left side's columns
   */
  Optional<Block> beside(Block left, Block right, UnaryOperator<Expr> bound) {
    if (isOneRow(right)) {
      Block values = right.rewrite(bound);
      return Optional.of(left.where(values.conditions()).append(values.outputs()));
    }
    if (right.inputs().size() > 1
        || !(right.inputs().get(0) instanceof Input.Expansion expansion)
        || !isOneRow(expansion.rows())
        || right.expressions().flatMap(Expr::parts).anyMatch(Expr.Outer.class::isInstance)) {
      return Optional.empty();
    }
    Block arguments = expansion.rows().rewrite(bound);
    Columns columns = new Columns(List.of());
    List<Expr> outputs = left.outputs().stream().map(columns::carried).toList();
    UnaryOperator<Expr> shifted = e -> e.map(ref -> new Ref(0, columns.size() + ref.column()));
    Block rows =
        left.where(arguments.conditions()).select(columns.list()).append(arguments.outputs());
    Block above = right.rewrite(shifted);
    Input joined =
        new Input.Expansion(
            subqueries.remove(rows),
            shifted.apply(expansion.query()),
            expansion.width(),
            expansion.position());
    return Optional.of(
        new Block(List.of(joined), above.conditions(), outputs).append(above.outputs()));
  }

  private static boolean isOneRow(Block block) {
    return block.inputs().equals(List.of(Input.Constant.ONE_ROW));
  }
}
