package io.logwake.internal.sql.analyze;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.mask.QueryMasker;
import io.logwake.internal.sql.mask.StandIn;
import io.logwake.internal.sql.mask.StandInRegistry;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.render.SchemaLookup;
import io.logwake.internal.sql.rewrite.JoinRewrite;
import io.logwake.internal.sql.rewrite.JoinRewrite.Side;
import io.logwake.internal.sql.rewrite.RecursionRewrite;
import io.logwake.internal.sql.rewrite.SetOperationRewrite;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/** Plans the tree of queries, joins and set operations that Calcite has parsed and validated. */
final class QueryPlanner {
  /** The rows of a table or join, and an alias and a column name for each output. */
  record Table(JoinBlock rows, List<List<String>> names) {}

  /** A named table, and how many sources it reads. */
  private record Named(JoinBlock rows, int scans) {}

  final StandInRegistry standIns;
  final Dialect dialect;
  final NamingRules naming;
  private final Map<String, Named> tables = new HashMap<>();
  private int scans;
  private int scopes;

  QueryPlanner(StandInRegistry standIns, SchemaLookup lookup) {
    this.standIns = standIns;
    this.dialect = lookup.dialect();
    this.naming = lookup.naming();
    for (int i = 0; i < standIns.tables().size(); i++) {
      StandInRegistry.Table table = standIns.tables().get(i);
      tables.put(
          StandInRegistry.tableName(i), new Named(JoinBlock.of(table.input(), table.width()), 1));
    }
  }

  ColumnResolver.Parameters parameters(ColumnResolver enclosing) {
    return new ColumnResolver.Parameters(scopes++, enclosing);
  }

  JoinBlock query(SqlNode node, ColumnResolver.@Nullable Parameters outer) throws SQLException {
    if (node instanceof SqlSelect select) {
      return new SelectPlanner(this, select).plan(outer);
    }
    if (node instanceof SqlIdentifier name) {
      Named table = requireNonNull(tables.get(name.names.get(name.names.size() - 1)));
      scans += table.scans();
      if (scans > QueryMasker.MAX_TABLES) {
        throw SqlState.LIMIT.error(
            "A view may read at most "
                + QueryMasker.MAX_TABLES
                + " tables; split the query into views");
      }
      return table.rows();
    }
    if (node instanceof SqlWith with) {
      for (SqlNode definition : with.withList) {
        SqlWithItem item = (SqlWithItem) requireNonNull(definition);
        int before = scans;
        JoinBlock rows = definition(item, outer);
        tables.put(item.name.getSimple(), new Named(rows, scans - before));
        scans = before;
      }
      return query(with.body, outer);
    }
    SqlCall call = (SqlCall) node;
    JoinBlock left = query(call.operand(0), outer);
    if (!(call.getOperator() instanceof SqlSetOperator operator)) {
      // LATERAL, or a reference to a CTE.
      return left;
    }
    JoinBlock right = query(call.operand(1), outer);
    if (call.getKind() == SqlKind.INTERSECT
        && dialect.has(Trait.INTERSECT_KEEPS_CUT_DUPLICATES)
        && call.operand(1) instanceof SqlSelect side
        && new SelectPlanner(this, side).isCut()) {
      return SetOperationRewrite.matched(left, right);
    }
    if (call.getKind() == SqlKind.INTERSECT
        && dialect.has(Trait.INTERSECT_SPELLS_AS_RIGHT)
        && !SetOperationRewrite.spellAlike(left, right)) {
      return SetOperationRewrite.matched(left, right.distinct()).distinct();
    }
    return call.getKind() == SqlKind.UNION
        ? SetOperationRewrite.union(left, right, operator.isAll())
        : SetOperationRewrite.compare(
            left, right, operator.isAll(), call.getKind() == SqlKind.INTERSECT);
  }

  private JoinBlock definition(SqlWithItem item, ColumnResolver.@Nullable Parameters outer)
      throws SQLException {
    if (item.query.getKind() != SqlKind.UNION) {
      return query(item.query, outer);
    }
    SqlCall union = (SqlCall) item.query;
    boolean all = ((SqlSetOperator) union.getOperator()).isAll();
    JoinBlock base = query(union.operand(0), outer);
    JoinBlock step = query(union.operand(1), outer);
    Optional<Input.Previous> previous = RecursionRewrite.readBy(step, item.name.getSimple());
    return previous.isEmpty()
        ? SetOperationRewrite.union(base, step, all)
        : RecursionRewrite.of(
            base, step, previous.get(), all || !dialect.has(Trait.RECURSIVE_UNION));
  }

