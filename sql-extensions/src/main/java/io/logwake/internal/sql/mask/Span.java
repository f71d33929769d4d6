package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.plan.Position;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/** The tokens from {@code from} up to, but without, {@code to}. */
record Span(Tokens tokens, int from, int to) {
  private static final Set<String> QUERY = Set.of("SELECT", "WITH", "VALUES", "TABLE");

  private static final Set<String> CASE = Set.of("CASE");
  private static final Set<String> END = Set.of("END");

  static Span of(String sql, Naming naming) throws SQLException {
    Tokens tokens = new Tokens(sql, naming);
    tokens.skipUntil(() -> tokens.sees(";"));
    return new Span(tokens, 0, tokens.index());
  }

  int size() {
    return to - from;
  }

  /** The token at an offset from the start; an END token outside the span. */
  Token get(int offset) {
    return tokens.get(offset >= 0 && offset < size() ? from + offset : -1);
  }

  Span slice(int start, int end) {
    return new Span(tokens, from + start, from + end);
  }

  Span skip(int count) {
    return slice(count, size());
  }

  /** The offset of the bracket or END that closes what opens at {@code offset}. */
  int partner(int offset) {
    boolean isCase = isKeyword(offset, CASE);
    int depth = 0;
    for (int i = offset; i < size(); i++) {
      Token token = get(i);
      if (isCase) {
        depth += isKeyword(i, CASE) ? 1 : isKeyword(i, END) ? -1 : 0;
      } else {
        depth += token.opens() ? 1 : token.closes() ? -1 : 0;
      }
      if (depth == 0) {
        return i;
      }
    }
    return size();
  }

  /** The offset after the token at {@code offset}, or after its partner if it opens a bracket. */
  int after(int offset) {
    return (get(offset).opens() ? partner(offset) : offset) + 1;
  }

  /** Whether the token is one of the words, and not a name that PostgreSQL lets be spelled so. */
  boolean isKeyword(int offset, Set<String> words) {
    return get(offset).in(words) && !get(offset - 1).is(".") && !get(offset - 1).is("AS");
  }

  /** The outermost offsets of a keyword or symbol. */
  List<Integer> all(String word) {
    return outermost().stream().filter(i -> isKeyword(i, Set.of(word))).toList();
  }

  /** The keys of a list of names. */
  List<String> keys() {
    return items().stream().map(item -> item.key(0)).toList();
  }

  /** The offsets of the tokens that are outside all brackets and CASE expressions. */
  List<Integer> outermost() {
    List<Integer> offsets = new ArrayList<>();
    for (int i = 0; i < size(); i = get(i).opens() || isKeyword(i, CASE) ? partner(i) + 1 : i + 1) {
      offsets.add(i);
    }
    return offsets;
  }

  /** The first outermost offset that {@code test} accepts, or the size. */
  int find(IntPredicate test) {
    return outermost().stream().filter(test::test).findFirst().orElse(size());
  }

  /** The pieces between the given offsets. */
  List<Span> splitAt(List<Integer> separators) {
    List<Span> pieces = new ArrayList<>();
    int start = 0;
    for (int separator : separators) {
      pieces.add(slice(start, separator));
      start = separator + 1;
    }
    pieces.add(skip(start));
    return pieces;
  }

  /** The items of a comma-separated list. */
  List<Span> items() {
    return size() == 0
        ? List.of()
        : splitAt(outermost().stream().filter(i -> get(i).is(",")).toList());
  }

  /** What is between the bracket at {@code offset} and its partner. */
  Span inside(int offset) {
    return slice(offset + 1, partner(offset));
  }

  boolean isBracketed() {
    return get(0).is("(") && partner(0) == size() - 1;
  }

  /** This expression without the brackets that merely surround it. */
  Span bare() {
    return isBracketed() && inside(0).items().size() == 1 && !inside(0).isQuery()
        ? inside(0).bare()
        : this;
  }

  boolean isQuery() {
    if (!get(0).is("(")) {
      // H2 has a function named TABLE.
      return get(0).in(QUERY) && !(get(0).is("TABLE") && get(1).is("("));
    }
    return inside(0).isQuery() && (isBracketed() || get(partner(0) + 1).in(ChangesCall.AFTER_FROM));
  }

  /** The number of tokens in the dotted name that starts at {@code offset}. */
  int nameLength(int offset) {
    int length = 1;
    while (get(offset + length).is(".") && get(offset + length + 1).isIdentifier()) {
      length += 2;
    }
    return length;
  }

  /** The last two parts of the dotted name that starts at {@code offset}. */
  Name name(int offset) {
    int last = offset + nameLength(offset) - 1;
    Naming naming = tokens.naming();
    return new Name(
        last > offset ? get(last - 2).identifier(naming) : null, get(last).identifier(naming));
  }

  /** The {@link Naming#key key} of the identifier at {@code offset}. */
  String key(int offset) {
    return tokens.naming().key(get(offset).identifier(tokens.naming()));
  }

  Position position(int offset) {
    return new Position(tokens.where(tokens.get(from + offset)));
  }

  /** Refuses the construct at {@code offset}. */
  SQLException unsupported(int offset, String construct) {
    return position(offset).unsupported(construct);
  }
}
