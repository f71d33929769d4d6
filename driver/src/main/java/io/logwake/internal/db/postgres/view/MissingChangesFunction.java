package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.StoredSource;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * The body of the function that tells which changes a deferred view lacks: {@code own} ones of the
 * transaction {@code _me}, {@code others}, or NULL for none. It is STABLE, so it has one snapshot.
 */
record MissingChangesFunction(ViewFunctionSql viewSql) {
  static final String SIGNATURE =
      "lacks(_after bigint, _unsealed int8multirange, _me bigint) RETURNS text";

  static final String SETTINGS = " STABLE SET plan_cache_mode = force_generic_plan";

  String body() {
    return "BEGIN RETURN CASE WHEN _me IS NOT NULL AND (%s) THEN 'own' WHEN %s OR %s THEN 'others' END; END"
        .formatted(
            any("logwake.pending_%s WHERE txid = _me AND snapshot_id = 0"),
            any("logwake.log_%s WHERE pos > _after"),
            any(
                "unnest(_unsealed) ids, LATERAL (SELECT FROM logwake.pending_%s WHERE txid >= lower(ids) AND txid < upper(ids) OFFSET 0) p"));
  }

  /** A condition that a FROM clause has a row for some source. */
  private String any(String from) {
    Stream<String> each =
        viewSql.sources().values().stream()
            .sorted(Comparator.comparing(StoredSource::id))
            .map(source -> "EXISTS (SELECT FROM " + from.formatted(source.id()) + ")");
    return Stream.concat(Stream.of("false"), each).collect(joining(" OR "));
  }
}
