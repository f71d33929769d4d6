package io.logwake.internal.sql.match;

import io.logwake.internal.sql.match.Term.Kind;
import io.logwake.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Groups a row of values and words by the operators that bind alike in every database. What lies
 * among other operators stays in its order, and is never taken for one value.
 */
final class Precedence {
  /** Between these, a list's items are whole expressions. */
  private static final Set<String> SEPARATORS =
      Set.of(
          ",",
          "FROM",
          "FOR",
          "AS",
          "DISTINCT",
          "ALL",
          "ORDER",
          "PARTITION",
          "BY",
          "WHERE",
          "WHEN",
          "THEN",
          "ELSE",
          "ASC",
          "DESC",
          "NULLS FIRST",
          "NULLS LAST");

  private static final Set<String> COMPARISONS = Token.words("= <> < <= > >=");
  private static final Set<String> PREDICATES =
      Set.of(
          "=",
          "<>",
          "<",
          "<=",
          ">",
          ">=",
          "IS",
          "NOT",
          "IN",
          "BETWEEN",
          "AND",
          "LIKE",
          "ILIKE",
          "ESCAPE",
          "IS DISTINCT FROM",
          "IS NOT DISTINCT FROM");

  /** The loosest first. */
  private static final List<String> LEVELS = List.of("||", "+ -", "* / %");

  private static final Set<String> ARITHMETIC = Token.words(String.join(" ", LEVELS));

  private Precedence() {}

  /** The expressions of a list, and the words between them. */
  static List<Term> list(List<Term> row) throws Mismatch {
    List<Term> list = new ArrayList<>();
    int from = 0;
    for (int i = 0; i <= row.size(); i++) {
      if (i == row.size() || (row.get(i).isIn(SEPARATORS) && !(i > 0 && row.get(i).is("ALL")))) {
        if (from < i) {
          list.add(expression(row.subList(from, i)));
        }
        list.addAll(row.subList(i, Math.min(i + 1, row.size())));
        from = i + 1;
      }
    }
    return list;
  }

  static Term expression(List<Term> row) throws Mismatch {
    if (row.isEmpty()) {
      throw new Mismatch("an expression is missing");
    }
    for (Kind connective : List.of(Kind.OR, Kind.AND)) {
      List<List<Term>> pieces = split(row, connective.name());
      if (pieces.size() > 1) {
        List<Term> parts = new ArrayList<>();
        for (List<Term> piece : pieces) {
          Term part = expression(piece);
          parts.addAll(part.kind() == connective ? part.parts() : List.of(part));
        }
        return spanning(row, Term.of(connective, connective.name(), parts));
      }
    }
    return row.get(0).is("NOT") && row.size() > 1
        ? Term.of(Kind.OPERATION, "", List.of(row.get(0), expression(row.subList(1, row.size()))))
        : predicate(row);
  }

  private static Term spanning(List<Term> row, Term term) {
    return term.at(row.get(0).start(), row.get(row.size() - 1).end());
  }

  /** The AND of a BETWEEN splits nothing. */
  private static List<List<Term>> split(List<Term> row, String word) {
    List<List<Term>> pieces = new ArrayList<>();
    int from = 0;
    int ranges = 0;
    for (int i = 0; i < row.size(); i++) {
      if (row.get(i).is("BETWEEN")) {
        ranges++;
      } else if (row.get(i).is("AND") && ranges > 0) {
        ranges--;
      } else if (row.get(i).is(word)) {
        pieces.add(row.subList(from, i));
        from = i + 1;
      }
    }
    pieces.add(row.subList(from, row.size()));
    return pieces;
  }

  private static Term predicate(List<Term> row) {
    List<Term> parts = new ArrayList<>();
    int from = 0;
    for (int i = 0; i <= row.size(); i++) {
      if (i == row.size() || row.get(i).isIn(PREDICATES)) {
        List<Term> operand = signed(row.subList(from, i));
        parts.addAll(isArithmetic(operand) ? List.of(arithmetic(operand, 0)) : operand);
        parts.addAll(row.subList(i, Math.min(i + 1, row.size())));
        from = i + 1;
      }
    }
    if (parts.size() == 3
        && parts.get(1).isIn(COMPARISONS)
        && parts.get(0).isValue()
        && parts.get(2).isValue()) {
      return comparison(parts.get(0), parts.get(1).text(), parts.get(2));
    }
    return parts.size() == 1 ? parts.get(0) : Term.of(Kind.OPERATION, "", parts);
  }

  static Term comparison(Term left, String operator, Term right) {
    return operator.startsWith(">")
        ? Term.of(Kind.COMPARISON, operator.replace('>', '<'), List.of(right, left))
        : Term.of(Kind.COMPARISON, operator, List.of(left, right));
  }

  /** Makes one literal of a number and the minus sign that can only be its own. */
  private static List<Term> signed(List<Term> row) {
    List<Term> folded = new ArrayList<>();
    for (Term term : row) {
      int last = folded.size() - 1;
      if (term.kind() == Kind.LITERAL
          && Character.isDigit(term.text().charAt(0))
          && last >= 0
          && folded.get(last).is("-")
          && (last == 0 || folded.get(last - 1).isIn(ARITHMETIC))) {
        folded.set(
            last, Term.leaf(Kind.LITERAL, "-" + term.text(), folded.get(last).start(), term.end()));
      } else {
        folded.add(term);
      }
    }
    return folded;
  }

  private static boolean isArithmetic(List<Term> row) {
    return row.size() % 2 == 1
        && IntStream.range(0, row.size())
            .allMatch(i -> i % 2 == 0 ? row.get(i).isValue() : row.get(i).isIn(ARITHMETIC));
  }

  private static Term arithmetic(List<Term> row, int level) {
    if (row.size() == 1) {
      return row.get(0);
    }
    String operators = LEVELS.get(level);
    List<Term> parts = new ArrayList<>();
    int from = 0;
    for (int i = 1; i <= row.size(); i += 2) {
      if (i == row.size() || operators.contains(row.get(i).text())) {
        Term operand = arithmetic(row.subList(from, i), level + 1);
        // These all group from the left, so brackets there change nothing.
        boolean leads =
            from == 0
                && i < row.size()
                && operand.kind() == Kind.OPERATION
                && operand.text().equals(operators);
        parts.addAll(leads ? operand.parts() : List.of(operand));
        parts.addAll(row.subList(i, Math.min(i + 1, row.size())));
        from = i + 1;
      }
    }
    return parts.size() == 1
        ? parts.get(0)
        : spanning(row, Term.of(Kind.OPERATION, operators, parts));
  }
}
