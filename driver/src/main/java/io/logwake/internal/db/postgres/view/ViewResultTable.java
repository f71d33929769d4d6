package io.logwake.internal.db.postgres.view;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.LosslessRetypes;
import io.logwake.internal.db.postgres.dialect.PostgresDialect;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.delta.DeltaStep;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The table that users read, with triggers that guard it; see guards.sql. */
record ViewResultTable(
    SqlRunner sql, BlockingViews blocking, ViewFunctionSql viewSql, List<String> names) {

  void create() throws SQLException {
    sql.run(
        "CREATE TABLE %s(%s) WITH (fillfactor = 80) AS SELECT * FROM %s WITH NO DATA"
            .formatted(
                viewSql.name().sql(), String.join(", ", columns()), viewSql.object("query")));
    equip();
  }

  /**
   * Keeps an earlier view's table, with its rows, grants and indexes, and removes the rest of that
   * view.
   */
  void takeOver(int old) throws SQLException {
    Name name = viewSql.name();
    sql.run("SELECT logwake.maintain_due_views(), logwake.remove_view(?)", old);
    sql.run("DROP TRIGGER logwake_guard_" + old + " ON " + name.sql());
    String id = sql.text("SELECT ?::regclass::oid", name.sql()).orElseThrow();
    for (String index :
        sql.list(
            "SELECT indexrelid::regclass::text FROM pg_catalog.pg_index JOIN pg_catalog.pg_class c ON c.oid = indexrelid WHERE indrelid = ?::oid AND relname ~ ?",
            row -> row.getString(1),
            id,
            "^logwake_(rows|key[0-9]+)_" + old + "$")) {
      sql.run("DROP INDEX " + index);
    }
    List<Column> had = columnsOf(name.sql());
    List<Column> wanted = columnsOf(viewSql.object("query"));
    List<String> actions = new ArrayList<>();
    boolean keepsValues = true;
    int next = 0;
    // A table gains columns only at its end, so those after a new or moved one are made anew.
    for (Column column : had) {
      if (next < names.size() && column.name().equals(names.get(next))) {
        String type = wanted.get(next++).type();
        if (!type.equals(column.type())) {
          boolean lossless = LosslessRetypes.keepsValues(column.type(), type);
          keepsValues &= lossless;
          actions.add(
              "ALTER %s TYPE %s%s"
                  .formatted(Name.quote(column.name()), type, lossless ? "" : " USING NULL"));
        }
      } else {
        actions.add("DROP " + Name.quote(column.name()));
      }
    }
    for (; next < names.size(); next++) {
      actions.add("ADD " + Name.quote(names.get(next)) + " " + wanted.get(next).type());
    }
    if (!keepsValues) {
      sql.run("SELECT logwake.empty_view(?::oid)", id);
    }
    if (!actions.isEmpty()) {
      blocking.pass(
          id, () -> sql.run("ALTER TABLE " + name.sql() + " " + String.join(", ", actions)));
    }
    if (keepsValues) {
      sql.run("SELECT logwake.vouch(?::oid)", id);
    }
    equip();
  }

  private record Column(String name, String type) {}

  private List<Column> columnsOf(String relation) throws SQLException {
    return sql.list(
        "SELECT attname, logwake.column_type(attrelid, attnum, false) FROM pg_catalog.pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
        row -> new Column(row.getString(1), row.getString(2)),
        relation);
  }

  private List<String> columns() {
    return names.stream().map(Name::quote).toList();
  }

  /**
   * The indexes by which queries find rows by key. A B-tree refuses a long value, so a column that
   * may have one gets an index of another kind; among other columns, one that bears many
   * duplicates.
   */
  private List<String> keyIndexes() {
    List<DeltaStep> steps = viewSql.program().steps();
    List<ColumnType> types = viewSql.types(steps.get(steps.size() - 1).source());
    List<Dialect.Value> key =
        requireNonNullElse(viewSql.program().key(), List.<Integer>of()).stream()
            .map(column -> new Dialect.Value(columns().get(column), types.get(column)))
            .toList();
    List<String> indexes = new ArrayList<>();
    List<String> fitting =
        key.stream().filter(PostgresDialect::isShort).map(Dialect.Value::sql).limit(6).toList();
    if (!fitting.isEmpty()) {
      indexes.add("(" + String.join(", ", fitting) + ")");
    }
    for (Dialect.Value column : key) {
      boolean text =
          column.type().name().matches("text|character varying.*") && !column.type().loose();
      if (!PostgresDialect.isShort(column)
          && column.type().indexable()
          && (text || indexes.isEmpty())) {
        indexes.add(
            "USING " + (text && key.size() > 1 ? "spgist" : "hash") + " (" + column.sql() + ")");
      }
    }
    return indexes;
  }

  private void equip() throws SQLException {
    String table = viewSql.name().sql();
    List<String> lookup = viewSql.program().lookup().stream().map(columns()::get).toList();
    if (!lookup.isEmpty()) {
      String hash = PostgresDialect.hash(lookup);
      sql.run("CREATE INDEX logwake_rows_" + viewSql.view() + " ON " + table + " (" + hash + ")");
    }
    List<String> indexes = keyIndexes();
    for (int i = 0; i < indexes.size(); i++) {
      sql.run(
          "CREATE INDEX logwake_key%s_%s ON %s %s"
              .formatted(i, viewSql.view(), table, indexes.get(i)));
    }
    sql.run("SELECT logwake.guard_view(?, ?::regclass)", viewSql.view(), table);
    String numbered = ViewFunctionSql.numbered(names.size());
    sql.run(
        "CREATE VIEW %s(id, %s) WITH (security_invoker) AS SELECT ctid, %s FROM %s"
            .formatted(viewSql.object("rows"), numbered, String.join(", ", columns()), table));
    Optional<String> owner = sql.text("SELECT NULLIF(logwake.owner(), current_user)");
    if (owner.isPresent()) {
      sql.run("GRANT ALL ON " + table + " TO " + Name.quote(owner.get()));
    }
  }
}
