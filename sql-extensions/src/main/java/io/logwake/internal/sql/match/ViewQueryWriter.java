package io.logwake.internal.sql.match;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.match.MatchCatalog.Call;
import io.logwake.internal.sql.match.Term.Kind;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Writes a SELECT again, with a view's columns in place of the expressions that they hold. */
final class ViewQueryWriter {
  /** Stands before a parameter's number in the text, and after it. No statement may have it. */
  static final char MARK = '\0';

  private static final Set<String> OWN_TOTALS = Token.words("MIN MAX BOOL_AND BOOL_OR EVERY");
  private static final Set<String> EXACT =
      Token.words("COUNT SUM AVG MIN MAX BOOL_AND BOOL_OR EVERY");

  /** What the query does with the view's rows. */
  enum Grain {
    /** Each gives at most one of its own. */
    SAME,
    /** It groups rows that are those of its tables. */
    ROWS,
    /** It groups the view's groups. */
    COARSER
  }

  /** What is left of the query. {@code cut} tells that the view has done its DISTINCT ON. */
  record Rest(Grain grain, List<Term> filters, List<Term> having, boolean cut) {}

  /** The type of an expression over the query's tables. */
  interface Types {
    ColumnType of(Term term, String from) throws SQLException;
  }

  /** Where in the query an expression stands. */
  private enum Place {
    /**
     * Before any grouping, where it may tell values apart that one of the view's groups has merged.
     */
    ROW,
    RESULT
  }

  private final RewritableView view;
  private final QueryBlock asked;
  private final CanonicalTexts keys;
  private final Rest rest;
  private final Map<String, Integer> columns = new HashMap<>();
  private final Set<String> askedGroups;
  private final Set<String> groups = new LinkedHashSet<>();
  private Average average = (sum, count, call) -> sum;

  private interface Average {
    String of(String sum, String count, Term call) throws SQLException;
  }

  ViewQueryWriter(RewritableView view, QueryBlock asked, CanonicalTexts keys, Rest rest)
      throws Mismatch {
    this.view = view;
    this.asked = asked;
    this.keys = keys;
    this.rest = rest;
    this.askedGroups = keys.set(asked.groups());
    List<String> held = keys.all(view.block.values());
    for (int i = 0; i < held.size(); i++) {
      columns.putIfAbsent(held.get(i), i);
    }
  }

  int width() {
    return asked.items().size();
  }

  /** Fails unless the view has all that the query needs. It asks the database nothing. */
  void check() throws SQLException {
    write(Collections.nCopies(asked.items().size(), ""), false);
  }

  /**
   * With {@code sorts}, groups that tie in its order come in the order of their columns, as they do
   * from H2.
   */
  String write(List<String> labels, boolean sorts, Dialect dialect, Types types)
      throws SQLException {
    average = (sum, count, call) -> dialect.typedAverage(sum, count, types.of(call, asked.from()));
    return write(labels, sorts);
  }

