package io.logwake.internal.sql.delta;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * MIN and MAX cannot be taken back, so a second set of totals counts each value in each group, and
 * the result is one index lookup there. Columns of one type share a table, in which a number after
 * the group tells them apart.
 */
final class ValueCounts {

  private static final Pattern ONE_BRANCH =
      Pattern.compile("(?is)\\s*CASE WHEN (?:(?!\\bTHEN\\b).)* THEN (\\S+)( ELSE NULL)? END");

  /** Where a column's values are counted; {@code family} has all the columns of that table. */
  private record Place(Stage stage, List<Integer> family, int column) {

    /** What follows the group in the table's key. */
    List<String> number() {
      return family.size() > 1 ? List.of(Integer.toString(family.indexOf(column))) : List.of();
    }
  }

  private final Input.Grouping grouping;
  private final String rows;
  private final GroupTotals totals;
  private final ProgramBuilder builder;
  private final Map<List<Object>, Stage> stages = new HashMap<>();

  ValueCounts(Input.Grouping grouping, String rows, GroupTotals totals, ProgramBuilder builder) {
    this.grouping = grouping;
    this.rows = rows;
    this.totals = totals;
    this.builder = builder;
  }

  /** The least or greatest value of a column in the group whose result is computed. */
  String extreme(int column, boolean greatest) throws SQLException {
    Place place = place(column, false);
    List<Dialect.Value> key = key(place);
    return builder
        .dialect()
        .extreme(place.stage().stored() + " m", inGroup(place), key, value(place), greatest);
  }

  /** The group's one value. A scalar subquery fails on a second row, as the query itself would. */
  String only(int column) throws SQLException {
    return "(SELECT DISTINCT " + valuesInGroup(place(column, true)) + ")";
  }

  /** The one that the group has shown so far while a row has it, or else the change's first. */
  String spelling(int column) throws SQLException {
    Place place = place(column, false);
    return "(SELECT %s ORDER BY CASE m.%s WHEN %s THEN 0 WHEN %s THEN 1 ELSE 2 END FETCH FIRST ROW ONLY)"
        .formatted(
            valuesInGroup(place),
            DeltaSql.column(key(place).size() + 1),
            builder.dialect().storedForm(totals.previous()),
            builder.dialect().storedForm("n." + DeltaSql.column(column)));
  }

  boolean hasSpellings(int column) {
    return type(column).loose() && !StoredFormAnalysis.isUniform(grouping.rows(), column);
  }

  private List<Dialect.Value> key(Place place) {
    List<Integer> columns = JoinBlock.upTo(grouping.groups() + place.number().size());
    return builder.values(place.stage().delta(), "m.", columns);
  }

  private Dialect.Value value(Place place) {
    return builder.values(place.stage().delta(), "m.", List.of(key(place).size())).get(0);
  }

  private List<String> inGroup(Place place) {
    List<String> probe = new ArrayList<>(DeltaSql.columns("n.", grouping.groups()));
    probe.addAll(place.number());
    return builder.dialect().same(key(place), probe);
  }

  private String valuesInGroup(Place place) {
    List<String> conditions = inGroup(place);
    return "%s FROM %s m%s"
        .formatted(
            value(place).sql(),
            place.stage().stored(),
            conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
  }

  private Place place(int column, boolean withNull) throws SQLException {
    List<Integer> family = withNull ? List.of(column) : familyOf(column);
    Stage stage = stages.get(List.<Object>of(family, withNull));
    if (stage == null) {
      stage = count(family, withNull);
      stages.put(List.of(family, withNull), stage);
    }
    Place place = new Place(stage, family, column);
    if (hasSpellings(column)) {
      List<String> shown = new ArrayList<>(DeltaSql.columns("m.", grouping.groups()));
      shown.add(value(place).sql());
      String own = " WHERE m." + DeltaSql.column(grouping.groups()) + " = ";
      builder
          .tablesOf(grouping)
          .spellings
          .put(
              column,
              "(SELECT %s FROM %s m%s)"
                  .formatted(
                      String.join(", ", DeltaSql.named(shown)),
                      stage.stored(),
                      place.number().stream().map(own::concat).collect(joining())));
    }
    return place;
  }

  private List<Integer> familyOf(int column) {
    List<Integer> family =
        grouping.calls().stream()
            .filter(c -> c.function() == Input.Aggregate.MIN || c.function() == Input.Aggregate.MAX)
            .map(Input.Call::argument)
            .filter(other -> other >= grouping.groups() && kind(other).equals(kind(column)))
            .distinct()
            .toList();
    return family.contains(column) ? family : List.of(column);
  }

  /**
   * Text may have a collation, so it is alike only where a CASE passes on one and the same value.
   */
  private List<Object> kind(int column) {
    ColumnType type = type(column);
    if (builder.dialect().isAlteredInPassing(type)) {
      return List.of(column);
    }
    if (type.isNumber() || type.isTime()) {
      return List.of(type, hasSpellings(column));
    }
    Expr output = grouping.rows().output(column).bare();
    Matcher branch =
        ONE_BRANCH.matcher(
            output instanceof Expr.Padding ? "" : output.sql(r -> r.input() + "." + r.column()));
    return branch.matches() ? List.of(type, branch.group(1)) : List.of(column);
  }

  private Stage count(List<Integer> family, boolean withNull) throws SQLException {
    List<String> columns = new ArrayList<>(DeltaSql.columns("r.", grouping.groups()));
    String value = "r." + DeltaSql.column(family.get(0));
    String numbers = "";
    if (family.size() > 1) {
      List<Integer> places = JoinBlock.upTo(family.size());
      columns.add("i.n");
      numbers =
          places.stream().map(i -> "(" + i + ")").collect(joining(", ", ", (VALUES ", ") i(n)"));
      value =
          places.stream()
              .map(i -> " WHEN " + i + " THEN r." + DeltaSql.column(family.get(i)))
              .collect(joining("", "CASE i.n", " END"));
    }
    columns.add(value);
    List<Integer> upToValue = JoinBlock.upTo(columns.size());
    if (hasSpellings(family.get(0))) {
      columns.add(builder.dialect().storedForm(value));
    }
    String select =
        DeltaSql.select("r.w", DeltaSql.named(columns))
            + " FROM "
            + DeltaSql.qualified(rows)
            + " r";
    String values = builder.delta(select + numbers);
    String required = withNull ? "r." + DeltaSql.column(grouping.present()) : value;
    builder.query(
        DeltaStep.When.ALWAYS,
        rows,
        values,
        select
            + numbers
            + (withNull && grouping.present() < 0 ? "" : " WHERE " + DeltaSql.isSet(required)),
        "take the values that MIN or MAX chooses from");
    Stage stage =
        new GroupTotals(values, columns.size(), builder).compile("counts of values", Map.of());
    builder.index(requireNonNull(stage.state()), Dialect.Access.EXTREME, upToValue);
    return stage;
  }

  private ColumnType type(int column) {
    return builder.types(rows).get(column);
  }
}
