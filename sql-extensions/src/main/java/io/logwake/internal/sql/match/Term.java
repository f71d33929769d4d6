package io.logwake.internal.sql.match;

import io.logwake.internal.sql.plan.ColumnType;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An expression, or a piece of one, parsed only as far as both databases agree on its structure.
 *
 * @param text a word, an operator or a function's name in upper case, a literal as it is written,
 *     or a parameter's number
 * @param call null unless it is a call
 * @param start the offset of its text in the statement
 */
record Term(
    Kind kind,
    String text,
    List<Term> parts,
    MatchCatalog.@Nullable Call call,
    Source.@Nullable Column column,
    @Nullable QueryBlock query,
    int start,
    int end) {
  enum Kind {
    /** A keyword, a symbol or a type. */
    WORD,
    /** An identifier that is neither a known keyword nor a column. */
    UNKNOWN,
    LITERAL,
    PARAMETER,
    COLUMN,
    QUERY,
    /** Its first part, if it has any, is the list of its arguments. */
    CALL,
    /**
     * Parts between brackets, or between CASE and END, which is no value by itself unless it is
     * that.
     */
    LIST,
    /**
     * Parts that together are one value. The text names the level of their operators, if that is
     * known.
     */
    OPERATION,
    AND,
    OR,
    /** Two parts, which are exchanged if that turns a {@code >} into a {@code <}. */
    COMPARISON
  }

  static Term leaf(Kind kind, String text, int start, int end) {
    return new Term(kind, text, List.of(), null, null, null, start, end);
  }

  static Term of(Source.Column column, int start, int end) {
    return new Term(Kind.COLUMN, "", List.of(), null, column, null, start, end);
  }

  static Term of(Kind kind, String text, List<Term> parts) {
    return new Term(
        kind,
        text,
        parts,
        null,
        null,
        null,
        parts.stream().mapToInt(Term::start).min().orElseThrow(),
        parts.stream().mapToInt(Term::end).max().orElseThrow());
  }

  Term at(int from, int to) {
    return new Term(kind, text, parts, call, column, query, from, to);
  }

  boolean is(String word) {
    return kind == Kind.WORD && text.equals(word);
  }

  boolean isIn(Set<String> words) {
    return kind == Kind.WORD && words.contains(text);
  }

  boolean isValue() {
    return kind != Kind.WORD && kind != Kind.UNKNOWN;
  }

  boolean isAggregate() {
    return call == MatchCatalog.Call.GROUP;
  }

  List<Term> arguments() {
    return parts.isEmpty() ? List.of() : parts.get(0).parts;
  }

  /** Itself and all within it, but nothing within a subquery. */
  Stream<Term> all() {
    return Stream.concat(Stream.of(this), parts.stream().flatMap(Term::all));
  }

  /** The same, and all within its subqueries. */
  Stream<Term> deep() {
    return all().flatMap(term -> term.query == null ? Stream.of(term) : term.query.deep());
  }

  boolean has(Predicate<Term> test) {
    if (test.test(this)) {
      return true;
    }
    for (Term part : parts) {
      if (part.has(test)) {
        return true;
      }
    }
    return false;
  }

  /** A subquery may hold one of the enclosing query's. */
  boolean mayAggregate() {
    return has(term -> term.isAggregate() || term.kind == Kind.QUERY);
  }

  boolean readsRows() {
    return has(
        term ->
            term.column != null
                || term.query != null
                || term.isAggregate()
                || term.call == MatchCatalog.Call.WINDOW);
  }

  @Nullable ColumnType type() {
    return column == null ? null : column.field().type();
  }

  /** The conditions that it joins with AND. */
  List<Term> conjuncts() {
    return kind == Kind.AND ? parts : List.of(this);
  }
}
