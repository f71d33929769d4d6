package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Operator;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Masks one call of an aggregate or a window function.
 *
 * @param call from the function's name to the end of its last clause
 * @param open the offset of the bracket after the name
 */
record AggregateMasker(Span call, int open, ScalarMasker scalars) {
  private static final Set<String> FROM_TOTALS = Set.of("COUNT", "SUM", "AVG", "MIN", "MAX");
  private static final Set<String> RANKS =
      Set.of("RANK", "DENSE_RANK", "PERCENT_RANK", "CUME_DIST", "RATIO_TO_REPORT");
  private static final Set<String> WITHOUT_FRAME = Set.of("ROW_NUMBER", "NTILE", "LAG", "LEAD");

  /** The offset after the clauses that follow a call's arguments, which end at {@code end}. */
  static int end(Span span, int end) {
    Span after = span.skip(end);
    if (after.get(0).is("WITHIN") && after.get(1).is("GROUP")) {
      return end(span, span.partner(end + 2) + 1);
    }
    if (after.get(0).in(Set.of("FILTER", "OVER")) && after.get(1).is("(")) {
      return end(span, span.partner(end + 1) + 1);
    }
    boolean twoWords =
        (after.get(0).is("OVER") && after.get(1).isIdentifier())
            || (after.get(0).in(Set.of("RESPECT", "IGNORE")) && after.get(1).is("NULLS"))
            || (span.get(0).is("NTH_VALUE") && after.get(0).is("FROM"));
    return twoWords ? end(span, end + 2) : end;
  }

  boolean isWindow() {
    return over() < call.size();
  }

  private int over() {
    return call.find(i -> i > open && call.get(i).is("OVER"));
  }

  /**
   * An aggregate; {@code name} is its upper-case name if it is built in, and {@code text} starts
   * with it.
   */
  Term aggregate(String name, Text text) throws SQLException {
    Span argument = call.inside(open);
    boolean distinct = argument.get(0).is("DISTINCT");
    Span value = argument.skip(distinct || argument.get(0).is("ALL") ? 1 : 0).bare();
    boolean star = value.get(value.size() - 1).is("*");
    Optional<Scope.Row> row =
        Optional.of(value)
            .filter(
                v -> name.equals("COUNT") && !distinct && v.size() == (v.get(2).is("*") ? 3 : 1))
            .flatMap(scalars.scope()::wholeRow)
            .map(Scope.Table::row);
    if (star && value.size() > 1 && isPostgres() && row.isEmpty()) {
      star = false;
    }

    boolean plain =
        value.items().size() == 1
            && value.all("ORDER").isEmpty()
            && !value.get(0).is("ROW")
            && !(value.isBracketed() && !value.isQuery());
    if (!FROM_TOTALS.contains(name) || !plain) {
      function(text, call, distinct ? List.of() : impliedOrder(name));

      return term(
          new Operator.Aggregate(Input.Aggregate.OTHER, false, text.pieces()), text.arguments());
    }
    Term counted =
        row.isPresent()
            ? row.get().present()
            : star ? Term.text(List.of("1")) : scalars.mask(value);
    int filter = call.find(i -> i > open && call.get(i).is("FILTER"));
    if (filter < call.size()) {
      Term condition = scalars.mask(call.inside(filter + 1).skip(1));
      counted = Term.text(List.of("CASE WHEN ", " THEN ", " END"), condition, counted);
    }
    Input.Aggregate function = Input.Aggregate.valueOf(name);
    boolean counts = function != Input.Aggregate.MIN && function != Input.Aggregate.MAX;
    return term(
        new Operator.Aggregate(function, distinct && counts, List.of()),
        star && row.isEmpty() && filter == call.size() ? List.of() : List.of(counted));
  }

  private boolean isPostgres() {
    return call.tokens().naming().syntax().isPostgres();
  }

  /** The keys by which an aggregate without ORDER BY must sort, to meet rows as the query does. */
  private List<Order.Key> impliedOrder(String name) throws SQLException {
    boolean collects =
        name.matches("(ARRAY_|STRING_|LIST|XML|JSON.*)AGG|GROUP_CONCAT")
            || (isPostgres() && name.contains("."));
    if (!collects || IntStream.range(0, call.size()).anyMatch(i -> call.get(i).is("ORDER"))) {
      return List.of();
    }
    // H2's JSON_OBJECTAGG takes no ORDER BY.
    boolean sorts = isPostgres() || !name.equals("JSON_OBJECTAGG") || !scalars.ofRows().exists();
    return (sorts ? scalars.ofRows() : Order.UNKNOWN).keysFor(call, name);
  }

