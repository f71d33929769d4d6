package io.logwake.internal.sql.match;

import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Reads the expressions of GROUP BY, HAVING and ORDER BY, in which a name or a number may stand for
 * an item. The databases differ in where it does, so a name that could mean two things is refused.
 */
record ItemReferences(BlockParser blocks, List<QueryBlock.Item> items, TermParser terms) {
  private static final Set<String> DIRECTIONS = Token.words(", ASC DESC NULLS");

  Term sortKey() throws SQLException {
    return item(true, true);
  }

  Term group() throws SQLException {
    return item(false, blocks.catalog.lookup().dialect().groupsByOrdinal());
  }

  Term condition() throws SQLException {
    return expression();
  }

  private Term item(boolean prefersItem, boolean counts) throws SQLException {
    TokenCursor tokens = blocks.tokens;
    Token token = tokens.take();
    boolean lone = ends();
    if (lone
        && counts
        && token.text().matches("[1-9]\\d{0,3}")
        && Integer.parseInt(token.text()) <= items.size()) {
      return items.get(Integer.parseInt(token.text()) - 1).value();
    }
    if (lone && token.isIdentifier() && blocks.catalog.builtIn(token.upper(), false).isEmpty()) {
      String name = token.identifier(blocks.catalog.naming());
      List<Term> named = named(name);
      if (named.size() == 1 && (prefersItem || terms.scope().column(List.of(name)).isEmpty())) {
        return named.get(0);
      }
    }
    tokens.moveTo(tokens.index() - 1);
    Term term = expression();
    if (!term.readsRows() && term.kind() != Term.Kind.OPERATION) {
      throw new Mismatch("it groups or sorts by a constant");
    }
    if (prefersItem
        && term.column() != null
        && !blocks.text.substring(term.start(), term.end()).contains(".")
        && mayBeImplied(term.column())) {
      throw ambiguous(term.column());
    }
    return term;
  }

  /** PostgreSQL names {@code CAST(x AS text)} after x. */
  private boolean mayBeImplied(Source.Column column) {
    return items.stream()
        .filter(item -> item.name().isEmpty())
        .map(QueryBlock.Item::value)
        .anyMatch(
            value ->
                value.text().equalsIgnoreCase(column.field().name())
                    || (!value.isAggregate()
                        && value.has(
                            term -> column.equals(term.column()) || term.query() != null)));
  }

  private Term expression() throws SQLException {
    Term whole = Precedence.expression(terms.row(this::ends));
    for (Term term : whole.all().toList()) {
      Source.Column column = term.column();
      if (column != null
          && !blocks.text.substring(term.start(), term.end()).contains(".")
          && named(column.field().name()).stream().anyMatch(item -> !column.equals(item.column()))
          && (whole.column() != null
              || blocks.catalog.lookup().dialect().has(Trait.ALIASES_IN_EXPRESSIONS))) {
        throw ambiguous(column);
      }
      if (term.kind() == Term.Kind.UNKNOWN && !named(term.text().replace("\"", "")).isEmpty()) {
        throw new Mismatch("an expression uses the alias " + term.text());
      }
    }
    return whole;
  }

  private List<Term> named(String name) {
    NamingRules naming = blocks.catalog.naming();
    return items.stream()
        .filter(item -> naming.same(item.name(), name))
        .map(QueryBlock.Item::value)
        .toList();
  }

  private boolean ends() {
    Token next = blocks.tokens.peek();
    return blocks.tokens.atEnd() || next.closes() || next.in(DIRECTIONS) || blocks.endsClause();
  }

  private static Mismatch ambiguous(Source.Column column) {
    return new Mismatch(
        "the name "
            + column.field().name()
            + " may mean a column or an item; put its table before it");
  }
}
