package io.logwake.internal.sql.match;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.sql.match.MatchCatalog.Call;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Decides whether one SELECT reads the same rows as a view, and what is left for it to do with the
 * view's.
 */
final class BlockMatcher {
  /** How many ways are tried to pair the uses of one table. */
  private static final int MOST_PAIRINGS = 24;

  private final RewritableView view;
  private final QueryBlock viewed;
  private final QueryBlock asked;
  private final List<Source> paired;
  private final CanonicalTexts keys = new CanonicalTexts();
  private final List<RequiredValue> requiredValues = new ArrayList<>();

  /** A query over the view, and the parameters' values for which that is right. */
  record Match(ViewQueryWriter writer, List<RequiredValue> requiredValues) {}

  private BlockMatcher(RewritableView view, QueryBlock asked, List<Source> paired) {
    this.view = view;
    this.viewed = view.block;
    this.asked = asked;
    this.paired = paired;
    keys.label(viewed.sources());
    keys.label(paired);
  }

  static Match match(RewritableView view, QueryBlock asked) throws SQLException {
    if (!kinds(view.block).equals(kinds(asked))) {
      throw new Mismatch("the query reads other tables, or joins them in another way");
    }
    List<List<Source>> pairings = new ArrayList<>();
    pair(new ArrayList<>(asked.sources()), 0, pairings);
    Mismatch first = null;
    for (List<Source> paired : pairings) {
      try {
        return new BlockMatcher(view, asked, paired).match();
      } catch (Mismatch e) {
        first = requireNonNullElse(first, e);
      }
    }
    throw requireNonNull(first);
  }

  private static List<String> kinds(QueryBlock block) {
    return block.sources().stream().map(Source::kind).sorted().toList();
  }

  /** Adds each order of the sources that exchanges only those of one kind. */
  private static void pair(List<Source> sources, int from, List<List<Source>> pairings) {
    if (from == sources.size()) {
      pairings.add(List.copyOf(sources));
    }
    for (int i = from; i < sources.size() && pairings.size() < MOST_PAIRINGS; i++) {
      if (sources.get(i).kind().equals(sources.get(from).kind())) {
        Collections.swap(sources, from, i);
        pair(sources, from + 1, pairings);
        Collections.swap(sources, from, i);
      }
    }
  }

  private Match match() throws SQLException {
    List<Term> filters = filters();
    if (!keys.tables(viewed).equals(keys.tables(asked))) {
      throw new Mismatch("the query has another condition in an outer join");
    }
    boolean sameRows =
        viewed.aggregates() == asked.aggregates()
            && determines(asked, viewed)
            && determines(viewed, asked);
    boolean cut = !viewed.limit().isEmpty() || !viewed.distinctOn().isEmpty();
    boolean whole = viewed.distinct() || viewed.calls(Call.SEVERAL_ROWS);
    if (cut
        || whole
        || viewed.calls(Call.WINDOW)
        || viewed.hasGroupingSets()
        || asked.hasGroupingSets()) {
      requireSame(
          sameRows && filters.isEmpty() && without(asked.having(), viewed.having()).isEmpty(),
          cut,
          whole);
      return written(ViewQueryWriter.Grain.SAME, filters, List.of(), cut);
    }
    if (!viewed.aggregates()) {
      return written(
          asked.aggregates() ? ViewQueryWriter.Grain.ROWS : ViewQueryWriter.Grain.SAME,
          filters,
          asked.having(),
          false);
    }
    boolean regroups =
        viewed.having().isEmpty()
            && (viewed.groups().isEmpty()
                ? asked.groups().isEmpty() && asked.aggregates()
                : asked.aggregates() || asked.distinct());
    // A query without groups has its one row, whatever its conditions.
    if (sameRows && (filters.isEmpty() || !viewed.groups().isEmpty())) {
      try {
        return written(
            ViewQueryWriter.Grain.SAME, filters, without(asked.having(), viewed.having()), false);
      } catch (Mismatch e) {
        if (!regroups) {
          throw e;
        }
      }
    }
    if (!regroups) {
      throw new Mismatch(
          viewed.having().isEmpty()
              ? "the query needs rows that the view has added up"
              : "the view's HAVING leaves out groups that the query needs");
    }
    return written(ViewQueryWriter.Grain.COARSER, filters, asked.having(), false);
  }

