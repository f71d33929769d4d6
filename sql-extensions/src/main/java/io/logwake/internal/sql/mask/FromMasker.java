package io.logwake.internal.sql.mask;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.mask.QueryMasker.Masked;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Lookup;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Masks one FROM clause. */
final class FromMasker {
  private final QueryMasker queries;
  private final Lookup lookup;
  private final Masks masks;
  private final Map<String, Set<String>> ctes;
  private final Set<String> columns = new HashSet<>();
  private final List<Span> conditions = new ArrayList<>();

  FromMasker(QueryMasker queries, Lookup lookup, Masks masks, Map<String, Set<String>> ctes) {
    this.queries = queries;
    this.lookup = lookup;
    this.masks = masks;
    this.ctes = ctes;
  }

  Masked mask(Span clause) throws SQLException {
    StringJoiner sql = new StringJoiner(", ");
    for (Span item : clause.items()) {
      sql.add(joins(item));
    }
    return new Masked(sql.toString(), columns);
  }

  /** The ON conditions. An inner join's are masked with WHERE, since H2 lets them see any table. */
  List<Span> conditions() {
    return conditions;
  }

  private String joins(Span span) throws SQLException {
    StringBuilder sql = new StringBuilder();
    for (Span rest = span; rest.size() > 0; ) {
      Span joined = rest;
      int start = isJoin(joined, 0) ? joined.find(i -> joined.get(i).is("JOIN")) + 1 : 0;
      int end = joined.find(i -> i > start && isJoin(joined, i));
      Span right = joined.slice(start, end);
      int on = right.find(i -> right.get(i).is("ON") || right.get(i).is("USING"));
      if (start > 0
          && joined.get(joined.get(0).is("NATURAL") ? 1 : 0).in(Set.of("LEFT", "RIGHT", "FULL"))) {
        throw joined.unsupported(
            0, joined.tokens().text(joined.from(), joined.from() + start).toUpperCase(Locale.ROOT));
      }
      String table = table(right.slice(0, on));
      if (start == 0) {
        sql.append(table);
      } else if (joined.get(0).is("NATURAL")) {
        sql.append(" NATURAL JOIN ").append(table);
      } else if (right.get(on).is("USING")) {
        sql.append(" JOIN ")
            .append(table)
            .append(" USING ")
            .append(list(names(right.inside(on + 1))));
      } else {
        sql.append(" CROSS JOIN ").append(table);
        Span ons = right.skip(on);
        List<Span> pieces =
            ons.splitAt(ons.outermost().stream().filter(i -> ons.get(i).is("ON")).toList());
        conditions.addAll(pieces.subList(1, pieces.size()));
      }
      rest = joined.skip(end);
    }
    return sql.toString();
  }

  private static boolean isJoin(Span span, int offset) {
    return span.get(offset).in(Set.of("JOIN", "INNER", "CROSS", "NATURAL", "FULL"))
        || (span.get(offset).in(Set.of("LEFT", "RIGHT")) && !span.get(offset + 1).is("("));
  }

  private String table(Span span) throws SQLException {
    boolean bracketed = span.get(0).is("(");
    if (bracketed && !span.inside(0).isQuery()) {
      if (!span.isBracketed()) {
        throw span.unsupported(0, "an alias for a join");
      }
      String joins = joins(span.inside(0));
      return span.inside(0).find(i -> isJoin(span.inside(0), i)) < span.size() - 2
          ? "(" + joins + ")"
          : joins;
    }
    int length = bracketed ? span.partner(0) + 1 : span.nameLength(0);
    if (!bracketed
        && (span.get(0).in(Set.of("VALUES", "LATERAL", "ONLY"))
            || span.get(length).is("(")
            || span.get(length).is("TABLE"))) {
      throw span.unsupported(0, span.get(0).upper() + " in FROM");
    }
    int sample = span.find(i -> span.get(i).is("TABLESAMPLE"));
    if (sample < span.size()) {
      throw span.unsupported(sample, "TABLESAMPLE");
    }
    Masked table = bracketed ? derived(span.inside(0)) : named(span);
    Span rest = span.skip(span.get(length).is("AS") ? length + 1 : length);
    boolean aliased = rest.get(0).isIdentifier() && !rest.get(1).is("INDEX");
    String alias = aliased ? rest.key(0) : bracketed ? "$D" + span.from() : span.key(length - 1);
    List<String> names = aliased && rest.get(1).is("(") ? names(rest.inside(1)) : List.of();
    columns.addAll(names.isEmpty() ? table.columns() : names);
    return table.sql() + " AS " + Name.quote(alias) + list(names);
  }

  private Masked derived(Span query) throws SQLException {
    Masked masked = queries.query(query, ctes);
    return new Masked("(" + masked.sql() + ")", masked.columns());
  }

  private Masked named(Span span) throws SQLException {
    Set<String> cte = span.nameLength(0) == 1 ? ctes.get(span.key(0)) : null;
    if (cte != null) {
      return new Masked(Name.quote(span.key(0)), cte);
    }
    Relation relation = lookup.relation(span.name(0));
    Set<String> names = relation.columnNames().stream().map(lookup.naming()::key).collect(toSet());
    return new Masked(masks.table(relation), names);
  }

  static List<String> names(Span list) {
    return list.items().stream().map(item -> item.key(0)).toList();
  }

  static String list(List<String> names) {
    return names.isEmpty() ? "" : names.stream().map(Name::quote).collect(joining(", ", "(", ")"));
  }
}
