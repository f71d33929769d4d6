package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.render.Lookup;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds the column names and aggregates in a scalar expression, and keeps all else as text. A word
 * is a column only where an operand is due, which tells {@code zone} from {@code AT TIME ZONE}.
 * Calls and brackets become terms of their own, so that a grouping expression is recognized inside
 * a larger one.
 */
final class ScalarMasker implements Masks.Reading {
  /** The words after which an operand is due. */
  private static final Set<String> BEFORE_OPERAND =
      Set.of(
          "AND",
          "OR",
          "LIKE",
          "ILIKE",
          "REGEXP",
          "ESCAPE",
          "BETWEEN",
          "SYMMETRIC",
          "ASYMMETRIC",
          "IN",
          "FROM",
          "FOR",
          "CASE",
          "WHEN",
          "THEN",
          "ELSE",
          "VALUE",
          "KEY",
          "INTERVAL",
          "LEADING",
          "TRAILING",
          "BOTH",
          "PLACING",
          "USING",
          "ANY",
          "ALL",
          "SOME");

  /** Words that never name a column unless quoted. */
  private static final Set<String> RESERVED =
      Set.of(
          "NOT", "NULL", "TRUE", "FALSE", "UNKNOWN", "CASE", "WHEN", "FROM", "IS", "IN", "LIKE",
          "BETWEEN", "ARRAY");

  private static final Set<String> QUANTIFIERS = Set.of("ANY", "ALL", "SOME");

  private final Lookup lookup;
  private final Function<Term.ColumnName, Optional<Term>> scope;

  /** {@code scope} says what a name stands for, if it is a column or an alias. */
  ScalarMasker(Lookup lookup, Function<Term.ColumnName, Optional<Term>> scope) {
    this.lookup = lookup;
    this.scope = scope;
  }

  @Override
  public Term mask(Span span) throws SQLException {
    if (span.isQuery()) {
      throw span.unsupported(0, "a subquery");
    }
    Builder text = new Builder();
    boolean operandDue = true;
    for (int i = 0; i < span.size(); ) {
      Token token = span.get(i);
      boolean quantifier = token.in(QUANTIFIERS) && span.get(i - 1).kind() == Token.Kind.SYMBOL;
      int length = (operandDue && !quantifier) || token.opens() ? operand(span.skip(i), text) : 0;
      if (length > 0) {
        operandDue = false;
        i += length;
      } else if (token.is("AS")) {
        text.addAll(span.skip(i));
        break;
      } else {
        refuseVolatile(span, i);
        text.add(span, i);
        operandDue = isOperandDue(span, i, operandDue);
        i++;
      }
    }
    return text.build();
  }

  private static boolean isOperandDue(Span span, int offset, boolean dueBefore) {
    Token token = span.get(offset);
    if (token.kind() == Token.Kind.SYMBOL) {
      return !token.is("::") && !token.is(".");
    }
    if (token.is("NOT")) {
      return dueBefore;
    }
    return token.in(BEFORE_OPERAND)
        || (token.is("ZONE") && span.get(offset - 2).is("AT"))
        || (token.is("TO") && span.get(offset - 1).is("SIMILAR"));
  }

  private void refuseVolatile(Span span, int offset) throws SQLException {
    Token token = span.get(offset);
    if (token.kind() == Token.Kind.PARAMETER
        || (token.is("@") && !lookup.naming().syntax().isPostgres())) {
      throw span.unsupported(offset, "a parameter or variable");
    }
    if (span.get(offset + 1).is("VALUE") && span.get(offset + 2).is("FOR")) {
      throw span.unsupported(offset, "a sequence, which is not deterministic,");
    }
    if (token.kind() == Token.Kind.WORD && lookup.dialect().isVolatile(token.upper(), false)) {
      throw span.unsupported(offset, token.upper() + ", which is not deterministic,");
    }
  }

  /** Adds the bracket, CASE, call or column that starts the span; returns its length, or 0. */
  private int operand(Span span, Builder text) throws SQLException {
    Token first = span.get(0);
    if (first.opens() || first.is("CASE")) {
      Builder nested = new Builder().add(span, 0);
      arguments("", span.inside(0), nested);
      text.add(nested.add(span, span.partner(0)).build());
      return span.partner(0) + 1;
    }
    if (!first.isIdentifier() || first.in(RESERVED)) {
      return 0;
    }
    int length = span.nameLength(0);
    Token next = span.get(length);
    if (next.is("(")) {
      text.add(call(span, length));
      return span.partner(length) + 1;
    }
    // The type of a literal, as in DATE '…' and TIMESTAMP WITH TIME ZONE '…', or an argument's
    // name.
    if (next.kind() == Token.Kind.STRING
        || next.is("=>")
        || (span.get(length + 1).is("TIME") && span.get(length + 2).is("ZONE") && !next.is("AT"))) {
      return 0;
    }
    Optional<Term> column =
        scope.apply(
            new Term.ColumnName(length > 1 ? span.key(length - 3) : null, span.key(length - 1)));
    column.ifPresent(text::add);
    return column.isPresent() ? length : 0;
  }

