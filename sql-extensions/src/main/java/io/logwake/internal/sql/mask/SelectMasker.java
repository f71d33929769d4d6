package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.State;
import io.logwake.internal.sql.plan.Limit;
import io.logwake.internal.sql.plan.Operator;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Masks one SELECT. */
record SelectMasker(QueryMasker queries, Scope outer) {
  private static final Set<String> CLAUSES =
      Set.of("FROM", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY");

  Masked select(Span span, Tail tail) throws SQLException {
    Span top = span.slice(1, endOfTop(span));
    int first = 1 + top.size();
    boolean distinct = span.get(first).is("DISTINCT");
    first += distinct || span.get(first).is("ALL") ? 1 : 0;
    Span on = distinct && span.get(first).is("ON") ? span.inside(first + 1) : span.slice(0, 0);
    first += on.size() > 0 ? on.size() + 3 : 0;

    Map<String, Span> clauses = clauses(span.skip(first));
    FromMasker joins = new FromMasker(queries, outer);
    From from = clauses.containsKey("FROM") ? joins.mask(clauses.get("FROM")) : joins.oneRow();
    Map<String, Span> windows = new HashMap<>();
    for (Span window : clauses.getOrDefault("WINDOW", span.slice(0, 0)).items()) {
      windows.put(window.key(0), window.inside(2));
    }
    Span items = clauses.getOrDefault("SELECT", span.slice(0, 0));
    ScalarMasker columns =
        new ScalarMasker(queries, from.scope(outer), windows, from.order(), from.order());
    SelectList list = new SelectList(from, columns);
    list.add(items);
    boolean grouped =
        clauses.containsKey("GROUP")
            || clauses.containsKey("HAVING")
            || list.calls(Operator.Aggregate.class);
    if (grouped && from.order().exists()) {
      // Groups do not keep the order of their rows.
      columns = new ScalarMasker(queries, from.scope(outer), windows, from.order(), Order.NONE);
      list = new SelectList(from, columns);
      list.add(items);
    }
    if (on.size() > 0 && list.calls(Operator.SetCall.class)) {
      throw on.unsupported(0, "DISTINCT ON beside a function that returns a set");
    }

    List<Term> masked = new ArrayList<>();
    List<Span> conditions = new ArrayList<>(joins.hoisted());
    Optional.ofNullable(clauses.get("WHERE")).ifPresent(conditions::add);
    for (Span condition : conditions) {
      masked.add(new Term.Call(StandIn.Clause.WHERE, Conditions.conjuncts(condition, columns)));
    }
    if (clauses.containsKey("GROUP")) {
      for (List<Term> set : new GroupByMasker(list).sets(clauses.get("GROUP").skip(1))) {
        masked.add(new Term.Call(StandIn.Clause.GROUPING_SET, set));
      }
    }
    for (StandIn.Clause clause : List.of(StandIn.Clause.HAVING, StandIn.Clause.QUALIFY)) {
      Span condition = clauses.get(clause.name());
      if (condition != null) {
        masked.add(new Term.Call(clause, Conditions.conjuncts(condition, list.withAliases())));
      }
    }
    List<Term> keys = new ArrayList<>();
    for (Span key : on.items()) {
      keys.add(list.sortKey(key));
    }
    if (!keys.isEmpty()) {
      masked.add(new Term.Call(StandIn.Clause.DISTINCT_ON, keys));
    }
    Order implied = from.order();
    if (list.calls(Operator.SetCall.class)) {
      Term place =
          new Term.Call(new StandIn.Call(new Operator.SetPlace(), span.position(0)), List.of());
      implied = implied.then(new Order(List.of(new Order.Key(place, "")), true));
    }
    boolean merges = distinct && keys.isEmpty();
    return finish(merges, list, from, grouped || merges ? Order.NONE : implied, masked, tail, top);
  }

  /** All columns of a table or of a bracketed query, ordered and limited. */
  Masked all(Masked table, Tail tail) throws SQLException {
    return all(From.of(table, queries.masks().freshName()), tail);
  }

  Masked all(From from, Tail tail) throws SQLException {
    SelectList list = new SelectList(from, new ScalarMasker(queries, from.scope(outer)));
    list.addAll();
    return finish(
        false, list, from, from.order(), new ArrayList<>(), tail, tail.span().slice(0, 0));
  }

  /**
   * A view has no order, so an ORDER BY counts only where it chooses rows, or where the query
   * around it relies on it.
   *
   * @param implied the order that the rows have without an ORDER BY
   */
  private Masked finish(
      boolean distinct,
      SelectList list,
      From from,
      Order implied,
      List<Term> clauses,
      Tail tail,
      Span top)
      throws SQLException {
    Optional<Limit> limit = tail.limit(top);
    boolean chooses =
        limit.isPresent()
            || clauses.stream()
                .anyMatch(c -> ((Term.Call) c).function() == StandIn.Clause.DISTINCT_ON);
    Order order = implied;
    if (!tail.order().isEmpty()) {
      try {
        order = list.order(tail.order());
      } catch (SQLException e) {
        if (chooses
            || !State.UNSUPPORTED.matches(e)
            || tail.order().stream().anyMatch(list::hasAggregate)) {
          throw e;
        }
        order = Order.UNKNOWN;
      }
      // A set's rows tie, and the database leaves them as they come.
      if (list.calls(Operator.SetCall.class)
          && implied.known()
          && limit.filter(Limit::withTies).isEmpty()) {
        order = order.then(implied);
      }
    }
    for (Order.Key key :
        chooses
            ? order.keysFor(top.size() > 0 ? top : tail.span(), "a choice of rows")
            : order.keys()) {
      // An aggregate makes the query a grouped one, even in an ORDER BY that is otherwise ignored.
      if (chooses || key.value().calls(Operator.Aggregate.class)) {
        clauses.add(new Term.Call(new StandIn.Sort(key.direction()), List.of(key.value())));
      }
    }
    limit.ifPresent(rows -> clauses.add(new Term.Call(new StandIn.Rows(rows), List.of())));
    return queries
        .masks()
        .select(
            distinct ? "SELECT DISTINCT " : "SELECT ",
            list.values(),
            list.names(),
            order,
            from,
            clauses);
  }

  /** The offset after H2's TOP clause, or 1. */
  private int endOfTop(Span span) {
    if (isPostgres() || !span.get(1).is("TOP") || span.get(2).is(",") || span.get(2).is("FROM")) {
      return 1;
    }
    int end = span.after(2);
    end += span.get(end).is("PERCENT") ? 1 : 0;
    return end + (span.get(end).is("WITH") ? 2 : 0);
  }

  /** Each clause without its first word. The select list is under SELECT. */
  private Map<String, Span> clauses(Span span) {
    List<Integer> starts = span.outermost().stream().filter(i -> startsClause(span, i)).toList();
    List<Span> pieces = span.splitAt(starts);
    Map<String, Span> clauses = new HashMap<>(Map.of("SELECT", pieces.get(0)));
    for (int i = 0; i < starts.size(); i++) {
      clauses.put(span.get(starts.get(i)).upper(), pieces.get(i + 1));
    }
    return clauses;
  }

  private boolean startsClause(Span span, int i) {
    return span.isKeyword(i, CLAUSES)
        && switch (span.get(i).upper()) {
          case "FROM" ->
              !span.get(i - 1).is("DISTINCT")
                  && !(span.get(i + 1).in(Set.of("FIRST", "LAST"))
                      && span.get(i + 2).in(Set.of("OVER", "RESPECT", "IGNORE")));
          case "GROUP" -> span.get(i + 1).is("BY");
          case "QUALIFY" -> !isPostgres();
          default -> true;
        };
  }

  private boolean isPostgres() {
    return queries.lookup().naming().syntax().isPostgres();
  }
}
