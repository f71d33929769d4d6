package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.render.Lookup;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;

/** The select list of one query, and the clauses that may refer to its aliases. */
final class SelectList {
  private final List<SelectItem> items;
  private final Set<String> columns;
  private final Lookup lookup;
  private final Masks masks;

  SelectList(Span list, Set<String> columns, Lookup lookup, Masks masks) {
    this.items = list.items().stream().map(SelectItem::of).toList();
    this.columns = columns;
    this.lookup = lookup;
    this.masks = masks;
  }

  static ScalarMasker over(Set<String> columns, Lookup lookup) {
    return new ScalarMasker(
        lookup, name -> columns.contains(name.column()) ? Optional.of(name) : Optional.empty());
  }

  ScalarMasker overColumns() {
    return over(columns, lookup);
  }

  /** For HAVING, where a name that is no column may be an alias. */
  Masks.Reading overGroups() throws SQLException {
    Map<String, Term> aliases = new HashMap<>();
    for (SelectItem item : items) {
      if (item.alias() != null) {
        Term value = overColumns().mask(item.expression());
        aliases.putIfAbsent(item.alias(), value.enclosed());
      }
    }
    ScalarMasker masker =
        new ScalarMasker(
            lookup,
            name ->
                Optional.ofNullable(
                    columns.contains(name.column()) ? name : aliases.get(name.column())));
    return expression -> masker.mask(expression).perGroup();
  }

  boolean hasAggregate() throws SQLException {
    boolean found = false;
    for (SelectItem item : items) {
      found |= !item.isStar() && overColumns().mask(item.expression()).hasAggregate();
    }
    return found;
  }

  String sql(boolean grouped) throws SQLException {
    StringJoiner sql = new StringJoiner(", ");
    for (SelectItem item : items) {
      Span expression = item.expression();
      int size = expression.size();
      if (item.isStar()) {
        sql.add(size == 1 ? "*" : Name.quote(expression.key(size - 3)) + ".*");
      } else {
        Term term = overColumns().mask(expression);
        sql.add(
            masks.value((grouped ? term.perGroup() : term).enclosed())
                + item.name().map(name -> " AS " + Name.quote(name)).orElse(""));
      }
    }
    return sql.toString();
  }

  Set<String> names() {
    Set<String> names = new HashSet<>();
    for (SelectItem item : items) {
      item.name().ifPresent(names::add);
      names.addAll(item.isStar() ? columns : Set.of());
    }
    return names;
  }

  String groupBy(Span clause) throws SQLException {
    StringJoiner sql = new StringJoiner(", ").setEmptyValue("()");
    for (Span item : clause.items()) {
      if (item.get(0).in(Set.of("ROLLUP", "CUBE", "GROUPING")) && item.size() > 1) {
        throw item.unsupported(0, item.get(0).upper());
      }
      for (Span group :
          item.isBracketed() && !item.isQuery() ? item.inside(0).items() : List.of(item)) {
        sql.add(value(selected(group.bare())));
      }
    }
    return sql.toString();
  }

  /** The select list's expression that a GROUP BY item names or numbers; else the item itself. */
  private Span selected(Span group) throws SQLException {
    Token token = group.get(0);
    if (group.size() == 1
        && token.text().matches("\\d{1,5}")
        && lookup.dialect().groupsByOrdinal()) {
      int ordinal = Integer.parseInt(token.text());
      if (ordinal < 1
          || ordinal > items.size()
          || items.stream().limit(ordinal).anyMatch(SelectItem::isStar)) {
        throw group.unsupported(0, "a GROUP BY number that counts into *");
      }
      return items.get(ordinal - 1).expression();
    }
    if (group.size() != 1 || !token.isIdentifier()) {
      return group;
    }
    String name = group.key(0);
    Predicate<SelectItem> isThatColumn =
        item ->
            item.expression().size() == 1
                && item.expression().get(0).isIdentifier()
                && item.expression().key(0).equals(name);
    return items.stream().anyMatch(isThatColumn)
            || (columns.contains(name) && !lookup.dialect().prefersAlias())
        ? group
        : items.stream()
            .filter(item -> name.equals(item.alias()))
            .map(SelectItem::expression)
            .findFirst()
            .orElse(group);
  }

  private String value(Span expression) throws SQLException {
    return masks.value(overColumns().mask(expression));
  }
}
