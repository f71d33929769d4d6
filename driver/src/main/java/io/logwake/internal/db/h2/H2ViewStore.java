package io.logwake.internal.db.h2;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.Phase;
import io.logwake.internal.catalog.Views;
import io.logwake.internal.db.Sql;
import io.logwake.internal.db.ViewStore;
import io.logwake.internal.db.Work;
import io.logwake.internal.db.h2.engine.Hook;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.delta.Program;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A view on H2 is an ordinary table with triggers that refuse writes. */
record H2ViewStore(Sql sql) implements ViewStore {
  @Override
  public String timeZone() throws SQLException {
    return sql.text("SELECT logwake.time_zone()").orElseThrow();
  }

  @Override
  public void createTable(String name, String definition, boolean delta) throws SQLException {
    sql.run("CREATE TABLE logwake." + name + " AS " + definition + " WITH NO DATA");
  }

  @Override
  public void create(int view, Name name, List<String> columns, String query, Program program)
      throws SQLException {
    for (Program.Storage table : program.tables()) {
      for (String index : table.indexes()) {
        sql.run("CREATE INDEX ON logwake." + table.name() + " " + index);
      }
    }
    Name building = building(view, name.schema());
    String schema = Name.quote(requireNonNull(name.schema()));
    try {
      sql.run(
          "CREATE TABLE " + building.sql() + quoted(columns) + " AS " + query + " WITH NO DATA");
      sql.run(Hook.GUARD.create(view, building));
    } catch (SQLException e) {
      Work.cleanUp(e, () -> sql.run("DROP TABLE IF EXISTS " + building.sql()));
      throw e;
    }
    sql.run(Hook.ROWGUARD.create(view, building));
    if (!program.lookup().isEmpty()) {
      sql.run(
          "CREATE INDEX "
              + schema
              + ".logwake_rows_"
              + view
              + " ON "
              + building.sql()
              + quoted(program.lookup().stream().map(columns::get).toList()));
    }
  }

  private static Name building(int view, @Nullable String schema) {
    return new Name(schema, "logwake_new_view_" + view);
  }

  private static String quoted(List<String> columns) {
    return columns.stream().map(Name::quote).collect(joining(", ", "(", ")"));
  }

  @Override
  public void activate(int view, Name name, boolean oneAnswer) throws SQLException {
    sql.run("CALL logwake.admit_view(?)", view);
    refresh(view);
    sql.connection().commit();
    if (oneAnswer && !sql.holds("SELECT missing + extra = 0 FROM logwake.compare_view(?)", view)) {
      throw State.UNSUPPORTED.error(
          "View "
              + name
              + " cannot be kept, because its compiled form gives other rows than its query; rewrite the query, and please report this");
    }
    sql.run("ALTER TABLE " + building(view, name.schema()).sql() + " RENAME TO " + name.sql());
  }

  @Override
  public void refresh(int view) throws SQLException {
    sql.run("CALL logwake.load_view(?)", view);
  }

  @Override
  public String check(int view) {
    return "SELECT missing, extra FROM logwake.compare_view(" + view + ")";
  }

  boolean hasTable(int view) throws SQLException {
    return table(view).isPresent();
  }

  @Override
  public void refuseIfRead(Name relation) throws SQLException {
    Optional<String> reader =
        sql.text("SELECT logwake.reader_of(?, ?)", relation.schema(), relation.name());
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
    // Under the view's lock no upkeep is running, and each later one will find it stopped.
    sql.run("SELECT id FROM logwake.view_lock WHERE id = ? FOR UPDATE", view);
    new Views(sql).set(view, Phase.STOPPING);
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
    return sql.text("SELECT logwake.view_table(?)", view);
  }

  /** Drops all of a view's tables; false if writers are in the way for now. */
  boolean dropStorage(int view) throws SQLException {
    dropTable(view);
    return sql.holds("SELECT logwake.drop_storage(?)", view);
  }
}
