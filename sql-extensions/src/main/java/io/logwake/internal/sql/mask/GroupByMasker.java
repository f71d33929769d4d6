package io.logwake.internal.sql.mask;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Expands a GROUP BY clause into its grouping sets. A plain one has one. */
record GroupByMasker(SelectList list) {
  /** Each grouping set has tables of its own. */
  private static final int MAX_SETS = 64;

  List<List<Term>> sets(Span clause) throws SQLException {
    boolean distinct = clause.get(0).is("DISTINCT");

    List<List<Term>> sets = List.of(List.of());
    for (Span item : clause.skip(distinct || clause.get(0).is("ALL") ? 1 : 0).items()) {
      sets = product(sets, element(item), item);
    }
    Set<Set<Term>> seen = new HashSet<>();
    return sets.stream().filter(set -> !distinct || seen.add(Set.copyOf(set))).toList();
  }

  private List<List<Term>> element(Span item) throws SQLException {
    List<List<Term>> sets = new ArrayList<>();
    if (item.get(0).is("GROUPING") && item.get(1).is("SETS")) {
      for (Span inner : item.inside(2).items()) {
        sets.addAll(element(inner));
      }
    } else if (item.get(0).in(Set.of("ROLLUP", "CUBE")) && item.skip(1).isBracketed()) {
      sets.add(List.of());
      for (Span inner : item.inside(1).items()) {
        if (item.get(0).is("CUBE")) {
          sets = product(sets, List.of(columns(inner), List.of()), item);
        } else {
          sets.add(0, concat(sets.get(0), columns(inner)));
        }
      }
    } else {
      sets.add(columns(item));
    }
    return sets;
  }

  private List<Term> columns(Span item) throws SQLException {
    List<Term> columns = new ArrayList<>();
    for (Span column :
        item.isBracketed() && !item.isQuery() ? item.inside(0).items() : List.of(item)) {
      columns.add(list.group(column));
    }
    return columns;
  }

  private static List<List<Term>> product(List<List<Term>> left, List<List<Term>> right, Span item)
      throws SQLException {
    if (left.size() * right.size() > MAX_SETS) {
      throw item.unsupported(0, "a GROUP BY of more than " + MAX_SETS + " grouping sets");
    }
    return new ArrayList<>(
        left.stream().flatMap(l -> right.stream().map(r -> concat(l, r))).toList());
  }

  private static List<Term> concat(List<Term> first, List<Term> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
