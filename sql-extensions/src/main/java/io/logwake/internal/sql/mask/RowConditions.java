package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.render.Lookup;
import io.logwake.internal.sql.syntax.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads the condition of a subset, which may use only one source's columns. */
public final class RowConditions {
  private RowConditions() {}

  /** The condition, over input 0, whose columns have the given names. */
  public static Expr parse(String condition, List<String> columns, Lookup lookup)
      throws SQLException {
    Tokens tokens = new Tokens(condition, lookup.naming());
    tokens.skipUntil(() -> false);
    Span span = new Span(tokens, 0, tokens.index());
    List<String> keys = columns.stream().map(lookup.naming()::key).toList();
    return convert(SelectList.over(Set.copyOf(keys), lookup).mask(span), keys, span);
  }

  private static Expr convert(Term term, List<String> columns, Span span) throws SQLException {
    if (term instanceof Term.ColumnName name) {
      return new Expr.Ref(0, columns.indexOf(name.column()));
    }
    if (!(term instanceof Term.Opaque opaque)) {
      throw span.unsupported(0, "an aggregate");
    }
    List<Expr> arguments = new ArrayList<>();
    for (Term argument : opaque.arguments()) {
      arguments.add(convert(argument, columns, span));
    }
    return new Expr.Template(opaque.pieces(), arguments);
  }
}
