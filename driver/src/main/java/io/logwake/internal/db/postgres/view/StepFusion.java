package io.logwake.internal.db.postgres.view;

import io.logwake.internal.sql.delta.DeltaStep;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds the deltas of a large run that need not be stored. If just one step reads a delta, once and
 * without a join, the queries that would fill it become a part of that step's own. Adding up a
 * large join then costs little more than the view's query does.
 */
final class StepFusion {

  /** What only gives a value its type reads no row. */
  private static final Pattern TABLE =
      Pattern.compile("logwake\\.(view_\\d+_\\d+)\\b(?! \\w+ WHERE FALSE)");

  private final List<DeltaStep> steps;
  private final Set<String> fused = new HashSet<>();

  /** For the steps that may run in a load, or those that may in maintenance. */
  StepFusion(List<DeltaStep> steps, boolean load) {
    this.steps = steps;
    for (int reader = 0; reader < steps.size(); reader++) {
      DeltaStep step = steps.get(reader);
      String delta = step.source();
      boolean alone =
          reads(step).equals(List.of(delta))
              && !step.query().contains("\".\"")
              && steps.stream()
                      .filter(
                          other -> reads(other).contains(delta) || other.others().contains(delta))
                      .count()
                  == 1;
      // Whether a source has changed at all decides which steps run.
      boolean computed =
          steps.stream()
              .filter(writer -> writer.target().equals(delta))
              .allMatch(
                  writer ->
                      writer.kind() != DeltaStep.Kind.CLOCK && (load || !writer.readsSource()));
      if (alone && computed && canWait(delta, reader)) {
        fused.add(delta);
      }
    }
  }

  boolean isFused(String delta) {
    return fused.contains(delta);
  }

  /** The view's own tables that a step reads, each as often as it does. */
  private static List<String> reads(DeltaStep step) {
    return switch (step.kind()) {
      case QUERY -> TABLE.matcher(step.query()).results().map(table -> table.group(1)).toList();
      case NET, APPLY -> List.of(step.source());
      default -> List.of();
    };
  }

  /** Whether the steps that fill a delta would give the same rows just before the reader. */
  private boolean canWait(String delta, int reader) {
    for (int writer = 0; writer < steps.size(); writer++) {
      if (steps.get(writer).target().equals(delta)) {
        List<String> read = reads(steps.get(writer));
        if (writer > reader
            || steps.subList(writer + 1, reader).stream()
                .anyMatch(step -> read.contains(step.target()))
            || read.stream().anyMatch(table -> isFused(table) && !canWait(table, reader))) {
          return false;
        }
      }
    }
    return true;
  }
}
