package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.State;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Lookup;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Masks one table of a FROM clause, with its alias: a source, a view, a CTE or a query. */
record TableMasker(QueryMasker queries, Scope scope) {
  /** A {@code lateral} table may read those before it, which the scope then has. */
  From mask(Span span, boolean lateral) throws SQLException {
    if (span.get(0).is("(")) {
      return aliased(
          queries.query(span.inside(0), scope).bracketed(),
          span,
          span.after(0),
          List.of(),
          lateral);
    }

    if (span.get(0).is("VALUES")) {
      int end = span.after(1);
      return aliased(
          queries.query(span.slice(0, end), scope).bracketed(), span, end, List.of(), false);
    }
    int length = span.nameLength(0);
    if (span.get(0).is("ONLY") || span.get(length).is("TABLE") || span.get(1).is("FROM")) {
      throw span.unsupported(0, span.get(0).upper() + " in FROM");
    }
    if (span.get(length).is("(")) {
      return new FunctionMasker(queries, scope).function(span, lateral);
    }

    if (!span.all("TABLESAMPLE").isEmpty()) {
      throw span.unsupported(span.all("TABLESAMPLE").get(0), "TABLESAMPLE");
    }
    Masked cte = length == 1 ? scope.ctes().get(span.key(0)) : null;
    if (cte != null) {
      return aliased(cte, span, length, List.of(), false);
    }
    Lookup lookup = queries.lookup();
    Optional<Lookup.Definition> view = lookup.definition(span.name(0));
    if (view.isPresent()) {
      return aliased(queries.view(view.get()), span, length, List.of(), false);
    }
    Relation relation;
    try {
      relation = lookup.relation(span.name(0));
    } catch (SQLException e) {
      if (State.UNKNOWN_SOURCE.matches(e) && span.get(length - 1).is("DUAL")) {
        return new FromMasker(queries, scope).oneRow();
      }
      throw State.UNSUPPORTED.matches(e) ? span.unsupported(0, String.valueOf(e.getMessage())) : e;
    }
    List<String> names = relation.columnNames().stream().map(lookup.naming()::key).toList();
    String table = queries.masks().table(new Input.Scan(relation), names.size());
    return aliased(new Masked(table, names), span, length, relation.columns(), false);
  }

  /** A bracketed join with an alias, which hides its tables as a query would. */
  From join(From joined, Span span) throws SQLException {
    Masked rows = new SelectMasker(queries, scope).all(joined, new Tail(span.slice(0, 0)));
    return aliased(rows.bracketed(), span, span.after(0), List.of(), false);
  }

  private From aliased(
      Masked table, Span span, int end, List<Relation.Attribute> stored, boolean lateral) {

    Span rest = span.skip(span.get(end).is("AS") ? end + 1 : end);
    boolean aliased = rest.get(0).isIdentifier() && !rest.get(1).is("INDEX");
    String written =
        aliased
            ? rest.key(0)
            : span.get(end - 1).isIdentifier() ? span.key(end - 1) : queries.masks().freshName();
    String alias = scope.unique(written, queries.masks());
    Masked named =
        table.renamed(aliased && rest.get(1).is("(") ? rest.inside(1).keys() : List.of());
    List<String> columns = named.distinctColumns();
    boolean whole =
        span.tokens().naming().syntax().isPostgres() && WholeRows.mayBeUsed(span, written);
    Masked marked = whole ? WholeRows.marked(named, queries.masks()) : named;
    From from =
        From.of(
            lateral ? marked.wrapped(sql -> "LATERAL " + sql) : marked,
            alias,
            IntStream.range(0, columns.size())
                .filter(i -> stored.isEmpty() || stored.get(i).visible())
                .mapToObj(columns::get)
                .toList(),
            stored.stream().map(column -> column.type().name()).toList());
    return whole ? from.withRow(WholeRows.of(alias, named, stored.isEmpty())) : from;
  }
}
