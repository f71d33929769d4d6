package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Expr.Ref;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a plan Q(p) with parameters into ⋃ {tag(p)} × Q(p), over each p of a domain. The tag
 * becomes the first column of every operator that depends on a parameter, and part of what it
 * groups, partitions or joins by.
 */
final class Decorrelation {
  private final int scope;
  private final JoinBlock domain;
  private final IdentityHashMap<Input, Input> done = new IdentityHashMap<>();

  /** The domain's outputs are the tag, then the parameters. */
  Decorrelation(int scope, JoinBlock domain) {
    this.scope = scope;
    this.domain = domain;
  }

  /** The block's rows for each tag, which leads the outputs. */
  JoinBlock of(JoinBlock block) {
    List<Input> inputs = new ArrayList<>();
    List<Ref> tags = new ArrayList<>();
    for (Input input : block.inputs()) {
      boolean depends =
          input.feeds().stream().flatMap(JoinBlock::blocks).anyMatch(this::usesParameter);
      if (depends) {
        tags.add(new Ref(inputs.size(), 0));
      }
      inputs.add(depends ? tagged(input) : input);
    }
    Function<Ref, Expr> afterTag =
        ref ->
            tags.contains(new Ref(ref.input(), 0)) ? new Ref(ref.input(), ref.column() + 1) : ref;
    JoinBlock shifted =
        new JoinBlock(inputs, block.conditions(), block.outputs()).rewrite(e -> e.map(afterTag));
    if (tags.isEmpty() || usesParameter(block)) {
      JoinBlock joined = shifted.times(domain);
      List<Expr> values = joined.slice(block.width(), joined.width()).outputs();
      tags.add(0, (Ref) values.get(0));
      shifted =
          joined
              .slice(0, block.width())
              .rewrite(e -> e.bind(scope, values.subList(1, values.size())));
    }
    Ref tag = tags.get(0);
    return shifted
        .where(tags.stream().skip(1).<Expr>map(t -> Expr.Template.equality(t, tag)).toList())
        .select(Stream.concat(Stream.of(tag), shifted.outputs().stream()).toList());
  }

  private boolean usesParameter(JoinBlock block) {
    return block
        .expressions()
        .flatMap(Expr::parts)
        .anyMatch(part -> part instanceof Expr.Outer outer && outer.scope() == scope);
  }

  private Input tagged(Input input) {
    Input result = done.get(input);
    if (result == null) {
      if (input instanceof Input.Union union) {
        List<JoinBlock> branches = union.branches().stream().map(this::of).toList();
        result = new Input.Union(branches, union.converts(), withTag(union.key()), union.label());
      } else if (input instanceof Input.Grouping grouping) {
        result = grouping(grouping);
      } else if (input instanceof Input.Expansion e) {
        result = new Input.Expansion(of(e.rows()), shift(e.query()), e.width(), e.position());
      } else if (input instanceof Input.Top top) {
        result = windows(LimitRewrite.perPartition(top, 0));
      } else {
        result = windows((Input.Windows) input);
      }
      done.put(input, result);
    }
    return result;
  }

  /** An aggregate without GROUP BY has a row even where it has none to aggregate. */
  private Input grouping(Input.Grouping grouping) {
    List<Input.Call> calls =
        grouping.calls().stream()
            .map(c -> new Input.Call(c.function(), shift(c.argument()), shiftIfAny(c.text())))
            .toList();
    JoinBlock rows = of(grouping.rows());
    int present = shift(grouping.present());
    return grouping.groups() == 0
        ? TaggedRows.perTag(domain, rows, calls, present)
        : new Input.Grouping(rows, grouping.groups() + 1, tagAnd(grouping.key()), calls, present);
  }

  private Input windows(Input.Windows windows) {
    List<Input.Window> functions =
        windows.functions().stream()
            .map(window -> new Input.Window(shift(window.function()), shift(window.frame())))
            .toList();
    return new Input.Windows(
            of(windows.rows()), windows.partitions() + 1, functions, shiftIfAny(windows.keep()))
        .limitedTo(windows.first());
  }

  private static int shift(int column) {
    return column < 0 ? column : column + 1;
  }

  private static Expr shift(Expr overRows) {
    return overRows.map(ref -> new Ref(0, ref.column() + 1));
  }

  private static @Nullable Expr shiftIfAny(@Nullable Expr overRows) {
    return overRows == null ? null : shift(overRows);
  }

  private static @Nullable List<Integer> withTag(@Nullable List<Integer> key) {
    return key == null ? null : tagAnd(key);
  }

  private static List<Integer> tagAnd(List<Integer> key) {
    return Stream.concat(Stream.of(0), key.stream().map(column -> column + 1)).toList();
  }
}
