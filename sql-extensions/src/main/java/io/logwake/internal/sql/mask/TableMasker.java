package io.logwake.internal.sql.mask;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.SchemaLookup;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Masks one table of a FROM clause, with its alias: a source, a view, a CTE or a query. */
record TableMasker(QueryMasker queries, NameScope scope) {
  private static final Set<String> WITH_COLUMNS_CLAUSE =
      Set.of("XMLTABLE", "JSON_TABLE", "GRAPH_TABLE");

  /** A {@code lateral} table may read those before it, which the scope then has. */
  MaskedFrom mask(TokenSpan span, boolean lateral) throws SQLException {
    if (span.get(0).is("(")) {
      return derived(queries.query(span.inside(0), scope), span.skip(span.after(0)), lateral);
    }
    if (span.get(0).is("VALUES") && span.has(Trait.BARE_VALUES)) {
      int end = span.after(span.get(1).is("ROW") ? 2 : 1);
      return derived(queries.query(span.slice(0, end), scope), span.skip(end), false);
    }
    int length = span.nameLength(0);
    if (!span.get(0).isIdentifier()) {
      throw span.unsupported(0, "VALUES of several rows without brackets around it");
    }
    if (span.get(0).is("ONLY")
        || span.get(length).is("TABLE")
        || span.get(1).is("FROM")
        || (span.get(0).in(WITH_COLUMNS_CLAUSE) && span.get(1).is("("))) {
      throw span.unsupported(0, span.get(0).upper() + " in FROM");
    }
    if (span.get(length).is("(")) {
      return new FunctionMasker(queries, scope).function(span, lateral);
    }

    if (!span.all("TABLESAMPLE").isEmpty()) {
      throw span.unsupported(span.all("TABLESAMPLE").get(0), "TABLESAMPLE");
    }
    TokenSpan name = span.slice(0, length);
    name.cover();
    // t * is t with the tables that inherit from it, as t alone is.
    TableAlias alias = TableAlias.of(span.skip(length).without("*"));
    MaskedQuery cte = length == 1 ? scope.ctes().get(span.key(0)) : null;
    return cte == null ? stored(name, alias) : common(cte, name, alias);
  }

  private MaskedFrom common(MaskedQuery cte, TokenSpan name, TableAlias alias) throws SQLException {
    if (cte.equals(MaskedQuery.AHEAD)) {
      throw name.unsupported(0, "reading a CTE before its definition");
    }
    if (name.has(Trait.TABLES_HIDE_CTES) && isRelation(name.name(0))) {
      throw name.unsupported(
          0, "a CTE with the name of a table, which the database reads in its place,");
    }
    return aliased(cte, name.key(0), alias, List.of(), false);
  }

  private boolean isRelation(Name name) throws SQLException {
    try {
      queries.lookup().relation(name);
      return true;
    } catch (SQLException e) {
      if (!SqlState.UNKNOWN_SOURCE.matches(e) && !SqlState.UNSUPPORTED.matches(e)) {
        throw e;
      }
      return SqlState.UNSUPPORTED.matches(e);
    }
  }

  private MaskedFrom stored(TokenSpan name, TableAlias alias) throws SQLException {
    SchemaLookup lookup = queries.lookup();
    Optional<SchemaLookup.Definition> view = lookup.definition(name.name(0));
    if (view.isPresent()) {
      return aliased(
          queries.view(view.get()), key(name, view.get().name()), alias, List.of(), false);
    }
    Relation relation;
    try {
      relation = lookup.relation(name.name(0));
    } catch (SQLException e) {
      if (SqlState.UNKNOWN_SOURCE.matches(e)
          && name.get(name.size() - 1).in(Set.of("DUAL", "SYSDUMMY1"))) {
        return new FromMasker(queries, scope).oneRow();
      }
      if (SqlState.UNKNOWN_SOURCE.matches(e)
          && lookup.dialect().isVolatile(name.get(0).upper(), false)) {
        throw name.unsupported(0, name.get(0).upper() + ", which is not deterministic,");
      }
      throw SqlState.UNSUPPORTED.matches(e)
          ? name.unsupported(0, String.valueOf(e.getMessage()))
          : e;
    }
    List<String> names = relation.columnNames().stream().map(lookup.naming()::key).toList();
    String table = queries.standIns().table(new Input.Scan(relation), names.size());
    return aliased(
        new MaskedQuery(table, names),
        key(name, relation.name()),
        alias,
        relation.columns(),
        false);
  }

  /** A stored table without an alias also answers to its name with its schema. */
  private String key(TokenSpan written, Name resolved) {
    return NameScope.qualified(
        written.key(written.size() - 1),
        queries.lookup().naming().key(String.valueOf(resolved.schema())));
  }

  /** A bracketed join with an alias, which hides its tables as a query would. */
  MaskedFrom join(MaskedFrom joined, TokenSpan span) throws SQLException {
    MaskedQuery rows = new SelectMasker(queries, scope).all(joined, OrderAndLimit.none(span));
    return derived(rows, span.skip(span.after(0)), false);
  }

  private MaskedFrom derived(MaskedQuery query, TokenSpan after, boolean lateral) {
    return aliased(query.bracketed(), "", TableAlias.of(after), List.of(), lateral);
  }

  /** {@code key} is the table's own name, for where it has no alias. */
  private MaskedFrom aliased(
      MaskedQuery table,
      String key,
      TableAlias given,
      List<Relation.Attribute> stored,
      boolean lateral) {
    String written = requireNonNullElse(given.name(), key);
    String alias = queries.standIns().alias(written);
    TokenSpan list = given.columns();
    MaskedQuery named = table.renamed(list.takeKeys());
    List<String> columns = named.distinctColumns();
    boolean whole = list.has(Trait.WHOLE_ROWS) && WholeRowMasker.mayBeUsed(list, alias);
    MaskedQuery marked = whole ? WholeRowMasker.marked(named, queries.standIns()) : named;
    MaskedFrom from =
        MaskedFrom.of(
            lateral ? marked.wrapped(sql -> "LATERAL " + sql) : marked,
            alias,
            IntStream.range(0, columns.size())
                .filter(i -> stored.isEmpty() || stored.get(i).visible())
                .mapToObj(columns::get)
                .toList(),
            stored.stream().map(column -> column.type().name()).toList());
    return whole ? from.withRow(WholeRowMasker.of(alias, named)) : from;
  }
}
