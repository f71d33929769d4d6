package io.logwake.internal.sql.delta;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.CompilerFault;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.KeyFinder;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.SchemaLookup;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Compiles a plan bottom-up. Each operator becomes a {@link Stage} that the next one reads. */
public final class DeltaCompiler {
  /**
   * Creates a program's tables. Each takes its types from those before it, so it must exist before
   * the compiler can go on.
   */
  public interface Tables {
    /** Creates an empty table in schema {@code logwake} with the columns of a query. */
    void create(String name, String definition, boolean delta) throws SQLException;
  }

  private final ProgramBuilder builder;
  private final InputUsage usage;
  private final Map<Relation, Stage> sources = new HashMap<>();
  private final IdentityHashMap<Input, Stage> operators = new IdentityHashMap<>();

  private DeltaCompiler(ProgramBuilder builder, InputUsage usage) {
    this.builder = builder;
    this.usage = usage;
  }

  /**
   * The program that keeps a view.
   *
   * @param prefix the start of the names of the view's tables
   * @param sourceIds the catalog's id of each source
   * @param deferred whether it reads the sources' logs, and not a transaction's changes
   */
  public static DeltaProgram compile(
      JoinBlock plan,
      String prefix,
      Function<Relation, Integer> sourceIds,
      boolean deferred,
      SchemaLookup lookup,
      Tables tables)
      throws SQLException {
    return CompilerFault.guard(
        () -> {
          ProgramBuilder builder = new ProgramBuilder(prefix, lookup.remembering(), tables);
          return new DeltaCompiler(builder, new InputUsage(plan))
              .program(plan, sourceIds, deferred);
        });
  }

  private DeltaProgram program(
      JoinBlock plan, Function<Relation, Integer> sourceIds, boolean deferred) throws SQLException {
    for (Relation source : plan.sources()) {
      InputUsage.Use use = usage.of(new Input.Scan(source));
      sources.put(
          source, SourceDelta.compile(source, sourceIds.apply(source), use, deferred, builder));
    }
    String delta = join(plan).compile();
    List<Integer> key = KeyFinder.of(plan);
    if (key == null) {
      builder.claim(delta, builder.columns(delta));
    }
    Optional<Relation> shared = deferred ? Optional.empty() : SharedSourceChooser.source(plan);
    return builder.finish(
        delta,
        plan,
        key,
        shared.map(sourceIds).orElse(null),
        shared
            .flatMap(source -> SharedSourceChooser.pairing(plan, source, sourceIds))
            .orElse(null));
  }

  /** Adds the steps for a block's inputs, so that its own can follow. */
  JoinDelta join(JoinBlock block) throws SQLException {
    List<Stage> inputs = new ArrayList<>();
    for (Input input : block.inputs()) {
      Stage stage =
          input instanceof Input.Scan scan
              ? requireNonNull(sources.get(scan.relation()))
              : operators.get(input);
      if (stage == null) {
        stage = operator(input);
        operators.put(input, stage);
      }
      inputs.add(stage);
    }
    return new JoinDelta(block, inputs, builder);
  }

  /** Says what a recursive CTE's step reads in place of the CTE. */
  void bind(Input.Previous previous, Stage stage) {
    operators.put(previous, stage);
  }

  private Stage operator(Input input) throws SQLException {
    InputUsage.Use use = usage.of(input);
    if (input instanceof Input.Union union) {
      return new UnionDelta(this, usage, builder).compile(union);
    }
    if (input instanceof Input.Expansion expansion) {
      return new RowFunctionDelta(this, usage, builder).compile(expansion);
    }
    if (input instanceof Input.Constant constant) {
      return ConstantDelta.compile(constant, use, builder);
    }
    if (input instanceof Input.Recursion recursion) {
      return new RecursionDelta(recursion, this, builder).compile();
    }
    String rows = rows(input.feeds().get(0));
    Stage stage;
    if (input instanceof Input.Grouping grouping) {
      stage = new GroupDelta(grouping, rows, builder).compile();
    } else if (input instanceof Input.Timed timed) {
      stage = new ClockDelta(timed, rows, builder).compile();
    } else if (input instanceof Input.Top top) {
      stage = new WindowAndLimitDelta(top, rows, builder).top(top);
    } else {
      stage = new WindowAndLimitDelta(input, rows, builder).windows((Input.Windows) input);
    }
    return use.isJoined() ? stage.narrowed(use.columns(), builder) : stage;
  }

  /** A delta table with the block's change. If the block only names a union's, that one will do. */
  private String rows(JoinBlock block) throws SQLException {
    JoinDelta join = join(block);
    Input first = block.inputs().get(0);
    boolean renames =
        first instanceof Input.Union
            && block.width() > 0
            && block.inputs().size() == 1
            && block.conditions().isEmpty()
            && block.outputs().equals(JoinBlock.columns(block.width()))
            && usage.of(first).columns().size() == block.width();
    return renames ? requireNonNull(operators.get(first)).delta() : join.compile();
  }
}
