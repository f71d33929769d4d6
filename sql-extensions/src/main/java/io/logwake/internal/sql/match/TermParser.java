package io.logwake.internal.sql.match;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.match.MatchCatalog.Call;
import io.logwake.internal.sql.match.Term.Kind;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads expressions, with their columns resolved in one scope. */
record TermParser(BlockParser blocks, TokenCursor tokens, Scope scope) {
  private static final Set<String> KEYWORDS =
      Token.words(
          "AND OR NOT IS IN BETWEEN LIKE ILIKE ESCAPE EXISTS ANY ALL SOME WHEN THEN ELSE FROM FOR AS DISTINCT ORDER PARTITION BY WHERE ASC DESC ARRAY ISNULL NOTNULL");

  private static final List<String[]> PHRASES =
      Stream.of(
              "IS DISTINCT FROM",
              "IS NOT DISTINCT FROM",
              "AT TIME ZONE",
              "NULLS FIRST",
              "NULLS LAST")
          .map(phrase -> phrase.split(" ", -1))
          .toList();

  /** A bracket after one of these is a list, even of one value. */
  private static final Set<String> BEFORE_LISTS = Token.words("IN ANY ALL SOME");

  private static final Set<String> TYPED_LITERALS =
      Token.words("DATE TIME TIMESTAMP TIMESTAMPTZ INTERVAL");
  private static final Set<String> TYPE_WORDS =
      Token.words("WITH WITHOUT TIME ZONE PRECISION VARYING");
  private static final Set<String> UNITS = Token.words("YEAR MONTH DAY HOUR MINUTE SECOND TO");

  /** The values and words up to a closing bracket, the end, or where {@code stop} holds. */
  List<Term> row(BooleanSupplier stop) throws SQLException {
    List<Term> row = new ArrayList<>();
    while (!tokens.atEnd() && !tokens.peek().closes() && !stop.getAsBoolean()) {
      Term last = row.isEmpty() ? null : row.get(row.size() - 1);
      if (tokens.accept("::")) {
        if (last == null
            || !last.isValue()
            || last.text().equals("[")
            || (row.size() > 1 && row.get(row.size() - 2).is("."))) {
          throw new Mismatch("a cast follows a field or an element");
        }
        row.set(row.size() - 1, cast(last));
      } else {
        int start = tokens.peek().start();
        row.add(next(last).at(start, tokens.peek(-1).end()));
      }
    }
    return row;
  }

  private Term next(@Nullable Term last) throws SQLException {
    Token token = tokens.peek();
    if (last != null && (last.is("AS") || last.is("."))) {
      return last.is("AS") ? word(type()) : leaf(Kind.UNKNOWN, spelled(tokens.take()));
    }
    if (token.is("(") || token.is("[")) {
      Term list = list(-1);
      boolean plain =
          list.kind() == Kind.LIST
              && token.is("(")
              && list.parts().size() == 1
              && (last == null || !last.isIn(BEFORE_LISTS));
      return plain ? list.parts().get(0) : list;
    }
    if (tokens.accept("CASE")) {
      List<Term> parts = Precedence.list(row(() -> tokens.sees("END")));
      tokens.expect("END");
      return Term.of(Kind.LIST, "CASE", parts.isEmpty() ? List.of(word("")) : parts);
    }
    return switch (token.kind()) {
      case STRING, NUMBER -> leaf(Kind.LITERAL, tokens.take().text());
      case PARAMETER -> blocks.parameter();
      case WORD, QUOTED -> named();
      default -> symbol();
    };
  }

  private Term symbol() throws Mismatch {
    Token token = tokens.take();
    if (token.kind() != Token.Kind.SYMBOL
        || token.is("{")
        || token.is("@")
        || token.text().startsWith("$")
        || token.text().contains("?")) {
      throw new Mismatch("it has a variable, a JDBC escape, or an operator with a question mark");
    }
    return word(token.is("!=") ? "<>" : token.text());
  }

  private Term named() throws SQLException {
    Token first = tokens.peek();
    for (String[] phrase : PHRASES) {
      if (tokens.accept(phrase)) {
        return word(String.join(" ", phrase));
      }
    }
    if (first.in(KEYWORDS)) {
      return word(tokens.take().upper());
    }
    if (first.in(Set.of("NULL", "TRUE", "FALSE"))) {
      return leaf(Kind.LITERAL, tokens.take().upper());
    }
    if (first.in(TYPED_LITERALS) && startsLiteral()) {
      return typedLiteral();
    }
    List<String> path = path();
    boolean lone = path.size() == 1 && first.kind() == Token.Kind.WORD;
    if (tokens.sees("(")) {
      Name name =
          new Name(path.size() > 1 ? path.get(path.size() - 2) : null, path.get(path.size() - 1));
      return call(lone ? first.upper() : name.sql(), blocks.catalog.function(name));
    }
    Optional<Call> builtIn = lone ? blocks.catalog.builtIn(first.upper(), false) : Optional.empty();
    if (builtIn.isPresent()) {
      return new Term(Kind.CALL, first.upper(), List.of(), builtIn.get(), null, null, 0, 0);
    }
    return scope
        .column(path)
        .map(column -> Term.of(column, 0, 0))
        .orElse(leaf(Kind.UNKNOWN, spelled(first)));
  }

