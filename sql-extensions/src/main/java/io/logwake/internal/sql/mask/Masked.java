package io.logwake.internal.sql.mask;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import java.util.ArrayList;
import java.util.List;

/**
 * A masked query or table.
 *
 * @param columns the keys of its columns' names, which may repeat; empty for one without a name
 * @param ordered whether it has an ORDER BY, on which the query around it might rely
 */
record Masked(String sql, List<String> columns, boolean ordered) {
  /** With the first columns named anew. */
  Masked renamed(List<String> names) {
    List<String> all = new ArrayList<>(names);
    all.addAll(columns.subList(names.size(), columns.size()));
    return new Masked(sql, all, ordered);
  }

  Masked bracketed() {
    return new Masked("(" + sql + ")", columns, ordered);
  }

  /** The columns' names, with a made-up one for each that has none of its own. */
  List<String> distinctColumns() {
    List<String> names = new ArrayList<>();
    for (String column : columns) {
      names.add(column.isEmpty() || names.contains(column) ? "$" + names.size() : column);
    }
    return names;
  }

  /** The column list of an alias. */
  String columnList() {
    return distinctColumns().stream().map(Name::quote).collect(joining(", ", "(", ")"));
  }
}