  /** A window function; {@code text} starts with its name. */
  Term window(String name, Text text) throws SQLException {
    int over = over();
    function(text, call.slice(0, over), List.of());
    List<Span> parts =
        scalars.window(call.get(over + 1).is("(") ? call.inside(over + 1) : call.skip(over + 1));
    Text frame = new Text();
    List<Term> partition = new ArrayList<>();
    boolean ordered = false;
    Span bounds = call.slice(0, 0);

    for (Span part : parts) {
      bounds = part.skip(part.find(i -> isFrame(part, i)));
      int end = part.size() - bounds.size();
      int order = Math.min(end, part.find(i -> part.get(i).is("ORDER")));

      for (Span item : part.slice(Math.min(2, order), order).items()) {
        partition.add(scalars.mask(item.bare()));
      }
      ordered |= order < end;
      order(frame, part.slice(order, end));
    }
    boolean byRows = bounds.get(0).is("ROWS");
    if (!ordered
        && scalars.ofGroups().exists()
        && !RANKS.contains(name)
        && (byRows || !FROM_TOTALS.contains(name))) {
      // An order would narrow any other frame.
      Order order = byRows || bounds.size() == 0 ? scalars.ofGroups() : Order.UNKNOWN;
      Order.write(order.keysFor(call, name), frame);
      if (!byRows && !WITHOUT_FRAME.contains(name)) {
        frame.add("ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING");
      }
    }
    frame.addAll(bounds);

    List<Term> arguments = new ArrayList<>(text.arguments());
    arguments.addAll(frame.arguments());
    arguments.addAll(partition);
    return term(new Operator.Window(text.pieces(), frame.pieces()), arguments);
  }

  /** A column may be called RANGE, but no bound follows it then. */
  static boolean isFrame(Span window, int offset) {
    return window.get(offset).in(Set.of("ROWS", "RANGE", "GROUPS"))
        && !window.get(offset - 1).in(Set.of("BY", ",", "."))
        && window.find(
                i -> i > offset && window.get(i).in(Set.of("PRECEDING", "FOLLOWING", "CURRENT")))
            < window.size();
  }

  private void function(Text text, Span span, List<Order.Key> implied) throws SQLException {
    Span inside = span.inside(open);
    int first = inside.get(0).in(Set.of("DISTINCT", "ALL")) ? 1 : 0;
    int order = inside.find(i -> inside.get(i).is("ORDER"));
    text.add("(").addAll(inside.slice(0, first));
    List<Span> items = inside.slice(first, order).items();
    for (int i = 0; i < items.size(); i++) {
      Span item = items.get(i);
      if (i > 0) {
        text.add(",");
      }
      if (item.get(item.size() - 1).is("*")
          && !(item.size() > 1 && span.tokens().naming().syntax().isPostgres())) {
        text.add("*");
      } else {
        text.add(scalars.mask(item));
      }
    }
    order(text, inside.skip(order));
    if (!implied.isEmpty() && !isPostgres() && span.get(0).in(Set.of("LISTAGG", "GROUP_CONCAT"))) {
      text.add(") WITHIN GROUP (");
    }
    Order.write(implied, text);
    text.add(")");
    for (int i = span.partner(open) + 1; i < span.size(); i++) {
      text.add(span, i);
      if (span.get(i).is("(")) {
        Span clause = span.inside(i);
        if (clause.get(0).is("WHERE")) {
          text.add(clause, 0).add(scalars.mask(clause.skip(1)));
        } else {
          order(text, clause);
        }
        i = span.partner(i) - 1;
      }
    }
  }

  /** Adds an ORDER BY clause, which may be empty. */
  private void order(Text text, Span clause) throws SQLException {
    String before = "ORDER BY";
    for (Span item : clause.skip(Math.min(2, clause.size())).items()) {
      int direction = Tail.directionAt(item);
      text.add(before).add(scalars.mask(item.slice(0, direction))).addAll(item.skip(direction));
      before = ",";
    }
  }

  private Term term(Operator operator, List<Term> arguments) {
    return new Term.Call(new StandIn.Call(operator, call.position(0)), arguments);
  }
}
