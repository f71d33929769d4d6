package io.logwake.internal.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.Backend;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Syntax;
import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * EXPLAIN MATERIALIZED VIEW. For a change to each table it first says what work is done, what that
 * grows with, which writers wait, and what index is missing. The steps follow.
 */
public final class ViewExplanation {

  private static final Pattern WORK =
      Pattern.compile(
          "(look up|scan|read(?! the one row)|until no row|call the function|add the change to the totals|store the grouped rows;) ?.*");

  /** What the cost grows with, by the start of a step's words. */
  private static final List<Map.Entry<String, String>> GROWTH =
      List.of(
          Map.entry("look up the rows that have crossed.*", "the rows that cross the line"),
          Map.entry(
              "look up (the change of )?(groups|.*rows.*|windows)\\b.*", "the rows that it joins"),
          Map.entry("look up (the change of )?(.*)", "the rows that it joins in $2"),
          Map.entry("scan (.*) for each changed row.*", "all rows of $1"),
          Map.entry("scan all rows.*|.*will scan them all", "all rows"),
          Map.entry(".*all rows of each touched (\\w+)", "the size of the $1"),
          Map.entry(
              "read the rows from the first changed one.*",
              "the rows that follow it in its partition"),
          Map.entry("read the first rows.*", "the limit"),
          Map.entry("until no row.*", "the rows derived from it"));

  private final Backend backend;
  private final StoredView view;
  private final List<DeltaStep> steps;
  private final List<String> missing = new ArrayList<>();
  private final List<String> rows = new ArrayList<>();

  private ViewExplanation(Backend backend, StoredView view) throws SQLException {
    this.backend = backend;
    this.view = view;
    this.steps = backend.views().steps(view.id());
  }

  /** The query that answers it. */
  public static String query(Backend backend, StoredView view) throws SQLException {
    return new ViewExplanation(backend, view).query();
  }

  private String query() throws SQLException {
    Map<Integer, StoredSource> sources = new LinkedHashMap<>();
    List<Relation> tables = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      if (steps.get(i).readsSource()) {
        StoredSource source =
            backend.sources().find(Integer.parseInt(steps.get(i).source())).orElseThrow();
        sources.put(i, source);
        if (backend.metadata().resolve(source.name()).isPresent()) {
          tables.add(backend.metadata().relation(source.name()));
        }
      }
    }
    for (String wanted : backend.views().wantedIndexes(view.id())) {
      missing.add(
          Arrays.stream(wanted.split("; (?=CREATE INDEX ON )"))
              .filter(index -> tables.stream().anyMatch(table -> lacks(table, index)))
              .collect(joining("; ")));
    }
    sources.forEach((step, source) -> summarize("A change to " + source.name(), step));
    IntStream.range(0, steps.size())
        .filter(i -> steps.get(i).kind() == DeltaStep.Kind.CLOCK)
        .forEach(step -> summarize("A tick of the clock", step));
    if (view.mode().full()) {
      add(
          0,
          "A change to a table costs nothing, and no writer waits. Each refresh runs the whole query",
          "");
    }
    for (int i = 0; i < steps.size(); i++) {
      add(i + 1, steps.get(i).strategy(), missing.get(i));
    }
    return ("SELECT e.step, e.strategy, s.query AS sql, NULLIF(e.indexes, '') AS indexes FROM (VALUES %s) e(place, step, strategy, indexes)"
            + " LEFT JOIN logwake.view_step s ON s.view_id = %s AND s.ordinal = e.step - 1 ORDER BY e.place")
        .formatted(String.join(", ", rows), view.id());
  }

  /**
   * Whether a statement would index this table, and no index of it starts with one of those
   * columns.
   */
  private static boolean lacks(Relation table, String index) {
    String head = "CREATE INDEX ON " + table.name().sql() + " (";
    Predicate<Integer> named =
        column -> index.indexOf(Name.quote(table.columnNames().get(column)), head.length()) > 0;
    return index.startsWith(head)
        && table.indexes().stream().noneMatch(has -> !has.isEmpty() && named.test(has.get(0)));
  }

  /** Adds the answers for the steps that a change in the first one sets off. */
  private void summarize(String change, int first) {
    Set<String> filled = new HashSet<>(Set.of(steps.get(first).target()));
    Set<String> work = new LinkedHashSet<>();
    // Each run also moves the clock.
    steps.stream()
        .map(DeltaStep::strategy)
        .filter(DeltaStep.SCANS_FOR_CLOCK::equals)
        .forEach(work::add);
    Set<String> indexes = new LinkedHashSet<>();
    for (int i = first + 1; i < steps.size(); i++) {
      DeltaStep step = steps.get(i);
      if (!step.readsSource() && step.kind() != DeltaStep.Kind.CLOCK && step.runs(false, filled)) {
        filled.add(step.target());
        Arrays.stream(step.strategy().replaceFirst(" \\(if .*", "").split(", then "))
            .filter(WORK.asMatchPredicate())
            .forEach(work::add);
        indexes.add(missing.get(i));
      }
    }
    indexes.remove("");
    Set<String> growth = new LinkedHashSet<>();
    if (steps.get(first).readsSource()) {
      growth.add("the rows that it changes");
    }
    for (String words : work) {
      GROWTH.stream()
          .filter(rule -> words.matches(rule.getKey()))
          .findFirst()
          .ifPresent(rule -> growth.add(words.replaceFirst(rule.getKey(), rule.getValue())));
    }
    if (!indexes.isEmpty()) {
      growth.add("all rows of each table that lacks an index");
    }
    work.add("write the view's rows that differ");
    add(0, change + " makes Logwake " + String.join("; ", work), "");
    add(
        0,
        change
            + " takes time in proportion to "
            + (growth.isEmpty()
                ? "the rows that read it, when its value changes"
                : String.join(", and ", growth)),
        "");
    add(0, change + waits(steps.get(first)), "");
    add(
        0,
        change
            + (indexes.isEmpty()
                ? " needs no further index"
                : " scans a table that lacks an index"),
        String.join("; ", indexes));
  }

  private String waits(DeltaStep input) {
    if (view.mode().deferred()) {
      return " makes no writer wait, since a refresh does that work";
    }
    return input.strategy().endsWith(DeltaStep.SHARED)
        ? " makes the writers of the same groups and join keys wait until it commits; if it is large, all of the view's"
        : " makes the other writers of the view's tables wait until it commits, if it changes what the view reads";
  }

  private void add(int step, String strategy, String indexes) {
    Syntax syntax = backend.metadata().naming().syntax();
    rows.add(
        "(%s, %s, %s, %s)"
            .formatted(rows.size(), step, syntax.literal(strategy), syntax.literal(indexes)));
  }
}