  /** Identifiers with dots between them. A dot before a {@code *} is left. */
  List<String> path() throws SQLException {
    List<String> path = new ArrayList<>(List.of(tokens.identifier("a name")));
    while (tokens.sees(".") && tokens.peek(1).isIdentifier()) {
      tokens.take();
      path.add(tokens.identifier("a name"));
    }
    return path;
  }

  private boolean startsLiteral() {
    int ahead = 1;
    while (tokens.peek(ahead).in(TYPE_WORDS)) {
      ahead++;
    }
    return tokens.peek(ahead).kind() == Token.Kind.STRING;
  }

  private Term typedLiteral() {
    boolean interval = tokens.sees("INTERVAL");
    StringJoiner text = new StringJoiner(" ");
    while (tokens.peek().kind() != Token.Kind.STRING) {
      text.add(tokens.take().upper());
    }
    text.add(tokens.take().text());
    while (interval && tokens.peek().in(UNITS)) {
      text.add(tokens.take().upper());
    }
    return leaf(Kind.LITERAL, text.toString());
  }

  private Term call(String name, Call kind) throws SQLException {
    int word =
        IntStream.range(0, 2)
            .filter(i -> blocks.catalog.lookup().dialect().takesWord(name, i))
            .findFirst()
            .orElse(-1);
    List<Term> parts = new ArrayList<>(List.of(list(word)));
    Call whole = kind;
    while (true) {
      if (tokens.sees("FILTER", "(")
          || tokens.sees("WITHIN", "GROUP", "(")
          || tokens.sees("OVER", "(")) {
        whole = tokens.sees("OVER") ? Call.WINDOW : whole;
        while (!tokens.sees("(")) {
          parts.add(word(tokens.take().upper()));
        }
        parts.add(list(-1));
      } else if (tokens.peek().in(Set.of("OVER", "RESPECT", "IGNORE"))) {
        throw new Mismatch("it has a named window, or a window function with an option");
      } else {
        return new Term(Kind.CALL, name, parts, whole, null, null, 0, 0);
      }
    }
  }

  /** What a bracket encloses. Argument number {@code word}, if there is one, is no column. */
  private Term list(int word) throws SQLException {
    Token open = tokens.take();
    Term list;
    if (tokens.sees("SELECT") || tokens.sees("WITH")) {
      list =
          new Term(Kind.QUERY, "", List.of(), null, null, blocks.query(scope.inner(false)), 0, 0);
    } else {
      List<Term> row = new ArrayList<>();
      if (word == 1) {
        row.addAll(row(() -> tokens.sees(",")));
        row.addAll(tokens.accept(",") ? List.of(word(",")) : List.of());
      }
      if (word >= 0 && tokens.peek().kind() == Token.Kind.WORD) {
        row.add(word(type()));
      }
      row.addAll(row(() -> false));
      list = new Term(Kind.LIST, open.text(), Precedence.list(row), null, null, null, 0, 0);
    }
    tokens.expect(open.is("(") ? ")" : "]");
    return list.at(open.start(), tokens.peek(-1).end());
  }

  private Term cast(Term value) throws SQLException {
    Term type = word(type());
    Term arguments =
        new Term(Kind.LIST, "(", List.of(value, word("AS"), type), null, null, null, 0, 0);
    return new Term(
        Kind.CALL,
        "CAST",
        List.of(arguments),
        Call.ARGUMENTS,
        null,
        null,
        value.start(),
        type.end());
  }

  private String type() throws SQLException {
    int from = tokens.index();
    boolean interval = tokens.sees("INTERVAL");
    path();
    while (tokens.peek().opens()
        || tokens.peek().in(TYPE_WORDS)
        || (interval && tokens.peek().in(UNITS))) {
      if (tokens.peek().opens()) {
        tokens.skipBrackets();
      } else {
        tokens.take();
      }
    }
    return IntStream.range(from, tokens.index())
        .mapToObj(i -> spelled(tokens.get(i)))
        .collect(joining(" "));
  }

  /** Folded as the database would fold it. */
  private String spelled(Token token) {
    return token.kind() == Token.Kind.WORD && token.text().chars().allMatch(c -> c < 128)
        ? token.upper()
        : token.text();
  }

  private Term word(String text) {
    return leaf(Kind.WORD, text);
  }

  private Term leaf(Kind kind, String text) {
    return Term.leaf(kind, text, tokens.peek(-1).start(), tokens.peek(-1).end());
  }
}
