package io.logwake.internal.sql.delta;

import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * One step of a view's maintenance. Steps pass rows through <em>delta tables</em>, whose first
 * column {@code w} is a row's weight: how many copies of it are added, or removed if negative.
 * Delta tables are empty before and after each maintenance run.
 *
 * @param source the delta table that is read; maintenance skips the step while that is empty
 * @param target the table that is written; empty for the view's own
 * @param others the deltas of a join's other inputs, for {@link When#ALONE} and {@link
 *     When#TOGETHER}
 * @param columns for INPUT and RECORDS, the source's columns that are kept; for APPLY, the columns
 *     of the index that finds a row of the target; for CLAIM, those that tell groups apart
 * @param query for QUERY, the SELECT whose rows are added to the target
 * @param strategy what the step does, for EXPLAIN
 */
public record DeltaStep(
    Kind kind,
    When when,
    String source,
    String target,
    List<String> others,
    List<Integer> columns,
    String query,
    String strategy) {

  /** The strategy of a step that no index serves, though it runs at each tick and each write. */
  public static final String SCANS_FOR_CLOCK = "scan all rows to compare them with the clock";

  /** The end of a stored INPUT step's strategy, if its writers can keep the view side by side. */
  public static final String SHARED = ", beside other writers";

  /** What a step does. */
  public enum Kind {
    /** Nets the transaction's new changes to a source, whose id is {@code source}. */
    INPUT,
    /**
     * For a deferred view, nets a source's records since the last refresh; its id is {@code
     * source}. A load takes each of its rows instead, as of the log's end.
     */
    RECORDS,
    /** Adds one row with the present time, which becomes the view's moment. It is never skipped. */
    CLOCK,
    /** Adds each row of the view's own query, which has no weight column. */
    WHOLE,
    /** Adds the rows of a query to a delta table. */
    QUERY,
    /** Copies a delta table, adding up the weights of rows with the same stored form. */
    NET,
    /** Nets a delta table, then removes and adds those rows in a stored table. */
    APPLY,
    /** Keeps other writers of the program's shared source from the groups that a delta touches. */
    CLAIM
  }

  /**
   * When a step runs. A load, which computes the view from nothing, skips no step for being empty.
   */
  public enum When {
    ALWAYS,
    LOAD,
    UPKEEP,
    /** In a maintenance run in which none of the other inputs changed. */
    ALONE,
    /** In a maintenance run in which another input changed too. */
    TOGETHER
  }

  /** Whether {@code source} is the id of a source, and not a delta table. */
  public boolean readsSource() {
    return kind == Kind.INPUT || kind == Kind.RECORDS;
  }

  /**
   * Whether this step runs in a load, or else in a maintenance run where the given tables hold
   * rows.
   */
  public boolean runs(boolean load, Set<String> filled) {
    if (load || when == When.LOAD) {
      return load && (when == When.LOAD || when == When.ALWAYS);
    }
    if (!readsSource() && kind != Kind.CLOCK && !filled.contains(source)) {
      return false;
    }
    return switch (when) {
      case ALONE -> Collections.disjoint(others, filled);
      case TOGETHER -> !Collections.disjoint(others, filled);
      default -> true;
    };
  }

  /**
   * Of a program's steps, those that find the rows which the clock has changed. While none of them
   * gives a row, a run without other changes would do nothing.
   */
  public static List<DeltaStep> clockProbes(List<DeltaStep> steps) {
    return steps.stream()
        .filter(clock -> clock.kind() == Kind.CLOCK)
        .flatMap(clock -> steps.stream().filter(step -> step.source().equals(clock.target())))
        .toList();
  }
}
