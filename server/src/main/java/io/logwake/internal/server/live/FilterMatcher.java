package io.logwake.internal.server.live;

import static java.util.stream.Collectors.groupingBy;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * Finds the conditions that the rows of one page meet. Where a column's values are equal only if
 * their texts are, that is a lookup. Any other takes a query, one for all the values that are asked
 * for.
 */
final class FilterMatcher {
  /** Prepares a statement on the reader's connection. */
  interface Statements {
    PreparedStatement prepare(String sql, Object... parameters) throws SQLException;
  }

  private final SourceShape shape;
  private final Set<RowFilter.Condition> conditions = new HashSet<>();
  private final Set<Integer> columnsByText = new HashSet<>();
  private final List<Long> positions = new ArrayList<>();
  private final Map<RowFilter.Condition, LogPage.Matches> matches = new HashMap<>();

  FilterMatcher(SourceShape shape, Collection<RowFilter> filters) {
    this.shape = shape;
    filters.forEach(filter -> conditions.addAll(filter.conditions()));
    conditions.stream()
        .map(RowFilter.Condition::column)
        .filter(column -> shape.fields().get(column).equalsByText())
        .forEach(columnsByText::add);
  }

  /** Takes the page's next record. */
  void add(ResultSet record) throws SQLException {
    for (int column : columnsByText) {
      for (boolean isNew : new boolean[] {false, true}) {
        String text =
            record.getString(SourceShape.FIRST + column + (isNew ? 0 : shape.fields().size()));
        RowFilter.Condition met = new RowFilter.Condition(column, text);
        if (conditions.contains(met)) {
          note(met, isNew, positions.size());
        }
      }
    }
    positions.add(record.getLong(1));
  }

  /** {@code records} is a call of {@code CHANGES} that gives the page again. */
  Map<RowFilter.Condition, LogPage.Matches> finish(String records, Statements statements)
      throws SQLException {
    Collection<List<RowFilter.Condition>> groups =
        conditions.stream()
            .filter(condition -> !columnsByText.contains(condition.column()))
            .collect(
                groupingBy(condition -> List.of(condition.column(), condition.value() == null)))
            .values();
    for (List<RowFilter.Condition> group : groups) {
      try (PreparedStatement query = query(records, group, statements);
          ResultSet found = query.executeQuery()) {
        while (found.next()) {
          note(
              group.get(found.getInt(2) - 1),
              found.getBoolean(3),
              Collections.binarySearch(positions, found.getLong(1)));
        }
      }
    }
    return matches;
  }

  /**
   * Each match as its position, the condition's number in the group, and whether it is the new
   * row's. With an inner join, H2 may read the log once for each value.
   */
  private PreparedStatement query(
      String records, List<RowFilter.Condition> group, Statements statements) throws SQLException {
    SourceShape.Field field = shape.fields().get(group.get(0).column());
    boolean forNull = group.get(0).value() == null;
    BinaryOperator<String> side =
        (isNew, column) ->
            forNull
                ? "SELECT c._position, 1, %s FROM %s c WHERE %s"
                    .formatted(isNew, records, RowFilter.isNull("c." + column))
                : ("SELECT c._position, v.n, %s FROM %s c LEFT JOIN UNNEST(CAST(CAST(? AS VARCHAR ARRAY) AS %s ARRAY))"
                        + " WITH ORDINALITY v(x, n) ON c.%s = v.x WHERE v.n IS NOT NULL")
                    .formatted(isNew, records, field.comparand(), column);
    String query =
        side.apply("FALSE", field.before()) + " UNION ALL " + side.apply("TRUE", field.after());
    Object values = group.stream().map(RowFilter.Condition::value).toArray(String[]::new);
    return forNull ? statements.prepare(query) : statements.prepare(query, values, values);
  }

  private void note(RowFilter.Condition condition, boolean isNew, int place) {
    LogPage.Matches met =
        matches.computeIfAbsent(
            condition, first -> new LogPage.Matches(new BitSet(), new BitSet()));
    (isNew ? met.after() : met.before()).set(place);
  }
}
