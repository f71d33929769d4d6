package io.logwake.internal.sql.delta;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Input;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A compiled view. Its tables live in schema {@code logwake}.
 *
 * @param key the view's columns that identify a row; null if none do
 * @param lookup the view's columns that need an index, for finding a row to remove
 * @param grouped whether rows that are equal but differ in stored form may stand for each other
 * @param wanted the indexes on sources that maintenance uses, or would use if they were there
 * @param shared the source, if any, whose writers need not wait for each other but for their claims
 * @param pairing the join, if any, by which another source's writers can share the view too
 * @param tally the view as running totals, if it is no more than that
 * @param operators the tables of the plan's groupings, windows and limits, by identity
 */
public record DeltaProgram(
    List<Storage> tables,
    List<DeltaStep> steps,
    @Nullable List<Integer> key,
    List<Integer> lookup,
    boolean grouped,
    List<WantedIndex> wanted,
    @Nullable Integer shared,
    @Nullable Pairing pairing,
    @Nullable TallyDefinition tally,
    Map<Input, OperatorTables> operators) {

  /** Whether a step takes in the changes of a source whose writers claim only what they touch. */
  public boolean isShared(DeltaStep step) {
    return step.kind() == DeltaStep.Kind.INPUT
        && steps.stream().anyMatch(each -> each.kind() == DeltaStep.Kind.CLAIM)
        && (step.source().equals(String.valueOf(shared))
            || (pairing != null && step.source().equals(Integer.toString(pairing.partner()))));
  }

  public boolean readsClock() {
    return steps.stream().anyMatch(step -> step.kind() == DeltaStep.Kind.CLOCK);
  }

  /**
   * A table, which exists already but has no indexes yet.
   *
   * @param types those of its columns, without a delta table's weight
   * @param indexes what follows the table's name in each CREATE INDEX
   */
  public record Storage(String name, boolean delta, List<ColumnType> types, Set<String> indexes) {}

  /**
   * An equality between a column of the shared source and one of its partner. Changes of the two
   * meet only where they have the same value there.
   */
  public record Pairing(int sharedColumn, int partner, int partnerColumn) {}

  /** An index that the step numbered {@code step}, from 0, looks rows up by. */
  public record WantedIndex(int step, Name table, List<String> columns, boolean present) {
    public String sql() {
      return "CREATE INDEX ON "
          + table.sql()
          + columns.stream().map(Name::quote).collect(joining(", ", " (", ")"));
    }
  }
}
