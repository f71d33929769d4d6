package io.logwake.internal.sql.syntax;

import io.logwake.internal.sql.Naming;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * One statement of a string, with what a single pass of the lexer learns about it.
 *
 * @param text the statement, without leading comments and without its semicolon
 * @param verb its first token, in upper case
 * @param logwake whether it begins like one of Logwake's statements
 * @param mentionsChanges whether the word CHANGES stands before a bracket; see {@link ChangesCall}
 * @param nested whether it holds a query, a second table or a function call
 * @param firstParameter the number of its first {@code ?} in the whole string, from 1
 * @param lastParameter the highest parameter number up to its end, or 0
 */
public record Part(
    String text,
    String verb,
    boolean logwake,
    boolean mentionsChanges,
    boolean nested,
    int firstParameter,
    int lastParameter) {

  /** Splits {@code sql} at the semicolons that are outside strings, names and comments. */
  public static List<Part> split(String sql) {
    List<Part> parts = new ArrayList<>(1);
    Lexer lexer = new Lexer(sql);
    int parameters = 0;
    while (lexer.next()) {
      if (!lexer.is(';')) {
        Part part = read(sql, lexer, parameters);
        parameters = part.lastParameter;
        parts.add(part);
      }
    }
    return parts;
  }

  private static Part read(String sql, Lexer lexer, int parametersBefore) {
    int start = lexer.start();
    int end;
    String verb = lexer.kind() == Token.Kind.STRING ? "'" : lexer.text().toUpperCase(Locale.ROOT);
    int parameters = parametersBefore;
    boolean changes = false;
    boolean nested = false;
    boolean afterChanges = false;
    boolean afterCallable = false;
    boolean inTarget = false;
    do {
      end = lexer.end();
      if (lexer.kind() == Token.Kind.PARAMETER) {
        parameters = Math.max(parameters, parameterNumber(lexer.text(), parameters));
      } else if (lexer.is('(')) {
        changes |= afterChanges;
        nested |= afterCallable;
      }
      nested |= lexer.is("SELECT") || lexer.is("TABLE") || lexer.is("USING");
      afterChanges = lexer.is("CHANGES");
      boolean name = lexer.kind() == Token.Kind.WORD || lexer.kind() == Token.Kind.QUOTED;
      afterCallable =
          name && !inTarget && !lexer.is("VALUES") && !lexer.is("IN") && !lexer.is("KEY");
      inTarget = lexer.is("INTO") || (inTarget && !lexer.is('(') && !lexer.is("VALUES"));
    } while (lexer.next() && !lexer.is(';'));
    String text = sql.substring(start, end);
    return new Part(
        text, verb, isLogwake(verb, text), changes, nested, parametersBefore + 1, parameters);
  }

  /** The number of the parameter spelled {@code ?} or {@code ?3}, after {@code before} others. */
  static int parameterNumber(String spelling, int before) {
    return spelling.length() > 1 && spelling.length() < 8
        ? Integer.parseInt(spelling.substring(1).replace("_", ""))
        : before + 1;
  }

  private static boolean isLogwake(String verb, String text) {
    return switch (verb) {
      case "ACKNOWLEDGE", "WATCH", "UNWATCH" -> true;
      case "CREATE", "ALTER", "DROP", "REFRESH", "EXPLAIN", "CHECK", "LOCK", "SET" -> {
        Lexer lexer = new Lexer(text);
        lexer.next();
        lexer.next();
        if (lexer.is("OR")) {
          lexer.next();
          lexer.next();
        }
        yield lexer.is("MATERIALIZED") || lexer.is("BOOKMARK") || lexer.is("CHANGE");
      }
      default -> false;
    };
  }

  /** The parameter number of each {@code ?} in this statement, by the token's offset. */
  public NavigableMap<Integer, Integer> parameters() {
    NavigableMap<Integer, Integer> numbers = new TreeMap<>();
    int last = firstParameter - 1;
    for (Lexer lexer = new Lexer(text); lexer.next(); ) {
      if (lexer.kind() == Token.Kind.PARAMETER) {
        last = parameterNumber(lexer.text(), last);
        numbers.put(lexer.start(), last);
      }
    }
    return numbers;
  }

  /** Every identifier in this statement, folded: a superset of the objects it names. */
  public Set<String> names(Naming naming) {
    return namesIn(text, naming);
  }

  /** Every identifier in {@code text}, folded. */
  public static Set<String> namesIn(String text, Naming naming) {
    Set<String> names = new HashSet<>();
    for (Lexer lexer = new Lexer(text); lexer.next(); ) {
      if (lexer.kind() == Token.Kind.WORD || lexer.kind() == Token.Kind.QUOTED) {
        Token token = new Token(lexer.kind(), 0, lexer.text());
        names.add(naming.key(token.identifier(naming)));
      }
    }
    return names;
  }
}
