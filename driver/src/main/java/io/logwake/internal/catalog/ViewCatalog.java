package io.logwake.internal.catalog;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.render.SchemaLookup;
import io.logwake.internal.sql.syntax.Command;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The catalog's rows for views and their programs. */
public record ViewCatalog(SqlRunner sql) {
  public List<StoredView> all() throws SQLException {
    return where("TRUE");
  }

  public Optional<StoredView> find(Name name) throws SQLException {
    return where("schema_name = ? AND name = ? AND phase = 'ACTIVE'", name.schema(), name.name())
        .stream()
        .findFirst();
  }

  /** Those that are ENABLE QUERY REWRITE. */
  public List<StoredView> rewriting() throws SQLException {
    return where("rewrites AND phase = 'ACTIVE'");
  }

  public void setRewriting(int id, boolean enabled) throws SQLException {
    sql.run("UPDATE logwake.view_def SET rewrites = ? WHERE id = ?", enabled, id);
  }

  public boolean isRewriting(int id) throws SQLException {
    return sql.holds("SELECT rewrites FROM logwake.view_def WHERE id = ?", id);
  }

  /** The tables and ordinary views that a view's query reads, through ordinary views too. */
  public List<Name> relations(int id) throws SQLException {
    return sql.list(
        "SELECT schema_name, table_name FROM logwake.source_def WHERE CAST(id AS VARCHAR) IN (SELECT input FROM logwake.view_step WHERE view_id = ? AND kind IN ('INPUT', 'RECORDS'))"
            + " UNION SELECT schema_name, name FROM logwake.view_inlined WHERE view_id = ? ORDER BY 1, 2",
        row -> new Name(row.getString(1), row.getString(2)),
        id,
        id);
  }

  /** The views, other than those being dropped, that read the source. */
  public List<StoredView> over(StoredSource source) throws SQLException {
    return where(
        "phase <> 'STOPPING' AND id IN (SELECT view_id FROM logwake.view_step WHERE kind IN ('INPUT', 'RECORDS') AND input = ?)",
        Integer.toString(source.id()));
  }

  /** The views, other than those being dropped, that read a relation without capturing it. */
  public List<StoredView> through(Name ordinary) throws SQLException {
    return where(
        "phase <> 'STOPPING' AND id IN (SELECT i.view_id FROM logwake.view_inlined i WHERE i.schema_name = ? AND i.name = ?)",
        ordinary.schema(),
        ordinary.name());
  }

  /** The text of each ordinary view that a view reads. */
  public Map<Name, String> inlined() throws SQLException {
    Map<Name, String> queries = new LinkedHashMap<>();
    sql.list(
            "SELECT schema_name, name, query FROM logwake.view_inlined",
            row -> Map.entry(new Name(row.getString(1), row.getString(2)), row.getString(3)))
        .forEach(view -> queries.put(view.getKey(), view.getValue()));
    return queries;
  }

  /** Notes that a view's program holds an ordinary view's definition. */
  public void inline(int view, SchemaLookup.Definition ordinary) throws SQLException {
    sql.run(
        "INSERT INTO logwake.view_inlined VALUES (?, ?, ?, ?)",
        view,
        ordinary.name().schema(),
        ordinary.name().name(),
        ordinary.query());
  }

  private List<StoredView> where(String condition, @Nullable Object... parameters)
      throws SQLException {
    return sql.list(
        "SELECT id, schema_name, name, query, default_schema, time_zone, key_columns, grouped, phase, mode, method, every_ms, turn, table_id FROM logwake.view_def WHERE %s ORDER BY turn, id"
            .formatted(condition),
        row ->
            new StoredView(
                row.getInt(1),
                new Name(row.getString(2), row.getString(3)),
                row.getString(4),
                row.getString(5),
                row.getString(6),
                StoredFormat.key(row.getString(7)),
                row.getBoolean(8),
                CreationPhase.valueOf(row.getString(9)),
                new Command.Mode(
                    !row.getString(10).equals("IMMEDIATE"),
                    row.getString(11).equals("FULL"),
                    row.getLong(12) == 0 ? null : Duration.ofMillis(row.getLong(12)),
                    row.getString(10).equals("ON READ")),
                row.getInt(13),
                row.getInt(14)),
        parameters);
  }

