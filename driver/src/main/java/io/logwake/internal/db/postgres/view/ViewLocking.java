package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.db.postgres.dialect.PostgresDialect;
import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.plan.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How a small change locks its view: alone, or shared with other writers and with claims on the
 * join keys that it touches. The steps then claim its groups.
 */
record ViewLocking(ViewFunctionSql viewSql) {
  private static final int MOST_SHARED_IMAGES = 64;
  private static final Set<String> INTEGERS = Set.of("smallint", "integer", "bigint");

  /** One of a pairing's sources, and the column of its delta that the join compares. */
  private record Side(String array, String column, ColumnType type) {
    boolean isInteger() {
      return INTEGERS.contains(type.name());
    }
  }

  /** Statements that set {@code _shared}, or return if no input has a change and it is no tick. */
  String code() {
    List<Side> pair = pair();
    List<String> sharing =
        pair.isEmpty() ? arrays(true).toList() : pair.stream().map(Side::array).toList();
    StringBuilder code = new StringBuilder("IF ");
    if (!sharing.isEmpty()) {
      // Early maintenance may be followed by more, which could not wait for a stronger lock safely.
      code.append("NOT _early AND ")
          .append(sharing.stream().map("cardinality(%s)"::formatted).collect(joining(" + ")))
          .append(" BETWEEN 1 AND " + MOST_SHARED_IMAGES);
      arrays(false)
          .filter(array -> !sharing.contains(array))
          .forEach(array -> code.append(" AND cardinality(" + array + ") = 0"));
      code.append(
          isRowByRow()
              ? " THEN\n_shared := CASE WHEN logwake.reads_committed() THEN logwake.share_view(%1$s) ELSE logwake.share_rows(%1$s) END;\n"
                  .formatted(viewSql.view())
              : " AND logwake.reads_committed() THEN\n_shared := logwake.share_view(%s);\n"
                  .formatted(viewSql.view()));
      code.append(pair.isEmpty() ? "" : claims(pair.get(0), pair.get(1))).append("ELSIF ");
    }
    return code.append(
            Stream.concat(
                    Stream.of(
                        viewSql.program().readsClock()
                            ? "-" + viewSql.view() + " = ANY (_changed)"
                            : "false"),
                    arrays(false).map("cardinality(%s) > 0"::formatted))
                .collect(joining(" OR ")))
        .append(" THEN _shared := logwake.lock_view(" + viewSql.view() + ");\n")
        .append("ELSE RETURN false; END IF;\n")
        .toString();
  }

  private Stream<String> arrays(boolean onlyShared) {
    return viewSql.steps(DeltaStep.Kind.INPUT).stream()
        .filter(
            step -> !onlyShared || step.source().equals(String.valueOf(viewSql.program().shared())))
        .map(step -> viewSql.array(step.target()));
  }

  /**
   * Whether each of the view's rows comes from one source row alone, which its writer has locked.
   */
  private boolean isRowByRow() {
    return viewSql.steps(DeltaStep.Kind.INPUT).size() == 1
        && viewSql.program().key() != null
        && viewSql.program().tables().stream().allMatch(DeltaProgram.Storage::delta);
  }

  /** The shared source and its partner, if values that the join finds equal have the same hash. */
  private List<Side> pair() {
    DeltaProgram.Pairing pairing = viewSql.program().pairing();
    if (pairing == null) {
      return List.of();
    }
    List<Side> sides =
        Stream.of(
                side(String.valueOf(viewSql.program().shared()), pairing.sharedColumn()),
                side(String.valueOf(pairing.partner()), pairing.partnerColumn()))
            .flatMap(Optional::stream)
            .toList();
    boolean alike =
        sides.size() == 2
            && (sides.stream().allMatch(Side::isInteger)
                || (sides.get(0).type().equals(sides.get(1).type())
                    && ViewFunctionSql.hasOneForm(sides.get(0).type())));
    return alike ? sides : List.of();
  }

  private Optional<Side> side(String source, int column) {
    return viewSql.steps(DeltaStep.Kind.INPUT).stream()
        .filter(step -> step.source().equals(source) && step.columns().contains(column))
        .findFirst()
        .map(
            step -> {
              int place = step.columns().indexOf(column);
              return new Side(
                  viewSql.array(step.target()),
                  "c" + place,
                  viewSql.types(step.target()).get(place));
            });
  }

  /** Writers of the shared source alone do not keep each other from a key. */
  private String claims(Side shared, Side partner) {
    String first = key(shared, "(" + shared.array() + "[1]).");
    return """
        IF cardinality(%1$s) = 0 AND cardinality(%2$s) <= 2 AND %3$s = %4$s THEN _shared := pg_advisory_xact_lock_shared(%3$s) IS NOT NULL;
        ELSE PERFORM CASE WHEN alone THEN pg_advisory_xact_lock(k) ELSE pg_advisory_xact_lock_shared(k) END FROM (
        SELECT k, bool_or(alone) AS alone FROM (SELECT %5$s, false FROM unnest(%2$s) x UNION ALL SELECT %6$s, true FROM unnest(%1$s) x) keys(k, alone)
        GROUP BY k ORDER BY k) claims; END IF;
        """
        .formatted(
            partner.array(),
            shared.array(),
            first,
            key(shared, "(%1$s[cardinality(%1$s)]).".formatted(shared.array())),
            key(shared, "x."),
            key(partner, "x."));
  }

  /** The keys share the 127 locks between the view's own and those of its groups. */
  private String key(Side side, String qualifier) {
    String value = qualifier + side.column() + (side.isInteger() ? "::bigint" : "");
    return "logwake.lock_key('view', %s) + 1 + mod(%s & 65535, 127)"
        .formatted(viewSql.view(), PostgresDialect.hash(List.of(value)));
  }
}
