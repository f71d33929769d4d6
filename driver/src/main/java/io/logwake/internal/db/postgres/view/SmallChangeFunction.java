package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.delta.TallyDefinition;
import java.util.List;

/**
 * The body of a view's function for a small change. Its deltas are arrays in variables, which cost
 * a fraction of what tables do. If one grows large, it moves them to the tables, and {@link
 * LargeChangeFunction} goes on.
 */
record SmallChangeFunction(ViewFunctionSql viewSql) {
  /**
   * After a failure it is called again {@code _careful}ly, in case it was one that a short cut
   * caused.
   */
  static final String SIGNATURE =
      "keep(_changed integer[], _me bigint, _since pg_lsn, _early boolean, _careful boolean) RETURNS boolean";

  /** The same for a deferred view, which takes the records between two positions. */
  static final String DEFERRED_SIGNATURE = "take(_after bigint, _through bigint) RETURNS boolean";

  /** What {@code logwake.keep} sets for all immediate views at once. */
  static final String DEFERRED_SETTINGS =
      " SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off"
          + " SET join_collapse_limit = 1 SET jit = off SET plan_cache_mode = force_generic_plan SET row_security = off";

  private static final int MOST_IMAGES = 256;
  private static final int MOST_ROWS = 2_048;

  /** A refresh takes in many transactions, and holds up none, so its arrays may be longer. */
  private static final int MOST_NARROW_ROWS = 16_384;

  /** More rows than this are applied by one statement, and not one by one. */
  private static final int MOST_SINGLY = 32;

  String body() {
    List<DeltaStep> inputs = viewSql.steps(DeltaStep.Kind.INPUT);
    StringBuilder code =
        new StringBuilder(
            "#variable_conflict use_column\nDECLARE\n_shared boolean; _many boolean;\n");
    List<String> images = inputs.stream().map(DeltaStep::target).toList();
    images.forEach(delta -> code.append(declaration(delta)));
    code.append(
        "BEGIN\nIF _careful AND to_regclass('%s') IS NULL THEN RETURN false; END IF;\n"
            .formatted(viewSql.object("rows")));
    TallyDefinition tally = viewSql.program().tally();

    DeltaStep raw =
        inputs.stream()
            .filter(step -> step.source().equals(String.valueOf(viewSql.program().shared())))
            .filter(
                step ->
                    tally != null && new TallyDeltaQuery(viewSql, tally).reader(step).isPresent())
            .findFirst()
            .orElse(null);
    inputs.forEach(
        step -> code.append(input(step, step.equals(raw) ? alone(step, inputs) : "false")));
    code.append(new ViewLocking(viewSql).code());
    code.append(tally == null ? "" : new TallyFunction(viewSql, tally).code(inputs, raw));
    code.append(
        "IF _many THEN RETURN " + viewSql.object("run") + "(0, false, false, _since); END IF;\n");
    return code.append(steps(images)).toString();
  }

  String deferredBody() {
    List<DeltaStep> inputs = viewSql.steps(DeltaStep.Kind.RECORDS);
    StringBuilder code =
        new StringBuilder(
            "#variable_conflict use_column\nDECLARE\n_shared boolean := false; _careful boolean := true; _since pg_lsn;\n");
    List<String> images = inputs.stream().map(DeltaStep::target).toList();
    images.forEach(delta -> code.append(declaration(delta)));
    code.append("BEGIN\n");
    for (DeltaStep step : inputs) {
      String delta = step.target();
      code.append(
          """
          %1$s := %2$s;
          IF cardinality(%1$s) > %3$s THEN RETURN %4$s(0, false, false, NULL, _after, _through); END IF;
          IF %5$s THEN %6$s END IF;
          """
              .formatted(
                  viewSql.array(delta),
                  collected(
                      delta, viewSql.images(step), " LIMIT " + (most(delta, MOST_IMAGES) + 1)),
                  most(delta, MOST_IMAGES),
                  viewSql.object("run"),
                  mayCancel(delta),
                  net(delta, "")));
    }
    return code.append(steps(images)).toString();
  }

