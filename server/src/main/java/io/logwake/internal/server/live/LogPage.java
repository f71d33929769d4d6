package io.logwake.internal.server.live;

import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * A run of records, and the conditions that each of their rows meets.
 *
 * @param unfinished the transaction that goes on in the next page, or 0
 * @param matches has no entry for a condition that no row meets
 */
record LogPage(
    List<RowChange> changes, long unfinished, Map<RowFilter.Condition, Matches> matches) {
  /**
   * The places in the page of the records whose old rows meet a condition, and whose new ones do.
   */
  record Matches(BitSet before, BitSet after) {}

  /** The changes as they are for one filter. */
  List<RowChange> filtered(RowFilter filter) {
    if (filter.conditions().isEmpty()) {
      return changes;
    }
    BitSet before = new BitSet();
    BitSet after = new BitSet();
    before.set(0, changes.size());
    after.set(0, changes.size());
    for (RowFilter.Condition condition : filter.conditions()) {
      Matches met = matches.get(condition);
      if (met == null) {
        return List.of();
      }
      before.and(met.before());
      after.and(met.after());
    }
    BitSet either = (BitSet) before.clone();
    either.or(after);
    return either.stream()
        .mapToObj(i -> changes.get(i).filtered(before.get(i), after.get(i)))
        .filter(change -> change.before() != null || change.after() != null)
        .toList();
  }
}