  public void add(StoredView view) throws SQLException {
    sql.run(
        "INSERT INTO logwake.view_def(id, schema_name, name, query, default_schema, time_zone,"
            + " key_columns, grouped, phase, mode, method, turn, table_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        view.id(),
        view.name().schema(),
        view.name().name(),
        view.query(),
        view.defaultSchema(),
        view.timeZone(),
        StoredFormat.encode(view.key()),
        view.grouped(),
        view.phase().name(),
        word(view.mode()),
        view.mode().full() ? "FULL" : "INCREMENTAL",
        view.turn(),
        view.table());
    schedule(view.id(), view.mode());
    sql.run("INSERT INTO logwake.view_lock(id) VALUES (?)", view.id());
  }

  /** Stores the program. Writers run it once this is published. */
  public void store(int view, DeltaProgram program) throws SQLException {
    for (int i = 0; i < program.steps().size(); i++) {
      DeltaStep step = program.steps().get(i);
      int ordinal = i;
      List<DeltaProgram.WantedIndex> wanted =
          program.wanted().stream().filter(index -> index.step() == ordinal).distinct().toList();
      sql.run(
          "INSERT INTO logwake.view_step(view_id, ordinal, kind, runs, input, output, other_inputs,"
              + " column_list, query, strategy, indexes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          view,
          ordinal,
          step.kind().name(),
          step.when().name(),
          step.source(),
          step.target(),
          StoredFormat.encode(step.others()),
          StoredFormat.encode(step.columns()),
          step.query(),
          step.strategy() + (program.isShared(step) ? DeltaStep.SHARED : ""),
          wanted.isEmpty()
              ? null
              : wanted.stream().map(DeltaProgram.WantedIndex::sql).collect(joining("; ")));
    }
  }

  public List<DeltaStep> steps(int view) throws SQLException {
    return sql.list(
        "SELECT kind, runs, input, output, other_inputs, column_list, query, strategy"
            + " FROM logwake.view_step WHERE view_id = ? ORDER BY ordinal",
        row ->
            new DeltaStep(
                DeltaStep.Kind.valueOf(row.getString(1)),
                DeltaStep.When.valueOf(row.getString(2)),
                requireNonNullElse(row.getString(3), ""),
                requireNonNullElse(row.getString(4), ""),
                StoredFormat.words(row.getString(5)),
                StoredFormat.numbers(row.getString(6)),
                requireNonNullElse(row.getString(7), ""),
                row.getString(8)),
        view);
  }

  /** Stores a new view's query as the database writes it back. */
  public void resolve(int id, String query) throws SQLException {
    sql.run("UPDATE logwake.view_def SET resolved_query = ? WHERE id = ?", query, id);
  }

  public String resolved(int id) throws SQLException {
    return sql.text("SELECT COALESCE(resolved_query, query) FROM logwake.view_def WHERE id = ?", id)
        .orElseThrow();
  }

  /** Makes that the view's query, which then means the same whatever columns its tables gain. */
  public void spellOut(int id) throws SQLException {
    String query = resolved(id);
    sql.run("UPDATE logwake.view_def SET query = ? WHERE id = ?", query, id);
    sql.run(
        "UPDATE logwake.view_step SET query = ? WHERE view_id = ? AND kind = 'WHOLE'", query, id);
  }

  /**
   * Follows a relation that is a view, or that views read without capturing it, to its new name.
   */
  public void rename(Name was, Name is) throws SQLException {
    if (was.equals(is)) {
      return;
    }
    String change = " SET schema_name = ?, name = ? WHERE schema_name = ? AND name = ?";
    for (String statement :
        List.of(
            "UPDATE logwake.view_def" + change,
            "UPDATE logwake.view_inlined" + change,
            "UPDATE logwake.holder" + change + " AND kind = 'VIEW'")) {
      sql.run(statement, is.schema(), is.name(), was.schema(), was.name());
    }
  }

