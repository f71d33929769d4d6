package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Operator;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what an expression does with the clock, and makes each use a call of {@link
 * Operator.Timed}: a comparison, or a value that seldom changes, such as today's date. It reads the
 * expression's text again, since the clock may have come in through a derived table's column.
 */
public final class ClockComparisons {

  private static final String HOLE = "$hole";
  private static final Set<String> BETWEEN_PREDICATES =
      Set.of("OR", "WHEN", "THEN", "ELSE", ",", "CASE", "END", "FROM", "WHERE", "SELECT", "AS");
  private static final Set<String> PREDICATES =
      Set.of(
          "IS",
          "IN",
          "BETWEEN",
          "OVERLAPS",
          "LIKE",
          "ANY",
          "ALL",
          "SOME",
          "NOT",
          "&&",
          "@>",
          "<@",
          "@",
          "<",
          ">",
          "=",
          "<=",
          ">=",
          "<>",
          "!=");
  private static final String FIELD =
      "'?(MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR|ISOYEAR|DOW|ISODOW|DOY|DAY_OF_\\w+|ISO_\\w+)'?";
  private static final Pattern SELDOM_CHANGING =
      Pattern.compile(
          ("(?is)CAST\\(.* AS DATE\\)|(DATE|YEAR|QUARTER|MONTH|WEEK|HOUR|DAY_?OF_?\\w+)\\(.*\\)"
                  + "|(DATE_TRUNC|DATE_PART|EXTRACT)\\(%s(::\\w+| :: \\w+)?[, ].*\\)"
                  + "|(DATEDIFF|TIMESTAMPDIFF)\\(%1$s,.*\\)|(TO_CHAR|FORMATDATETIME)\\([^']*, '[^'SF]*'[^']*\\)")
              .formatted(FIELD));
  private static final Pattern TO_DATE = Pattern.compile("(?is)\\s*::\\s*date\\b(.*)");

  /** A row's one value in a comparison, the time that it is set against, and how. */
  private record Keyed(Operator.Timed.Shape shape, Expr key, Expr time) {}

  private final NamingRules naming;
  private final List<Expr> holes = new ArrayList<>();

  private ClockComparisons(NamingRules naming) {
    this.naming = naming;
  }

  /** The expression with all such uses marked. One that is marked already stays as it is. */
  public static Expr mark(Expr expression, NamingRules naming) {
    if (!(expression instanceof Expr.Template template) || !hasFreeClock(expression)) {
      return expression;
    }
    List<Expr> arguments = new ArrayList<>();
    List<String> pieces = new ArrayList<>(template.pieces());
    for (Expr argument : template.arguments()) {
      Matcher cast = TO_DATE.matcher(pieces.get(arguments.size() + 1));
      Expr marked = mark(argument, naming);
      if (isClock(marked) && cast.matches()) {
        pieces.set(arguments.size() + 1, cast.group(1));
        marked = timed(Expr.format("CAST(%s AS DATE)", marked));
      }
      arguments.add(marked);
    }
    Expr inner = new Expr.Template(pieces, arguments);
    if (isClock(inner) && isRaw(inner) && changesSeldom(inner)) {
      return timed(inner);
    }
    try {
      return new ClockComparisons(naming).comparisons(inner);
    } catch (SQLException tooDeep) {
      throw new IllegalStateException(tooDeep);
    }
  }

  /**
   * After {@link #mark}: the same for what is left of a row's values that seldom change with the
   * time.
   */
  public static Expr markValues(Expr expression) {
    return expression.replace(
        part ->
            part.isCall(Operator.Timed.class)
                ? Optional.of(part)
                : Optional.of(part)
                    .filter(value -> isRaw(value) && changesSeldom(value))
                    .map(ClockComparisons::timed));
  }

  /**
   * Whether it is a call that cuts a time to a minute or more. Each argument is a text of its own.
   */
  private static boolean changesSeldom(Expr value) {
    if (!(value instanceof Expr.Template call) || !call.pieces().get(0).matches("(?s)\\w+\\(.*")) {
      return false;
    }
    StringBuilder text = new StringBuilder(call.pieces().get(0));
    for (int i = 0; i < call.arguments().size(); i++) {
      text.append(
              call.arguments().get(i) instanceof Expr.Template argument
                  ? String.join("x", argument.pieces())
                  : "x")
          .append(call.pieces().get(i + 1));
    }
    return SELDOM_CHANGING.matcher(text).matches();
  }

  private static Expr timed(Expr value) {
    return new Expr.Call(new Operator.Timed(Operator.Timed.Shape.ANY), List.of(value));
  }

  /** Whether it reads the clock, and no row. */
  private static boolean isClock(Expr value) {
    return value.readsClock() && value.operands().allMatch(ClockComparisons::isClockOperand);
  }

  private static boolean isClockOperand(Expr operand) {
    return operand instanceof Expr.Moment
        || (operand.isCall(Operator.Timed.class) && isClock(operand.arguments().get(0)));
  }