  /** The rest of the function, once the deltas that hold the images are filled. */
  private String steps(List<String> images) {
    List<DeltaStep> steps = viewSql.program().steps();
    StringBuilder code =
        new StringBuilder(
            "DECLARE _applied boolean := false; _whole boolean; _resume integer; _i integer; _n bigint;\n");
    viewSql.deltas().stream()
        .filter(delta -> !images.contains(delta))
        .forEach(delta -> code.append(declaration(delta)));
    for (String delta :
        viewSql.steps(DeltaStep.Kind.APPLY).stream().map(DeltaStep::source).distinct().toList()) {
      code.append(
          "_a%1$s logwake.%2$s; _b%1$s logwake.%2$s;\n".formatted(viewSql.number(delta), delta));
    }
    code.append("BEGIN <<steps>> BEGIN\n");
    for (int i = 0; i < steps.size(); i++) {
      DeltaStep step = steps.get(i);
      if (!step.readsSource() && step.when() != DeltaStep.When.LOAD) {
        String runs = ViewFunctionSql.runs(step, this::filled);
        code.append("IF " + runs + " THEN\n" + step(step, i) + "\nEND IF;\n");
      }
    }
    code.append("RETURN _applied;\nEND steps;\n");
    for (String delta : viewSql.deltas()) {
      code.append(
          "INSERT INTO logwake." + delta + " SELECT * FROM " + viewSql.unnested(delta) + ";\n");
    }
    return code.append(
            "RETURN " + viewSql.object("run") + "(_resume, false, _shared, _since);\nEND; END")
        .toString();
  }

  private int most(String delta, int usually) {
    boolean deferred = !viewSql.steps(DeltaStep.Kind.RECORDS).isEmpty();
    return deferred && viewSql.isNarrow(delta) ? MOST_NARROW_ROWS : usually;
  }

  private String declaration(String delta) {
    return viewSql.array(delta) + " logwake." + delta + "[] := '{}';\n";
  }

  private String filled(String delta) {
    return "cardinality(" + viewSql.array(delta) + ") > 0";
  }

  private static String collected(String delta, String query, String rest) {
    return "ARRAY(SELECT ROW(q.*)::logwake." + delta + " FROM (" + query + ") q" + rest + ")";
  }

  /** A condition that no other input has changed, and that short cuts are allowed. */
  private static String alone(DeltaStep step, List<DeltaStep> inputs) {
    return inputs.stream()
        .filter(other -> !other.equals(step))
        .map(DeltaStep::source)
        .collect(joining(",", "NOT (_careful OR _changed && '{", "}')"));
  }

  /**
   * Images can cancel only if one is a removal.
   *
   * @param raw a condition that they are only added up, for which netting costs more than it saves
   */
  private String input(DeltaStep step, String raw) {
    String delta = step.target();
    return """
        IF %1$s = ANY (_changed) THEN
        %2$s := %3$s;
        IF %9$s THEN
        IF cardinality(%2$s) > 2 AND %8$s THEN _many := cardinality(%2$s) > %4$s;
        ELSIF cardinality(%2$s) > %4$s THEN RETURN %5$s(0, false, logwake.lock_view(%6$s), _since);
        ELSE FOR _k IN 1..cardinality(%2$s) LOOP IF (%2$s[_k]).w < 0 THEN
        %7$s
        EXIT; END IF; END LOOP;
        END IF; END IF; END IF;

        """
        .formatted(
            step.source(),
            viewSql.array(delta),
            collected(delta, viewSql.images(step), " LIMIT " + (MOST_IMAGES + 1)),
            MOST_IMAGES,
            viewSql.object("run"),
            viewSql.view(),
            net(delta, ""),
            raw,
            mayCancel(delta));
  }

  /** A condition on an array. One row, or two that differ, are net as they are. */
  private String mayCancel(String delta) {
    String array = viewSql.array(delta);
    return "cardinality(%1$s) > 2 OR (cardinality(%1$s) = 2 AND %2$s)"
        .formatted(
            array,
            ViewFunctionSql.identical(
                viewSql.columns(delta, "(" + array + "[1])."),
                viewSql.columns(delta, "(" + array + "[2]).")));
  }

  private String net(String delta, String order) {
    return viewSql.array(delta)
        + " := "
        + collected(delta, viewSql.netted(delta, viewSql.unnested(delta)), order)
        + ";";
  }

