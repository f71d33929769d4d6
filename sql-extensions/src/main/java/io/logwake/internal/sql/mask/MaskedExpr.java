package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Operator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A scalar expression, parsed only as far as its column names, aggregates and subqueries. */
sealed interface MaskedExpr {
  static MaskedExpr text(List<String> pieces, MaskedExpr... arguments) {
    return new Call(new StandIn.Text(pieces), List.of(arguments));
  }

  /** A call of an operator, which is written at the start of the span. */
  static MaskedExpr call(Operator operator, TokenSpan written, List<MaskedExpr> arguments) {
    return new Call(new StandIn.Call(operator, written.position(0)), arguments);
  }

  /** This term in a form that is safe to put in place of a name. */
  default MaskedExpr enclosed() {
    return this instanceof Call call && call.function() instanceof StandIn.Text
        ? text(Expr.Template.BRACKETS, bare())
        : this;
  }

  /** This term without the brackets of {@link #enclosed}. */
  default MaskedExpr bare() {
    return this instanceof Call call
            && call.function().equals(new StandIn.Text(Expr.Template.BRACKETS))
        ? call.arguments().get(0)
        : this;
  }

  /** Whether this term, outside its subqueries, calls that kind of operator. */
  default boolean calls(Class<? extends Operator> kind) {
    return this instanceof Call call
        && ((call.function() instanceof StandIn.Call called && kind.isInstance(called.operator()))
            || call.arguments().stream().anyMatch(argument -> argument.calls(kind)));
  }

  /** Whether it holds no column, no subquery and no clock. */
  default boolean isConstant() {
    return this instanceof Call call
        && !calls(Operator.Clock.class)
        && call.arguments().stream().allMatch(MaskedExpr::isConstant);
  }

  /** A column, by its table's alias if one is given. Both are {@link NamingRules#key keys}. */
  record ColumnName(@Nullable String table, String column) implements MaskedExpr {}

  record Call(StandIn function, List<MaskedExpr> arguments) implements MaskedExpr {}

  /** A masked query, as the argument of a {@link StandIn.Subquery}. */
  record Query(String sql, String firstColumn) implements MaskedExpr {
    Query(MaskedQuery query) {
      this(query.sql(), query.columns().get(0));
    }
  }
}
