package io.logwake.internal.sql.ties;

import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.delta.OperatorTables;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The columns that a limit, a window or a grouping leaves open, given those that are open in its
 * input. See {@link OpenColumnFinder} for what that means.
 *
 * <p>Exchanging two rows that tie changes nothing in the columns in which they agree. So those stay
 * fixed, and with them the row numbers and whatever else is computed from them alone.
 *
 * @param trustsOrders false if the database may follow another order than the plan's
 */
public record TieAnalysis(TieProber probes, NamingRules naming, boolean trustsOrders) {
  private static final Pattern RANKS = Pattern.compile("(DENSE_|PERCENT_)?RANK|CUME_DIST");
  private static final Pattern OF_A_BAG =
      Pattern.compile("(REGR_)?COUNT|BOOL_(AND|OR)|EVERY|ANY|SOME|BIT_\\w+|(GCD|LCM)_AGG");
  private static final Pattern PICKS =
      Pattern.compile("MIN|MAX|MEDIAN|MODE|PERCENTILE_(CONT|DISC)|HISTOGRAM");
  private static final Pattern ADDS = Pattern.compile("SUM|AVG|RATIO_TO_REPORT");

  Optional<Set<Integer>> of(Input.Top top, OperatorTables tables, Set<Integer> given)
      throws SQLException {
    List<Integer> sorted = top.order().stream().map(Input.Sort::column).toList();
    List<Integer> all = JoinBlock.upTo(top.rows().width());
    if (sorted.stream().anyMatch(given::contains)) {
      return top.limit().withTies() ? Optional.empty() : Optional.of(Set.copyOf(all));
    }
    Set<Integer> open = new HashSet<>(given);
    if (!top.limit().withTies() || top.limit().offset() != null) {
      List<String> keys = sorted.stream().map(TieProber::column).toList();
      open.addAll(probes.differing(peers(tables.rows() + " r", 0, keys), all));
    }
    return Optional.of(open);
  }

  /**
   * A tie leaves open either the functions, or the columns in which the rows differ.
   *
   * @param keepsFunctions whether to choose the latter, as a condition on the functions must
   */
  Optional<Set<Integer>> of(
      Input.Windows windows, OperatorTables tables, Set<Integer> given, boolean keepsFunctions)
      throws SQLException {
    int width = windows.rows().width();
    List<Input.Window> functions = windows.functions();
    Map<String, TieProber.Peers> tiedOrders = new HashMap<>();
    List<Integer> tied = new ArrayList<>();
    for (int i = 0; i < functions.size(); i++) {
      Input.Window window = functions.get(i);
      OrderedCall call = OrderedCall.of(window.function(), window.frame(), naming);
      TieProber.Peers peers = peers(tables.rows() + " r", windows.partitions(), call.keys());
      boolean exact = !tables.types().get(width + i).isFloating();
      if (!RANKS.matcher(call.function()).matches()
          && (call.byRows() || !ignoresOrder(call, window.function(), tables, exact))
          && probes.exist(peers)) {
        tiedOrders.put(call.function().equals("ANY_VALUE") ? "" : call.order(), peers);
        tied.add(width + i);
      }
    }
    Set<Integer> open = new HashSet<>(given);
    if (tiedOrders.size() == 1) {
      Set<Integer> differing =
          probes.differing(tiedOrders.values().iterator().next(), JoinBlock.upTo(width));
      boolean instead = keepsFunctions || windows.keep() != null || given.containsAll(differing);
      open.addAll(instead ? differing : tied);
    } else {
      open.addAll(tied);
    }
    boolean partitioned = JoinBlock.upTo(windows.partitions()).stream().noneMatch(given::contains);
    for (int i = 0; i < functions.size(); i++) {
      Input.Window window = functions.get(i);
      if (!partitioned || reads(window.function(), open) || reads(window.frame(), open)) {
        open.add(width + i);
      }
    }
    Expr keep = windows.keep();
    return keep != null && reads(keep, open) ? Optional.empty() : Optional.of(open);
  }

  Optional<Set<Integer>> of(Input.Grouping grouping, OperatorTables tables, Set<Integer> given)
      throws SQLException {
    int groups = grouping.groups();
    if (given.stream().anyMatch(column -> column < groups || column == grouping.present())) {
      return Optional.empty();
    }
    Set<Integer> open = new HashSet<>();
    for (int column = 0; column < groups; column++) {
      if (hasTwoSpellings(tables, groups, column)) {
        open.add(column);
      }
    }
    for (int i = 0; i < grouping.calls().size(); i++) {
      if (isOpen(grouping, grouping.calls().get(i), tables, given)) {
        open.add(groups + i);
      }
    }
    return Optional.of(open);
  }

  private boolean isOpen(
      Input.Grouping grouping, Input.Call call, OperatorTables tables, Set<Integer> given)
      throws SQLException {
    Expr text = call.text();
    int argument = call.argument();
    if (text == null) {
      if (argument < 0 || given.contains(argument)) {
        return argument >= 0;
      }
      if (call.function().isSpread()) {
        return true;
      }
      // A floating-point sum depends on the order of its terms.
      return ADDS.matcher(call.function().name()).matches()
          ? tables.types().get(argument).isFloating()
          : call.function() != Input.Aggregate.COUNT
              && hasTwoSpellings(tables, grouping.groups(), argument);
    }
    OrderedCall ordered = OrderedCall.of(text, text, naming);
    if (reads(text, given)) {
      return true;
    }
    if (RANKS.matcher(ordered.function()).matches() || ignoresOrder(ordered, text, tables, false)) {
      return false;
    }
    String present = grouping.present() < 0 ? "" : " WHERE " + TieProber.column(grouping.present());
    TieProber.Peers peers =
        peers(tables.rows() + " r" + present, grouping.groups(), ordered.keys());
    return !probes.differing(peers, text.refs().map(Expr.Ref::column).toList()).isEmpty();
  }

  /** A group may show any of its spellings. */
  private boolean hasTwoSpellings(OperatorTables tables, int groups, int column)
      throws SQLException {
    Optional<String> forms = tables.spellings(column);
    return forms.isPresent() && probes.exist(peers(forms.get() + " r", groups + 1, List.of()));
  }

  /** Whether an aggregate gives the same for a bag of rows in any order. */
  private static boolean ignoresOrder(
      OrderedCall call, Expr text, OperatorTables tables, boolean exact) {
    String function = call.function();
    return OF_A_BAG.matcher(function).matches()
        || (exact && ADDS.matcher(function).matches())
        || (PICKS.matcher(function).matches()
            && text.refs().noneMatch(ref -> tables.types().get(ref.column()).loose()));
  }

  /** The rows that agree in so many first columns, and in the keys of an order. */
  private TieProber.Peers peers(String from, int first, List<String> order) {
    List<String> keys =
        new ArrayList<>(JoinBlock.upTo(first).stream().map(TieProber::column).toList());
    keys.addAll(trustsOrders ? order : List.of());
    return new TieProber.Peers(from, keys);
  }

  static boolean reads(Expr value, Set<Integer> columns) {
    return value.refs().anyMatch(ref -> columns.contains(ref.column()));
  }
}
