package io.logwake.internal.sql.match;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One SELECT, with its names resolved. Positions and aliases in its clauses have become the items'
 * expressions.
 *
 * @param limit the tokens of LIMIT, OFFSET and FETCH
 * @param from the text of its FROM clause
 */
record QueryBlock(
    List<Source> sources,
    List<Item> items,
    boolean distinct,
    List<Term> distinctOn,
    List<Term> where,
    List<Term> groups,
    List<Term> having,
    List<Sort> order,
    List<Term> limit,
    String from) {
  /** {@code name} is its alias or its column's, and empty if the database chooses one. */
  record Item(String name, Term value) {}

  /** {@code direction} is empty, or starts with a space. */
  record Sort(Term value, String direction) {}

  /** All of a source's columns. */
  static QueryBlock over(Source source) {
    List<Item> items =
        source.columns().stream()
            .map(column -> new Item(column.field().name(), Term.of(column, 0, 0)))
            .toList();
    return new QueryBlock(
        List.of(source),
        items,
        false,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        "");
  }

  QueryBlock sorted(List<Sort> sorts, List<Term> cut) {
    return new QueryBlock(
        sources, items, distinct, distinctOn, where, groups, having, sorts, cut, from);
  }

  List<Term> values() {
    return items.stream().map(Item::value).toList();
  }

  /** The expressions that are evaluated after grouping. */
  Stream<Term> results() {
    return Stream.of(values(), having, order.stream().map(Sort::value).toList(), distinctOn)
        .flatMap(List::stream);
  }

  boolean aggregates() {
    return !groups.isEmpty()
        || !having.isEmpty()
        || results().anyMatch(term -> term.has(Term::isAggregate));
  }

  boolean calls(MatchCatalog.Call kind) {
    return results().anyMatch(term -> term.has(part -> part.call() == kind));
  }

  boolean hasGroupingSets() {
    return groups.stream()
        .anyMatch(
            group ->
                group.has(
                    term -> Set.of("ROLLUP", "CUBE", "GROUPING", "SETS").contains(term.text())));
  }

  /** Every term, at any depth. */
  Stream<Term> deep() {
    return Stream.concat(
        Stream.of(
                results(),
                where.stream(),
                groups.stream(),
                limit.stream(),
                sources.stream().flatMap(source -> source.on.stream()))
            .flatMap(terms -> terms)
            .flatMap(Term::deep),
        sources.stream()
            .map(source -> source.query)
            .filter(Objects::nonNull)
            .flatMap(QueryBlock::deep));
  }
}
