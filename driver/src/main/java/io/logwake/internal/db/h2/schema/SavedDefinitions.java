package io.logwake.internal.db.h2.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.h2.command.query.Query;
import org.h2.engine.SessionLocal;
import org.h2.table.Table;
import org.h2.util.HasSQL;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the definitions of sources, views and bookmarks where a script without data has them too:
 * each catalog table's comment is the INSERT that fills it in an empty database.
 */
public final class SavedDefinitions {
  private static final String START = "(SELECT last_position FROM logwake.log_end)";
  private static final String LASTING = "(SELECT id FROM logwake.holder WHERE kind <> 'WATCH')";

  /** {@code values} has a column's value where that is not the stored one. */
  private record Saved(String table, String condition, Map<String, String> values) {}

  /** In the order in which they are restored. */
  private static final List<Saved> TABLES =
      List.of(
          new Saved("setting", "TRUE", Map.of()),
          new Saved("source_def", "TRUE", Map.of("rebuilt", "TRUE", "dropped_at", "NULL")),
          new Saved("source_column", "TRUE", Map.of()),
          new Saved(
              "source_log",
              "TRUE",
              Map.of(
                  "purged",
                  "0",
                  "purged_time",
                  "NULL",
                  "row_count",
                  "0",
                  "operations_purged",
                  "0",
                  "whole_from",
                  "0",
                  "history_from",
                  "0",
                  "history_since",
                  "NULL")),
          new Saved(
              "holder",
              "id IN " + LASTING,
              Map.of(
                  "acknowledged",
                  "0",
                  "overflowed",
                  "FALSE",
                  "lock_token",
                  "NULL",
                  "keeps_place",
                  "FALSE",
                  "owes_reset",
                  "FALSE")),
          new Saved(
              "subscription",
              "holder_id IN " + LASTING,
              Map.of("since", "0", "snapshot_id", "0", "snapshot_purged", "0", "earliest", "0")),
          new Saved("view_def", "TRUE", Map.of()),
          new Saved("view_step", "TRUE", Map.of()),
          new Saved("view_inlined", "TRUE", Map.of()),
          new Saved("view_tally", "TRUE", Map.of()),
          new Saved("view_settings", "TRUE", Map.of("behind", "TRUE", "misses", "0")),
          new Saved(
              "view_lock",
              "TRUE",
              Map.of(
                  "loaded",
                  "TRUE",
                  "version",
                  "0",
                  "refreshed",
                  "NULL",
                  "moment",
                  "NULL",
                  "attempted",
                  "NULL",
                  "failure",
                  "NULL")),
          new Saved("upgrade_task", "TRUE", Map.of("attempted", "NULL")),
          new Saved("format", "TRUE", Map.of("last_id", "0")));

  private static final Pattern ID = Pattern.compile("(?i)[a-z]+_(\\d{1,9})(_.*)?");

  private final ObjectLookup objects;
  private final OwnSessions sessions;
  private final Map<Saved, Map.Entry<Table, Long>> savedAt = new HashMap<>();

  public SavedDefinitions(ObjectLookup objects, OwnSessions sessions) {
    this.objects = objects;
    this.sessions = sessions;
  }

  /** Rewrites the comments that are out of date. */
  public synchronized void save() throws SQLException {
    sessions.run(
        session -> {
          for (Saved saved : TABLES) {
            Table table = objects.get(saved.table());
            // H2 counts a change again when it is committed.
            Map.Entry<Table, Long> state = Map.entry(table, table.getMaxDataModificationId());
            if (state.equals(savedAt.get(saved)) && !saved.condition().contains(LASTING)) {
              continue;
            }
            String insert = insert(session, table, saved);
            if (!Objects.equals(insert, table.getComment())) {
              OwnSessions.sql(session)
                  .run(
                      "COMMENT ON TABLE logwake."
                          + saved.table()
                          + " IS "
                          + RowAccess.text(insert).getSQL(HasSQL.DEFAULT_SQL_FLAGS));
            }
            savedAt.put(saved, state);
          }
        });
  }

  /** Null if there are no rows. */
  private static @Nullable String insert(SessionLocal session, Table table, Saved saved) {
    List<String> columns =
        SourceDrift.columns(table).stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    String query =
        columns.stream()
            .map(column -> saved.values().getOrDefault(column, column))
            .collect(
                joining(
                    ", ",
                    "SELECT ",
                    " FROM logwake." + saved.table() + " WHERE " + saved.condition()));
    Set<String> rows = new TreeSet<>();
    RowAccess.query(
        (Query) session.prepare(query),
        row ->
            rows.add(
                Arrays.stream(row)
                    .map(value -> value.getSQL(HasSQL.NO_CASTS))
                    .collect(joining(", ", "(", ")"))));
    return rows.isEmpty()
        ? null
        : "INSERT INTO logwake.%s(%s) VALUES %s"
            .formatted(saved.table(), String.join(", ", columns), String.join(", ", rows));
  }

  /**
   * Fills a catalog that has lost its rows, and returns whether it did. Each source then owes its
   * readers a RESET, and each view is stale.
   */
  public boolean restoreIfEmpty() throws SQLException {
    return objects.get("format").getRowCountApproximation(null) == 0
        && sessions.withSql(this::restore);
  }

  private boolean restore(SqlRunner sql) throws SQLException {
    if (objects.get("format").getComment() == null) {
      throw SqlState.WOULD_BREAK.error(
          "Schema logwake has lost its rows, as in a SCRIPT NODATA of an older Logwake; run DROP SCHEMA logwake CASCADE, and create its views and bookmarks again");
    }
    for (Saved saved : TABLES) {
      sql.run("DELETE FROM logwake." + saved.table());
      String insert = objects.get(saved.table()).getComment();
      if (insert != null) {
        sql.run(insert);
      }
    }
    sql.run("MERGE INTO logwake.log_end KEY(id) VALUES (1, ?)", WriteClock.now());
    sql.run("DELETE FROM logwake.source_state");
    sql.run("UPDATE logwake.holder SET acknowledged = " + START);
    sql.run("UPDATE logwake.source_log SET purged = " + START);
    sql.run(
        "UPDATE logwake.format SET last_id = (SELECT MAX(id) FROM (SELECT id FROM logwake.holder UNION SELECT id FROM logwake.view_def UNION SELECT id FROM logwake.source_def UNION SELECT CAST(? AS INTEGER)) ids)",
        highestIdInNames());
    return true;
  }

  private int highestIdInNames() {
    return requireNonNull(objects.schema()).getAllTablesAndViews(null).stream()
        .map(table -> ID.matcher(table.getName()))
        .filter(Matcher::matches)
        .mapToInt(name -> Integer.parseInt(name.group(1)))
        .max()
        .orElse(0);
  }
}
