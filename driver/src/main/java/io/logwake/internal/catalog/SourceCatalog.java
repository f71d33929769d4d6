package io.logwake.internal.catalog;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The catalog's rows for sources. */
public record SourceCatalog(SqlRunner sql) {
  /**
   * How far back a source's log reaches.
   *
   * @param purged no record of the source at or before this position is left
   * @param purgedTime the time of the last purged record, if there was one
   * @param operationsPurged the same for the records of single operations
   * @param wholeFrom the records up to this position may lack a column that is stored now
   */
  public record Horizon(
      long purged, @Nullable OffsetDateTime purgedTime, long operationsPurged, long wholeFrom) {}

  public List<StoredSource> all() throws SQLException {
    return where("TRUE");
  }

  public Optional<StoredSource> find(Name name) throws SQLException {
    return where(
            "schema_name = ? AND table_name = ? AND phase = 'ACTIVE'", name.schema(), name.name())
        .stream()
        .findFirst();
  }

  public Optional<StoredSource> find(int id) throws SQLException {
    return where("id = ?", id).stream().findFirst();
  }

  /** One query reads a source and its columns, so that both are from the same side of any DDL. */
  private List<StoredSource> where(String condition, @Nullable Object... parameters)
      throws SQLException {
    Map<Integer, StoredSource> sources = new LinkedHashMap<>();
    sql.list(
        "SELECT id, schema_name, table_name, key_columns, phase, logged, name, slot, enum_type, reading, keeps_operations, keeps_users, keeps_history, withheld, lingers_for FROM logwake.source_def JOIN logwake.source_column ON source_id = id WHERE (place IS NOT NULL OR lingers_for IS NOT NULL) AND %s ORDER BY id, place, slot"
            .formatted(condition),
        row -> {
          StoredSource source = sources.get(row.getInt(1));
          if (source == null) {
            source =
                new StoredSource(
                    row.getInt(1),
                    new Name(row.getString(2), row.getString(3)),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    StoredFormat.key(row.getString(4)),
                    CreationPhase.valueOf(row.getString(5)),
                    row.getBoolean(6),
                    new HashMap<>(),
                    new SourceStorage(
                        new HashSet<>(),
                        row.getBoolean(11),
                        row.getBoolean(12),
                        row.getBoolean(13),
                        new ArrayList<>()),
                    "logwake.log_" + row.getInt(1));
            sources.put(source.id(), source);
          }
          if (row.getInt(15) > 0) {
            return source
                .storage()
                .lingering()
                .add(new SourceStorage.Lingering(row.getInt(8), row.getString(7), row.getInt(15)));
          }
          if (row.getBoolean(14)) {
            source.storage().withheld().add(row.getInt(8));
          }
          source.columns().add(row.getString(7));
          if (row.getString(9) != null) {
            String type = row.getString(9).replace("%", "%%");
            source.readings().put(row.getInt(8), "CAST(%1$s AS " + type + ")");
          } else if (row.getString(10) != null) {
            source.readings().put(row.getInt(8), row.getString(10));
          }
          return source.slots().add(row.getInt(8));
        },
        parameters);
    return List.copyOf(sources.values());
  }

  /** Adds a STARTING source, whose log has no beginning yet. */
  public void add(int id, Relation relation) throws SQLException {
    sql.run(
        "INSERT INTO logwake.source_def(id, schema_name, table_name, key_columns) VALUES (?, ?, ?, ?)",
        id,
        relation.name().schema(),
        relation.name().name(),
        StoredFormat.encode(relation.key()));
    for (int i = 0; i < relation.columns().size(); i++) {
      addColumn(id, i, i, relation.columns().get(i).name());
    }
    sql.run(
        "INSERT INTO logwake.source_log(source_id, purged, history_since) VALUES (?, 0, CURRENT_TIMESTAMP)",
        id);
  }

  private void addColumn(int source, int slot, int place, String name) throws SQLException {
    sql.run(
        "INSERT INTO logwake.source_column(source_id, slot, place, name) VALUES (?, ?, ?, ?)",
        source,
        slot,
        place,
        name);
  }

  /** The name that a slot's column had last. */
  public String nameOf(int source, int slot) throws SQLException {
    return sql.text(
            "SELECT name FROM logwake.source_column WHERE source_id = ? AND slot = ?", source, slot)
        .orElseThrow();
  }

  /** The first slot that none of a source's columns has ever had. */
  public int freeSlot(int source) throws SQLException {
    return sql.number("SELECT MAX(slot) + 1 FROM logwake.source_column WHERE source_id = ?", source)
        .orElseThrow()
        .intValue();
  }

  /** Stores a source's new name, columns and key. */
  public void reshape(StoredSource source) throws SQLException {
    sql.run(
        "UPDATE logwake.source_def SET schema_name = ?, table_name = ?, key_columns = ? WHERE id = ?",
        source.name().schema(),
        source.name().name(),
        StoredFormat.encode(source.key()),
        source.id());
    sql.run("UPDATE logwake.source_column SET place = NULL WHERE source_id = ?", source.id());
    for (int i = 0; i < source.columns().size(); i++) {
      sql.run(
          "DELETE FROM logwake.source_column WHERE source_id = ? AND slot = ?",
          source.id(),
          source.slots().get(i));
      addColumn(source.id(), source.slots().get(i), i, source.columns().get(i));
    }
    setStorage(source.id(), source.storage());
  }

  /** Stores what a source's images and records hold from now on. */
  public void setStorage(int source, SourceStorage storage) throws SQLException {
    sql.run(
        "UPDATE logwake.source_def SET keeps_operations = ?, keeps_users = ?, keeps_history = ? WHERE id = ?",
        storage.operations(),
        storage.users(),
        storage.history(),
        source);
    sql.run(
        "UPDATE logwake.source_column SET withheld = slot = ANY (?), lingers_for = NULL WHERE source_id = ?",
        storage.withheld().toArray(Integer[]::new),
        source);
    for (SourceStorage.Lingering column : storage.lingering()) {
      sql.run(
          "UPDATE logwake.source_column SET lingers_for = ? WHERE source_id = ? AND slot = ?",
          column.lastHolder(),
          source,
          column.slot());
    }
  }

  public void set(int id, CreationPhase phase, boolean logged) throws SQLException {
    sql.run(
        "UPDATE logwake.source_def SET phase = ?, logged = ? WHERE id = ?",
        phase.name(),
        logged,
        id);
  }

  public void remove(int id) throws SQLException {
    sql.run("DELETE FROM logwake.source_column WHERE source_id = ?", id);
    sql.run("DELETE FROM logwake.source_log WHERE source_id = ?", id);
    sql.run("DELETE FROM logwake.shape_log WHERE source_id = ?", id);
    sql.run("DELETE FROM logwake.source_def WHERE id = ?", id);
  }

  public Horizon horizon(int id) throws SQLException {
    return sql.first(
            "SELECT purged, purged_time, operations_purged, whole_from FROM logwake.source_log WHERE source_id = ?",
            row ->
                new Horizon(
                    row.getLong(1),
                    row.getObject(2, OffsetDateTime.class),
                    row.getLong(3),
                    row.getLong(4)),
            id)
        .orElse(new Horizon(Long.MAX_VALUE, null, 0, 0));
  }

  /** The highest position given out, as this transaction sees it. */
  public long end() throws SQLException {
    return sql.number("SELECT last_position FROM logwake.log_end").orElseThrow();
  }
}