  private static boolean hasFreeClock(Expr value) {
    return value.operands().anyMatch(ClockComparisons::isClockOperand);
  }

  /** Whether it reads the moment itself, which changes at each tick. */
  private static boolean isRaw(Expr value) {
    return value.operands().anyMatch(Expr.Moment.class::isInstance);
  }

  private Expr comparisons(Expr expression) throws SQLException {
    List<String> pieces = ((Expr.Template) expression).pieces();
    StringBuilder sql = new StringBuilder(pieces.get(0));
    for (int i = 1; i < pieces.size(); i++) {
      sql.append(hole(expression.arguments().get(i - 1))).append(pieces.get(i));
    }
    String text = sql.toString();
    TokenSpan span = TokenSpan.of(text, naming);
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (TokenSpan predicate : predicates(span)) {
      Optional<Expr> test =
          predicate.size() > 2 ? test(new Text(text, predicate)) : Optional.empty();
      if (test.isPresent()) {
        result.append(text, copied, predicate.get(0).start()).append(hole(test.get()));
        copied = predicate.get(predicate.size() - 1).end();
      }
    }
    return copied == 0 ? expression : filled(result + text.substring(copied));
  }

  /**
   * The stretches that no AND, OR, comma or word of a CASE divides, within any brackets around all.
   */
  private static List<TokenSpan> predicates(TokenSpan whole) {
    TokenSpan span = whole.get(0).is("NOT") ? whole.skip(1).bare() : whole.bare();
    span = span.get(0).is("CASE") && span.partner(0) == span.size() - 1 ? span.inside(0) : span;
    List<Integer> ands = ConditionSplitter.ands(span);
    List<Integer> cuts = new ArrayList<>();
    for (int i : span.outermost()) {
      boolean leads = i == (cuts.isEmpty() ? 0 : cuts.get(cuts.size() - 1) + 1);
      if (ands.contains(i)
          || (span.isKeyword(i, BETWEEN_PREDICATES)
              && !span.get(i - 1).is("DISTINCT")
              && !span.get(i).is("CASE"))
          || (leads && span.get(i).is("NOT"))) {
        cuts.add(i);
      }
    }
    return span.splitAt(cuts);
  }

  /** Some tokens, and the text that they are from. */
  private record Text(String sql, TokenSpan span) {

    Text slice(int start, int end) {
      return new Text(sql, span.slice(start, end));
    }

    Text of(TokenSpan part) {
      return new Text(sql, part);
    }

    String written() {
      return span.size() == 0
          ? ""
          : sql.substring(span.get(0).start(), span.get(span.size() - 1).end());
    }
  }

  private Optional<Expr> test(Text predicate) throws SQLException {
    TokenSpan span = predicate.span();
    Expr whole = value(predicate);
    List<Integer> words =
        span.outermost().stream().filter(i -> span.isKeyword(i, PREDICATES)).toList();
    if (words.isEmpty() || !hasFreeClock(whole)) {
      return Optional.empty();
    }
    int at = words.get(words.size() - 1);
    boolean negated = words.size() == 2 && span.sees(at - 1, "NOT", "BETWEEN");
    Optional<Expr> keyed = Optional.empty();
    if (span.get(at).is("BETWEEN")
        && (negated || words.size() == 1)
        && !span.get(at + 1).in(Set.of("SYMMETRIC", "ASYMMETRIC"))) {
      int and = span.all("AND").get(0);
      Expr value = value(predicate.slice(0, words.get(0)));
      keyed =
          both(
              (negated ? "(NOT (%s AND %s))" : "(%s AND %s)"),
              compared(value, ">=", value(predicate.slice(at + 1, and))),
              compared(value, "<=", value(predicate.slice(and + 1, span.size()))));
    } else if (words.size() == 1
        && span.get(at).in(SubqueryMasker.COMPARISONS)
        && standsAlone(span, at)) {
      Expr left = value(predicate.slice(0, at));
      Expr right = value(predicate.slice(at + 1, span.size()));
      keyed =
          switch (span.get(at).text()) {
            case "=" ->
                both("(%s AND %s)", compared(left, "<=", right), compared(left, ">=", right));
            case "<>", "!=" ->
                both("(%s OR %s)", compared(left, "<", right), compared(left, ">", right));
            default -> compared(left, span.get(at).text(), right);
          };
    }
    return keyed.or(
        () -> Optional.of(whole).filter(ClockComparisons::isRaw).map(ClockComparisons::timed));
  }

  /** An operator such as {@code <@} or {@code ->>} is lexed as several symbols. */
  private static boolean standsAlone(TokenSpan span, int at) {
    Token operator = span.get(at);
    Token before = span.get(at - 1);
    Token after = span.get(at + 1);
    return !(before.kind() == Token.Kind.SYMBOL
            && !before.closes()
            && before.end() == operator.start())
        && !(after.kind() == Token.Kind.SYMBOL
            && !after.opens()
            && operator.end() == after.start());
  }

