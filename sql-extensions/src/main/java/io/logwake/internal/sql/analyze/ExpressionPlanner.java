package io.logwake.internal.sql.analyze;

import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.mask.ClockComparisons;
import io.logwake.internal.sql.mask.StandIn;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Operator;
import io.logwake.internal.sql.rewrite.InAnyAllRewrite;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/** Turns the stand-ins of one query back into expressions. */
final class ExpressionPlanner {
  private final QueryPlanner queries;
  private final ColumnResolver names;

  /** An alias or a number in GROUP BY or ORDER BY repeats a subquery, which is planned once. */
  private final Map<String, Expr> subqueries = new HashMap<>();

  ExpressionPlanner(QueryPlanner queries, ColumnResolver names) {
    this.queries = queries;
    this.names = names;
  }

  /** The arguments of a stand-in. */
  List<Expr> arguments(SqlNode call) throws SQLException {
    return values(((SqlCall) call).getOperandList());
  }

  /** The conjuncts of a clause, which keeps a row only if they are all true. */
  List<Expr> conditions(List<SqlNode> conjuncts) throws SQLException {
    List<Expr> conditions = new ArrayList<>();
    for (SqlNode conjunct : conjuncts) {
      conditions.add(
          conjunct instanceof SqlCall call
                  && queries.function(call) instanceof StandIn.Subquery subquery
              ? subquery(call, subquery, true)
              : value(conjunct));
    }
    return conditions;
  }

  List<Expr> values(List<SqlNode> nodes) throws SQLException {
    List<Expr> values = new ArrayList<>();
    for (SqlNode node : nodes) {
      values.add(value(node));
    }
    return values;
  }

  private Expr value(SqlNode node) throws SQLException {
    if (node instanceof SqlIdentifier name) {
      return names.resolve(name.names);
    }
    SqlCall call = (SqlCall) node;
    if (call.getKind() == SqlKind.AS) {
      return value(call.operand(0));
    }
    StandIn function = queries.function(call);
    if (function instanceof StandIn.Subquery subquery) {
      Expr planned = subqueries.get(call.getOperator().getName());
      if (planned == null) {
        planned = subquery(call, subquery, false);
        subqueries.put(call.getOperator().getName(), planned);
      }
      return planned;
    }
    ColumnResolver.Parameters outer = names.outer();
    if (outer != null
        && function instanceof StandIn.Call operation
        && operation.operator() instanceof Operator.Aggregate
        && queries.dialect.has(Trait.OUTER_AGGREGATES)
        && columns(call).findAny().isPresent()
        && columns(call).noneMatch(names.names()::contains)) {
      if (hasSubquery(call)) {
        throw operation
            .position()
            .unsupported("an aggregate of a subquery and an enclosing query's columns");
      }
      return outer.pass(new ExpressionPlanner(queries, outer.enclosing()).value(call));
    }
    List<Expr> arguments = arguments(call);
    if (function instanceof StandIn.Call operation) {
      return operation.operator() instanceof Operator.Clock
          ? new Expr.Moment()
          : new Expr.Call(operation.operator(), arguments);
    }

    return ClockComparisons.mark(
        new Expr.Template(((StandIn.Text) function).pieces(), arguments), queries.naming);
  }

  /** Whether an expression reads some of these columns, no other, and no subquery. */
  static boolean readsOnly(SqlNode node, List<List<String>> names) {
    return !hasSubquery(node)
        && columns(node).findAny().isPresent()
        && columns(node).allMatch(names::contains);
  }

  /** The columns that an expression names outside its subqueries. */
  private static Stream<List<String>> columns(SqlNode node) {
    if (node instanceof SqlIdentifier name) {
      return Stream.of(name.names);
    }
    return node.getKind() == SqlKind.EXISTS
        ? Stream.empty()
        : ((SqlCall) node).getOperandList().stream().flatMap(ExpressionPlanner::columns);
  }

  private static boolean hasSubquery(SqlNode node) {
    return node.getKind() == SqlKind.EXISTS
        || (node instanceof SqlCall call
            && call.getOperandList().stream().anyMatch(ExpressionPlanner::hasSubquery));
  }

  private Expr subquery(SqlCall call, StandIn.Subquery subquery, boolean onlyTruthCounts)
      throws SQLException {
    List<SqlNode> operands = call.getOperandList();
    SqlCall query = (SqlCall) operands.get(operands.size() - 1);
    ColumnResolver.Parameters parameters = queries.parameters(names);
    JoinBlock rows = queries.query(query.operand(0), parameters);
    if (subquery.use() == StandIn.Use.ANY || subquery.use() == StandIn.Use.ALL) {
      return new InAnyAllRewrite(rows, parameters.scope(), parameters.values(), queries.dialect)
          .compare(
              values(operands.subList(0, operands.size() - 1)),
              subquery.comparison(),
              subquery.use() == StandIn.Use.ALL,
              onlyTruthCounts);
    }
    // A time that is only wrapped in a subquery is compared as any other.
    if (subquery.use() != StandIn.Use.EXISTS
        && rows.inputs().equals(List.of(Input.Constant.ONE_ROW))
        && rows.conditions().isEmpty()
        && rows.output(0).readsClock()
        && rows.output(0)
            .operands()
            .allMatch(
                operand ->
                    operand.readsClock()
                        && operand.refs().findAny().isEmpty()
                        && !operand.isCall(Operator.Subquery.class))
        && parameters.values().isEmpty()) {
      return rows.output(0).enclosed();
    }
    return new Expr.Call(
        new Operator.Subquery(subquery.use() == StandIn.Use.EXISTS, rows, parameters.scope()),
        List.copyOf(parameters.values()));
  }
}
