package io.logwake.internal.sql.rewrite;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Expr.Ref;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.KeyFinder;
import io.logwake.internal.sql.plan.Operator;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * GROUP BY. A selected value that is no aggregate is computed from the grouping columns if it can
 * be, joins them if they determine it through a key, and otherwise has to be checked to be the same
 * in each group, as the database checks it.
 */
public final class GroupByRewrite {
  private final JoinBlock input;
  private final List<List<Expr>> sets;
  private final SubqueryRewrite subqueries;
  private final List<Expr> groups;
  private final List<Expr> declared;

  /** Whether an output reads a grouping expression's column, but not through that expression. */
  private boolean respelled;

  /** Groups a block, whose outputs may hold aggregates, by each of the grouping sets. */
  public GroupByRewrite(JoinBlock input, List<List<Expr>> sets, SubqueryRewrite subqueries) {
    this.input = input;
    this.sets = sets;
    this.subqueries = subqueries;
    this.declared = sets.stream().flatMap(List::stream).distinct().toList();
    this.groups = new ArrayList<>(declared);
  }

  public JoinBlock plan() throws SQLException {
    if (sets.size() == 1 && !declared.isEmpty()) {
      addDeterminedColumns();
    }
    OutputCollector slots = new OutputCollector(groups);
    List<Expr> outputs = input.outputs().stream().map(output -> over(output, slots)).toList();
    if (respelled) {
      throw SqlState.UNSUPPORTED.error("a value that its grouping set does not spell the same");
    }
    List<Expr.Call> calls =
        slots.list().stream().skip(groups.size()).map(Expr.Call.class::cast).toList();
    AggregateRewrite aggregates =
        new AggregateRewrite(
            groups,
            calls.stream().filter(c -> c.operator() instanceof Operator.Aggregate).toList());
    JoinBlock rows = new RowFunctionRewrite(subqueries).remove(input.select(aggregates.columns()));
    JoinBlock shared = sets.size() > 1 ? rows.fenced("rows to group") : rows;
    List<JoinBlock> branches =
        sets.stream().map(set -> branch(set, aggregates, shared, calls)).toList();
    JoinBlock all =
        sets.size() > 1 ? JoinBlock.union("grouping sets", null, branches) : branches.get(0);
    return all.select(outputs.stream().map(e -> e.map(ref -> all.output(ref.column()))).toList());
  }

  /** All grouping columns, then the calls, for one grouping set. */
  private JoinBlock branch(
      List<Expr> set, AggregateRewrite aggregates, JoinBlock rows, List<Expr.Call> calls) {
    List<Expr> kept = sets.size() == 1 ? groups : groups.stream().filter(set::contains).toList();
    List<Integer> columns = kept.stream().map(groups::indexOf).toList();
    JoinBlock grouped = aggregates.by(rows, columns, Math.min(kept.size(), declared.size()));
    List<Expr> outputs = new ArrayList<>();
    for (Expr group : groups) {
      outputs.add(kept.contains(group) ? grouped.output(kept.indexOf(group)) : new Expr.Padding());
    }
    int next = kept.size();
    for (Expr.Call call : calls) {
      if (call.operator() instanceof Operator.Aggregate) {
        outputs.add(grouped.output(next++));
      } else {
        int bits = 0;
        for (Expr argument : call.arguments()) {
          bits = bits * 2 + (set.contains(argument) ? 0 : 1);
        }
        outputs.add(Expr.text(Integer.toString(bits)));
      }
    }
    return grouped.select(outputs);
  }

  private void addDeterminedColumns() {
    Set<Ref> grouped =
        declared.stream().filter(Ref.class::isInstance).map(Ref.class::cast).collect(toSet());
    Set<Integer> determined = KeyFinder.determined(input, grouped);
    OutputCollector slots = new OutputCollector(declared);
    input.outputs().forEach(output -> over(output, slots));
    slots.list().stream()
        .filter(slot -> slot instanceof Expr.Call call && isUngrouped(call))
        .flatMap(Expr::refs)
        .filter(ref -> !grouped.contains(ref) && isComparable(input, ref))
        .filter(ref -> determined.contains(ref.input()) || (isProven() && !isPartOfGroup(ref)))
        .distinct()
        .forEach(groups::add);
  }

  private boolean isUngrouped(Expr.Call call) {
    return call.operator()
        .equals(Operator.Aggregate.of(isProven() ? Input.Aggregate.FIRST : Input.Aggregate.ONLY));
  }

  private boolean isProven() {
    return subqueries.dialect().has(Trait.PROVES_GROUPING);
  }

  private boolean isPartOfGroup(Expr column) {
    return declared.stream().flatMap(Expr::refs).anyMatch(column::equals);
  }

  /** False for a source's column whose type may have no equality, as json has none. */
  private static boolean isComparable(JoinBlock block, Ref column) {
    Input source = block.inputs().get(column.input());
    if (source instanceof Input.Scan scan) {
      return scan.relation().columns().get(column.column()).type().indexable();
    }
    return source.feeds().stream()
        .filter(feed -> column.column() < feed.width())
        .allMatch(
            feed -> feed.output(column.column()).refs().allMatch(ref -> isComparable(feed, ref)));
  }

  /** The value as an expression over the grouping columns and calls, which it adds to slots. */
  private Expr over(Expr value, OutputCollector slots) {
    return value.replace(
        part -> {
          if (groups.contains(part)
              || part.isCall(Operator.Aggregate.class)
              || part.isCall(Operator.GroupingBits.class)) {
            return Optional.of(slots.ref(part));
          }
          if (sets.size() > 1 && !isComputable(part) && part instanceof Expr.Template text) {
            // In a + b + 1, rolled up by a + b, the sum must be NULL where its set leaves it out.
            Optional<Expr> parsed =
                declared.stream().flatMap(group -> text.around(group).stream()).findFirst();
            if (parsed.isPresent()) {
              return Optional.of(over(parsed.get(), slots));
            }
          }
          if (isComputable(part)
              || part.parts().anyMatch(GroupByRewrite::spansRows)
              || (sets.size() > 1 && !(part instanceof Ref))) {
            return Optional.empty();
          }
          // In a + b + SUM(c), grouped by a + b, the a and b of any one row will do.
          boolean partOfGroup = part instanceof Ref && isPartOfGroup(part);
          respelled |= partOfGroup && sets.size() > 1;
          Input.Aggregate function =
              partOfGroup || isProven() ? Input.Aggregate.FIRST : Input.Aggregate.ONLY;

          return Optional.of(
              slots.ref(new Expr.Call(Operator.Aggregate.of(function), List.of(part))));
        });
  }

  private boolean isComputable(Expr value) {
    return groups.contains(value)
        || (!(value instanceof Ref) && value.arguments().stream().allMatch(this::isComputable));
  }

  private static boolean spansRows(Expr part) {
    return part instanceof Expr.Call
        && !part.isCall(Operator.Subquery.class)
        && !part.isCall(Operator.Timed.class);
  }
}