  private Match written(
      ViewQueryWriter.Grain grain, List<Term> filters, List<Term> having, boolean cut)
      throws SQLException {
    ViewQueryWriter writer =
        new ViewQueryWriter(
            view, asked, keys, new ViewQueryWriter.Rest(grain, filters, having, cut));
    writer.check();
    return new Match(writer, requiredValues);
  }

  /**
   * A window, a limit, DISTINCT and a grouping set make each of a view's rows depend on the others.
   */
  private void requireSame(boolean sameInput, boolean cut, boolean whole) throws Mismatch {
    boolean sameCut =
        keys.order(viewed).equals(keys.order(asked))
            && keys.set(viewed.distinctOn()).equals(keys.set(asked.distinctOn()));
    if (!sameInput
        || !keys.set(viewed.groups()).equals(keys.set(asked.groups()))
        || (cut && !(sameCut && viewed.distinct() == asked.distinct() && fitsLimit()))
        || (whole
            && !(viewed.distinct() == asked.distinct()
                && keys.set(viewed.values()).equals(keys.set(asked.values()))))) {
      throw new Mismatch(
          "the view has a window, a limit, DISTINCT or grouping sets, so it answers only its own query");
    }
  }

  private boolean fitsLimit() throws Mismatch {
    String kept = keys.limit(viewed);
    String wanted = keys.limit(asked);
    String plain = "LIMIT \\d{1,9}";
    return kept.isEmpty()
        || (kept.matches(plain)
            && wanted.matches(plain)
            && Integer.parseInt(wanted.substring(6)) <= Integer.parseInt(kept.substring(6)))
        || (kept.equals(wanted) && !kept.contains("OFFSET"));
  }

  /** The query's conditions that the view does not have. */
  private List<Term> filters() throws Mismatch {
    CanonicalTexts own = new CanonicalTexts();
    own.label(viewed.sources());
    own.label(paired);
    for (Term condition : asked.where()) {
      if (CanonicalTexts.equates(condition)) {
        own.unify(condition);
      }
    }
    List<Term> needed = new ArrayList<>();
    for (Term condition : viewed.where()) {
      if (own.implies(condition)) {
        keys.unify(condition);
      } else {
        needed.add(condition);
      }
    }
    List<Term> offered = new ArrayList<>();
    for (Term condition : asked.where()) {
      if (!keys.implies(condition)) {
        offered.add(condition);
      }
    }
    return without(offered, needed);
  }

  /** The first conditions less the second, which must all be among them. */
  private List<Term> without(List<Term> offered, List<Term> needed) throws Mismatch {
    List<String> offeredKeys = keys.all(offered);
    Set<String> met = new HashSet<>();
    for (Term condition : needed) {
      String key = keys.of(condition);
      for (int i = 0; i < offered.size() && !offeredKeys.contains(key); i++) {
        Optional<RequiredValue> required =
            met.contains(offeredKeys.get(i))
                ? Optional.empty()
                : RequiredValue.of(condition, offered.get(i), keys);
        if (required.isPresent()) {
          requiredValues.add(required.get());
          key = offeredKeys.get(i);
        }
      }
      if (!offeredKeys.contains(key)) {
        throw new Mismatch(
            "the query lacks the view's condition"
                + condition
                    .all()
                    .map(Term::column)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .map(column -> " on " + column.field().name())
                    .orElse(""));
      }
      met.add(key);
    }
    return IntStream.range(0, offered.size())
        .filter(i -> !met.contains(offeredKeys.get(i)))
        .mapToObj(offered::get)
        .toList();
  }

  /** Whether each group of the first block lies within one of the second. */
  private boolean determines(QueryBlock finer, QueryBlock coarser) throws Mismatch {
    Set<String> groups = keys.set(finer.groups());
    for (Term group : coarser.groups()) {
      if (!groups.contains(keys.of(group)) && !keys.followsFromKey(group, groups)) {
        return false;
      }
    }
    return true;
  }
}
