package io.logwake.internal.db.postgres.view;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.delta.DeltaStep;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The body of a view's function for a load or a large change. Its deltas are tables, so that memory
 * does not grow with them, and each step is planned for their sizes. No other transaction sees
 * their rows.
 */
final class LargeChangeFunction {

  /**
   * It starts at the step numbered {@code _first} from 1, or with 0 at the inputs. A deferred view
   * takes the records between two positions.
   */
  static final String SIGNATURE =
      "run(_first integer, _load boolean, _shared boolean, _since pg_lsn,"
          + " _after bigint DEFAULT NULL, _through bigint DEFAULT NULL) RETURNS boolean";

  static final String SETTINGS =
      " SET enable_seqscan = on SET enable_bitmapscan = on SET enable_hashjoin = on SET enable_mergejoin = on"
          + " SET join_collapse_limit = 8 SET plan_cache_mode = force_custom_plan SET jit = off SET row_security = off SET client_min_messages = error";

  private static final String COUNTED =
      "GET DIAGNOSTICS _n = ROW_COUNT; _whole := _load AND logwake.add_progress(_n);";

  /** No load is weighed against a step that stores no more rows than this. */
  private static final int FEW_ROWS = 2_048;

  private final ViewFunctionSql viewSql;
  private final boolean load;
  private final StepFusion fusion;

  /** For each fused delta, the queries that stand for its rows. */
  private final Map<String, List<String>> unstored = new HashMap<>();

  private LargeChangeFunction(ViewFunctionSql viewSql, boolean load) {
    this.viewSql = viewSql;
    this.load = load;
    this.fusion =
        new StepFusion(viewSql.program().steps().stream().filter(this::mayRun).toList(), load);
  }

  static String body(ViewFunctionSql viewSql) {
    StringBuilder code = new StringBuilder("#variable_conflict use_column\nDECLARE\n");
    code.append(
        "_me bigint := txid_current(); _applied boolean := false; _whole boolean; _had boolean; _n bigint;\n");
    code.append("_work bigint := 0; _ran boolean[];\n");
    viewSql.deltas().forEach(delta -> code.append(filled(viewSql, delta) + " boolean := false;\n"));
    code.append(
        "BEGIN\n<<steps>> BEGIN IF _load THEN\n" + new LargeChangeFunction(viewSql, true).load());
    code.append(
        "ELSE\n"
            + new LargeChangeFunction(viewSql, false).maintenance()
            + "END IF; _work := 0; END steps;\n");
    for (String delta : viewSql.deltas()) {
      code.append(
          "IF " + filled(viewSql, delta) + " THEN DELETE FROM logwake." + delta + "; END IF;\n");
    }
    return code.append(
            "IF _work > 0 THEN RETURN %s(0, true, false, NULL, _after, _through); END IF;\n"
                .formatted(viewSql.object("run")))
        .append("RETURN _applied;\nEND")
        .toString();
  }

  private boolean mayRun(DeltaStep step) {
    return load ? step.runs(true, Set.of()) : step.when() != DeltaStep.When.LOAD;
  }

  private static String filled(ViewFunctionSql viewSql, String delta) {
    return "_f" + viewSql.number(delta);
  }

  /** It empties the state tables, and starts the view's delta with the removal of all its rows. */
  private String load() {
    StringBuilder code = new StringBuilder();
    if (!viewSql.steps(DeltaStep.Kind.INPUT).isEmpty()) {
      code.append(
          "UPDATE logwake.view_version SET refreshed = clock_timestamp() WHERE view_id = %s AND slot = %s;\n"
              .formatted(viewSql.view(), PostgresViewStore.VERSION_SLOTS - 1));
    }
    for (DeltaStep step : viewSql.steps(DeltaStep.Kind.APPLY)) {
      String removal = ViewFunctionSql.list("-1", viewSql.columns(step.source(), ""));
      code.append(
          step.target().isEmpty()
              ? store(step.source(), "SELECT " + removal + " FROM " + viewSql.target(step))
                  + " _had := _n > 0;\n"
              : "DELETE FROM " + viewSql.target(step) + ";\n");
    }
    viewSql.program().steps().stream()
        .filter(this::mayRun)
        .forEach(step -> code.append(step(step, "true") + "\n"));
    return code.toString();
  }

  /** It gives way to a load once it has stored more rows than that would. */
  private String maintenance() {
    List<DeltaStep> steps = viewSql.program().steps();
    StringBuilder code = new StringBuilder("IF _first > 0 THEN\n");
    for (String delta : viewSql.deltas()) {
      code.append("PERFORM FROM logwake." + delta + " LIMIT 1; " + measured(delta) + "\n");
    }
    code.append("END IF;\n");
    for (int i = 0; i < steps.size(); i++) {
      DeltaStep step = steps.get(i);
      if (mayRun(step)) {
        String runs =
            step.readsSource()
                ? "_first = 0"
                : "_first <= %s AND %s"
                    .formatted(i + 1, ViewFunctionSql.runs(step, delta -> filled(viewSql, delta)));
        code.append(
            "IF %s THEN\n%s\nEND IF;\n".formatted(runs, step(step, "_ran[" + (i + 1) + "]")));
      }
    }
    return code.toString();
  }

