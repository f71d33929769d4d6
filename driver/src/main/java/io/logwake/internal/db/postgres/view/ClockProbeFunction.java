package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.delta.DeltaStep;

/** The body of the function that tells whether time has changed any of a view's stored rows. */
record ClockProbeFunction(ViewFunctionSql viewSql) {

  static final String SIGNATURE = "due(_moment timestamptz) RETURNS boolean";

  String body() {
    return DeltaStep.clockProbes(viewSql.program().steps()).stream()
        .map(
            step ->
                "EXISTS ("
                    + viewSql.forcedQuery(step, "(SELECT 1::bigint AS w, _moment AS c0)")
                    + ")")
        .collect(joining(" OR ", "#variable_conflict use_column\nBEGIN RETURN ", "; END"));
  }
}
