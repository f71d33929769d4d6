package io.logwake.internal.sql.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operator whose current rows are kept in a table, so that a {@link Block} can join it. */
public sealed interface Input {
  /** The columns that identify a row; null if none do. */
  @Nullable List<Integer> key();

  /** A source. */
  record Scan(Relation relation) implements Input {
    @Override
    public @Nullable List<Integer> key() {
      return relation.key();
    }
  }

  /**
   * GROUP BY or DISTINCT. Its columns are the grouping columns, then the calls.
   *
   * @param rows the rows to group; its first {@code groups} outputs are the grouping columns
   * @param key the grouping columns that the others depend on
   */
  record Grouping(Block rows, int groups, @Override List<Integer> key, List<Call> calls)
      implements Input {}

  /** An aggregate of one output of the grouped rows, or of whole rows if {@code argument} is -1. */
  record Call(Aggregate function, int argument) {}

  /** The aggregates that can be kept. */
  enum Aggregate {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    /** A column selected without being grouped, which must have one value in each group. */
    ONLY
  }
}
