package io.logwake.internal.sql.match;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Reads a FROM clause into a scope's sources. Inner joins leave only their conditions. */
record FromParser(BlockParser blocks, TokenCursor tokens, Scope scope) {
  private static final Set<String> JOINS = Token.words("JOIN INNER LEFT RIGHT FULL CROSS NATURAL");

  /** Returns the conditions of its inner joins. */
  List<Term> read() throws SQLException {
    List<Term> conditions = new ArrayList<>();
    do {
      conditions.addAll(chain());
    } while (tokens.accept(","));
    return conditions;
  }

  /** Tables with JOIN between them. Their order counts only if one is a RIGHT or a FULL join. */
  private List<Term> chain() throws SQLException {
    int first = scope.sources.size();
    List<Term> conditions = item();
    boolean ordered = false;
    while (tokens.peek().in(JOINS)) {
      String join = tokens.peek().in(Set.of("LEFT", "RIGHT", "FULL")) ? tokens.take().upper() : "";
      if (!tokens.accept("OUTER") && !tokens.accept("INNER")) {
        tokens.accept("CROSS");
      }
      tokens.expect("JOIN");
      int place = scope.sources.size();
      if (!item().isEmpty() || scope.sources.size() != place + 1) {
        throw new Mismatch("it has a join in brackets after another");
      }
      Source source = scope.sources.get(place);
      source.join = join;
      ordered |= join.equals("RIGHT") || join.equals("FULL");
      source.on =
          tokens.accept("USING")
              ? using(first, source)
              : tokens.accept("ON") ? on(first) : List.of();
    }
    List<Source> chain = scope.sources.subList(first, scope.sources.size());
    if (ordered
        && (!conditions.isEmpty() || chain.stream().anyMatch(source -> !source.merged.isEmpty()))) {
      throw new Mismatch("it has a RIGHT or FULL join with USING or brackets");
    }
    for (int i = 0; i < chain.size(); i++) {
      Source source = chain.get(i);
      if (ordered) {
        source.join += " " + first + " " + i;
      } else if (source.isInner()) {
        conditions.addAll(source.on);
        source.on = List.of();
      }
    }
    return conditions;
  }

  private List<Term> on(int first) throws SQLException {
    Term condition =
        Precedence.expression(
            new TermParser(blocks, tokens, scope)
                .row(
                    () ->
                        tokens.sees(",")
                            || (tokens.peek().in(JOINS) && !tokens.peek(1).is("("))
                            || blocks.endsClause()));
    List<Source> unseen = scope.sources.subList(0, first);
    if (condition
        .deep()
        .anyMatch(
            term ->
                (term.column() != null && unseen.contains(term.column().source()))
                    || term.text().equals("ON"))) {
      throw new Mismatch("an ON names a table outside its join");
    }
    return condition.conjuncts();
  }

  private List<Term> using(int first, Source right) throws SQLException {
    Scope before = scope.inner(true);
    before.sources.addAll(scope.sources.subList(first, scope.sources.size() - 1));
    Scope after = scope.inner(true);
    after.sources.add(right);
    List<Term> conditions = new ArrayList<>();
    for (String name : blocks.names()) {
      Optional<Source.Column> one = before.column(List.of(name));
      Optional<Source.Column> other = after.column(List.of(name));
      if (one.isEmpty()
          || other.isEmpty()
          || one.get().field().type() == null
          || !Objects.equals(one.get().field().type(), other.get().field().type())) {
        throw new Mismatch("USING joins columns of different types");
      }
      conditions.add(
          Precedence.comparison(Term.of(one.get(), 0, 0), "=", Term.of(other.get(), 0, 0)));
      right.merged.add(other.get().index());
    }
    return conditions;
  }

  private List<Term> item() throws SQLException {
    if (tokens.sees("(") && !blocks.opensQuery(tokens.index())) {
      tokens.take();
      List<Term> conditions = chain();
      tokens.expect(")");
      return conditions;
    }
    Source source;
    if (tokens.accept("(")) {
      source = BlockParser.derived(blocks.query(scope.inner(true)));
      tokens.expect(")");
    } else {
      source = named();
    }
    boolean aliased =
        tokens.accept("AS")
            || (tokens.peek().isIdentifier()
                && !tokens.peek().in(JOINS)
                && !tokens.sees("ON")
                && !tokens.sees("USING")
                && !blocks.endsClause());
    String alias = aliased ? tokens.identifier("an alias") : source.alias;
    scope.sources.add(
        BlockParser.renamed(
            source, alias, aliased && tokens.sees("(") ? blocks.names() : List.of()));
    return new ArrayList<>();
  }

  private Source named() throws SQLException {
    int start = tokens.peek().start();
    Name name = tokens.name("a table");
    Optional<Source> common =
        name.schema() == null ? scope.commonTable(name.name()) : Optional.empty();
    return common.isPresent()
        ? common.get()
        : new Source(blocks.table(name, start), null, name.name());
  }
}
