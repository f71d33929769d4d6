package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.DatabaseCatalog;
import io.logwake.internal.db.OnReadLease;
import io.logwake.internal.db.ViewStore;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.log.RefreshChain;
import io.logwake.internal.db.postgres.log.StaleSnapshotCheck;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.syntax.SqlEscaping;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A view on PostgreSQL is an ordinary table with a trigger that refuses writes. Two ordinary views,
 * of its query and of its rows, make PostgreSQL protect all that they depend on.
 */
public record PostgresViewStore(
    SqlRunner sql, TransactionControl control, DatabaseCatalog metadata, ChangeLog log)
    implements ViewStore {
  /** Writers take turns in all but the last, which is for loads. */
  static final int VERSION_SLOTS = 33;

  @Override
  public String timeZone() throws SQLException {
    return sql.text("SELECT pg_catalog.current_setting('TimeZone')").orElseThrow();
  }

  @Override
  public String defaultSchema() throws SQLException {
    return sql
        .list(
            "SELECT s FROM pg_catalog.unnest(pg_catalog.current_schemas(false)) s WHERE NOT s ^@ 'pg_temp_'",
            row -> Name.quote(row.getString(1)))
        .stream()
        .collect(joining(", "));
  }

  /**
   * The view's function has the other settings that its query depends on. A failure rolls them all
   * back with the rest of the statement. Meanwhile the view can be read, even if it is broken.
   */
  @Override
  public void asCreator(StoredView view, SqlWork.Action work) throws SQLException {
    String own =
        sql.text(
                "SELECT logwake.swap_settings(logwake.pinned_settings(pg_catalog.to_regproc(?)) || pg_catalog.jsonb_build_object('search_path', ?::text, 'TimeZone', ?::text, 'logwake.replacing', ?::text))",
                "logwake." + StoredView.prefix(view.id()) + "run",
                view.defaultSchema(),
                view.timeZone(),
                view.id())
            .orElseThrow();
    work.run();
    sql.run("SELECT logwake.swap_settings(?::jsonb)", own);
  }

  @Override
  public void create(
      StoredView created, List<String> columns, DeltaProgram program, @Nullable StoredView old)
      throws SQLException {
    int view = created.id();
    String query = created.query();
    ViewFunctionSql viewSql = viewSql(created, program);
    ViewQueryValidator validator = new ViewQueryValidator(sql, metadata, viewSql, query);
    String numbered = ViewFunctionSql.numbered(columns.size());
    sql.run(
        "CREATE VIEW %s(%s) WITH (security_invoker) AS %s"
            .formatted(viewSql.object("query"), numbered, query));
    if (!created.mode().full()) {
      validator.check();
    }
    for (StoredSource source : viewSql.sources().values()) {
      sql.run(viewSql.createInput(source));
    }
    for (DeltaProgram.Storage storage : program.tables()) {
      for (String index : storage.indexes()) {
        sql.run("CREATE INDEX ON logwake." + storage.name() + " " + index);
      }
    }
    DeltaStep last =
        viewSql.steps(DeltaStep.Kind.APPLY).stream()
            .filter(step -> step.target().isEmpty())
            .findFirst()
            .orElseThrow();
    validator.checkTypes(last.source());
    checkSteps(viewSql.steps(DeltaStep.Kind.QUERY), validator);
    ViewResultTable table =
        new ViewResultTable(sql, new BlockingViews(sql, control), viewSql, columns);
    if (old == null) {
      table.create();
    } else {
      table.takeOver(old.id());
    }
    String settings = new PinnedSettingsClause(sql, viewSql).clauses(defaultSchema());
    String large = settings + LargeChangeFunction.SETTINGS;
    if (created.mode().deferred() && !created.mode().full()) {
      define(
          view,
          SmallChangeFunction.DEFERRED_SIGNATURE,
          settings + SmallChangeFunction.DEFERRED_SETTINGS,
          new SmallChangeFunction(viewSql).deferredBody());
      define(
          view,
          MissingChangesFunction.SIGNATURE,
          MissingChangesFunction.SETTINGS,
          new MissingChangesFunction(viewSql).body());
    } else if (!created.mode().deferred()) {
      define(
          view, SmallChangeFunction.SIGNATURE, settings, new SmallChangeFunction(viewSql).body());
      if (program.tally() != null) {
        TallyDeltaQuery tally = new TallyDeltaQuery(viewSql, program.tally());
        Optional<String> totals = tally.totalsBody();
        if (totals.isPresent()) {
          define(view, tally.totalsSignature(), large, totals.get());
        }
      }
    }
    if (program.readsClock()) {
      define(
          view,
          ClockProbeFunction.SIGNATURE,
          " STABLE" + settings + SmallChangeFunction.DEFERRED_SETTINGS,
          new ClockProbeFunction(viewSql).body());
    }
    define(view, LargeChangeFunction.SIGNATURE, large, LargeChangeFunction.body(viewSql));
    define(
        view,
        CompareFunction.SIGNATURE,
        " SET search_path = pg_catalog, pg_temp SET row_security = off SET jit = off" + settings,
        new CompareFunction(viewSql, viewSql.types(last.source()), created.mode()).body());
    sql.run(
        "INSERT INTO logwake.view_version SELECT ?, s, pg_catalog.clock_timestamp() FROM pg_catalog.generate_series(0, ?) s",
        view,
        VERSION_SLOTS - 1);
    sql.run(
        "SELECT logwake.withhold_relation(oid) FROM pg_catalog.pg_class WHERE relnamespace = 'logwake'::regnamespace AND relname ^@ ?",
        StoredView.prefix(view));
    sql.run("SELECT logwake.equip_tables(), logwake.adopt()");
  }

  private ViewFunctionSql viewSql(StoredView view, DeltaProgram program) throws SQLException {
    Map<Name, StoredSource> sources = new HashMap<>();
    for (DeltaStep step : program.steps().stream().filter(DeltaStep::readsSource).toList()) {
      StoredSource source =
          new SourceCatalog(sql).find(Integer.parseInt(step.source())).orElseThrow();
      sources.put(source.name(), source);
    }
    Set<Integer> views =
        Set.copyOf(
            sql.list(
                "SELECT source_id FROM logwake.source_table WHERE source_id = ANY (?) AND logwake.view_in(relation) IS NOT NULL",
                row -> row.getInt(1),
                (Object) sources.values().stream().mapToInt(StoredSource::id).toArray()));
    return new ViewFunctionSql(
        view.id(), view.name(), program, sources, views, metadata.naming().syntax());
  }

  @Override
  public void createTable(String name, String definition, boolean delta) throws SQLException {
    String table = "logwake." + name;
    String head = delta ? "UNLOGGED TABLE " + table : "TABLE " + table + " WITH (fillfactor = 80)";
    sql.run(
        "CREATE %s AS %s WITH NO DATA; ALTER TABLE %s ENABLE ROW LEVEL SECURITY"
            .formatted(head, definition, table));
  }

  /**
   * PL/pgSQL resolves a statement only when it first runs, which would be at some writer's commit.
   */
  private void checkSteps(List<DeltaStep> queries, ViewQueryValidator validator)
      throws SQLException {
    for (DeltaStep step : queries) {
      try {
        sql.run(
            "SELECT ROW(q.*)::logwake." + step.target() + " FROM (" + step.query() + ") q LIMIT 0");
      } catch (SQLException e) {
        if (!String.valueOf(e.getSQLState()).startsWith("42") || SqlState.NO_RIGHT.matches(e)) {
          throw e;
        }
        SQLException refusal =
            validator.refusal("it has a name or expression that Logwake cannot resolve");
        refusal.initCause(e);
        throw refusal;
      }
    }
  }

  private void define(int view, String signature, String settings, String body)
      throws SQLException {
    sql.run(
        "SELECT logwake.define_function(?, ?, ?)",
        StoredView.prefix(view) + signature,
        settings,
        body);
  }

  @Override
  public List<Name> reads(int view) throws SQLException {
    return sql.list(
        ViewQueryValidator.TREES
            + "SELECT n.nspname, c.relname FROM used JOIN pg_catalog.pg_class c ON c.oid = id JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
            + " WHERE n.nspname NOT IN ('logwake', 'pg_catalog', 'information_schema')",
        row -> new Name(row.getString(1), row.getString(2)),
        "logwake." + StoredView.prefix(view) + "query");
  }

  @Override
  public void activate(
      StoredView activated, DeltaProgram program, SqlWork.Action check, @Nullable StoredView old)
      throws SQLException {
    int view = activated.id();
    Name name = activated.name();
    if (old != null) {
      log.seal();
      sql.run("SELECT logwake.follow_replacement(?)", view);
    }
    sql.run(
        "SELECT logwake.guard_reads(?), logwake.note_basis(?), logwake.define_keep()", view, view);
    String sources =
        "SELECT input::integer FROM logwake.view_step WHERE view_id = ? AND kind IN ('INPUT', 'RECORDS')";
    new StaleSnapshotCheck(sql, control).require(sql.list(sources, row -> row.getInt(1), view));
    LoadFromCopies copies =
        !activated.mode().deferred()
                && sql.holds(
                    "SELECT pg_catalog.current_setting('logwake.loads_copies', true) = 'true'")
            ? new LoadFromCopies(sql, viewSql(activated, program))
            : null;
    SqlWork.Action load =
        () -> {
          reload(view);
          check.run();
        };
    if (activated.mode().onRead()) {
      OnReadLease.outlast(load);
    } else if (copies == null) {
      load.run();
    } else {
      copies.load(() -> reload(view), check);
    }
    // The load's dead rows would slow each large change until they were vacuumed.
    sql.run(
        "TRUNCATE "
            + sql.text(
                    "SELECT string_agg('logwake.' || relname, ', ') FROM pg_catalog.pg_class"
                        + " WHERE relnamespace = 'logwake'::regnamespace AND relname ^@ ? AND relkind = 'r' AND relpersistence = 'u'",
                    StoredView.prefix(view))
                .orElseThrow());
    sql.run("ANALYZE " + name.sql());
    if (copies != null) {
      copies.catchUp();
    }
  }

  /** Nothing else changes the view until its transaction ends, so the probes still hold. */
  @Override
  public boolean differs(int view, Set<Integer> ignored, List<String> probes, Duration time)
      throws SQLException {
    return sql.holds(
            "SELECT missing + extra > 0 AND NOT logwake.is_due("
                + view
                + ", pg_catalog.now()) FROM logwake."
                + StoredView.prefix(view)
                + "compare(false, ?::integer[])",
            ignored.stream().map(String::valueOf).collect(joining(",", "{", "}")))
        && !(new HolderCatalog(sql).find(view).isPresent()
            && sql.holds(
                "SELECT logwake.%slacks(acknowledged, unsealed, pg_catalog.txid_current()) IS NOT NULL FROM logwake.holder h, logwake.log_end WHERE h.id = ?"
                    .formatted(StoredView.prefix(view)),
                view));
  }

  @Override
  public Optional<SQLException> refresh(int view, boolean whole) throws SQLException {
    log.seal();
    return refresh(view, whole, null);
  }

  private Optional<SQLException> refresh(int view, boolean whole, @Nullable Long tablesAt)
      throws SQLException {
    return sql.first(
        "SELECT message, state FROM logwake.refresh(?, ?, ?, ?::bigint) WHERE state IS NOT NULL",
        row -> new SQLException(row.getString(1), row.getString(2)),
        view,
        whole,
        control.ownsTransaction(),
        tablesAt);
  }

  @Override
  public boolean refreshWithUpstream(StoredView view, boolean itself) throws SQLException {
    List<Integer> chain =
        new ArrayList<>(control.quietly(() -> RefreshChain.upstream(sql, view.id())));
    if (chain.isEmpty()) {
      return false;
    } else if (!control.commitsAtOnce()) {
      throw SqlState.UNSUPPORTED.error(
          "REFRESH … CASCADE commits each view's refresh for the next to read, so it cannot run within a transaction; send it by itself in autocommit");
    }
    boolean last = itself && view.mode().deferred() && !view.mode().onRead();
    if (last) {
      chain.add(view.id());
    }
    RefreshChain.run(
        chain,
        log::seal,
        (link, tablesAt) -> {
          List<SQLException> failures = new ArrayList<>();
          control.asDdl(() -> refresh(link, false, tablesAt).ifPresent(failures::add));
          if (!failures.isEmpty()) {
            throw failures.get(0);
          }
        });
    return last;
  }

  @Override
  public void tick(int view) throws SQLException {
    control.outside(other -> PostgresSql.commit(other, 1_000, "SELECT logwake.tick(?)", view));
  }

  @Override
  public void createChangeTable(Name name, SqlWork<String> query, SqlWork<Integer> holder)
      throws SQLException {
    sql.run("SELECT logwake.create_change_table(?, ?)", holder.run(), name.sql());
  }

  @Override
  public void renewChangeTable(Name view, SqlWork<String> query) throws SQLException {
    sql.run(
        "SELECT logwake.renew_change_table(id, source_id) FROM logwake.holder JOIN logwake.subscription ON holder_id = id WHERE relation = ?::regclass",
        view.sql());
  }

  @Override
  public void reload(int view) throws SQLException {
    sql.run("SELECT logwake.load_view(?)", view);
  }

  @Override
  public void reconcile() throws SQLException {
    sql.run("SELECT logwake.reconcile_views(true, false)");
  }

  @Override
  public boolean mendToRefresh(int view) throws SQLException {
    log.seal();
    return sql.holds("SELECT logwake.mend_to_refresh(?)", view);
  }

  @Override
  public Optional<String> problem(int view) throws SQLException {
    return sql.text("SELECT logwake.view_problem(?, logwake.end_of_grace())", view);
  }

  @Override
  public void markBroken(int view, SQLException failure, Duration took) throws SQLException {
    sql.run(
        "SELECT logwake.compile_failed(?, ?, ?, ?::interval)",
        view,
        String.valueOf(failure.getSQLState()),
        PostgresSql.message(failure),
        took.toMillis() + " ms");
  }

  @Override
  public String check(int view) {
    return "SELECT missing, extra FROM logwake." + StoredView.prefix(view) + "compare(true)";
  }

  @Override
  public List<Name> readersOf(Name relation) throws SQLException {
    return sql.list(
        """
        SELECT DISTINCT n.nspname, c.relname FROM pg_catalog.pg_depend d
          JOIN pg_catalog.pg_rewrite r ON r.tableoid = d.classid AND r.oid = d.objid
          JOIN pg_catalog.pg_class c ON c.oid = r.ev_class JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE d.refclassid = c.tableoid AND d.refobjid = pg_catalog.to_regclass(?) AND c.oid <> d.refobjid AND n.nspname <> 'logwake'""",
        row -> new Name(row.getString(1), row.getString(2)),
        relation.sql());
  }

  @Override
  public void drop(int view) throws SQLException {
    Optional<String> table = sql.text("SELECT logwake.view_table(?)", view);
    sql.run("SELECT logwake.remove_view(?)", view);
    if (table.isPresent()) {
      sql.run("DROP TABLE " + table.get() + " CASCADE");
    }
  }

  @Override
  public String resolved(int view) throws SQLException {
    String query =
        sql.text(
                "SELECT pg_catalog.pg_get_viewdef(?::regclass)",
                "logwake." + StoredView.prefix(view) + "query")
            .orElseThrow();
    return SqlEscaping.escape(query.strip().replaceFirst(";$", ""), metadata.naming().syntax());
  }

  @Override
  public boolean resolvesByName() {
    return false;
  }
}
