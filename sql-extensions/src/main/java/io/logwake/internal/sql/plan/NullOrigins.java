package io.logwake.internal.sql.plan;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds where the NULLs in a plan's outputs can come from. Expressions are opaque, so any that is
 * not known to keep NULL out may make one.
 */
public final class NullOrigins {
  /** A column of a source. */
  public record Origin(Relation relation, int column) {}

  /** What gives no NULL unless an operand is NULL. */
  private static final Set<String> STRICT =
      Token.words(
          "( ) , + - * / % || = <> != < <= > >= AND OR NOT IN BETWEEN LIKE TRUE FALSE END CAST DATE TIMESTAMP"
              + " ABS CEIL CEILING FLOOR MOD ROUND LENGTH CHAR_LENGTH DATE_TRUNC");

  private static final Pattern NUMBERS_ROWS =
      Pattern.compile("(?i)(ROW_NUMBER|RANK|DENSE_RANK|COUNT)\\s*\\(.*", Pattern.DOTALL);
  private static final Pattern OPERAND = Pattern.compile("\"(\\d+)\"");
  private static final Optional<Set<Origin>> NEVER = Optional.of(Set.of());

  private final NamingRules naming;
  private final IdentityHashMap<Input, Map<Integer, Optional<Set<Origin>>>> known =
      new IdentityHashMap<>();

  private NullOrigins(NamingRules naming) {
    this.naming = naming;
  }

  /** For each output, the columns without whose NULLs it has none; empty if it can make its own. */
  public static List<Optional<Set<Origin>>> of(JoinBlock plan, NamingRules naming)
      throws SQLException {
    NullOrigins finder = new NullOrigins(naming);
    List<Optional<Set<Origin>>> outputs = new ArrayList<>();
    for (Expr output : plan.outputs()) {
      outputs.add(finder.ofValue(plan, output));
    }
    return outputs;
  }

  private Optional<Set<Origin>> ofValue(JoinBlock block, Expr value) throws SQLException {
    if (value instanceof Expr.Ref ref) {
      return block.conditions().stream().anyMatch(condition -> rejectsNull(condition.bare(), ref))
          ? NEVER
          : ofColumn(block.inputs().get(ref.input()), ref.column());
    }
    if (!value.operands().allMatch(Expr.Ref.class::isInstance)) {
      return Optional.empty();
    }
    List<Expr.Ref> refs = value.refs().toList();
    Optional<List<Integer>> needed =
        neededOperands(
            new TokenCursor(value.sql(ref -> " \"" + refs.indexOf(ref) + "\" "), naming));
    Optional<Set<Origin>> origins = needed.isPresent() ? NEVER : Optional.empty();
    for (int operand : needed.orElse(List.of())) {
      origins = both(origins, ofValue(block, refs.get(operand)));
    }
    return origins;
  }

  private static boolean rejectsNull(Expr condition, Expr.Ref column) {
    return condition instanceof Expr.Template text
        && text.arguments().contains(column)
        && String.join("?", text.pieces())
            .strip()
            .matches("(?i)\\?\\s*((=|<>|[<>]=?)\\s*(\\?|[\\d.]+|'[^']*')|IS\\s+NOT\\s+NULL)")
        && text.arguments().stream().allMatch(Expr.Ref.class::isInstance);
  }

  /**
   * The operands, written as quoted numbers, that must have values for the expression to have one.
   */
  private static Optional<List<Integer>> neededOperands(TokenCursor tokens) throws SQLException {
    List<Integer> needed = new ArrayList<>();
    int lackingElse = 0;
    while (!tokens.atEnd()) {
      Matcher operand = OPERAND.matcher(tokens.peek().text());
      if (operand.matches()) {
        tokens.take();
        if (!tokens.accept("IS", "NULL") && !tokens.accept("IS", "NOT", "NULL")) {
          needed.add(Integer.valueOf(operand.group(1)));
        }
      } else if (tokens.accept("COALESCE", "(")) {
        moveToLastArgument(tokens);
      } else if (tokens.accept("WHEN")) {
        tokens.skipUntil(() -> tokens.sees("THEN"));
        tokens.take();
      } else if (tokens.accept("AS")) {
        tokens.skipUntil(() -> false);
      } else if (tokens.accept("::")) {
        tokens.take();
      } else if (tokens.sees("CASE") || tokens.sees("ELSE")) {
        lackingElse += tokens.take().is("CASE") ? 1 : -1;
      } else if (!isStrict(tokens.take(), tokens.peek())) {
        return Optional.empty();
      }
    }
    return lackingElse == 0 ? Optional.of(needed) : Optional.empty();
  }

  private static void moveToLastArgument(TokenCursor tokens) throws SQLException {
    int last;
    do {
      last = tokens.index();
      tokens.skipUntil(() -> tokens.sees(","));
    } while (tokens.accept(","));
    tokens.moveTo(last);
  }

  /**
   * In one of H2's modes an empty string is NULL. Signs that touch may be another operator, as in
   * {@code ->}.
   */
  private static boolean isStrict(Token token, Token next) {
    return token.kind() == Token.Kind.NUMBER
        || (token.kind() == Token.Kind.STRING && !token.content().isEmpty())
        || (token.in(STRICT)
            && !(token.end() == next.start()
                && (token.text() + next.text()).matches("[-+*/%|<>=!]{2,}")));
  }

  private Optional<Set<Origin>> ofColumn(Input input, int column) throws SQLException {
    Map<Integer, Optional<Set<Origin>>> columns =
        known.computeIfAbsent(input, any -> new HashMap<>());
    Optional<Set<Origin>> origins = columns.get(column);
    if (origins == null) {
      origins = find(input, column);
      columns.put(column, origins);
    }
    return origins;
  }

  private Optional<Set<Origin>> find(Input input, int column) throws SQLException {
    if (input instanceof Input.Scan scan) {
      return Optional.of(Set.of(new Origin(scan.relation(), column)));
    } else if (input instanceof Input.Grouping grouping && column >= grouping.groups()) {
      return ofCall(grouping, grouping.calls().get(column - grouping.groups()));
    } else if (input instanceof Input.Unary unary && column < unary.rows().width()) {
      return ofValue(unary.rows(), unary.rows().output(column));
    } else if (input instanceof Input.Windows windows) {
      Expr function = windows.functions().get(column - windows.rows().width()).function();
      return NUMBERS_ROWS.matcher(function.sql(ref -> "")).matches() ? NEVER : Optional.empty();
    } else if (input instanceof Input.Union union) {
      Optional<Set<Origin>> origins = NEVER;
      for (JoinBlock branch : union.branches()) {
        origins = both(origins, ofValue(branch, branch.output(column)));
      }
      return origins;
    }
    return Optional.empty();
  }

  private Optional<Set<Origin>> ofCall(Input.Grouping grouping, Input.Call call)
      throws SQLException {
    boolean hasRows = grouping.groups() > 0 && grouping.present() < 0;
    return switch (call.function()) {
      case COUNT, EXISTS -> NEVER;
      case VAR_SAMP, STDDEV_SAMP, OTHER -> Optional.empty();
      default ->
          hasRows
              ? ofValue(grouping.rows(), grouping.rows().output(call.argument()))
              : Optional.empty();
    };
  }

  private static Optional<Set<Origin>> both(
      Optional<Set<Origin>> some, Optional<Set<Origin>> more) {
    return some.flatMap(a -> more.map(b -> Stream.concat(a.stream(), b.stream()).collect(toSet())));
  }
}
