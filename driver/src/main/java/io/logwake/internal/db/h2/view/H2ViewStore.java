package io.logwake.internal.db.h2.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.OnReadLease;
import io.logwake.internal.db.ViewStore;
import io.logwake.internal.db.h2.schema.StoredTally;
import io.logwake.internal.db.h2.schema.TriggerKind;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.delta.TallyDefinition;
import io.logwake.internal.sql.plan.ColumnType;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.h2.engine.Mode;
import org.h2.jdbc.JdbcConnection;
import org.jspecify.annotations.Nullable;

/** A view on H2 is an ordinary table with triggers that refuse writes. */
public record H2ViewStore(SqlRunner sql) implements ViewStore {
  @Override
  public String timeZone() throws SQLException {
    return sql.text("SELECT logwake.time_zone()").orElseThrow();
  }

  @Override
  public void createTable(String name, String definition, boolean delta) throws SQLException {
    sql.run("CREATE TABLE logwake." + name + " AS " + withoutRows(definition));
  }

  @Override
  public void create(
      StoredView created, List<String> columns, DeltaProgram program, @Nullable StoredView old)
      throws SQLException {
    int view = created.id();
    Name name = created.name();
    String query = created.query();
    for (DeltaProgram.Storage table : program.tables()) {
      for (String index : table.indexes()) {
        sql.run("CREATE INDEX ON logwake." + table.name() + " " + index);
      }
    }
    if (program.tally() != null && hasPlainTotals(program, program.tally())) {
      StoredTally.save(sql, view, program.tally());
    }
    Name building = building(view, name.schema());
    String schema = Name.quote(requireNonNull(name.schema()));
    try {
      sql.run("CREATE TABLE " + building.sql() + quoted(columns) + " AS " + withoutRows(query));
      sql.run(TriggerKind.GUARD.create(view, building));
    } catch (SQLException e) {
      SqlWork.cleanUp(e, () -> sql.run("DROP TABLE IF EXISTS " + building.sql()));
      throw e;
    }
    sql.run(TriggerKind.ROWGUARD.create(view, building));
    if (!program.lookup().isEmpty()) {
      sql.run(
          "CREATE INDEX %s.logwake_rows_%s ON %s".formatted(schema, view, building.sql())
              + quoted(program.lookup().stream().map(columns::get).toList()));
    }
  }

  /**
   * In the modes of DB2 and Derby, a query's first WITH clause after its end is an isolation level.
   */
  private String withoutRows(String query) throws SQLException {
    Mode mode = sql.connection().unwrap(JdbcConnection.class).getMode();
    return query
        + (mode.isolationLevelInSelectOrInsertStatement ? " WITH CS" : "")
        + " WITH NO DATA";
  }

  /** Whether its groups can be found by index, and its totals added without rounding. */
  private static boolean hasPlainTotals(DeltaProgram program, TallyDefinition tally) {
    List<ColumnType> types =
        program.tables().stream()
            .filter(table -> table.name().equals(tally.state()))
            .findFirst()
            .orElseThrow()
            .types();
    return types.subList(0, tally.groups()).stream().allMatch(ColumnType::indexable)
        && types.subList(tally.groups(), tally.groups() + tally.terms().size()).stream()
            .allMatch(
                type -> Set.of("BIGINT", "NUMERIC", "DECIMAL", "DECFLOAT").contains(type.name()));
  }

  private static Name building(int view, @Nullable String schema) {
    return new Name(schema, "logwake_new_view_" + view);
  }

  private static String quoted(List<String> columns) {
    return columns.stream().map(Name::quote).collect(joining(", ", "(", ")"));
  }

  @Override
  public String defaultSchema() throws SQLException {
    return sql.connection().getSchema();
  }

  @Override
  public void asCreator(StoredView view, SqlWork.Action work) throws SQLException {
    String schema = defaultSchema();
    String zone = timeZone();
    enter(view.defaultSchema(), view.timeZone());
    try {
      work.run();
    } finally {
      enter(schema, zone);
    }
  }

  @Override
  public void readingItsQuery(StoredView view, SqlWork.Action work) throws SQLException {
    Object[] parser =
        sql.first(
                "SELECT logwake.swap_parser_settings((SELECT parser FROM logwake.view_settings WHERE view_id = ?))",
                row -> (Object[]) row.getArray(1).getArray(),
                view.id())
            .orElseThrow();
    try {
      work.run();
    } finally {
      sql.run("CALL logwake.swap_parser_settings(?)", (Object) parser);
    }
  }

  private void enter(String schema, String zone) throws SQLException {
    if (sql.holds("SELECT TRUE FROM INFORMATION_SCHEMA.SCHEMATA WHERE SCHEMA_NAME = ?", schema)) {
      sql.connection().setSchema(schema);
    }
    if (!zone.equals(timeZone())) {
      sql.run("SET TIME ZONE " + Name.literal(zone));
    }
  }

  @Override
  public List<Name> reads(int view) throws SQLException {
    return names("SELECT logwake.view_reads(?)", view);
  }

  /** Names travel as one array, of each one's schema and name. */
  private List<Name> names(String query, @Nullable Object... parameters) throws SQLException {
    Object[] parts =
        sql.first(query, row -> (Object[]) row.getArray(1).getArray(), parameters).orElseThrow();
    return IntStream.range(0, parts.length / 2)
        .mapToObj(i -> new Name((String) parts[2 * i], (String) parts[2 * i + 1]))
        .toList();
  }