  /** {@code ran} is a variable by which a later step can tell that this one was due. */
  private String step(DeltaStep step, String ran) {
    if (step.kind() == DeltaStep.Kind.CLAIM) {
      return "IF _shared THEN " + viewSql.claimAll(step) + " END IF;";
    } else if (step.kind() == DeltaStep.Kind.APPLY) {
      return load ? add(step) : viewSql.applyAll(step, rowsOf(step.source()));
    }
    String delta = step.target();
    if (!fusion.isFused(delta)) {
      return store(delta, query(step))
          + (load
              ? ""
              : "\n_work := _work + _n; EXIT steps WHEN _n > %s AND NOT _shared AND logwake.is_dearer_than_load(%s, _work);"
                  .formatted(FEW_ROWS, viewSql.view()));
    }
    unstored
        .computeIfAbsent(delta, first -> new ArrayList<>())
        .add(typed(delta, query(step)) + " WHERE " + ran);
    return load ? "" : ran + " := true; " + filled(viewSql, delta) + " := true;";
  }

  private String query(DeltaStep step) {
    return switch (step.kind()) {
      case QUERY -> viewSql.query(step.query(), this::rowsOf);
      case INPUT -> viewSql.netted(step.target(), viewSql.images(step));
      case RECORDS -> load ? rowsAtEnd(step) : viewSql.netted(step.target(), viewSql.images(step));
      case CLOCK -> viewSql.moment();
      case WHOLE -> "SELECT 1, * FROM " + viewSql.object("query");
      // A load removes nothing, so nothing cancels.
      case NET ->
          load
              ? "SELECT * FROM " + rowsOf(step.source()) + " x"
              : viewSql.netted(step.source(), rowsOf(step.source()));
      case APPLY, CLAIM -> throw new IllegalArgumentException(step.kind().name());
    };
  }

  /**
   * A FROM item with a delta's rows. OFFSET keeps its reader's conditions off rows that it drops.
   */
  private String rowsOf(String delta) {
    return unstored.containsKey(delta)
        ? "(TABLE logwake.%s UNION ALL %s OFFSET 0)"
            .formatted(delta, String.join(" UNION ALL ", unstored.get(delta)))
        : "logwake." + delta;
  }

  private String measured(String delta) {
    return "IF FOUND THEN %s := true; ANALYZE (SKIP_LOCKED) logwake.%s; END IF;"
        .formatted(filled(viewSql, delta), delta);
  }

  private static String typed(String delta, String query) {
    return "SELECT (ROW(q.*)::logwake.%s).* FROM (%s) q".formatted(delta, query);
  }

  private String store(String delta, String query) {
    // An assignment leaves FOUND as it is.
    return "INSERT INTO logwake.%s %s;\n%s\n%s"
        .formatted(delta, typed(delta, query), COUNTED, measured(delta));
  }

  /** A table as of the log's end: less the records after that, and less what is not sealed. */
  private String rowsAtEnd(DeltaStep step) {
    StoredSource source = viewSql.source(step);
    List<String> named =
        step.columns().stream().map(column -> Name.quote(source.columns().get(column))).toList();
    String later =
        "%s UNION ALL SELECT %s FROM logwake.pending_%s WHERE snapshot_id = 0"
            .formatted(
                viewSql.logged(step, "-1", "pos > " + viewSql.through(step)),
                ViewFunctionSql.list("-w", viewSql.copies(step, source::after)),
                step.source());
    String table =
        "SELECT %s FROM %s".formatted(ViewFunctionSql.list("1", named), viewSql.input(source));
    return "SELECT %s FROM (%s) n, generate_series(1, n.w) WHERE EXISTS (%s) UNION ALL %s WHERE NOT EXISTS (%3$s)"
        .formatted(
            ViewFunctionSql.list("1", viewSql.columns(step.target(), "n.")),
            viewSql.netted(step.target(), "(" + later + " UNION ALL " + table + ")"),
            later,
            table);
  }

  /** A load's APPLY step. Only a view that has rows needs the difference. */
  private String add(DeltaStep step) {
    String columns = String.join(", ", viewSql.columns(step.source(), ""));
    String insert =
        "INSERT INTO %1$s(%2$s) SELECT %2$s FROM (SELECT *, generate_series(1, w) FROM %3$s n) n; %4$s"
            .formatted(viewSql.target(step), columns, rowsOf(step.source()), COUNTED);
    return step.target().isEmpty()
        ? "IF _had THEN %s ELSE %s _applied := _n > 0; END IF;"
            .formatted(viewSql.applyAll(step, rowsOf(step.source())), insert)
        : insert + " ANALYZE (SKIP_LOCKED) " + viewSql.target(step) + ";";
  }
}
