package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.syntax.Token;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An expression of a select list, and the {@link Naming#key key} of its alias if it has one. */
record SelectItem(Span expression, @Nullable String alias) {
  /** Keywords that can end an expression, as MONTH does in {@code d + n MONTH}. */
  private static final Set<String> NEVER_ALIAS =
      Set.of(
          "END", "NULL", "TRUE", "FALSE", "UNKNOWN", "ARRAY", "UNIQUE", "YEAR", "MONTH", "DAY",
          "HOUR", "MINUTE", "SECOND", "ISNULL", "NOTNULL");

  private static final Set<String> OPERATORS =
      Set.of(
          "NOT", "AND", "OR", "LIKE", "ILIKE", "REGEXP", "ESCAPE", "FROM", "IS", "OVER", "COLLATE",
          "TO");

  /** Pairs of words that can end an expression. */
  private static final Set<String> ENDINGS =
      Set.of(
          "DOUBLE PRECISION",
          "CHARACTER VARYING",
          "CHAR VARYING",
          "BINARY VARYING",
          "BIT VARYING",
          "LARGE OBJECT",
          "NCHAR VARYING",
          "NATIONAL CHAR",
          "NATIONAL CHARACTER",
          "LONG RAW",
          "TIME ZONE",
          "AT LOCAL",
          "FORMAT JSON",
          "JSON VALUE",
          "JSON OBJECT",
          "JSON SCALAR",
          "UNIQUE KEYS");

  static SelectItem of(Span item) {
    int last = item.size() - 1;
    if (item.get(last - 1).is("AS")) {
      return new SelectItem(item.slice(0, last - 1).bare(), item.key(last));
    }
    return last > 0 && isAlias(item, last)
        ? new SelectItem(item.slice(0, last).bare(), item.key(last))
        : new SelectItem(item.bare(), null);
  }

  private static boolean isAlias(Span item, int last) {
    Token word = item.get(last);
    Token previous = item.get(last - 1);
    if (!word.isIdentifier() || word.in(NEVER_ALIAS)) {
      return false;
    }
    if (previous.kind() == Token.Kind.SYMBOL && !previous.closes()) {
      return false;
    }
    boolean previousIsColumn = last == 1 || item.get(last - 2).is(".");
    if (previous.in(OPERATORS)) {
      return false;
    }
    if (previous.is("ZONE") && item.get(last - 3).is("AT")) {
      return false;
    }
    return previousIsColumn || !ENDINGS.contains(previous.upper() + " " + word.upper());
  }

  boolean isStar() {
    return expression.get(expression.size() - 1).is("*");
  }

  /** The name by which an enclosing query can refer to this item. */
  Optional<String> name() {
    int size = expression.size();
    if (alias == null && expression.get(0).isIdentifier() && expression.nameLength(0) == size) {
      return Optional.of(expression.key(size - 1));
    }
    return alias == null && expression.tokens().naming().syntax().isPostgres()
        ? impliedName(expression)
        : Optional.ofNullable(alias);
  }

  /** PostgreSQL names a column after its function, or after what it casts. */
  private static Optional<String> impliedName(Span written) {
    Span span = written.bare();
    if (span.get(0).is("CAST") && span.skip(1).isBracketed()) {
      Span inside = span.inside(1);
      return impliedName(inside.slice(0, inside.find(i -> inside.get(i).is("AS"))));
    }
    if (!span.get(0).isIdentifier()) {
      return Optional.empty();
    }
    int length = span.nameLength(0);
    int end = span.get(length).is("(") ? AggregateMasker.end(span, span.after(length)) : length;
    boolean cast =
        span.get(end).is("::")
            && span.find(
                    i ->
                        i > end
                            && span.get(i).kind() == Token.Kind.SYMBOL
                            && !span.get(i).opens()
                            && !span.get(i).is("::"))
                == span.size();
    return end == span.size() || cast ? Optional.of(span.key(length - 1)) : Optional.empty();
  }
}
