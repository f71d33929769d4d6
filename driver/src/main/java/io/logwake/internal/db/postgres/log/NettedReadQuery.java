package io.logwake.internal.db.postgres.log;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.postgres.dialect.PostgresSyntax;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The query behind {@link ChangeLog#net}. It compares stored forms as the sealer does; see
 * netting.sql.
 */
final class NettedReadQuery {
  private NettedReadQuery() {}

  static String of(List<Subscription> parts, long after, long through) {
    return "(SELECT source_id, op, old_pos, new_pos, changed, row_number() OVER o = 1 AS is_first, lead(1) OVER o IS NULL AS is_last FROM ("
        + parts.stream().map(part -> changes(part, after, through)).collect(joining(" UNION ALL "))
        + ") n WINDOW o AS (ORDER BY place, old_pos) ORDER BY place, old_pos)";
  }

  /** The image before a record has id 2 × position, and the one after it the next. */
  private static String changes(Subscription part, long after, long through) {
    StoredSource source = part.source();
    List<Integer> all = part.columns();
    List<Integer> key = requireNonNullElse(source.key(), all);
    String range =
        "%s AND r.pos >= (%s) AND %s"
            .formatted(part.range(after, through), part.lastReset(after, through), part.op());
    String removed =
        "SELECT 2 * r.pos AS id, -1 AS w, %s AS key, %s AS image%s IN ('UPDATE', 'DELETE')"
            .formatted(row(key, source::before), row(all, source::before), range);
    String added =
        "SELECT 2 * r.pos + 1, 1, %s, %s%s IN ('UPDATE', 'INSERT')"
            .formatted(row(key, source::after), row(all, source::after), range);
    String changed = all.stream().map(i -> nameIfChanged(source, i)).collect(joining(", "));
    return """
        SELECT %1$s AS source_id, CAST(CASE WHEN paired THEN 'UPDATE' WHEN w < 0 THEN 'DELETE' ELSE 'INSERT' END AS varchar) AS op,
          CASE WHEN paired THEN removed / 2 WHEN w < 0 THEN id / 2 END AS old_pos, CASE WHEN w > 0 THEN id / 2 END AS new_pos,
          CASE WHEN paired THEN (SELECT CAST('[' || pg_catalog.array_to_string(ARRAY[%3$s], ',') || ']' AS varchar)
            FROM %2$s a, %2$s b WHERE a.pos = id / 2 AND b.pos = removed / 2) END AS changed, place
        FROM (
          SELECT sum(w) AS w, CASE WHEN sum(w) < 0 THEN min(id) FILTER (WHERE w < 0) ELSE max(id) FILTER (WHERE w > 0) END AS id,
            min(min(id)) OVER k AS place, max(CASE WHEN sum(w) < 0 THEN min(id) FILTER (WHERE w < 0) END) OVER k AS removed,
            sum(abs(sum(w))) OVER k = 2 AND max(sum(w)) OVER k = 1 AND min(sum(w)) OVER k = -1 AS paired
          FROM (%4$s OFFSET 0) i GROUP BY key, image
          WINDOW k AS (PARTITION BY key ORDER BY key USING *<) ORDER BY key USING *<, image USING *<) g,
          pg_catalog.generate_series(1, abs(w))
        WHERE NOT (paired AND w < 0)
        UNION ALL SELECT %1$s, 'RESET', NULL, r.pos, NULL, 2 * r.pos %5$s = 'RESET'"""
        .formatted(source.id(), source.log(), changed, removed + " UNION ALL " + added, range);
  }

  private static String nameIfChanged(StoredSource source, int column) {
    String name = PostgresSyntax.SYNTAX.literal(source.columns().get(column));
    return "CASE WHEN pg_catalog.record_image_ne(ROW(a.%s), ROW(b.%s)) THEN pg_catalog.to_json(%s::text)::text END"
        .formatted(source.after(column), source.before(column), name);
  }

  private static String row(List<Integer> columns, IntFunction<String> name) {
    return columns.stream().map(i -> ", r." + name.apply(i)).collect(joining("", "ROW(0", ")"));
  }
}
