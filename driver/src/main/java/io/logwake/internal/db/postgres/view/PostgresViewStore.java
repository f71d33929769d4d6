package io.logwake.internal.db.postgres.view;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.Source;
import io.logwake.internal.catalog.Sources;
import io.logwake.internal.catalog.View;
import io.logwake.internal.db.Metadata;
import io.logwake.internal.db.Sql;
import io.logwake.internal.db.ViewStore;
import io.logwake.internal.db.postgres.PostgresDialect;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.delta.Program;
import io.logwake.internal.sql.delta.Step;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A view on PostgreSQL is an ordinary table with a trigger that refuses writes. Two ordinary views,
 * of its query and of its rows, make PostgreSQL protect all that they depend on.
 */
public record PostgresViewStore(Sql sql, Metadata metadata, Present present) implements ViewStore {
  private static final int VERSION_SLOTS = 32;

  /** Fails unless the transaction sees all that is committed in some sources. */
  public interface Present {
    void require(List<Integer> sources) throws SQLException;
  }

  @Override
  public String timeZone() throws SQLException {
    return sql.text("SELECT pg_catalog.current_setting('TimeZone')").orElseThrow();
  }

  @Override
  public void create(int view, Name name, List<String> columns, String query, Program program)
      throws SQLException {
    Map<Name, Integer> sources = new HashMap<>();
    for (Step step : program.steps()) {
      if (step.kind() == Step.Kind.INPUT) {
        Source source = new Sources(sql).find(Integer.parseInt(step.source())).orElseThrow();
        sources.put(source.name(), source.id());
      }
    }
    Layout layout = new Layout(view, name, program, sources, metadata.naming().syntax());
    Admission admission = new Admission(sql, layout, query);
    String numbered =
        IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).collect(joining(", "));
    sql.run(
        "CREATE VIEW "
            + layout.object("query")
            + "("
            + numbered
            + ") WITH (security_invoker) AS "
            + query);
    admission.check();
    for (Program.Storage table : program.tables()) {
      for (String index : table.indexes()) {
        sql.run("CREATE INDEX ON logwake." + table.name() + " " + index);
      }
    }
    Step last =
        program.steps().stream()
            .filter(step -> step.kind() == Step.Kind.APPLY && step.target().isEmpty())
            .findFirst()
            .orElseThrow();
    admission.checkTypes(last.source());
    checkSteps(program, admission);
    createVisible(layout, columns.stream().map(Name::quote).toList(), numbered);
    String settings = admission.settings();
    define(view, SmallRun.SIGNATURE, settings, new SmallRun(layout).body());
    define(view, LargeRun.SIGNATURE, settings + LargeRun.SETTINGS, new LargeRun(layout).body());
    define(
        view,
        Comparison.SIGNATURE,
        " SET search_path = pg_catalog, pg_temp SET row_security = off" + settings,
        new Comparison(layout, layout.types(last.source())).body());
    sql.run(
        "INSERT INTO logwake.view_version SELECT ?, s, pg_catalog.clock_timestamp() FROM pg_catalog.generate_series(0, ?) s",
        view,
        VERSION_SLOTS - 1);
    sql.run(
        "SELECT logwake.withhold_relation(oid) FROM pg_catalog.pg_class WHERE relnamespace = 'logwake'::regnamespace AND relname ^@ ?",
        View.prefix(view));
    sql.run("SELECT logwake.adopt()");
  }

  @Override
  public void createTable(String name, String definition, boolean delta) throws SQLException {
    String table = "logwake." + name;
    sql.run(
        (delta
                ? "CREATE UNLOGGED TABLE " + table
                : "CREATE TABLE " + table + " WITH (fillfactor = 80)")
            + " AS "
            + definition
            + " WITH NO DATA; ALTER TABLE "
            + table
            + " ENABLE ROW LEVEL SECURITY");
  }

  /**
   * PL/pgSQL resolves a statement only when it first runs, which would be at some writer's commit.
   */
  private void checkSteps(Program program, Admission admission) throws SQLException {
    for (Step step : program.steps()) {
      try {
        if (step.kind() == Step.Kind.QUERY) {
          sql.run(
              "SELECT ROW(q.*)::logwake."
                  + step.target()
                  + " FROM ("
                  + step.query()
                  + ") q LIMIT 0");
        }
      } catch (SQLException e) {
        if (!String.valueOf(e.getSQLState()).startsWith("42") || State.NO_RIGHT.matches(e)) {
          throw e;
        }
        SQLException refusal =
            admission.refusal("it has a name or expression that Logwake cannot resolve");
        refusal.initCause(e);
        throw refusal;
      }
    }
  }

  private void createVisible(Layout layout, List<String> columns, String numbered)
      throws SQLException {
    String table = layout.name().sql();
    String all = String.join(", ", columns);
    sql.run(
        "CREATE TABLE "
            + table
            + "("
            + all
            + ") WITH (fillfactor = 80) AS SELECT * FROM "
            + layout.object("query")
            + " WITH NO DATA");
    List<String> lookup = layout.program().lookup().stream().map(columns::get).toList();
    if (!lookup.isEmpty()) {
      sql.run(
          "CREATE INDEX logwake_rows_"
              + layout.view()
              + " ON "
              + table
              + " ("
              + PostgresDialect.hash(lookup)
              + ")");
    }
    sql.run(
        "CREATE TRIGGER logwake_guard_"
            + layout.view()
            + " BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "
            + table
            + " FOR EACH STATEMENT WHEN (pg_catalog.current_setting('logwake.keeping', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION logwake.refuse_write()");
    sql.run(
        "CREATE VIEW "
            + layout.object("rows")
            + "(id, "
            + numbered
            + ") WITH (security_invoker) AS SELECT ctid, "
            + all
            + " FROM "
            + table);
    Optional<String> owner = sql.text("SELECT NULLIF(logwake.owner(), current_user)");
    if (owner.isPresent()) {
      sql.run("GRANT ALL ON " + table + " TO " + Name.quote(owner.get()));
    }
  }

  private void define(int view, String signature, String settings, String body)
      throws SQLException {
    sql.run(
        "SELECT logwake.define_function(?, ?, ?)", View.prefix(view) + signature, settings, body);
  }

  @Override
  public void activate(int view, Name name, boolean oneAnswer) throws SQLException {
    sql.run("SELECT logwake.rewire()");
    present.require(
        sql.list("SELECT pg_catalog.unnest(logwake.inputs(?))", row -> row.getInt(1), view));
    refresh(view);
    if (oneAnswer
        && !sql.holds(
            "SELECT missing + extra = 0 FROM logwake." + View.prefix(view) + "compare(false)")) {
      throw State.UNSUPPORTED.error(
          "View "
              + name
              + " cannot be kept, because its compiled form gives other rows than its query; rewrite the query, and please report this");
    }
    // The load's dead rows would slow each large change until they were vacuumed.
    sql.run(
        "TRUNCATE "
            + sql.text(
                    "SELECT string_agg('logwake.' || relname, ', ') FROM pg_catalog.pg_class"
                        + " WHERE relnamespace = 'logwake'::regnamespace AND relname ^@ ? AND relkind = 'r' AND relpersistence = 'u'",
                    View.prefix(view))
                .orElseThrow());
    sql.run("ANALYZE " + name.sql());
  }

  @Override
  public void refresh(int view) throws SQLException {
    sql.run("SELECT logwake.load_view(?)", view);
  }

  @Override
  public String check(int view) {
    return "SELECT missing, extra FROM logwake." + View.prefix(view) + "compare(true)";
  }

  @Override
  public void refuseIfRead(Name relation) throws SQLException {
    Optional<String> reader =
        sql.text(
            """
        SELECT n.nspname || '.' || c.relname FROM pg_catalog.pg_depend d
          JOIN pg_catalog.pg_rewrite r ON r.tableoid = d.classid AND r.oid = d.objid
          JOIN pg_catalog.pg_class c ON c.oid = r.ev_class JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE d.refclassid = c.tableoid AND d.refobjid = pg_catalog.to_regclass(?) AND c.oid <> d.refobjid AND n.nspname <> 'logwake' LIMIT 1""",
            relation.sql());
    if (reader.isPresent()) {
      throw State.WOULD_BREAK.error(
          "Cannot drop "
              + relation
              + ", because view "
              + reader.get()
              + " reads it; drop that first");
    }
  }

  @Override
  public void drop(int view) throws SQLException {
    Optional<String> table = sql.text("SELECT logwake.view_table(?)", view);
    sql.run("SELECT logwake.remove_view(?)", view);
    if (table.isPresent()) {
      sql.run("DROP TABLE " + table.get() + " CASCADE");
    }
  }
}