  /** Whether the last attempt to bring the view up to date failed. */
  public boolean hasFailed(int id) throws SQLException {
    return sql.holds("SELECT failure IS NOT NULL FROM logwake.view_lock WHERE id = ?", id);
  }

  /** Stores, for each of the view's columns, a word that says where its NULLs come from. */
  public void noteNullOrigins(int id, List<String> origins) throws SQLException {
    sql.run(
        "UPDATE logwake.view_def SET null_origins = ? WHERE id = ?",
        StoredFormat.encode(origins),
        id);
  }

  public List<String> nullOrigins(int id) throws SQLException {
    return sql.text("SELECT null_origins FROM logwake.view_def WHERE id = ?", id)
        .map(StoredFormat::words)
        .orElse(List.of());
  }

  /** Stores where the view's query may fail; see {@code logwake.view_lock}. */
  public void noteRisks(int id, List<String> risks) throws SQLException {
    sql.run("UPDATE logwake.view_lock SET risks = ? WHERE id = ?", String.join("\n", risks), id);
  }

  /** The table and the expression in which a view may have failed so, as words after "a row". */
  public String suspects(int id, String sqlState) throws SQLException {
    int line = sqlState.equals("22012") ? 0 : sqlState.matches("220(07|18)") ? 1 : 2;
    return sql.text("SELECT risks FROM logwake.view_lock WHERE id = ?", id)
        .flatMap(risks -> risks.lines().skip(line).findFirst())
        .orElse("");
  }

  /** For each of a view's steps, the statements that create the indexes which it would use. */
  public List<String> wantedIndexes(int id) throws SQLException {
    return sql.list(
        "SELECT COALESCE(indexes, '') FROM logwake.view_step WHERE view_id = ? ORDER BY ordinal",
        row -> row.getString(1),
        id);
  }

  public void noteFailure(int id, @Nullable String failure) throws SQLException {
    sql.run("UPDATE logwake.view_lock SET failure = ? WHERE id = ?", failure, id);
  }

  /** Gives a view a mode that its steps serve as they are. */
  public void schedule(int id, Command.Mode mode) throws SQLException {
    sql.run(
        "UPDATE logwake.view_def SET mode = ?, every_ms = NULLIF(CAST(? AS BIGINT), 0) WHERE id = ?",
        word(mode),
        mode.every() == null ? 0 : mode.every().toMillis(),
        id);
  }

  private static String word(Command.Mode mode) {
    return mode.onRead() ? "ON READ" : mode.deferred() ? "DEFERRED" : "IMMEDIATE";
  }

  /** The views, other than those being dropped, that read a relation in any way. */
  public List<StoredView> readers(Name relation) throws SQLException {
    Optional<StoredSource> source = new SourceCatalog(sql).find(relation);
    return Stream.concat(
            source.isPresent() ? over(source.get()).stream() : Stream.empty(),
            through(relation).stream())
        .distinct()
        .toList();
  }

  /** A view that stops holds its sources' logs no longer. */
  public void set(int id, CreationPhase phase) throws SQLException {
    if (phase == CreationPhase.STOPPING) {
      sql.run("DELETE FROM logwake.subscription WHERE holder_id = ?", id);
      sql.run("DELETE FROM logwake.holder WHERE id = ?", id);
    }
    sql.run("UPDATE logwake.view_def SET phase = ? WHERE id = ?", phase.name(), id);
  }

  public void remove(int id) throws SQLException {
    sql.run("DELETE FROM logwake.view_lock WHERE id = ?", id);
    sql.run("DELETE FROM logwake.view_inlined WHERE view_id = ?", id);
    sql.run("DELETE FROM logwake.view_step WHERE view_id = ?", id);
    sql.run("DELETE FROM logwake.view_def WHERE id = ?", id);
  }
}
