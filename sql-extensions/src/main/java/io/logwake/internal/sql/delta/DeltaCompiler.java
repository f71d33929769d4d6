package io.logwake.internal.sql.delta;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.plan.Block;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Keys;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Lookup;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Compiles a plan bottom-up. Each operator becomes a {@link Stage} that the next one reads. */
public final class DeltaCompiler {
  private final Workspace workspace;
  private final Map<Relation, Stage> sources = new HashMap<>();

  private DeltaCompiler(Workspace workspace) {
    this.workspace = workspace;
  }

  /**
   * The program that keeps a view.
   *
   * @param prefix the start of the names of the view's tables
   * @param sourceIds the catalog's id of each source
   */
  public static Program compile(
      Block plan, String prefix, Function<Relation, Integer> sourceIds, Lookup lookup)
      throws SQLException {
    Workspace workspace = new Workspace(prefix, lookup);
    DeltaCompiler compiler = new DeltaCompiler(workspace);
    for (Relation source : plan.sources()) {
      compiler.sources.put(
          source, SourceDelta.compile(source, sourceIds.apply(source), plan, workspace));
    }
    String delta = compiler.block(plan);
    List<Integer> key = Keys.of(plan);
    List<Integer> all = IntStream.range(0, plan.outputs().size()).boxed().toList();
    List<Integer> index = workspace.indexable(delta, key == null ? all : key);
    if (key == null) {
      workspace.claim(delta, index);
    }
    workspace.apply(delta, "", index, "apply the net change to the view");
    return workspace.program(
        plan,
        key,
        index,
        plan.blocks().count() > 1,
        Sharing.source(plan).map(sourceIds).orElse(null));
  }

  /** Adds the steps that fill a new delta table with the block's change, and returns its name. */
  private String block(Block block) throws SQLException {
    List<Stage> inputs = new ArrayList<>();
    for (Input input : block.inputs()) {
      if (input instanceof Input.Grouping grouping) {
        inputs.add(GroupDelta.compile(grouping, block(grouping.rows()), workspace));
      } else {
        inputs.add(requireNonNull(sources.get(((Input.Scan) input).relation())));
      }
    }
    return new JoinDelta(block, inputs, workspace).compile();
  }
}
