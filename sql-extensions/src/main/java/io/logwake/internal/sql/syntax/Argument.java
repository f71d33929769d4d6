package io.logwake.internal.sql.syntax;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A value in a Logwake statement or call that is known no later than at execution. */
public sealed interface Argument {
  /** A {@link Long}, a {@link String}, or null. */
  record Literal(@Nullable Object value) implements Argument {}

  /** A parameter, by its number in the whole string. */
  record Parameter(int number) implements Argument {}

  /** Reads a parameter or a literal, within any cast that a query builder has put around it. */
  static Argument parse(Tokens tokens, Part part, String what) throws SQLException {
    boolean cast = tokens.accept("CAST", "(");
    Argument value = bare(tokens, part, what);
    if (cast) {
      tokens.expect("AS");
      tokens.skipUntil(() -> false);
      tokens.expect(")");
    } else if (tokens.accept("::")) {
      tokens.identifier("a type");
    }
    return value;
  }

  /** A name reads as the string that would denote it. */
  private static Argument bare(Tokens tokens, Part part, String what) throws SQLException {
    Token token = tokens.peek();
    if (token.kind() == Token.Kind.PARAMETER) {
      return new Parameter(requireNonNull(part.parameters().get(tokens.take().start())));
    }
    if (token.kind() == Token.Kind.STRING) {
      return new Literal(tokens.take().content());
    }
    if (tokens.accept("NULL")) {
      return new Literal(null);
    }
    if (token.isIdentifier()) {
      return new Literal(tokens.take().text());
    }
    return new Literal(tokens.accept("-") ? -tokens.count(what) : tokens.count(what));
  }
}
