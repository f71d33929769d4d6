package io.logwake.internal.sql.analyze;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.State;
import io.logwake.internal.sql.mask.Masks;
import io.logwake.internal.sql.mask.QueryMasker;
import io.logwake.internal.sql.plan.Block;
import io.logwake.internal.sql.plan.Expr;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** Merges each run of Calcite's filters, projections and inner joins into one block. */
final class Flattener {
  private final Masks masks;
  private int scans;

  Flattener(Masks masks) {
    this.masks = masks;
  }

  Block flatten(RelNode node) throws SQLException {
    if (node instanceof LogicalTableScan scan) {
      if (++scans > QueryMasker.MAX_TABLES) {
        throw State.LIMIT.error(
            "A view may read at most "
                + QueryMasker.MAX_TABLES
                + " tables; split the query into views");
      }
      return requireNonNull(scan.getTable().unwrap(MaskedTable.class)).scan();
    }
    if (node instanceof LogicalFilter filter) {
      return where(flatten(filter.getInput()), filter.getCondition());
    }
    if (node instanceof LogicalJoin join && !join.getJoinType().isOuterJoin()) {
      return where(flatten(join.getLeft()).times(flatten(join.getRight())), join.getCondition());
    }
    if (node instanceof LogicalProject project) {
      Block input = flatten(project.getInput());
      List<Expr> outputs = new ArrayList<>();
      for (RexNode output : project.getProjects()) {
        outputs.add(expression(output, input));
      }
      return input.select(outputs);
    }
    if (node instanceof LogicalAggregate aggregate) {
      return new GroupFlattener(aggregate, flatten(aggregate.getInput())).flatten();
    }
    throw State.UNSUPPORTED.error("the operator " + node.getRelTypeName());
  }

  private Block where(Block input, RexNode condition) throws SQLException {
    List<Expr> conditions = new ArrayList<>();
    for (RexNode conjunct : RelOptUtil.conjunctions(condition)) {
      conditions.add(expression(conjunct, input));
    }
    return input.where(conditions);
  }

  private Expr expression(RexNode node, Block input) throws SQLException {
    if (node instanceof RexInputRef ref) {
      return input.outputs().get(ref.getIndex());
    }
    if (node instanceof RexLiteral) {
      // Calcite's filler for a projection of no columns. The user's literals are all masked.
      return new Expr.Template(List.of("0"), List.of());
    }
    RexCall call = (RexCall) node;
    if (call.isA(SqlKind.CAST) || call.isA(SqlKind.COALESCE)) {
      // Calcite's own: a change of nullability, or the common column of USING in an inner join.
      return expression(call.getOperands().get(0), input);
    }
    List<Expr> arguments = new ArrayList<>();
    for (RexNode operand : call.getOperands()) {
      Expr argument = expression(operand, input);
      arguments.add(operand instanceof RexInputRef ? argument.enclosed() : argument);
    }
    if (call.isA(SqlKind.EQUALS)) {
      return Expr.Template.equality(arguments.get(0), arguments.get(1));
    }
    if (!call.getOperator().getName().startsWith("$")) {
      throw State.UNSUPPORTED.error("the operator " + call.getOperator().getName());
    }
    return new Expr.Template(masks.template(call.getOperator().getName()), arguments);
  }
}