  private Term call(Span span, int open) throws SQLException {
    String function =
        open == 1 ? span.get(0).identifier(Naming.STANDARD).toUpperCase(Locale.ROOT) : "";
    Optional<Lookup.Routine> routine = lookup.routine(span.name(0));
    String shown =
        routine
            .filter(r -> r.name().schema() != null)
            .map(r -> r.name().toString())
            .orElse(function);
    Span after = span.skip(span.partner(open) + 1);
    if (after.get(0).is("OVER") || after.get(2).is("OVER")) {
      throw span.unsupported(0, "the window function " + shown + " (OVER)");
    }
    if (routine.isPresent() ? routine.get().aggregate() : lookup.dialect().isAggregate(function)) {
      if (after.get(0).is("FILTER") && after.get(1).is("(")) {
        throw after.unsupported(0, "FILTER on an aggregate");
      }
      return aggregate(span, shown, span.inside(open));
    }
    if (routine.isPresent()
        ? !routine.get().deterministic()
        : lookup.dialect().isVolatile(function, true)) {
      throw span.unsupported(0, "the function " + shown + ", which is not deterministic,");
    }
    Builder text = new Builder();
    if (routine.isPresent() && routine.get().name().schema() != null) {
      text.add(routine.get().name().sql());
    } else {
      text.addAll(span.slice(0, open));
    }
    arguments(function, span.inside(open), text.add("("));
    return text.add(")").build();
  }

  private void arguments(String function, Span list, Builder text) throws SQLException {
    if (list.isQuery()) {
      throw list.unsupported(0, "a subquery");
    }
    List<Span> items = list.items();
    for (int i = 0; i < items.size(); i++) {
      Span item = items.get(i);
      if (i > 0) {
        text.add(",");
      }
      if (!lookup.dialect().takesWord(function, i)) {
        text.add(mask(item));
      } else if (item.get(1).is("FROM")) {
        text.addAll(item.slice(0, 2)).add(mask(item.skip(2)));
      } else {
        text.addAll(item);
      }
    }
  }

  private Term aggregate(Span call, String name, Span argument) throws SQLException {
    if (!Set.of("COUNT", "SUM", "AVG", "MIN", "MAX").contains(name)) {
      throw call.unsupported(0, "the aggregate " + name);
    }
    Input.Aggregate function = Input.Aggregate.valueOf(name);
    boolean distinct = argument.get(0).is("DISTINCT");
    if (distinct && function != Input.Aggregate.MIN && function != Input.Aggregate.MAX) {
      throw call.unsupported(0, name + "(DISTINCT …)");
    }
    Span value = argument.skip(distinct || argument.get(0).is("ALL") ? 1 : 0);
    return new Term.AggregateCall(
        function, value.get(value.size() - 1).is("*") ? null : mask(value.bare()));
  }

  /** Collects text in a normal spelling, so that equal expressions give equal terms. */
  private static final class Builder {
    private final List<String> pieces = new ArrayList<>();
    private final List<Term> arguments = new ArrayList<>();
    private final StringBuilder piece = new StringBuilder();
    private boolean spaceDue;

    Builder add(Span span, int offset) {
      Token token = span.get(offset);
      Token previous = span.get(offset - 1);
      // An operator such as ~* is lexed as two symbols, which must stay together.
      if (token.kind() == Token.Kind.SYMBOL
          && previous.kind() == Token.Kind.SYMBOL
          && !previous.closes()
          && previous.end() == token.start()) {
        spaceDue = false;
      }
      boolean word = token.kind() == Token.Kind.WORD;
      return add(word ? span.tokens().naming().fold(token.text()) : token.text());
    }

    Builder addAll(Span span) {
      for (int i = 0; i < span.size(); i++) {
        add(span, i);
      }
      return this;
    }

    Builder add(String text) {
      boolean tight = text.equals("(") || text.equals(")") || text.equals(",");
      piece.append(spaceDue && !tight ? " " : "").append(text);
      spaceDue = !text.equals("(");
      return this;
    }

    Builder add(Term term) {
      pieces.add(piece.append(spaceDue ? " " : "").toString());
      piece.setLength(0);
      arguments.add(term);
      spaceDue = true;
      return this;
    }

    Term build() {
      pieces.add(piece.toString());
      return pieces.equals(List.of("", ""))
          ? arguments.get(0)
          : new Term.Opaque(List.copyOf(pieces), List.copyOf(arguments));
    }
  }
}
