package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Limit;
import io.logwake.internal.sql.plan.WindowReach;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a condition such as {@code rank <= 3} keeps a partition's first rows, no other is ranked.
 */
public final class RankLimitRewrite {

  private static final Pattern AT_MOST =
      Pattern.compile("(?i)\\$(?:<=?|=|BETWEEN\\d+AND)(\\d{1,4})|(\\d{1,4})(?:>=?|=)\\$");

  private RankLimitRewrite() {}

  public static JoinBlock limited(JoinBlock plan) {
    return PlanRewrite.apply(plan, RankLimitRewrite::of);
  }

  /** Another block that reads the same windows keeps its own. */
  private static JoinBlock of(JoinBlock block) {
    List<Input> inputs = new ArrayList<>(block.inputs());
    for (Expr condition : block.conditions()) {
      List<Expr.Ref> refs = condition.refs().toList();
      if (refs.size() == 1
          && inputs.get(refs.get(0).input()) instanceof Input.Windows windows
          && windows.first() == null) {
        Matcher bound = AT_MOST.matcher(condition.sql(ref -> "$").replaceAll("[\\s()]", ""));
        int function = refs.get(0).column() - windows.rows().width();
        if (bound.matches() && function >= 0) {
          String count = bound.group(bound.group(1) == null ? 2 : 1);
          limit(windows, function, Math.max(1, Integer.parseInt(count)))
              .ifPresent(limit -> inputs.set(refs.get(0).input(), windows.limitedTo(limit)));
        }
      }
    }
    return new JoinBlock(inputs, block.conditions(), block.outputs());
  }

  private static Optional<Limit> limit(Input.Windows windows, int function, int count) {
    List<WindowReach> reaches = windows.functions().stream().map(WindowReach::of).toList();
    WindowReach bounded = reaches.get(function);
    boolean suffices =
        bounded.kind() != WindowReach.Kind.DENSE_RANK
            && reaches.stream()
                .allMatch(each -> each.ranks() && each.order().equals(bounded.order()));
    return Optional.of(
            new Limit(null, Integer.toString(count), bounded.kind() == WindowReach.Kind.RANK))
        .filter(limit -> suffices);
  }
}
