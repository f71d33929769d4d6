package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.List;

/** Collects text in a normal spelling, so that equal expressions give equal terms. */
final class Text {
  private final List<String> pieces = new ArrayList<>();
  private final List<Term> arguments = new ArrayList<>();
  private final StringBuilder piece = new StringBuilder();
  private boolean spaceDue;

  Text add(Span span, int offset) {
    Token token = span.get(offset);
    Token previous = span.get(offset - 1);
    // An operator such as ~* is lexed as two symbols, which must stay together.
    if (token.kind() == Token.Kind.SYMBOL
        && previous.kind() == Token.Kind.SYMBOL
        && !previous.closes()
        && previous.end() == token.start()) {
      spaceDue = false;
    }
    boolean word = token.kind() == Token.Kind.WORD;
    return add(word ? span.tokens().naming().fold(token.text()) : token.text());
  }

  Text addAll(Span span) {
    for (int i = 0; i < span.size(); i++) {
      add(span, i);
    }
    return this;
  }

  Text add(String text) {
    boolean tight = text.equals("(") || text.equals(")") || text.equals(",");
    piece.append(spaceDue && !tight ? " " : "").append(text);
    spaceDue = !text.equals("(");
    return this;
  }

  Text add(Term term) {
    pieces.add(piece.append(spaceDue ? " " : "").toString());
    piece.setLength(0);
    arguments.add(term);
    spaceDue = true;
    return this;
  }

  List<String> pieces() {
    List<String> all = new ArrayList<>(pieces);
    all.add(piece.toString());
    return List.copyOf(all);
  }

  List<Term> arguments() {
    return List.copyOf(arguments);
  }

  Term build() {
    return pieces().equals(List.of("", ""))
        ? arguments.get(0)
        : new Term.Call(new StandIn.Text(pieces()), arguments());
  }
}
