package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.CompilerFault;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Operator;
import io.logwake.internal.sql.render.SchemaLookup;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads an expression that may use only one row's columns, such as a filter's condition. */
public final class FilterParser {
  private FilterParser() {}

  /** The condition, over input 0, whose columns have the given names. */
  public static Expr parse(String condition, List<String> columns, SchemaLookup lookup)
      throws SQLException {
    return CompilerFault.guard(
        "spell the condition another way",
        () -> parse(TokenSpan.of(condition, lookup.naming()), columns, lookup));
  }

  private static Expr parse(TokenSpan span, List<String> columns, SchemaLookup lookup)
      throws SQLException {
    for (int i = 0; i < span.size(); i++) {
      if (span.get(i).is("(") && span.inside(i).isQuery()) {
        throw span.unsupported(i + 1, "a subquery");
      }
    }
    List<String> keys = columns.stream().map(lookup.naming()::key).toList();
    NameScope scope =
        NameScope.EMPTY.inner(
            List.of(new NameScope.Table(NameScope.ANY_ALIAS, keys, keys, List.of(), null)),
            Map.of());
    ScalarMasker masker = new ScalarMasker(new QueryMasker(lookup, new StandInRegistry()), scope);
    MaskedExpr term = masker.mask(span);
    span.requireCovered();
    return convert(term, keys, span);
  }

  static Expr convert(MaskedExpr term, List<String> columns, TokenSpan span) throws SQLException {
    if (term instanceof MaskedExpr.ColumnName name) {
      return new Expr.Ref(0, columns.indexOf(name.column()));
    }
    if (term instanceof MaskedExpr.Call call
        && call.function() instanceof StandIn.Call called
        && called.operator() instanceof Operator.Clock clock) {
      throw called.position().unsupported(clock.written() + ", which is not deterministic,");
    }
    if (!(term instanceof MaskedExpr.Call call && call.function() instanceof StandIn.Text text)) {
      throw span.unsupported(0, "an aggregate, a window function or a function that returns a set");
    }
    List<Expr> arguments = new ArrayList<>();
    for (MaskedExpr argument : call.arguments()) {
      arguments.add(convert(argument, columns, span));
    }
    return new Expr.Template(text.pieces(), arguments);
  }
}
