package io.logwake.api;

import java.util.List;

/** A captured table or view, in the shape that it had when a record was read. Names are exact. */
public record Source(String schema, String name, List<Column> columns) {
  public Source {
    columns = List.copyOf(columns);
  }

  /** The key's columns, in the source's order; none if it has no key. */
  public List<Column> key() {
    return columns.stream().filter(Column::key).toList();
  }

  /**
   * A column's place, counting from 0, or -1. Letter case counts only between columns that differ
   * in nothing else.
   */
  public int indexOf(String column) {
    int found = -1;
    for (int i = 0; i < columns.size(); i++) {
      String name = columns.get(i).name();
      if (name.equals(column)) {
        return i;
      }
      if (found < 0 && name.equalsIgnoreCase(column)) {
        found = i;
      }
    }
    return found;
  }

  /** {@code schema.name}, as in column {@code _source}. */
  @Override
  public String toString() {
    return schema + "." + name;
  }
}
