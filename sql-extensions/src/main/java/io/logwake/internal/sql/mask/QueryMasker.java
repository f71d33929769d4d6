package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.render.Lookup;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.Tokens;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Rewrites a query, which the database has already accepted, so that only its relational structure
 * is left. Every name comes out quoted, and every scalar expression as a call of a stand-in.
 * Constructs that no stage can keep are refused here, where their position is known.
 */
public final class QueryMasker {
  /** The most tables that one view may read, counting each use. */
  public static final int MAX_TABLES = 100;

  private static final Set<String> SET_OPERATORS = Set.of("UNION", "EXCEPT", "MINUS", "INTERSECT");
  private static final Set<String> ROW_LIMITS = Set.of("LIMIT", "OFFSET", "FETCH");

  /** Masked SQL, and the keys of the column names that it makes visible. */
  record Masked(String sql, Set<String> columns) {}

  private final Lookup lookup;
  private final Masks masks;

  public QueryMasker(Lookup lookup, Masks masks) {
    this.lookup = lookup;
    this.masks = masks;
  }

  public String mask(String query) throws SQLException {
    Tokens tokens = new Tokens(query, lookup.naming());
    tokens.skipUntil(() -> false);
    return query(new Span(tokens, 0, tokens.index()), Map.of()).sql();
  }

  Masked query(Span span, Map<String, Set<String>> ctes) throws SQLException {
    if (span.get(0).is("WITH")) {
      return with(span, ctes);
    }
    for (int i : span.outermost()) {
      Token token = span.get(i);
      if (token.in(SET_OPERATORS)
          || token.in(ROW_LIMITS)
          || token.in(Set.of("WINDOW", "QUALIFY"))) {
        throw span.unsupported(i, token.upper());
      }
      if (token.is("FOR") && span.get(i + 1).is("UPDATE")) {
        throw span.unsupported(i, "FOR UPDATE");
      }
    }
    // A view has no order, so a bare ORDER BY says nothing.
    Span body = span.slice(0, span.find(i -> span.get(i).is("ORDER")));
    if (body.isBracketed()) {
      return query(body.inside(0), ctes);
    }
    if (body.get(0).is("TABLE")) {
      Masked from = new FromMasker(this, lookup, masks, ctes).mask(body.skip(1));
      return new Masked("SELECT * FROM " + from.sql(), from.columns());
    }
    if (!body.get(0).is("SELECT")) {
      throw body.unsupported(0, body.get(0).upper());
    }
    return select(body, span.skip(body.size()), ctes);
  }

  private Masked with(Span span, Map<String, Set<String>> outer) throws SQLException {
    if (span.get(1).is("RECURSIVE")) {
      throw span.unsupported(0, "WITH RECURSIVE");
    }
    Map<String, Set<String>> ctes = new HashMap<>(outer);
    StringJoiner sql = new StringJoiner(", ", "WITH ", " ");
    Span rest = span;
    do {
      Span cte = rest.skip(1);
      int as = cte.find(i -> cte.get(i).is("AS"));
      int open = cte.find(i -> i > as && cte.get(i).is("("));
      Masked body = query(cte.inside(open), ctes);
      List<String> names = cte.get(1).is("(") ? FromMasker.names(cte.inside(1)) : List.of();
      sql.add(Name.quote(cte.key(0)) + FromMasker.list(names) + " AS (" + body.sql() + ")");
      ctes.put(cte.key(0), names.isEmpty() ? body.columns() : Set.copyOf(names));
      rest = cte.skip(cte.partner(open) + 1);
    } while (rest.get(0).is(","));
    Masked main = query(rest, ctes);
    return new Masked(sql + main.sql(), main.columns());
  }

  private Masked select(Span span, Span order, Map<String, Set<String>> ctes) throws SQLException {
    boolean distinct = span.get(1).is("DISTINCT");
    int first = distinct || span.get(1).is("ALL") ? 2 : 1;
    if (span.get(first).is("ON")
        || (span.get(1).is("TOP") && !span.get(2).is(",") && !span.get(2).is("FROM"))) {
      throw span.unsupported(1, distinct ? "DISTINCT ON" : "TOP");
    }
    int having = span.find(i -> span.get(i).is("HAVING"));
    int group =
        Math.min(having, span.find(i -> span.get(i).is("GROUP") && span.get(i + 1).is("BY")));
    int where = Math.min(group, span.find(i -> span.get(i).is("WHERE")));
    int from = span.find(i -> span.get(i).is("FROM") && !span.get(i - 1).is("DISTINCT"));
    if (from >= where) {
      throw span.unsupported(0, "a SELECT without FROM");
    }
    FromMasker joins = new FromMasker(this, lookup, masks, ctes);
    Masked tables = joins.mask(span.slice(from + 1, where));
    SelectList list = new SelectList(span.slice(first, from), tables.columns(), lookup, masks);
    StringBuilder sql = new StringBuilder(distinct ? "SELECT DISTINCT " : "SELECT ");
    boolean grouped = group < span.size() || list.hasAggregate();
    for (int i = 0; i < order.size() && !grouped; i++) {
      if (order.get(i + 1).is("(") && lookup.dialect().isAggregate(order.get(i).upper())) {
        throw order.unsupported(i, "an aggregate that only ORDER BY has");
      }
    }
    sql.append(list.sql(grouped)).append(" FROM ").append(tables.sql());
    StringJoiner conditions = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    for (Span on : joins.conditions()) {
      conditions.add(masks.condition(on, list.overColumns()));
    }
    if (where < group) {
      conditions.add(masks.condition(span.slice(where + 1, group), list.overColumns()));
    }
    sql.append(conditions);
    if (group < having) {
      sql.append(" GROUP BY ").append(list.groupBy(span.slice(group + 2, having)));
    }
    if (having < span.size()) {
      sql.append(" HAVING ").append(masks.condition(span.skip(having + 1), list.overGroups()));
    }
    return new Masked(sql.toString(), list.names());
  }
}
