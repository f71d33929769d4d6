package io.logwake.internal.sql.delta;

import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A state table with one row for each group: its grouping columns, running totals, and results.
 *
 * <p>total(g) = old total(g) + Σ w · term, over the delta's rows in group g. The stage's own delta
 * is the old row of each touched group with weight −1, and the new one with +1 unless it is empty.
 */
final class GroupTotals {
  /** A column of the state table: a query that gives its type, and its value over the totals. */
  record Result(String typedAs, String value) {}

  private final ProgramBuilder builder;
  private final String rows;
  private final List<Integer> groups;
  private final List<String> terms = new ArrayList<>(List.of("w"));
  private final List<Result> results = new ArrayList<>();
  private final List<Integer> remembered = new ArrayList<>();

  /** Totals of the delta table {@code rows}, by its first {@code groups} columns. */
  GroupTotals(String rows, int groups, ProgramBuilder builder) {
    this.builder = builder;
    this.rows = rows;
    this.groups = JoinBlock.upTo(groups);
  }

  /** The new number of rows in the group, for use in a result. */
  String count() {
    return total("w");
  }

  /** The new total of a weighted term, for use in a result. NULL until a term is not NULL. */
  String total(String term) {
    if (!terms.contains(term)) {
      terms.add(term);
    }
    return "n." + DeltaSql.column(groups.size() + terms.indexOf(term));
  }

  /** A condition that a row of {@code alias} belongs to the group whose result is computed. */
  List<String> inGroup(String alias) {
    return same(alias, "n");
  }

  /** Adds a result, and returns its number for {@link #columnOf}. */
  int add(Result result) {
    results.add(result);
    return results.size() - 1;
  }

  /** For use in the result that is added next: its value so far, or NULL in a new group. */
  String previous() {
    remembered.add(results.size());
    return "n.p" + results.size();
  }

  /** The state table's column for a result. Valid once all totals have been asked for. */
  int columnOf(int result) {
    return groups.size() + terms.size() + result;
  }

  /** Adds the tables and steps; {@code exposed} maps the stage's columns to the state table's. */
  Stage compile(String label, Map<Integer, Integer> exposed) throws SQLException {
    List<String> keys = DeltaSql.columns("", groups.size());
    List<String> sums = new ArrayList<>(keys);
    terms.forEach(term -> sums.add("SUM(" + term + ")"));
    List<String> typed = new ArrayList<>(sums);
    results.forEach(result -> typed.add(result.typedAs()));
    String groupBy = keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys);
    String ofRows = " FROM (" + builder.definition(rows) + ") r" + groupBy;
    String definition = "SELECT " + String.join(", ", DeltaSql.named(typed)) + ofRows;
    String state = builder.state(definition);
    String delta = builder.delta(DeltaSql.select(DeltaSql.WEIGHT, DeltaSql.named(typed)) + ofRows);
    List<Integer> index = builder.index(state, Dialect.Access.GROUP, groups);
    builder.index(rows, Dialect.Access.GROUPING, groups);

    // Only this step reads the rows, so a database need not store them.
    String select = DeltaSql.select(DeltaSql.WEIGHT, DeltaSql.named(sums));
    String changes = builder.delta(select + ofRows);
    builder.query(
        DeltaStep.When.ALWAYS,
        rows,
        changes,
        select + " FROM " + DeltaSql.qualified(rows) + " r" + groupBy,
        "add up the change of each of the touched " + label);
    String old =
        keys.isEmpty()
            ? "FROM " + DeltaSql.qualified(state) + " s"
            : builder.lookUp(DeltaSql.qualified(changes), "g", state, "s", same("s", "g"));
    builder.query(
        DeltaStep.When.UPKEEP,
        changes,
        delta,
        "SELECT -1, s.* " + old,
        "take the old rows of the touched " + label);
    builder.query(
        DeltaStep.When.ALWAYS,
        changes,
        delta,
        newRows(DeltaSql.qualified(changes), state),
        "add the change to the totals of the touched " + label);
    builder.apply(delta, state, index, "store the " + label);

    List<String> values = results.stream().map(Result::value).toList();
    builder.tally(
        new TallyDefinition(rows, state, delta, groups.size(), terms, values, List.of()), exposed);
    String stored = DeltaSql.qualified(state);
    return new Stage(
        label, stored, "(" + definition + ")", Stage.names(exposed), delta, exposed, state, null);
  }

  private String newRows(String changes, String state) {
    List<String> merged = new ArrayList<>();
    List<String> row = new ArrayList<>();
    for (int i = 0; i < groups.size() + terms.size(); i++) {
      String c = DeltaSql.column(i);
      merged.add(
          i < groups.size()
              ? "g." + c
              : "COALESCE(s." + c + " + g." + c + ", s." + c + ", g." + c + ")");
      row.add("n." + c);
    }
    results.forEach(result -> row.add(result.value()));
    List<String> columns = new ArrayList<>(DeltaSql.named(merged));
    remembered.forEach(
        result -> columns.add("s." + DeltaSql.column(columnOf(result)) + " AS p" + result));
    String on = groups.isEmpty() ? "TRUE" : String.join(" AND ", same("s", "g"));
    // Adding 0 keeps the database from pushing the test into the derived table.
    String nonEmpty = groups.isEmpty() ? "" : " WHERE " + count() + " + 0 <> 0";
    return DeltaSql.select("1", row)
        + " FROM (SELECT %s FROM %s g LEFT JOIN %s s ON %s) n%s"
            .formatted(
                String.join(", ", columns), changes, DeltaSql.qualified(state), on, nonEmpty);
  }

  private List<String> same(String left, String right) {
    List<Dialect.Value> stored = builder.values(rows, left + ".", groups);
    return builder.dialect().same(stored, DeltaSql.columns(right + ".", groups.size()));
  }
}