  private static Optional<Expr> both(String text, Optional<Expr> first, Optional<Expr> second) {
    return first.flatMap(one -> second.map(other -> Expr.format(text, one, other)));
  }

  /** The comparison, marked if it reads the clock; empty if it does so without a key. */
  private Optional<Expr> compared(Expr left, String operator, Expr right) throws SQLException {
    Expr test = Expr.format("(%s " + operator + " %s)", left.enclosed(), right.enclosed());
    if (!hasFreeClock(test)) {
      return Optional.of(test);
    }
    Optional<Keyed> keyed =
        left.isConstant() || right.isConstant()
            ? difference(left.isConstant() ? right : left)
            : apart(Operator.Timed.Shape.SEPARATE, left, right);
    return keyed.map(
        found ->
            new Expr.Call(
                new Operator.Timed(found.shape()), List.of(test, found.key(), found.time())));
  }

  /** A time that might be NULL at some moments would leave its rows on neither side of the line. */
  private static Optional<Keyed> apart(Operator.Timed.Shape shape, Expr one, Expr other) {
    Expr time = isClock(one) ? one : other;
    Expr key = isClock(one) ? other : one;
    boolean mayBeNull =
        time.parts()
            .anyMatch(
                part ->
                    part instanceof Expr.Template text
                        && String.join(" ", text.pieces())
                            .matches("(?is).*(\\b(CASE|NULLIF)\\b|\").*"));
    return isClock(time) && !mayBeNull && !key.isConstant() && !hasFreeClock(key)
        ? Optional.of(new Keyed(shape, key.bare(), time))
        : Optional.empty();
  }

  /** Whether a value only grows, or only falls, with the difference between a key and a time. */
  private Optional<Keyed> difference(Expr value) throws SQLException {
    String sql = spelledOut(value);
    return difference(new Text(sql, TokenSpan.of(sql, naming)));
  }

  private Optional<Keyed> difference(Text text) {
    TokenSpan span = text.span().bare();
    int size = span.size();
    List<Integer> signs =
        span.outermost().stream().filter(i -> span.get(i).in(Set.of("-", "+"))).toList();
    if (signs.size() == 1 && signs.get(0) > 0 && span.get(signs.get(0)).is("-")) {
      List<TokenSpan> sides = span.splitAt(signs);
      return apart(
          Operator.Timed.Shape.DIFFERENCE,
          value(text.of(sides.get(0))),
          value(text.of(sides.get(1))));
    }
    if (signs.isEmpty()
        && span.get(size - 2).in(Set.of("/", "*"))
        && span.get(size - 1).kind() == Token.Kind.NUMBER) {
      return difference(text.of(span.slice(0, size - 2)));
    }
    if (size < 3 || !span.skip(1).isBracketed()) {
      return Optional.empty();
    }
    TokenSpan inside = span.inside(1);
    List<TokenSpan> items = inside.items();
    boolean counts = inside.get(0).text().matches("(?i)'?(EPOCH|DAY)'?");
    if (counts && span.get(0).is("EXTRACT")) {
      return difference(text.of(inside.skip(2)));
    } else if (counts && span.get(0).is("DATE_PART")) {
      return difference(text.of(items.get(1)));
    }
    return span.get(0).in(Set.of("DATEDIFF", "TIMESTAMPDIFF")) && items.size() == 3
        ? apart(
            Operator.Timed.Shape.FIELD_DIFFERENCE,
            value(text.of(items.get(1))),
            value(text.of(items.get(2))))
        : Optional.empty();
  }

  /** Text in which only the parts that have both the clock and a row's values are written out. */
  private String spelledOut(Expr value) {
    if (!(value instanceof Expr.Template template) || isClock(value) || !hasFreeClock(value)) {
      return hole(value);
    }
    StringBuilder sql = new StringBuilder(template.pieces().get(0));
    for (int i = 0; i < template.arguments().size(); i++) {
      sql.append(spelledOut(template.arguments().get(i))).append(template.pieces().get(i + 1));
    }
    return sql.toString();
  }

  private String hole(Expr value) {
    holes.add(value);
    return '"' + HOLE + (holes.size() - 1) + '"';
  }

  private Expr value(Text text) {
    return filled(text.written());
  }

  private Expr filled(String sql) {
    List<String> pieces = new ArrayList<>();
    List<Expr> arguments = new ArrayList<>();
    Matcher hole = Pattern.compile('"' + Pattern.quote(HOLE) + "(\\d+)\"").matcher(sql);
    int copied = 0;
    for (; hole.find(); copied = hole.end()) {
      pieces.add(sql.substring(copied, hole.start()));
      arguments.add(holes.get(Integer.parseInt(hole.group(1))));
    }
    pieces.add(sql.substring(copied));
    return pieces.equals(List.of("", "")) ? arguments.get(0) : new Expr.Template(pieces, arguments);
  }
}
