package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Trait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The names that are visible at one place of a query. It tells a column from any other word, and
 * finds its table.
 *
 * @param common the value of each column that USING or NATURAL has merged
 */
record NameScope(
    List<Table> tables,
    Map<String, MaskedExpr> common,
    Map<String, MaskedQuery> ctes,
    @Nullable NameScope outer) {
  static final NameScope EMPTY = new NameScope(List.of(), Map.of(), Map.of(), null);

  /** The alias of a table that answers to every name. */
  static final String ANY_ALIAS = "";

  /**
   * A FROM item; {@code shown} are the columns that {@code *} gives, and {@code types} names the
   * type of each if it is a source. It has a {@code row} if the query may use one.
   */
  record Table(
      String alias,
      List<String> columns,
      List<String> shown,
      List<String> types,
      @Nullable Row row) {
    /** Whether the query's own name for it is this one; see {@link StandInRegistry#alias}. */
    boolean isNamed(String name) {
      return alias.equals(name) || alias.equals(ANY_ALIAS) || alias.startsWith(qualified(name, ""));
    }
  }

  /** The key of a table's dotted name. A catalog is left out, since a connection has only one. */
  static String tableKey(TokenSpan name) {
    int last = name.size() - 1;
    return last > 0 ? qualified(name.key(last), name.key(last - 2)) : name.key(last);
  }

  /** A column's dotted name. */
  static MaskedExpr.ColumnName columnName(TokenSpan name) {
    int last = name.size() - 1;
    return new MaskedExpr.ColumnName(
        last > 0 ? tableKey(name.slice(0, last - 1)) : null, name.key(last));
  }

  /**
   * A table's alias as a value.
   *
   * @param present NULL exactly where COUNT leaves the row out
   * @param value null if one of its columns has no name of its own
   */
  record Row(MaskedExpr present, @Nullable MaskedExpr value) {}

  /**
   * Two names as one, such as the key in {@code common} of a column under an alias. No name holds
   * the separator.
   */
  static String qualified(String alias, String column) {
    return alias + '\0' + column;
  }

  NameScope inner(List<Table> innerTables, Map<String, MaskedExpr> merged) {
    return new NameScope(innerTables, merged, ctes, this);
  }

  NameScope with(String name, MaskedQuery cte) {
    Map<String, MaskedQuery> more = new HashMap<>(ctes);
    more.put(name, cte);
    return new NameScope(tables, common, more, outer);
  }

  /** What a name stands for, if it is a column of this query or of one around it. */
  Optional<MaskedExpr> column(MaskedExpr.ColumnName name) {
    return own(name).or(() -> outer == null ? Optional.empty() : outer.column(name));
  }

  /** The same for this query alone. */
  Optional<MaskedExpr> own(MaskedExpr.ColumnName name) {
    MaskedExpr merged =
        common.get(name.table() == null ? name.column() : qualified(name.table(), name.column()));
    if (merged != null) {
      return Optional.of(merged);
    }

    List<MaskedExpr> found =
        tables.stream()
            .filter(
                t ->
                    (name.table() == null || t.isNamed(name.table()))
                        && t.columns().contains(name.column()))
            .<MaskedExpr>map(t -> new MaskedExpr.ColumnName(t.alias(), name.column()))
            .toList();
    // Calcite refuses a name that several tables have.
    return found.size() > 1 ? Optional.of(name) : found.stream().findFirst();
  }

  /** The table whose whole row the span starts with, as {@code t} or {@code t.*}. */
  Optional<Table> wholeRow(TokenSpan span) {
    boolean star = span.get(1).is(".") && span.get(2).is("*");
    boolean bare =
        span.get(0).isIdentifier()
            && !span.get(1).is(".")
            && span.has(Trait.WHOLE_ROWS)
            && column(new MaskedExpr.ColumnName(null, span.key(0))).isEmpty();
    return star || bare ? table(span.key(0)) : Optional.empty();
  }

  Optional<Table> table(String alias) {
    return tables.stream()
        .filter(table -> table.isNamed(alias))
        .findFirst()
        .or(() -> outer == null ? Optional.empty() : outer.table(alias));
  }
}
