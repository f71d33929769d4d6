package io.logwake.internal.sql.delta;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * old R = a copy of R that takes in ΔR only after the join's terms have run. An input whose values
 * a UNION would alter is multiplied out, which doubles the number of terms. So past a few such
 * inputs, the others get a copy. The same goes for inputs that one write changes together, as
 * subqueries over one table are: a changed row is three among the old ones, and these multiply too.
 */
final class OldRowCopies {
  private static final int MOST_MULTIPLIED = 4;
  private static final int MOST_CHANGED_TOGETHER = 2;

  private final ProgramBuilder builder;
  private final Map<Stage, Stage> copies = new LinkedHashMap<>();

  /**
   * Adds the tables.
   *
   * @param old the inputs whose old rows are read, the likely smallest first
   * @param derived those of them that are no source's own rows
   */
  OldRowCopies(List<Stage> old, List<Stage> derived, ProgramBuilder builder) throws SQLException {
    this.builder = builder;
    List<Stage> altered = old.stream().filter(stage -> stage.isAlteredByUnion(builder)).toList();
    List<Stage> together =
        old.stream()
            .filter(stage -> !stage.columns().isEmpty())
            .filter(stage -> derived.contains(stage) || Collections.frequency(old, stage) > 3)
            .toList();
    List<Stage> copied = new ArrayList<>(allBut(MOST_MULTIPLIED, altered));
    copied.addAll(allBut(MOST_CHANGED_TOGETHER, together));
    for (Stage stage : copied) {
      if (!copies.containsKey(stage)) {
        String delta = builder.delta(change(stage));
        String label = "the old rows of " + stage.label();
        copies.put(stage, Stage.of(label, delta, builder.stateFor(delta), stage.columns()));
      }
    }
  }

  private static List<Stage> allBut(int last, List<Stage> stages) {
    return stages.subList(0, Math.max(0, stages.size() - last));
  }

  /** The stage whose current rows are an input's old ones, if it has such a copy. */
  Optional<Stage> of(Stage input) {
    return Optional.ofNullable(copies.get(input));
  }

  /** Adds the steps that bring the copies up to date. */
  void catchUp() {
    copies.forEach(
        (stage, copy) -> {
          String all = select(DeltaSql.WEIGHT, stage, stage::storedColumn) + stage.stored();
          builder.query(DeltaStep.When.LOAD, "", copy.delta(), all, "copy " + stage.label());
          builder.query(
              DeltaStep.When.UPKEEP,
              stage.delta(),
              copy.delta(),
              change(stage),
              "take the change of " + stage.label());
          builder.keep(
              copy.delta(), requireNonNull(copy.state()), null, "copy of " + stage.label());
        });
  }

  private static String change(Stage stage) {
    return select("w", stage, stage::deltaColumn) + DeltaSql.qualified(stage.delta());
  }

  private static String select(String weight, Stage stage, Function<Integer, String> name) {
    return DeltaSql.select(weight, DeltaSql.named(stage.columns().stream().map(name).toList()))
        + " FROM ";
  }
}