  /** Plans a table or join. It takes those {@code filters} out of the list that it applies. */
  Table from(SqlNode node, List<SqlNode> filters, ColumnResolver.@Nullable Parameters outer)
      throws SQLException {
    if (node instanceof SqlJoin join) {
      return join(join, filters, outer);
    }
    List<SqlNode> operands = ((SqlCall) node).getOperandList();
    if (node.getKind() != SqlKind.AS) {
      return from(operands.get(0), filters, outer);
    }
    String alias = ((SqlIdentifier) operands.get(1)).getSimple();
    JoinBlock rows = query(operands.get(0), outer);
    return new Table(
        rows.select(rows.outputs().stream().map(this::settled).toList()),
        operands.stream()
            .skip(2)
            .map(c -> List.of(alias, ((SqlIdentifier) c).getSimple()))
            .toList());
  }

  /** Whether a FROM clause is one table, as opposed to a join or a query. */
  boolean isTable(SqlNode from) {
    if (from instanceof SqlIdentifier name) {
      return IntStream.range(0, standIns.tables().size())
          .anyMatch(i -> name.names.contains(StandInRegistry.tableName(i)));
    }
    return from.getKind() == SqlKind.AS && isTable(((SqlCall) from).operand(0));
  }

  private Expr settled(Expr output) {
    return output.isConstant() ? Expr.text(dialect.settled(output.sql(ref -> ""))) : output;
  }

  /**
   * The database applies WHERE to a join's left side before it pads that or calls a function for
   * it. Rows that are left out need no storage, and the function may well fail on them.
   */
  private Table filtered(
      Table table, List<SqlNode> filters, ColumnResolver.@Nullable Parameters outer)
      throws SQLException {
    List<SqlNode> own =
        filters.stream()
            .filter(filter -> ExpressionPlanner.readsOnly(filter, table.names()))
            .toList();
    filters.removeAll(own);
    ColumnResolver names = new ColumnResolver(table.names(), table.rows().outputs(), outer);
    return new Table(
        table.rows().where(new ExpressionPlanner(this, names).conditions(own)), table.names());
  }

  private Table join(SqlJoin join, List<SqlNode> filters, ColumnResolver.@Nullable Parameters outer)
      throws SQLException {
    List<SqlNode> clauses = ((SqlCall) requireNonNull(join.getCondition())).getOperandList();
    JoinType type = join.getJoinType();
    boolean isLateral =
        clauses.stream().anyMatch(clause -> function(clause) == StandIn.Clause.LATERAL);
    List<SqlNode> onLeft = type.generatesNullsOnLeft() ? new ArrayList<>() : filters;
    Table left = from(join.getLeft(), onLeft, outer);
    if (isLateral || type == JoinType.LEFT) {
      left = filtered(left, onLeft, outer);
    }
    ColumnResolver.Parameters lateral =
        parameters(new ColumnResolver(left.names(), left.rows().outputs(), outer));

    Table right =
        from(
            join.getRight(),
            type.generatesNullsOnRight() ? new ArrayList<>() : filters,
            isLateral ? lateral : outer);

    List<List<String>> names =
        Stream.concat(left.names().stream(), right.names().stream()).toList();
    List<Expr> columns = new ArrayList<>(JoinBlock.columns(left.names().size()));
    JoinBlock.upTo(right.names().size()).forEach(i -> columns.add(new Expr.Ref(1, i)));
    List<Expr> on =
        new ExpressionPlanner(this, new ColumnResolver(names, columns, outer))
            .conditions(((SqlCall) clauses.get(0)).getOperandList());
    JoinRewrite joins = new JoinRewrite(dialect);
    if (lateral.values().isEmpty()) {
      Side first = new Side(left.rows(), type.generatesNullsOnRight());
      Side second = new Side(right.rows(), type.generatesNullsOnLeft());
      return new Table(joins.join(first, second, on), names);
    }
    return new Table(
        joins.lateral(
            left.rows(),
            right.rows(),
            lateral.scope(),
            lateral.values(),
            on,
            type == JoinType.LEFT),
        names);
  }

  StandIn function(SqlNode call) {
    return standIns.function(((SqlCall) call).getOperator().getName());
  }
}
