package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.plan.Limit;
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
    ScalarMasker columns = new ScalarMasker(queries, from.scope(outer), windows, from.ordered());
    SelectList list = new SelectList(from, columns);
    list.add(clauses.getOrDefault("SELECT", span.slice(0, 0)));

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
    return finish(distinct && keys.isEmpty(), list, from, masked, tail, top);
  }

  /** All columns of a table or of a bracketed query, ordered and limited. */
  Masked all(Masked table, Tail tail) throws SQLException {
    return all(From.of(table, queries.masks().freshName()), tail);
  }

  Masked all(From from, Tail tail) throws SQLException {
    SelectList list =
        new SelectList(from, new ScalarMasker(queries, from.scope(outer), Map.of(), false));
    list.addAll();
    return finish(false, list, from, new ArrayList<>(), tail, tail.span().slice(0, 0));
  }

  /** A view has no order, so an ORDER BY counts only where it chooses rows. */
  private Masked finish(
      boolean distinct, SelectList list, From from, List<Term> clauses, Tail tail, Span top)
      throws SQLException {
    Optional<Limit> limit = tail.limit(top);
    boolean chooses =
        limit.isPresent()
            || clauses.stream()
                .anyMatch(c -> ((Term.Call) c).function() == StandIn.Clause.DISTINCT_ON);
    if (chooses && tail.order().isEmpty() && from.ordered()) {
      throw (top.size() > 0 ? top : tail.span())
          .unsupported(0, "a choice of rows that relies on the ORDER BY of an inner query");
    }
    for (Span item : tail.order()) {
      int end = Tail.directionAt(item);
      if (chooses && item.get(end).is("USING")) {
        throw item.unsupported(end, "ORDER BY … USING");
      }
      // An aggregate makes the query a grouped one, even in an ORDER BY that is otherwise ignored.
      if (chooses || list.hasAggregate(item)) {
        String direction = new Text().addAll(item.skip(end)).pieces().get(0);
        clauses.add(
            new Term.Call(
                new StandIn.Sort(direction.isEmpty() ? "" : " " + direction),
                List.of(list.sortKey(item.slice(0, end)))));
      }
    }
    limit.ifPresent(rows -> clauses.add(new Term.Call(new StandIn.Rows(rows), List.of())));
    Masks masks = queries.masks();
    return new Masked(
        (distinct ? "SELECT DISTINCT " : "SELECT ")
            + list.sql(masks)
            + " FROM "
            + from.sql()
            + " WHERE "
            + masks.clauses(clauses),
        list.names(),
        from.ordered() || !tail.order().isEmpty());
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
