package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.syntax.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The body of the function that compares a view with its query, in one statement and so in one
 * snapshot. Values are compared as text, except in a grouped view: a group may show any of its
 * spellings, and a floating-point sum depends on the order of its terms.
 */
record CompareFunction(ViewFunctionSql viewSql, List<ColumnType> types, Command.Mode mode) {
  /**
   * The columns {@code _ignored} are left out, and without {@code _floats} a grouped view's
   * floating-point ones.
   */
  static final String SIGNATURE =
      "compare(_floats boolean, _ignored integer[] DEFAULT '{}') RETURNS TABLE(missing bigint, extra bigint)";

  private static final Map<String, String> TOLERANCE =
      Map.of("double precision", "1e-9", "real", "1e-3");

  String body() {
    List<String> exact = new ArrayList<>(List.of("0"));
    List<String> floats = new ArrayList<>();
    List<String> close = new ArrayList<>(List.of("true"));
    for (int i = 0; i < types.size(); i++) {
      ColumnType type = types.get(i);
      boolean grouped = viewSql.program().grouped();
      String tolerance = grouped ? TOLERANCE.get(type.name()) : null;
      if (tolerance != null) {
        floats.add("c" + i);
        exact.add("c" + i + " IS NULL");
        close.add(
            "(min(c%1$s) IS NOT DISTINCT FROM max(c%1$s) OR max(c%1$s)::float8 - min(c%1$s) < %2$s * least(greatest(abs(max(c%1$s))::float8, 1), 1e308))"
                .formatted(i, tolerance));
      } else {
        exact.add(
            grouped && type.loose() && type.indexable()
                ? "c" + i
                : "ROW(c" + i + ")::text COLLATE \"C\"");
      }
    }
    String columns =
        IntStream.range(0, types.size())
            .mapToObj("CASE WHEN %1$s <> ALL (_ignored) THEN c%1$s END AS c%1$s"::formatted)
            .collect(joining(", "));
    String both =
        "(SELECT 1 AS w, %1$s FROM %2$s UNION ALL SELECT -1, %1$s FROM %3$s) b"
            .formatted(columns, viewSql.object("query"), viewSql.object("rows"));
    String same = "ROW(" + String.join(", ", exact) + ")";
    String groups =
        floats.isEmpty()
            ? "SELECT sum(w) AS n, false AS differs FROM " + both + " GROUP BY " + same
            : ("SELECT sum(w) AS n, _floats AND NOT (%1$s) AS differs FROM (SELECT w, %2$s, %3$s AS same,"
                    + " row_number() OVER (PARTITION BY w, %3$s ORDER BY %2$s) AS nth FROM %4$s) r GROUP BY same, nth")
                .formatted(String.join(" AND ", close), String.join(", ", floats), same, both);
    return """
        BEGIN
        PERFORM logwake.catch_up();
        RETURN QUERY SELECT CASE WHEN bool_or(n <> 0 OR differs) AND %s THEN -1 ELSE coalesce(sum(greatest(n, 0) + differs::integer), 0)::bigint END, coalesce(sum(greatest(-n, 0) + differs::integer), 0)::bigint
        FROM (%s) g;
        END"""
        .formatted(
            viewSql.program().readsClock() && (mode.onRead() || !mode.deferred())
                ? "_floats AND logwake.is_due(" + viewSql.view() + ", now())"
                : "false",
            groups);
  }
}
