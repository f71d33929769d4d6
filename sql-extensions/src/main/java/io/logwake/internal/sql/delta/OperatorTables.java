package io.logwake.internal.sql.delta;

import io.logwake.internal.sql.plan.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a grouping, a window or a limit keeps its input, so that ties can be looked for there. */
public final class OperatorTables {
  List<ColumnType> types = List.of();
  @Nullable String rows;
  final Map<Integer, String> spellings = new HashMap<>();

  /** The types of the rows' columns, and after them those of any window functions. */
  public List<ColumnType> types() {
    return types;
  }

  /**
   * The SQL name of the table of rows. A grouping has one only for the database's own aggregates.
   */
  public String rows() {
    return DeltaSql.qualified(Objects.requireNonNull(rows));
  }

  /**
   * For a column of a grouping's rows whose equal values can differ, as 1.0 and 1.00 do, a FROM
   * item with each stored form in each group. It starts with the group and the value.
   */
  public Optional<String> spellings(int column) {
    return Optional.ofNullable(spellings.get(column));
  }
}
