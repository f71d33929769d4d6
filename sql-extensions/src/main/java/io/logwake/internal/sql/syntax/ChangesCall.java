package io.logwake.internal.sql.syntax;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A call of {@code CHANGES} or {@code AS_OF} that stands where a table can.
 *
 * @param start the offset of the call in its statement
 * @param end the offset after its closing bracket
 * @param source the source, or null for {@code '*'}
 * @param from a bookmark or a position; null reads this connection's watch
 * @param options the named arguments
 * @param moment for AS_OF, a statement that selects its second argument
 * @param aliased whether the statement gives the call a name of its own
 */
public record ChangesCall(
    int start,
    int end,
    @Nullable Name source,
    @Nullable CallArgument from,
    Map<Option, CallArgument> options,
    @Nullable SqlPart moment,
    boolean aliased) {

  /** The named arguments. */
  public enum Option {
    MAX_ROWS,
    WAIT_MS,
    NET,
    AFTER,
    THROUGH,
    MAX_BYTES
  }

  /** The two functions, in lower case. */
  public static final List<String> FUNCTIONS = List.of("changes", "as_of");

  private static final int MAX_CALLS = 100;
  private static final Set<String> OPEN_QUERY = Set.of("SELECT", "DELETE", "UPDATE", "MERGE");
  private static final Set<String> BEFORE_TABLE = Set.of("FROM", "JOIN", "USING", ",", "(");

  /** The words that end a FROM clause. */
  public static final Set<String> AFTER_FROM =
      Token.words(
          "WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT OFFSET FETCH FOR UNION EXCEPT "
              + "MINUS INTERSECT WHEN WITH RETURNING");

  /** The words that may follow a table within a FROM clause, and so are no alias. */
  public static final Set<String> JOINING =
      Set.of("JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "ON", "USING", "USE");

  /** What one level of brackets is in the middle of. */
  private enum Clause {
    EXPRESSION,
    QUERY,
    FROM
  }

  /**
   * The calls of one of the two functions in a statement. A table or CTE named {@code changes} is
   * never followed by a bracket in a FROM clause, so it is left alone.
   */
  public static List<ChangesCall> find(SqlPart part, String function, NamingRules naming)
      throws SQLException {
    List<ChangesCall> calls = new ArrayList<>();
    TokenCursor tokens = new TokenCursor(part.text(), naming);
    Deque<Clause> outer = new ArrayDeque<>();
    Clause clause = Clause.EXPRESSION;
    int cases = 0;
    while (!tokens.atEnd()) {
      Token previous = tokens.peek(-1);
      boolean tableMayStart =
          clause == Clause.FROM
              && previous.in(BEFORE_TABLE)
              && !(previous.is("FROM") && tokens.peek(-2).is("DISTINCT"));
      if (tableMayStart && tokens.sees(function.toUpperCase(Locale.ROOT), "(")) {
        TokenCursor.requireLength(part);
        if (calls.size() == MAX_CALLS) {
          throw SqlState.LIMIT.error(
              "A statement may call CHANGES at most "
                  + MAX_CALLS
                  + " times; read '*', or split it");
        }
        calls.add(parse(tokens, part));
        continue;
      }
      Token token = tokens.take();
      cases += token.is("CASE") ? 1 : token.is("END") && cases > 0 ? -1 : 0;
      if (token.opens()) {
        outer.push(clause);
        clause = tableMayStart ? Clause.FROM : Clause.EXPRESSION;
      } else if (token.closes()) {
        clause = outer.isEmpty() ? Clause.EXPRESSION : outer.pop();
      } else if (token.in(OPEN_QUERY)
          || (token.in(AFTER_FROM) && cases == 0 && clause == Clause.FROM)) {
        clause = token.is("WITH") && tokens.sees("TIME") ? clause : Clause.QUERY;
      } else if (token.is("VALUES")) {
        clause = Clause.EXPRESSION;
      } else if (token.is("JOIN")
          || (clause == Clause.QUERY
              && (token.is("USING") || (token.is("FROM") && !previous.is("DISTINCT"))))) {
        clause = Clause.FROM;
      }
    }
    return calls;
  }

  private static ChangesCall parse(TokenCursor tokens, SqlPart part) throws SQLException {
    String function = tokens.peek().upper();
    int start = tokens.take().start();
    tokens.expect("(");
    if (tokens.peek().kind() != Token.Kind.STRING) {
      throw tokens.expected("the source's name as a string, as in CHANGES('orders', 'billing')");
    }
    String text = tokens.take().content();
    Name source = TokenCursor.nameIn(text, tokens.naming()).orElse(null);
    if (source == null && !(text.trim().equals("*") && function.equals("CHANGES"))) {
      throw SqlState.UNKNOWN_SOURCE.error(
          "The first argument of "
              + function
              + " is not a name; write it as in 'orders' or"
              + " 'sales.\"Order Lines\"'");
    }
    CallArgument from = null;
    Map<Option, CallArgument> options = new EnumMap<>(Option.class);
    SqlPart moment = function.equals("AS_OF") ? moment(tokens, part) : null;
    while (moment == null && tokens.accept(",")) {
      if (tokens.peek(1).is("=>")) {
        Option option = option(tokens, options.keySet());
        options.put(option, CallArgument.parse(tokens, part, "a whole number, TRUE, FALSE or ?"));
      } else if (from == null && options.isEmpty()) {
        from = CallArgument.parse(tokens, part, "a bookmark, a position or ?");
      } else {
        throw tokens.expected("a named argument, such as max_rows =>");
      }
    }
    int end = tokens.peek().end();
    tokens.expect(")");
    Token next = tokens.peek();
    boolean aliased = next.isIdentifier() && !next.in(AFTER_FROM) && !next.in(JOINING);
    return new ChangesCall(start, end, source, from, options, moment, aliased);
  }

  private static SqlPart moment(TokenCursor tokens, SqlPart part) throws SQLException {
    tokens.expect(",");
    int from = tokens.index();
    tokens.skipUntil(() -> tokens.sees(","));
    if (tokens.index() == from) {
      throw tokens.expected("a time or a position");
    }
    Map.Entry<Integer, Integer> first = part.parameters().ceilingEntry(tokens.get(from).start());
    return new SqlPart(
        "SELECT (" + tokens.text(from, tokens.index()) + ")",
        "SELECT",
        false,
        true,
        true,
        first == null ? part.firstParameter() : first.getValue(),
        part.lastParameter(),
        part.syntax());
  }

  /** What stands for it where the statement gives it no name: AS_OF has that of its source. */
  public String defaultAlias() {
    return moment == null ? "changes" : Name.quote(requireNonNull(source).name());
  }

  private static Option option(TokenCursor tokens, Set<Option> seen) throws SQLException {
    for (Option option : Option.values()) {
      if (!seen.contains(option) && tokens.accept(option.name(), "=>")) {
        return option;
      }
    }
    throw tokens.expected("max_rows, max_bytes, wait_ms, net, after or through, each at most once");
  }
}
