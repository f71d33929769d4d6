package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Masks the subqueries of an expression, and finds the left side of IN, ANY and ALL. */
record SubqueryMasker(QueryMasker queries, Scope scope, ScalarMasker scalars) {
  private static final Set<String> QUANTIFIERS = Set.of("ANY", "SOME", "ALL");
  private static final Set<String> COMPARISONS = Set.of("=", "<>", "!=", "<", "<=", ">", ">=");
  private static final Set<String> BEFORE_PREDICATE = Set.of("OR", "WHEN", "THEN", "ELSE", ",");

  /** The databases disagree on how these bind beside IN and comparisons. */
  private static final Set<String> PREDICATES =
      Set.of(
          "IS", "IN", "NOT", "BETWEEN", "LIKE", "ILIKE", "REGEXP", "SIMILAR", "ISNULL", "NOTNULL");

  /** The comparisons with a subquery at the top level of an expression, by their first offset. */
  static Map<Integer, Span> comparisons(Span span) {
    Map<Integer, Span> found = new HashMap<>();
    List<Integer> ands = Conditions.ands(span);
    int start = 0;
    for (int i : span.outermost()) {
      Token token = span.get(i);
      if (token.in(BEFORE_PREDICATE) || ands.contains(i) || (token.is("NOT") && i == start)) {
        start = i + 1;
      } else if (token.is("(") && isCompared(span, i) && span.inside(i).isQuery()) {
        found.put(start, span.slice(start, span.partner(i) + 1));
      }
    }
    return found;
  }

  private static boolean isCompared(Span span, int open) {
    Token before = span.get(open - 2);
    return span.get(open - 1).is("IN")
        || (span.get(open - 1).in(QUANTIFIERS)
            && (before.kind() == Token.Kind.SYMBOL || before.in(PREDICATES)));
  }

  /** One of the {@link #comparisons}. */
  Term comparison(Span span) throws SQLException {
    List<Integer> offsets = span.outermost();
    int open = offsets.get(offsets.size() - 1);
    boolean in = span.get(open - 1).is("IN");
    boolean negated = in && span.get(open - 2).is("NOT");
    Span left = span.slice(0, Math.max(0, in && !negated ? open - 1 : open - 2));
    String comparison = in ? "=" : span.get(open - 2).upper();
    boolean all = span.get(open - 1).is("ALL");
    if (!COMPARISONS.contains(comparison)) {
      throw span.unsupported(open - 2, comparison + " with ANY or ALL of a subquery");
    }
    if (left.size() == 0
        || left.find(i -> left.get(i).in(PREDICATES) || left.get(i).in(COMPARISONS))
            < left.size()) {
      throw span.unsupported(
          open - 1, "comparing a subquery with a condition that has no brackets");
    }
    if (all && (comparison.equals("<>") || comparison.equals("!="))) {
      comparison = "=";
      all = false;
      negated = true;
    }
    Masked query = queries.query(span.inside(open), scope);
    List<Term> arguments = new ArrayList<>();
    for (Span value : query.columns().size() == 1 ? List.of(left) : fields(left.bare(), query)) {
      arguments.add(scalars.mask(value.bare()));
    }
    arguments.add(new Term.Query(query.sql()));
    StandIn.Use use = all ? StandIn.Use.ALL : StandIn.Use.ANY;
    Term term =
        new Term.Call(new StandIn.Subquery(use, comparison, span.position(open)), arguments);
    return negated ? Term.text(List.of("(NOT ", ")"), term) : term;
  }

  private static List<Span> fields(Span row, Masked query) throws SQLException {
    Span list = row.get(0).is("ROW") ? row.skip(1) : row;
    if (!list.isBracketed()
        || list.inside(0).isQuery()
        || list.inside(0).items().size() != query.columns().size()) {
      throw row.unsupported(0, "comparing a subquery of several columns with anything but a list");
    }
    return list.inside(0).items();
  }

  /** EXISTS of a query, or else its one value. */
  Term of(Span query, boolean exists) throws SQLException {
    Masked masked = queries.query(query, scope);
    if (!exists && masked.columns().size() > 1) {
      throw query.unsupported(0, "a subquery of several columns as a value");
    }
    StandIn.Use use = exists ? StandIn.Use.EXISTS : StandIn.Use.SCALAR;
    return new Term.Call(
        new StandIn.Subquery(use, "", query.position(0)), List.of(new Term.Query(masked.sql())));
  }
}
