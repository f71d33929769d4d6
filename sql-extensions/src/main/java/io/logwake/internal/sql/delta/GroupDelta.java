package io.logwake.internal.sql.delta;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * GROUP BY and DISTINCT over {@link GroupTotals}. COUNT, SUM, AVG and the variances follow from
 * totals, and MIN and MAX from {@link ValueCounts}. Only the aggregates of {@link
 * RecomputedAggregates} read the grouped rows again.
 */
final class GroupDelta {
  private final Input.Grouping grouping;
  private final String rows;
  private final ProgramBuilder builder;
  private final GroupTotals totals;
  private final RecomputedAggregates groupRows;
  private final ValueCounts values;

  /** For a grouping whose rows change as the delta table {@code rows} says. */
  GroupDelta(Input.Grouping grouping, String rows, ProgramBuilder builder) {
    this.grouping = grouping;
    this.rows = rows;
    this.builder = builder;
    this.totals = new GroupTotals(rows, grouping.groups(), builder);
    this.groupRows = new RecomputedAggregates(grouping, rows, totals, builder);
    this.values = new ValueCounts(grouping, rows, totals, builder);
    builder.tablesOf(grouping).types = builder.types(rows);
  }

  Stage compile() throws SQLException {
    builder.claim(rows, JoinBlock.upTo(grouping.groups()));
    Map<Integer, Integer> results = new HashMap<>();
    Map<Integer, Integer> exposed = new HashMap<>();
    for (int column = 0; column < grouping.groups(); column++) {
      exposed.put(column, column);
      // A group of 'a' and 'A' must show a spelling that one of its rows still has.
      if (values.hasSpellings(column)) {
        results.put(
            column,
            totals.add(new GroupTotals.Result(DeltaSql.column(column), values.spelling(column))));
      }
    }
    for (int i = 0; i < grouping.calls().size(); i++) {
      results.put(grouping.groups() + i, totals.add(result(grouping.calls().get(i))));
    }
    results.forEach((column, result) -> exposed.put(column, totals.columnOf(result)));
    return totals.compile("groups", exposed);
  }

  private GroupTotals.Result result(Input.Call call) throws SQLException {
    int column = call.argument();
    if (call.function() == Input.Aggregate.EXISTS) {
      return new GroupTotals.Result("COUNT(*) > 0", "COALESCE(" + countRows() + ", 0) > 0");
    }
    if (call.function() == Input.Aggregate.COUNT && column < 0) {
      return new GroupTotals.Result("COUNT(*)", "COALESCE(" + countRows() + ", 0)");
    }
    if (RecomputedAggregates.computes(call)) {
      return groupRows.result(call);
    }
    String function =
        switch (call.function()) {
          case ONLY, INDEXED_MIN -> "MIN";
          case INDEXED_MAX -> "MAX";
          default -> call.function().name();
        };
    String typedAs = function + "(" + DeltaSql.column(column) + ")";
    Dialect dialect = builder.dialect();
    return new GroupTotals.Result(
        typedAs,
        switch (call.function()) {
          case COUNT -> "COALESCE(" + count(column) + ", 0)";
          case SUM -> sum(column, dialect::summands, dialect::sum);
          case AVG ->
              dialect.average(
                  sum(column, dialect::dividendSummands, dialect::dividend),
                  count(column),
                  builder.typeOver(rows, typedAs));
          case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> spread(column, call.function());
          case MIN -> converted(values.extreme(column, false));
          case MAX -> converted(values.extreme(column, true));
          case INDEXED_MIN -> values.extreme(column, false);
          case INDEXED_MAX -> values.extreme(column, true);
          case ONLY -> values.only(column);
          case EXISTS, FIRST, SAME, OTHER -> throw new IllegalArgumentException(call.toString());
        });
  }

  /** An aggregate converts its result to its type, which may trim a CHAR. So does CASE. */
  private String converted(String value) {
    return "CASE WHEN " + totals.count() + " > 0 THEN " + value + " END";
  }

  private String countRows() {
    return grouping.present() < 0 ? totals.count() : count(grouping.present());
  }

  private String count(int column) {
    return totals.total("CASE WHEN " + DeltaSql.isSet(DeltaSql.column(column)) + " THEN w END");
  }

  private String sum(
      int column,
      BiFunction<String, ColumnType, List<String>> summands,
      BiFunction<List<String>, ColumnType, String> sum) {
    List<String> parts =
        summands.apply(DeltaSql.column(column), type(column)).stream()
            .map(summand -> totals.total(summand + " * w"))
            .toList();
    return "CASE WHEN " + count(column) + " > 0 THEN " + sum.apply(parts, type(column)) + " END";
  }

  private String spread(int column, Input.Aggregate function) {
    return builder
        .dialect()
        .spread(
            new Dialect.Value(DeltaSql.column(column), type(column)),
            count(column),
            summand -> totals.total(summand + " * w"),
            function == Input.Aggregate.VAR_SAMP || function == Input.Aggregate.STDDEV_SAMP,
            function == Input.Aggregate.STDDEV_POP || function == Input.Aggregate.STDDEV_SAMP);
  }

  private ColumnType type(int column) {
    return builder.types(rows).get(column);
  }
}