  private String step(DeltaStep step, int ordinal) {
    return switch (step.kind()) {
      case QUERY ->
          """
          _n := cardinality(%1$s);
          %1$s := %1$s || %2$s;
          IF cardinality(%1$s) - _n > %3$s THEN %1$s := %1$s[:_n]; _resume := %4$s; EXIT steps; END IF;"""
              .formatted(
                  viewSql.array(step.target()),
                  collected(
                      step.target(),
                      viewSql.smallQuery(step),
                      " LIMIT " + (most(step.target(), MOST_ROWS) + 1)),
                  most(step.target(), MOST_ROWS),
                  ordinal + 1);
      case NET -> {
        String netted = viewSql.netted(step.source(), viewSql.unnested(step.source()));
        yield "%1$s := %1$s || %2$s;"
            .formatted(viewSql.array(step.target()), collected(step.target(), netted, ""));
      }
      case CLOCK ->
          viewSql.array(step.target())
              + " := "
              + collected(step.target(), viewSql.moment(), "")
              + ";";
      case CLAIM -> claim(step);
      case APPLY ->
          "IF cardinality(%s) > %s THEN\n%s\nELSE\n%s\nEND IF;"
              .formatted(
                  viewSql.array(step.source()),
                  MOST_SINGLY,
                  viewSql.applyAll(step, viewSql.unnested(step.source())),
                  apply(step));
      case INPUT, RECORDS, WHOLE -> throw new IllegalArgumentException(step.kind().name());
    };
  }

  private String claim(DeltaStep step) {
    String array = viewSql.array(step.source());
    String first = viewSql.claimKey(step, "(" + array + "[1]).");
    String last = viewSql.claimKey(step, "(" + array + "[cardinality(" + array + ")]).");
    return """
        IF _shared AND cardinality(%1$s) <= 2 AND %2$s = %3$s THEN _shared := pg_advisory_xact_lock(%2$s) IS NOT NULL;
        ELSIF _shared THEN %4$s END IF;"""
        .formatted(array, first, last, viewSql.claim(step, viewSql.unnested(step.source())));
  }

  /**
   * A removal and the addition after it become one UPDATE, which leaves the indexes alone if the
   * key stays. Among several, that could meet a user's unique index on the way; then all removals
   * go first.
   */
  private String apply(DeltaStep step) {
    String delta = step.source();
    String array = viewSql.array(delta);
    String key = step.columns().isEmpty() ? "" : ViewFunctionSql.hash(step, "q.") + ", ";
    String net =
        """
        IF %2$s THEN %3$s END IF;
        IF cardinality(%1$s) = 2 AND (%1$s[1]).w > 0 THEN %1$s := ARRAY[%1$s[2], %1$s[1]]; END IF;
        """
            .formatted(array, mayCancel(delta), net(delta, " ORDER BY " + key + "q.w"));
    if (!step.target().isEmpty()) {
      return net + write(step);
    }
    return net
        + "_applied := cardinality(%1$s) > 0;\nIF _careful THEN %1$s := ARRAY(SELECT q FROM unnest(%1$s) q ORDER BY q.w > 0); END IF;\n"
            .formatted(array)
        + write(step);
  }

  private String write(DeltaStep step) {
    String delta = step.source();
    String a = "_a" + viewSql.number(delta);
    String b = "_b" + viewSql.number(delta);
    String table = viewSql.target(step);
    String id = step.target().isEmpty() ? "id" : "ctid";
    List<String> columns = viewSql.columns(delta, "");
    String found = viewSql.finds(step, a + ".");
    String some =
        "s.%1$s = ANY (ARRAY(SELECT s.%1$s FROM %2$s s WHERE %3$s LIMIT -%4$s.w))"
            .formatted(id, table, found, a);
    boolean unique =
        !step.target().isEmpty()
            ? viewSql.program().shared() != null
            : viewSql.program().key() != null;
    return """
        _i := 1;
        WHILE _i <= cardinality(%1$s) LOOP
        %2$s := %1$s[_i]; %3$s := %1$s[_i + 1]; _i := _i + 1;
        IF %2$s.w > 0 THEN
        INSERT INTO %4$s(%5$s) SELECT %6$s FROM generate_series(1, %2$s.w);
        ELSE
        IF %2$s.w = -1 AND %3$s.w = 1 THEN UPDATE %4$s s SET %7$s WHERE %8$s; _i := _i + 1;
        ELSE DELETE FROM %4$s s WHERE %8$s; END IF;
        GET DIAGNOSTICS _n = ROW_COUNT;
        IF _n <> -%2$s.w THEN %9$s END IF;
        END IF;
        END LOOP;"""
        .formatted(
            viewSql.array(delta),
            a,
            b,
            table,
            String.join(", ", columns),
            String.join(", ", viewSql.columns(delta, a + ".")),
            columns.stream().map(c -> c + " = " + b + "." + c).collect(joining(", ")),
            unique ? found : some,
            viewSql.lacksRow());
  }
}
