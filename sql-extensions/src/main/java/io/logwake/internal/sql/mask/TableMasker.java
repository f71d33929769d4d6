package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Lookup;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Masks one table of a FROM clause, with its alias: a source, a view, a CTE or a query. */
record TableMasker(QueryMasker queries, Scope scope) {
  From mask(Span span) throws SQLException {
    if (span.get(0).is("(")) {
      return aliased(
          queries.query(span.inside(0), scope).bracketed(), span, span.after(0), List.of());
    }
    if (span.get(0).is("VALUES")) {
      int end = span.after(1);
      return aliased(queries.query(span.slice(0, end), scope).bracketed(), span, end, List.of());
    }
    int length = span.nameLength(0);
    if (span.get(0).in(Set.of("LATERAL", "ONLY"))
        || span.get(length).is("(")
        || span.get(length).is("TABLE")
        || span.get(1).is("FROM")) {
      throw span.unsupported(0, span.get(span.get(0).is("LATERAL") ? 1 : 0).upper() + " in FROM");
    }
    if (!span.all("TABLESAMPLE").isEmpty()) {
      throw span.unsupported(span.all("TABLESAMPLE").get(0), "TABLESAMPLE");
    }
    Masked cte = length == 1 ? scope.ctes().get(span.key(0)) : null;
    if (cte != null) {
      return aliased(cte, span, length, List.of());
    }
    Lookup lookup = queries.lookup();
    Optional<Lookup.Definition> view = lookup.definition(span.name(0));
    if (view.isPresent()) {
      return aliased(queries.view(view.get()), span, length, List.of());
    }
    Relation relation = lookup.relation(span.name(0));
    List<String> names = relation.columnNames().stream().map(lookup.naming()::key).toList();
    String table = queries.masks().table(new Input.Scan(relation), names.size());
    return aliased(new Masked(table, names, false), span, length, relation.columns());
  }

  /** A bracketed query that may read the tables before it. */
  From lateral(Span span) throws SQLException {
    Masked query = queries.query(span.inside(0), scope).bracketed();
    Masked table = new Masked("LATERAL " + query.sql(), query.columns(), query.ordered());
    return aliased(table, span, span.after(0), List.of());
  }

  private From aliased(Masked table, Span span, int end, List<Relation.Attribute> stored) {
    Span rest = span.skip(span.get(end).is("AS") ? end + 1 : end);
    boolean aliased = rest.get(0).isIdentifier() && !rest.get(1).is("INDEX");
    String alias =
        aliased
            ? rest.key(0)
            : span.get(end - 1).isIdentifier() ? span.key(end - 1) : queries.masks().freshName();
    Masked named =
        table.renamed(aliased && rest.get(1).is("(") ? rest.inside(1).keys() : List.of());
    List<String> columns = named.distinctColumns();
    return From.of(
        named,
        alias,
        IntStream.range(0, columns.size())
            .filter(i -> stored.isEmpty() || stored.get(i).visible())
            .mapToObj(columns::get)
            .toList(),
        stored.stream().map(column -> column.type().name()).toList());
  }
}
