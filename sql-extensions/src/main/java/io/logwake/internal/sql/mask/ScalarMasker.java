package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.plan.Operator;
import io.logwake.internal.sql.render.SchemaLookup;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the column names, aggregates and subqueries in a scalar expression, and keeps all else as
 * text. A word is a column only where an operand is due, which tells {@code zone} from {@code AT
 * TIME ZONE}. Calls and brackets become terms of their own, so that a grouping expression is
 * recognized inside a larger one.
 *
 * @param windows the definitions of its query's WINDOW clause
 * @param ofRows the order in which aggregates meet the rows
 * @param ofGroups the order in which window functions meet them
 * @param repeatable the subqueries by their text, and the sets by their call, since GROUP BY must
 *     find them equal
 * @param aliases what a name may stand for that is none of the query's columns
 */
record ScalarMasker(
    QueryMasker queries,
    NameScope scope,
    Map<String, TokenSpan> windows,
    RowOrder ofRows,
    RowOrder ofGroups,
    Map<Object, MaskedExpr> repeatable,
    Map<String, MaskedExpr> aliases) {
  /** The words after which an operand is due. */
  private static final Set<String> BEFORE_OPERAND =
      Token.words(
          "AND OR LIKE ILIKE REGEXP ESCAPE BETWEEN SYMMETRIC ASYMMETRIC IN FROM FOR CASE "
              + "WHEN THEN ELSE VALUE KEY INTERVAL LEADING TRAILING BOTH PLACING USING VARIADIC "
              + "PASSING REF DEFAULT SIMILAR ANY ALL SOME");

  /** Words that never name a column unless quoted. */
  private static final Set<String> RESERVED =
      Set.of(
          "NOT", "NULL", "TRUE", "FALSE", "UNKNOWN", "CASE", "WHEN", "FROM", "IS", "IN", "LIKE",
          "BETWEEN", "ARRAY");

  /** The functions with an argument that starts with a word, as in XMLPARSE(CONTENT x). */
  private static final Map<String, Integer> WORD_BEFORE_ARGUMENT =
      Map.of("XMLPARSE", 0, "XMLSERIALIZE", 0, "XMLROOT", 1);

  /** What stands before a dotted name that is no column's. */
  private static final Set<String> BEFORE_OTHER_NAME = Set.of(".", "::", "COLLATE", "RETURNING");

  /** For the expressions of one query. */
  ScalarMasker(
      QueryMasker queries,
      NameScope scope,
      Map<String, TokenSpan> windows,
      RowOrder ofRows,
      RowOrder ofGroups) {
    this(queries, scope, windows, ofRows, ofGroups, new HashMap<>(), Map.of());
  }

  /** For expressions that hold no aggregate and no window function. */
  ScalarMasker(QueryMasker queries, NameScope scope) {
    this(queries, scope, Map.of(), RowOrder.NONE, RowOrder.NONE);
  }

  ScalarMasker with(Map<String, MaskedExpr> names) {
    return new ScalarMasker(
        queries, scope, windows, ofRows, ofGroups, repeatable, Map.copyOf(names));
  }

  SchemaLookup lookup() {
    return queries.lookup();
  }

  StandInRegistry standIns() {
    return queries.standIns();
  }

  /** Masks each item without its brackets, into a list that may be added to. */
  List<MaskedExpr> maskEach(List<TokenSpan> items) throws SQLException {
    List<MaskedExpr> terms = new ArrayList<>();
    for (TokenSpan item : items) {
      terms.add(mask(item.bare()));
    }
    return terms;
  }

  MaskedExpr mask(TokenSpan span) throws SQLException {
    if (span.isQuery() && !span.isBracketed()) {
      throw span.unsupported(0, "a query as a function's argument");
    }
    Map<Integer, TokenSpan> comparisons = SubqueryMasker.comparisons(span);
    MaskedExprBuilder text = new MaskedExprBuilder();
    boolean operandDue = true;
    for (int i = 0; i < span.size(); ) {
      TokenSpan comparison = comparisons.get(i);
      if (comparison != null) {
        text.add(subquery(comparison));
        operandDue = false;
        i += comparison.size();
        continue;
      }
      Token token = span.get(i);
      boolean dotted = span.get(i + 1).is(".") && !span.get(i - 1).in(BEFORE_OTHER_NAME);
      int copied = lengthOfNames(span.skip(i));
      if (copied > 0) {
        text.addAll(span.slice(i, i + copied));
        operandDue = true;
        i += copied;
        continue;
      }
      int length =
          (operandDue && !isQuantifier(span, i)) || token.opens() || dotted
              ? operand(span.skip(i), text)
              : 0;
      if (length > 0) {
        operandDue = false;
        i += length;
      } else {
        refuseVolatile(span, i);
        text.add(span, i);
        operandDue = isOperandDue(span, i, operandDue);
        i++;
      }
    }
    return text.build();
  }

  /**
   * How many tokens at the start are an operator's name, or AS and a type or label with the word
   * that brings the next operand, as in {@code CAST(x AS DATE FORMAT y)}.
   */
  private static int lengthOfNames(TokenSpan span) {
    if (span.has(Trait.CUSTOM_OPERATORS) && span.sees(0, "OPERATOR", "(")) {
      return span.after(1);
    }
    if (!span.get(0).is("AS")) {
      return 0;
    }
    Set<String> beforeOperand = Set.of(span.has(Trait.CAST_FORMAT) ? "FORMAT" : "DEFAULT");
    return Math.min(span.size(), span.find(i -> span.isKeyword(i, beforeOperand)) + 1);
  }

  private static boolean isQuantifier(TokenSpan span, int offset) {
    Token before = span.get(offset - 1);
    return span.get(offset).in(SubqueryMasker.QUANTIFIERS)
        && (span.has(Trait.ANY_AGGREGATE)
            ? before.in(SubqueryMasker.COMPARISONS) || span.sees(offset - 2, "DISTINCT", "FROM")
            : before.kind() == Token.Kind.SYMBOL);
  }

  private static boolean isOperandDue(TokenSpan span, int offset, boolean dueBefore) {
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

  private void refuseVolatile(TokenSpan span, int offset) throws SQLException {
    Token token = span.get(offset);
    if (token.kind() == Token.Kind.PARAMETER || (token.is("@") && span.has(Trait.VARIABLES))) {
      throw span.unsupported(offset, "a parameter or variable");
    }
    if (span.get(offset + 1).is("VALUE") && span.get(offset + 2).is("FOR")) {
      throw span.unsupported(offset, "a sequence, which is not deterministic,");
    }
    if (token.is("CURRENT") && span.get(offset + 1).in(Set.of("DATE", "TIME", "TIMESTAMP"))) {
      throw span.unsupported(offset, "the current time, which is not deterministic,");
    }
    if (token.kind() == Token.Kind.WORD && lookup().dialect().isVolatile(token.upper(), false)) {
      throw span.unsupported(offset, token.upper() + ", which is not deterministic,");
    }
  }

  /** A query in brackets, perhaps after EXISTS, ARRAY or what it is compared with. */
  MaskedExpr subquery(TokenSpan span) throws SQLException {
    List<String> spelling = span.spelling();
    MaskedExpr term = repeatable.get(spelling);
    if (term == null) {
      term = new SubqueryMasker(queries, scope, this).mask(span);
      span.requireCovered();
      repeatable.put(spelling, term);
    }
    span.cover();
    return term;
  }

  /** Adds the bracket, CASE, call or column that starts the span; returns its length, or 0. */
  private int operand(TokenSpan span, MaskedExprBuilder text) throws SQLException {
    Token first = span.get(0);
    if (span.sees(0, "UNIQUE", "(") || span.sees(0, "UNIQUE", "NULLS")) {
      throw span.unsupported(0, "UNIQUE of a subquery");
    }
    int open = first.in(Set.of("EXISTS", "ARRAY")) ? 1 : 0;
    if (span.get(open).is("(") && span.inside(open).isQuery()) {
      text.add(subquery(span.slice(0, span.after(open))));
      return span.after(open);
    }
    if (first.opens() || first.is("CASE")) {
      MaskedExprBuilder nested = new MaskedExprBuilder().add(span, 0);
      arguments("", span.inside(0), nested);
      text.add(nested.add(span, span.partner(0)).build());
      return span.partner(0) + 1;
    }
    if (!first.isIdentifier() || first.in(RESERVED)) {
      return 0;
    }
    int length = span.nameLength(0);
    Token next = span.get(length);
    int clock = clock(span, length, text);
    if (clock > 0) {
      return clock;
    }
    if (next.is("(")) {
      TokenSpan call = span.slice(0, AggregateMasker.end(span, span.after(length)));
      text.add(call(call, length));
      return call.size();
    }
    // The type of a literal, as in DATE '…' and TIMESTAMP WITH TIME ZONE '…', or an argument's
    // name.
    if (next.kind() == Token.Kind.STRING
        || next.in(Set.of("=>", ":="))
        || (span.get(length + 1).is("TIME") && span.get(length + 2).is("ZONE") && !next.is("AT"))) {
      return 0;
    }
    return column(span, length, text);
  }

  /** Adds the word or call for the present time that starts the span; returns its length, or 0. */
  private int clock(TokenSpan span, int length, MaskedExprBuilder text) throws SQLException {
    boolean called = span.get(length).is("(");
    Token word = span.get(length - 1);
    Optional<String> type = lookup().dialect().clockType(word.upper(), called);
    if (type.isEmpty()
        || word.kind() != Token.Kind.WORD
        || (called
            ? lookup().routine(span.name(0)).filter(r -> r.name().schema() != null).isPresent()
            : length > 1 || scope.column(NameScope.columnName(span.slice(0, 1))).isPresent())) {
      return 0;
    }
    TokenSpan written = span.slice(0, called ? span.after(length) : length);
    String digits = called && span.inside(length).size() == 1 ? span.get(length + 1).text() : "6";
    written.cover();
    text.add(
        MaskedExpr.text(
            List.of("CAST(", " AS " + type.get().replace("STAMP", "STAMP(" + digits + ")") + ")"),
            MaskedExpr.call(
                new Operator.Clock((called ? "the function " : "") + word.upper()),
                span,
                List.of())));
    return written.size();
  }

  /** Adds the column or whole row whose name, of so many tokens, starts the span, if it is one. */
  private int column(TokenSpan span, int length, MaskedExprBuilder text) throws SQLException {
    MaskedExpr.ColumnName name = NameScope.columnName(span.slice(0, length));
    Optional<MaskedExpr> column =
        scope
            .own(name)
            .or(() -> Optional.ofNullable(length == 1 ? aliases.get(name.column()) : null))
            .or(() -> scope.column(name));
    Optional<NameScope.Table> whole = column.isEmpty() ? scope.wholeRow(span) : Optional.empty();
    if (whole.isPresent()) {
      NameScope.Row row = whole.get().row();
      if (row == null || row.value() == null) {
        throw span.unsupported(0, "a whole row of a table as a value");
      }
      text.add(row.value());
      TokenSpan written = span.slice(0, span.get(1).is(".") ? 3 : 1);
      written.cover();
      return written.size();
    }
    if (column.isPresent()) {
      text.add(column.get());
      span.slice(0, length).cover();
      return length;
    }
    boolean mayBeConstant =
        span.has(Trait.SCHEMA_CONSTANTS)
            && length == 3
            && scope
                .table(span.key(0))
                .filter(table -> !table.alias().equals(NameScope.ANY_ALIAS))
                .isEmpty();
    if (length > 1 && !mayBeConstant) {
      refuseVolatile(span, length - 1);
      throw span.unsupported(
          0, "a column that its table's query gives no name, or that Logwake cannot reach,");
    }
    return 0;
  }

  private MaskedExpr call(TokenSpan span, int open) throws SQLException {
    String function = open == 1 ? span.get(0).unquoted().toUpperCase(Locale.ROOT) : "";
    Optional<SchemaLookup.Routine> routine = lookup().routine(span.name(0));
    String shown =
        routine
            .filter(r -> r.name().schema() != null)
            .map(r -> r.name().toString())
            .orElse(function);
    MaskedExprBuilder text = new MaskedExprBuilder();
    if (routine.isPresent() && routine.get().name().schema() != null) {
      text.add(routine.get().name().sql());
      span.slice(0, open).cover();
    } else {
      text.addAll(span.slice(0, open));
    }
    AggregateMasker aggregate = new AggregateMasker(span, open, this);
    if (aggregate.isWindow()) {
      return aggregate.window(shown, text);
    }
    if (span.after(open) < span.size()
        || (routine.isPresent()
            ? routine.get().aggregate()
            : lookup().dialect().isAggregate(function))) {
      return aggregate.aggregate(shown, text);
    }
    if (routine.isPresent()
        ? !routine.get().deterministic()
        : lookup().dialect().isVolatile(function, true)) {
      throw span.unsupported(0, "the function " + shown + ", which is not deterministic,");
    }
    if (span.get(0).is("GROUPING")) {
      return MaskedExpr.call(
          new Operator.GroupingBits(), span, maskEach(span.inside(open).items()));
    }
    arguments(function, span.takeInside(open), text.add("("));
    MaskedExpr call = text.add(")").build();
    return routine.filter(SchemaLookup.Routine::returnsSet).isPresent()
        ? repeatable.computeIfAbsent(
            call,
            first -> MaskedExpr.call(new Operator.SetCall(span.position(0)), span, List.of(call)))
        : call;
  }

  private void arguments(String function, TokenSpan list, MaskedExprBuilder text)
      throws SQLException {
    List<Integer> in = list.all("IN");
    if (function.equals("POSITION") && in.size() == 1) {
      List<TokenSpan> sides = list.splitAt(in);
      text.add(mask(sides.get(0))).add(list, in.get(0)).add(mask(sides.get(1)));
      return;
    }
    List<TokenSpan> items = list.items();
    for (int i = 0; i < items.size(); i++) {
      TokenSpan item = items.get(i);
      if (i > 0) {
        text.add(",");
      }
      if (list.has(Trait.XML_FUNCTIONS) && WORD_BEFORE_ARGUMENT.getOrDefault(function, -1) == i) {
        text.add(item, 0).add(mask(item.skip(1)));
      } else if (!lookup().dialect().takesWord(function, i)) {
        if (item.get(item.size() - 1).is("*") && (function.isEmpty() || function.equals("ROW"))) {
          throw item.unsupported(0, "a * within a row");
        }
        text.add(mask(item));
        // These take an element's name from its column, which has another name in maintenance.
        if (function.matches("XMLFOREST|XMLATTRIBUTES") && item.nameLength(0) == item.size()) {
          text.add("AS").add(item, item.size() - 1);
        }
      } else if (item.get(1).is("FROM")) {
        text.addAll(item.slice(0, 2)).add(mask(item.skip(2)));
      } else {
        text.addAll(item);
      }
    }
  }
}
