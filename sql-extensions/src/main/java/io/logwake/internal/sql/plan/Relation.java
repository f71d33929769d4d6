package io.logwake.internal.sql.plan;

import io.logwake.internal.sql.Name;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table or Logwake view as the database describes it. Columns are numbered from 0.
 *
 * @param key the columns that identify a row; null if none do, empty if there is only one row
 * @param indexes the columns of each index
 */
public record Relation(
    Name name, List<Attribute> columns, @Nullable List<Integer> key, List<List<Integer>> indexes) {

  /** A column; {@code SELECT *} leaves out those that are not visible. */
  public record Attribute(String name, ColumnType type, boolean visible) {}

  public List<String> columnNames() {
    return columns.stream().map(Attribute::name).toList();
  }
}