  private String write(List<String> labels, boolean sorts) throws SQLException {
    if (!rest.cut() && !asked.distinctOn().isEmpty()) {
      throw new Mismatch("the query has a DISTINCT ON that the view lacks");
    }
    groups.clear();
    List<String> where = each(rest.filters(), Place.ROW);
    for (Term group : rest.grain() == Grain.SAME ? List.<Term>of() : asked.groups()) {
      groups.add(group(group));
    }
    List<String> values = each(asked.values(), Place.RESULT);
    List<String> having = each(rest.having(), Place.RESULT);
    if (rest.grain() == Grain.SAME) {
      where.addAll(having);
      having.clear();
    }
    String order = clause(" ORDER BY ", ", ", order(values, sorts));
    return (asked.distinct() ? "SELECT DISTINCT " : "SELECT ")
        + IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i) + " AS " + Name.quote(labels.get(i)))
            .collect(joining(", "))
        + (" FROM " + view.name.sql() + " \"view\"")
        + clause(" WHERE ", " AND ", where)
        + clause(" GROUP BY ", ", ", groups)
        + clause(" HAVING ", " AND ", having)
        + order
        + clause(" ", " ", each(asked.limit(), Place.RESULT));
  }

  private static String clause(String start, String separator, Collection<String> items) {
    return items.isEmpty() ? "" : start + String.join(separator, items);
  }

  private List<String> order(List<String> values, boolean sorts) throws SQLException {
    List<String> order = new ArrayList<>();
    Set<String> sorted = new HashSet<>();
    for (QueryBlock.Sort sort : asked.order()) {
      String value = write(sort.value(), Place.RESULT);
      sorted.add(value);
      order.add(
          (values.contains(value) ? String.valueOf(values.indexOf(value) + 1) : value)
              + sort.direction());
    }
    if (sorts && !asked.distinct() && asked.limit().stream().noneMatch(word -> word.is("TIES"))) {
      for (Term group : asked.groups()) {
        if ((rest.grain() != Grain.SAME || columns.containsKey(keys.of(group)))
            && group.readsRows()
            && sorted.add(write(group, Place.RESULT))) {
          order.add(write(group, Place.RESULT));
        }
      }
    }
    return order;
  }

  private List<String> each(List<Term> terms, Place place) throws SQLException {
    List<String> written = new ArrayList<>();
    for (Term term : terms) {
      written.add(write(term, place));
    }
    return written;
  }

  /** A group of the view's own may hold several spellings, as the query's does. */
  private String group(Term group) throws SQLException {
    Integer own =
        keys.set(view.block.groups()).contains(keys.of(group)) ? columns.get(keys.of(group)) : null;
    return own == null ? write(group, Place.ROW) : column(own);
  }

  private String write(Term term, Place place) throws SQLException {
    if (term.readsRows() && place == Place.RESULT && rest.grain() != Grain.SAME) {
      if (term.isAggregate()) {
        return unaltered(rest.grain() == Grain.ROWS ? ownAggregate(term) : rolledUp(term));
      }
      if (askedGroups.contains(keys.of(term))) {
        return group(term);
      }
      if (keys.followsFromKey(term, askedGroups)) {
        groups.add(group(term));
        return group(term);
      }
      if (!asked.aggregates()) {
        // With DISTINCT, which merges spellings as a group does.
        return asked.values().contains(term) ? group(term) : write(term, Place.ROW);
      }
    } else if (term.readsRows()) {
      Integer column = columns.get(keys.of(term));
      if (column != null && (place == Place.RESULT || holdsForEachRow(column))) {
        return column(column);
      }
      if (term.isAggregate() && term.text().equals("AVG") && place == Place.RESULT) {
        return average(term, false);
      }
    }
    return composed(term, place);
  }

  private String composed(Term term, Place place) throws SQLException {
    if (term.call() != null && term.call() != Call.ARGUMENTS && term.call() != Call.CLOCK) {
      throw new Mismatch(
          "the view lacks the query's "
              + (term.call() == Call.WINDOW ? "window function " : "")
              + term.text());
    }
    return switch (term.kind()) {
      case COLUMN -> throw new Mismatch(lack(term));
      case QUERY -> throw new Mismatch("the view lacks one of the query's subqueries");
      case UNKNOWN -> throw new Mismatch("the word " + term.text() + " is not matched");
      case WORD, LITERAL -> term.text();
      case PARAMETER -> MARK + term.text() + MARK;
      case CALL -> term.text() + String.join(" ", each(term.parts(), place));
      case LIST -> enclosed(term.text(), String.join(" ", each(term.parts(), place)));
      case OPERATION -> enclosed("(", String.join(" ", each(term.parts(), place)));
      case AND, OR, COMPARISON ->
          enclosed("(", String.join(" " + term.text() + " ", each(term.parts(), place)));
    };
  }

  private String lack(Term column) throws Mismatch {
    String name = requireNonNull(column.column()).field().name();
    return columns.containsKey(keys.of(column))
        ? "one of the view's groups may hold several values of "
            + name
            + " that the query tells apart"
        : "the view lacks column " + name;
  }

  private static String enclosed(String open, String content) {
    return open.equals("CASE")
        ? "CASE " + content + " END"
        : open + content + (open.equals("(") ? ")" : "]");
  }

  /** Whether a column has the very value that its expression has in each row behind it. */
  private boolean holdsForEachRow(int column) throws Mismatch {
    Term value = view.block.values().get(column);
    if (!view.block.aggregates()) {
      return true;
    }
    if (value.mayAggregate()) {
      return false;
    }
    return (value.type() == null && keys.set(view.block.groups()).contains(keys.of(value)))
        ? !view.types.get(column).loose()
        : !value.has(term -> term.column() != null && (term.type() == null || term.type().loose()));
  }

  /** A view adds floating-point numbers exactly, and a query rounds as it goes. */
  private String column(int column) throws Mismatch {
    ColumnType type = view.types.get(column);
    Term value = view.block.values().get(column);
    if (!type.name().equalsIgnoreCase("decfloat")
        && value
            .deep()
            .anyMatch(term -> addsUp(term) && (type.isFloating() || readsFloats(term)))) {
      throw new Mismatch(
          "the view adds floating-point numbers exactly, so its last digits may differ from the query's");
    }
    return "\"view\"." + Name.quote(view.columns.get(column));
  }

  /** H2 pads or trims a CHAR in an aggregate, according to whether an index answers that. */
  private String unaltered(String aggregate) throws Mismatch {
    for (String column : view.altered) {
      if (aggregate.contains("." + Name.quote(column))) {
        throw new Mismatch(
            "an aggregate over its CHAR column " + column + " might get other padding");
      }
    }
    return aggregate;
  }

  private static boolean addsUp(Term term) {
    return (term.isAggregate() || term.call() == Call.WINDOW)
        && term.text().matches("SUM|AVG|VAR.*|STDDEV.*|COVAR.*|CORR|REGR.*");
  }

  private static boolean readsFloats(Term call) {
    return !call.parts().isEmpty()
        && call.parts().get(0).has(term -> term.type() != null && term.type().isFloating());
  }

  /** An aggregate over the view's rows, if their order cannot show in it. */
  private String ownAggregate(Term call) throws SQLException {
    if (!EXACT.contains(call.text()) || (addsUp(call) && readsFloats(call))) {
      throw new Mismatch("the query's " + call.text() + " depends on the order of the rows");
    }
    return CanonicalTexts.countsRows(call)
        ? "COUNT(*)"
            + String.join(" ", each(call.parts().subList(1, call.parts().size()), Place.ROW))
        : call.text() + String.join(" ", each(call.parts(), Place.ROW));
  }

  private String rolledUp(Term call) throws SQLException {
    Integer column = columns.get(keys.of(call));
    boolean distinct = !call.arguments().isEmpty() && call.arguments().get(0).is("DISTINCT");
    if (OWN_TOTALS.contains(call.text()) && column != null) {
      return call.text() + "(" + column(column) + ")";
    }
    if (OWN_TOTALS.contains(call.text()) || distinct) {
      // Duplicates do not count, so the view's group columns may do.
      return ownAggregate(call);
    }
    if (call.text().equals("AVG")) {
      return average(call, true);
    }
    if (column == null || !(call.text().equals("COUNT") || call.text().equals("SUM"))) {
      throw new Mismatch(
          "the query's "
              + call.text()
              + (column == null
                  ? " is not in the view"
                  : " cannot be worked out from the view's groups"));
    }
    String sum = "SUM(" + column(column) + ")";
    String type = view.types.get(column).name();
    String total = call.text().equals("COUNT") ? "COALESCE(" + sum + ", 0)" : sum;
    if (type.equalsIgnoreCase("decfloat")) {
      // A quotient has as many digits as this type.
      return "CAST(%s AS %s(%s))".formatted(total, type, view.types.get(column).precision());
    }
    return type.equalsIgnoreCase("bigint") ? "CAST(" + total + " AS " + type + ")" : total;
  }

  private String average(Term call, boolean rollsUp) throws SQLException {
    List<String> parts = new ArrayList<>();
    for (String function : List.of("SUM", "COUNT")) {
      Term part =
          new Term(
              Kind.CALL, function, call.parts(), Call.GROUP, null, null, call.start(), call.end());
      Integer column = columns.get(keys.of(part));
      if (column == null) {
        throw new Mismatch(
            "the query's AVG needs the SUM and the COUNT of its argument in the view");
      }
      parts.add(rollsUp ? rolledUp(part) : column(column));
    }
    return "(" + average.of(parts.get(0), parts.get(1), call) + ")";
  }
}
