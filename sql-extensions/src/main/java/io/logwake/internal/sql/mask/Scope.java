package io.logwake.internal.sql.mask;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names that are visible at one place of a query. It tells a column from any other word; which
 * table's column it is, Calcite decides.
 *
 * @param common the value of each column that USING or NATURAL has merged
 */
record Scope(
    List<Table> tables, Map<String, Term> common, Map<String, Masked> ctes, @Nullable Scope outer) {
  static final Scope EMPTY = new Scope(List.of(), Map.of(), Map.of(), null);

  /** The alias of a table that answers to every name. */
  static final String ANY_ALIAS = "";

  /**
   * A FROM item; {@code shown} are the columns that {@code *} gives, and {@code types} names the
   * type of each if it is a source.
   */
  record Table(String alias, List<String> columns, List<String> shown, List<String> types) {}

  Scope inner(List<Table> innerTables, Map<String, Term> merged) {
    return new Scope(innerTables, merged, ctes, this);
  }

  Scope with(String name, Masked cte) {
    Map<String, Masked> more = new HashMap<>(ctes);
    more.put(name, cte);
    return new Scope(tables, common, more, outer);
  }

  /** What a name stands for, if it is a column of this query or of one around it. */
  Optional<Term> column(Term.ColumnName name) {
    return own(name).or(() -> outer == null ? Optional.empty() : outer.column(name));
  }

  /** The same for this query alone. */
  Optional<Term> own(Term.ColumnName name) {
    if (name.table() == null && common.containsKey(name.column())) {
      return Optional.of(common.get(name.column()));
    }
    Stream<Table> named =
        tables.stream()
            .filter(
                t ->
                    name.table() == null
                        || t.alias().equals(name.table())
                        || t.alias().equals(ANY_ALIAS));
    return named.anyMatch(t -> t.columns().contains(name.column()))
        ? Optional.of(name)
        : Optional.empty();
  }

  boolean hasTable(String alias) {
    return tables.stream().anyMatch(table -> table.alias().equals(alias))
        || (outer != null && outer.hasTable(alias));
  }
}
