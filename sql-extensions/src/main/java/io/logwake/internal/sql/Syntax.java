package io.logwake.internal.sql;

import io.logwake.internal.sql.syntax.Lexer;
import io.logwake.internal.sql.syntax.Token;

/** The lexical rules of a database's SQL, as its JDBC driver takes it. */
public enum Syntax {
  H2,
  POSTGRES,
  /** PostgreSQL with {@code standard_conforming_strings} off. */
  POSTGRES_WITH_BACKSLASHES;

  public boolean isPostgres() {
    return this != H2;
  }

  /** A string literal that means {@code text} whatever the session's settings. */
  public String literal(String text) {
    return isPostgres() && text.contains("\\")
        ? "E" + Name.literal(text.replace("\\", "\\\\"))
        : Name.literal(text);
  }

  /** Text to be stored, whose strings mean the same whatever a later session's settings. */
  public String portable(String sql) {
    StringBuilder result = new StringBuilder();
    int copied = 0;
    boolean continues = false;
    for (Lexer lexer = new Lexer(sql, this); isPostgres() && lexer.next(); ) {
      String text = lexer.text();
      boolean string = lexer.kind() == Token.Kind.STRING;
      if (string && !continues && text.startsWith("'") && text.contains("\\")) {
        result.append(sql, copied, lexer.start()).append(" E");
        result.append(this == POSTGRES ? text.replace("\\", "\\\\") : text);
        copied = lexer.end();
      }
      continues = string || lexer.is("UESCAPE");
    }
    return result.append(sql, copied, sql.length()).toString();
  }

  /** Text that has no parameters, with each {@code ?} of an operator doubled as pgjdbc wants it. */
  public String escape(String sql) {
    return isPostgres() ? replace(sql, Token.Kind.PARAMETER, "?", "??") : sql;
  }

  /** Text as the server takes it, for where it does not pass through the JDBC driver's parser. */
  public String unescape(String sql) {
    return isPostgres() ? replace(sql, Token.Kind.SYMBOL, "??", "?") : sql;
  }

  private String replace(String sql, Token.Kind kind, String from, String to) {
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (Lexer lexer = new Lexer(sql, this); lexer.next(); ) {
      if (lexer.kind() == kind) {
        result.append(sql, copied, lexer.start()).append(lexer.text().replace(from, to));
        copied = lexer.end();
      }
    }
    return result.append(sql, copied, sql.length()).toString();
  }
}