  @Override
  public void activate(
      StoredView activated, DeltaProgram program, SqlWork.Action check, @Nullable StoredView old)
      throws SQLException {
    int view = activated.id();
    Name name = activated.name();
    sql.connection().commit();
    SqlWork.Action admit = () -> sql.run("CALL logwake.admit_view(?)", view);
    if (activated.mode().onRead()
        && sql.holds("SELECT TRUE FROM INFORMATION_SCHEMA.SESSIONS WHERE SERVER IS NOT NULL")) {
      OnReadLease.outlast(admit);
    } else {
      admit.run();
    }
    sql.run(
        activated.mode().deferred()
            ? "CALL logwake.refresh_view(?, TRUE)"
            : "CALL logwake.load_view(?)",
        view);
    sql.connection().commit();
    check.run();
    if (old == null) {
      sql.run("ALTER TABLE " + building(view, name.schema()).sql() + " RENAME TO " + name.sql());
    } else {
      sql.run("CALL logwake.replace_view(?, ?)", old.id(), view);
    }
  }

  @Override
  public boolean differs(int view, Set<Integer> ignored, List<String> probes, Duration time)
      throws SQLException {
    return sql.holds(
            "SELECT missing + extra > 0 FROM logwake.compare_view(?, ?, ?, ?)",
            view,
            ignored.toArray(Integer[]::new),
            probes.toArray(String[]::new),
            time.toMillis())
        && !(sql.holds("SELECT logwake.seal() > 0")
            && sql.holds(
                "SELECT logwake.backlog(id, 0, acknowledged, 'records') > 0 FROM logwake.holder WHERE id = ?",
                view));
  }

  @Override
  public Optional<SQLException> refresh(int view, boolean whole) throws SQLException {
    sql.run("CALL logwake.refresh_view(?, ?)", view, whole);
    return Optional.empty();
  }

  @Override
  public boolean refreshWithUpstream(StoredView view, boolean itself) throws SQLException {
    boolean last = itself && view.mode().deferred() && !view.mode().onRead();
    if (!sql.connection().getAutoCommit()) {
      sql.connection().commit();
    }
    sql.run("CALL logwake.refresh_chain(?, ?)", view.id(), last);
    return last;
  }

  @Override
  public boolean mendToRefresh(int view) throws SQLException {
    return sql.holds("SELECT logwake.compile_if_outdated(?)", view);
  }

  @Override
  public void createChangeTable(Name name, SqlWork<String> query, SqlWork<Integer> holder)
      throws SQLException {
    sql.run("CREATE VIEW " + name.sql() + " AS " + query.run());
    // Until the holder exists, a sweep takes this view along with the unused log.
    holder.run();
  }

  /** An ordinary view over it that reads a column which is gone becomes invalid. */
  @Override
  public void renewChangeTable(Name view, SqlWork<String> definition) throws SQLException {
    String query = definition.run();
    sql.run("CREATE OR REPLACE FORCE VIEW " + view.sql() + " AS " + query);
  }

  @Override
  public void reload(int view) throws SQLException {
    sql.run("CALL logwake.load_view(?)", view);
  }

  /** The view may be compiled again before this runs, and keeps only its table then. */
  @Override
  public String check(int view) throws SQLException {
    long table = sql.number("SELECT table_id FROM logwake.view_def WHERE id = ?", view).orElse(0L);
    return "SELECT missing, extra FROM logwake.compare_view(COALESCE((SELECT id FROM logwake.view_def WHERE phase = 'ACTIVE' AND table_id = %s), %s))"
        .formatted(table, view);
  }

  public boolean hasTable(int view) throws SQLException {
    return table(view).isPresent() || unloaded(view).isPresent();
  }

  /** Why H2 has left out the view's table, which still exists. */
  private Optional<String> unloaded(int view) throws SQLException {
    return sql.text(
        "SELECT logwake.view_unloaded(table_id) FROM logwake.view_def WHERE id = ?", view);
  }

  @Override
  public List<Name> readersOf(Name relation) throws SQLException {
    return names("SELECT logwake.reader_of(?, ?)", relation.schema(), relation.name());
  }

  @Override
  public void drop(int view) throws SQLException {
    Optional<String> unloaded = unloaded(view);
    if (unloaded.isPresent()) {
      throw SqlState.WOULD_BREAK.error(unloaded.get());
    }
    // Under the view's lock no maintenance is running, and each later one will find it stopped.
    sql.run("SELECT id FROM logwake.view_lock WHERE id = ? FOR UPDATE", view);
    new ViewCatalog(sql).set(view, CreationPhase.STOPPING);
    sql.connection().commit();
    dropTable(view);
  }

  private void dropTable(int view) throws SQLException {
    Optional<String> table = table(view);
    if (table.isPresent()) {
      sql.run("DROP TABLE " + table.get() + " CASCADE");
    }
  }

  private Optional<String> table(int view) throws SQLException {
    return sql.text("SELECT logwake.view_table(table_id) FROM logwake.view_def WHERE id = ?", view);
  }

  /** Drops all of a view's tables; false if writers are in the way for now. */
  public boolean dropStorage(int view) throws SQLException {
    if (unloaded(view).isPresent()) {
      return false;
    }
    dropTable(view);
    sql.run("DELETE FROM logwake.view_tally WHERE view_id = ?", view);
    sql.run("DELETE FROM logwake.view_settings WHERE view_id = ?", view);
    sql.connection().commit();
    return sql.holds("SELECT logwake.drop_storage(?)", view);
  }

  @Override
  public String resolved(int view) throws SQLException {
    return sql.text("SELECT logwake.resolved_query(?)", view).orElseThrow();
  }

  @Override
  public boolean resolvesByName() {
    return true;
  }
}
