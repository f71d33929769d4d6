package io.logwake.internal.sql.syntax;

import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.Trait;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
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
 * @param mentionsChanges whether the word CHANGES or AS_OF stands before a bracket; see {@link
 *     ChangesCall}
 * @param nested whether it holds a query, a second table or a function call
 * @param firstParameter the number of its first {@code ?} in the whole string, from 1
 * @param lastParameter the highest parameter number up to its end, or 0
 */
public record SqlPart(
    String text,
    String verb,
    boolean logwake,
    boolean mentionsChanges,
    boolean nested,
    int firstParameter,
    int lastParameter,
    Syntax syntax) {

  private static final Set<String> VIEW_STARTS = Set.of("VIEW", "FORCE", "RECURSIVE");
  private static final Set<String> BEFORE_TABLES = Set.of("FROM", "JOIN", "USING", "TABLE");
  private static final Set<String> AFTER_TABLES =
      Set.of("SELECT", "WHERE", "GROUP", "HAVING", "ORDER");

  /** Whether it has this keyword anywhere. */
  public boolean has(String word) {
    for (Lexer lexer = new Lexer(text, syntax); lexer.next(); ) {
      if (lexer.is(word)) {
        return true;
      }
    }
    return false;
  }

  /** Whether this is CREATE OR REPLACE of one of the database's ordinary views. */
  public boolean replacesView() {
    return VIEW_STARTS.contains(created()) && afterVerb(text, syntax).is("OR");
  }

  /** The word after CREATE or CREATE OR REPLACE, in upper case; empty for another statement. */
  public String created() {
    return verb.equals("CREATE") ? atObject(text, syntax).text().toUpperCase(Locale.ROOT) : "";
  }

  private static Lexer afterVerb(String text, Syntax syntax) {
    Lexer lexer = new Lexer(text, syntax);
    lexer.next();
    lexer.next();
    return lexer;
  }

  /** A lexer on the token after a statement's verb and any OR REPLACE. */
  private static Lexer atObject(String text, Syntax syntax) {
    Lexer lexer = afterVerb(text, syntax);
    if (lexer.is("OR")) {
      lexer.next();
      lexer.next();
    }
    return lexer;
  }

  /** Splits {@code sql} at the semicolons that are outside strings, names, comments and bodies. */
  public static List<SqlPart> split(String sql, Syntax syntax) {
    List<SqlPart> parts = new ArrayList<>(1);
    Lexer lexer = new Lexer(sql, syntax);
    int parameters = 0;
    while (lexer.next()) {
      if (!lexer.is(';')) {
        SqlPart part = read(sql, lexer, parameters, syntax);
        parameters = part.lastParameter;
        parts.add(part);
      }
    }
    return parts;
  }

  private static SqlPart read(String sql, Lexer lexer, int parametersBefore, Syntax syntax) {
    int start = lexer.start();
    int end;
    String verb = lexer.kind() == Token.Kind.STRING ? "'" : lexer.text().toUpperCase(Locale.ROOT);
    int parameters = parametersBefore;
    boolean changes = false;
    boolean nested = false;
    boolean afterChanges = false;
    boolean afterCallable = false;
    boolean inTarget = false;
    Bodies bodies =
        verb.equals("CREATE") && syntax.has(Trait.STATEMENT_BODIES) ? new Bodies() : null;
    do {
      end = lexer.end();
      if (lexer.kind() == Token.Kind.PARAMETER) {
        parameters = Math.max(parameters, parameterNumber(lexer.text(), parameters));
      } else if (lexer.is('(')) {
        changes |= afterChanges;
        nested |= afterCallable;
      }
      nested |= lexer.is("SELECT") || lexer.is("TABLE") || lexer.is("USING");
      afterChanges = lexer.is("CHANGES") || lexer.is("AS_OF");
      boolean name = lexer.kind() == Token.Kind.WORD || lexer.kind() == Token.Kind.QUOTED;
      afterCallable =
          name && !inTarget && !lexer.is("VALUES") && !lexer.is("IN") && !lexer.is("KEY");
      inTarget = lexer.is("INTO") || (inTarget && !lexer.is('(') && !lexer.is("VALUES"));
      if (bodies != null) {
        bodies.pass(lexer);
      }
    } while (lexer.next() && (!lexer.is(';') || (bodies != null && bodies.isInside())));
    String text = sql.substring(start, end);
    return new SqlPart(
        text,
        verb,
        isLogwake(verb, text, syntax),
        changes,
        nested,
        parametersBefore + 1,
        parameters,
        syntax);
  }

  /** Follows the statements within a statement: a rule's actions, and BEGIN ATOMIC … END. */
  private static final class Bodies {
    private int brackets;
    private int blocks;
    private boolean afterBegin;

    void pass(Lexer lexer) {
      brackets += lexer.is('(') ? 1 : lexer.is(')') ? -1 : 0;
      if ((afterBegin && lexer.is("ATOMIC")) || (blocks > 0 && lexer.is("CASE"))) {
        blocks++;
      } else if (blocks > 0 && lexer.is("END")) {
        blocks--;
      }
      afterBegin = lexer.is("BEGIN");
    }

    boolean isInside() {
      return brackets > 0 || blocks > 0;
    }
  }

  /** The number of the parameter spelled {@code ?} or {@code ?3}, after {@code before} others. */
  static int parameterNumber(String spelling, int before) {
    return spelling.length() > 1 && spelling.length() < 8
        ? Integer.parseInt(spelling.substring(1).replace("_", ""))
        : before + 1;
  }

  private static boolean isLogwake(String verb, String text, Syntax syntax) {
    return switch (verb) {
      case "ACKNOWLEDGE", "WATCH", "UNWATCH" -> true;
      case "COMMENT" -> {
        Lexer lexer = afterVerb(text, syntax);
        yield lexer.next() && lexer.is("MATERIALIZED");
      }
      case "CREATE", "ALTER", "DROP", "REFRESH", "EXPLAIN", "CHECK", "LOCK", "SET", "REPAIR" -> {
        Lexer lexer = atObject(text, syntax);
        // A setting may be named change.something, and a locked table bookmark.
        yield switch (verb) {
          case "SET" ->
              (!lexer.is("LOCAL") || lexer.next())
                  && lexer.is("CHANGE")
                  && !(lexer.next() && lexer.is('.'));
          case "REPAIR" -> lexer.is("SOURCE");
          case "EXPLAIN" -> lexer.is("MATERIALIZED") || lexer.is("REWRITE");
          case "LOCK" ->
              lexer.is("BOOKMARK")
                  && (!syntax.has(Trait.LOCK_WITHOUT_TABLE)
                      || (lexer.next() && lexer.kind() != Token.Kind.SYMBOL && !lexer.is("IN")));
          default -> lexer.is("MATERIALIZED") || lexer.is("BOOKMARK") || lexer.is("CHANGE");
        };
      }
      default -> false;
    };
  }

  /** The parameter number of each {@code ?} in this statement, by the token's offset. */
  public NavigableMap<Integer, Integer> parameters() {
    NavigableMap<Integer, Integer> numbers = new TreeMap<>();
    int last = firstParameter - 1;
    for (Lexer lexer = new Lexer(text, syntax); lexer.next(); ) {
      if (lexer.kind() == Token.Kind.PARAMETER) {
        last = parameterNumber(lexer.text(), last);
        numbers.put(lexer.start(), last);
      }
    }
    return numbers;
  }

  /**
   * The identifiers in {@code text} that may name a relation that is read, or a function: those in
   * a FROM clause, and those before a bracket. An alias or a column elsewhere is left out.
   */
  public static Set<String> namesRead(String text, NamingRules naming) {
    Set<String> names = new HashSet<>();
    List<Token> tokens = Lexer.tokens(text, naming.syntax());
    Deque<Boolean> outer = new ArrayDeque<>();
    boolean inFrom = false;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (token.opens()) {
        outer.push(inFrom);
      } else if (token.closes()) {
        inFrom = outer.isEmpty() || outer.pop();
      } else if (token.in(BEFORE_TABLES) || token.in(AFTER_TABLES)) {
        inFrom = token.in(BEFORE_TABLES);
      } else if (token.isIdentifier()
          && (inFrom || (i + 1 < tokens.size() && tokens.get(i + 1).is("(")))) {
        names.add(naming.key(token.identifier(naming)));
      }
    }
    return names;
  }

  /** Every identifier in {@code text}, folded. */
  public static Set<String> namesIn(String text, NamingRules naming) {
    Set<String> names = new HashSet<>();
    for (Lexer lexer = new Lexer(text, naming.syntax()); lexer.next(); ) {
      if (lexer.kind() == Token.Kind.WORD || lexer.kind() == Token.Kind.QUOTED) {
        Token token = new Token(lexer.kind(), 0, lexer.text());
        names.add(naming.key(token.identifier(naming)));
      }
    }
    return names;
  }
}
