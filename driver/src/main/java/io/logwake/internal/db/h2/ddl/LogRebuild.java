package io.logwake.internal.db.h2.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.dialect.ColumnLineage;
import io.logwake.internal.db.h2.engine.CopiedColumnTypes;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.engine.TruncateHook;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.engine.YieldingDdl;
import io.logwake.internal.db.h2.log.LogWriter;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.Name;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.result.Row;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/**
 * Gives a source's log, and its pending table when that is empty, new columns. Each is built beside
 * the old one, which is dropped only a minute later: a query that H2 has already planned would read
 * a dropped table as empty.
 */
public record LogRebuild(ObjectLookup objects, CatalogBinder binder, SessionLocal session) {
  private static final Pattern RETIRED =
      Pattern.compile("(?i)((?:log|pending)_\\d+)_(?:new|old_(\\d+))");
  private static final long KEEP_MS = 60_000;
  private static final int ROWS_PER_COMMIT = 10_000;
  private static final Pattern JSON_STRING = Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"");

  /**
   * Builds the new tables, and returns false if a record had a value that its column's new type
   * cannot hold.
   *
   * @param pendingToo false where open transactions may have rows in the pending table
   */
  boolean build(ColumnLineage lineage, Table table, boolean pendingToo) throws SQLException {
    StoredSource source = lineage.after();
    String log = "log_" + source.id();
    String pending = "pending_" + source.id();
    for (String name : List.of(log, pending)) {
      sql().run("DROP TABLE IF EXISTS logwake." + name + "_new");
    }
    CaptureInstaller.createLog(session, source, table, "_new", lingering(source, objects.get(log)));
    StorageChange.index(sql(), source, objects.get(log + "_new"));
    if (pendingToo) {
      CaptureInstaller.createPending(session, source, table, "_new");
    }
    return copy(lineage, objects.get(log), objects.get(log + "_new"));
  }

  private String lingering(StoredSource source, Table old) {
    return source.storage().lingering().stream()
        .flatMap(column -> Stream.of("c" + column.slot(), "o" + column.slot()))
        .map(
            copy ->
                ", "
                    + copy
                    + " "
                    + CopiedColumnTypes.of(old.getColumn(objects.naming().fold(copy))))
        .collect(joining());
  }

  void putInPlace(int source) throws SQLException {
    List<String> statements = new ArrayList<>();
    for (String name : List.of("log_" + source, "pending_" + source)) {
      Table built = objects.find(name + "_new");
      if (built != null) {
        TruncateHook.install(built, truncated -> true);
        statements.add(renaming(name, name + "_old_" + WriteClock.now()));
        statements.add(renaming(name + "_new", name));
      }
    }
    new YieldingDdl(session).together(statements);
  }

  private boolean copy(ColumnLineage lineage, Table old, Table log) {
    Column[] columns = log.getColumns();
    int[] from =
        IntStream.range(0, columns.length).map(i -> origin(lineage, old, columns[i])).toArray();
    Map<String, String> names = new HashMap<>();
    lineage.names().forEach((was, is) -> names.put(Name.json(was), Name.json(is)));
    boolean whole = true;
    for (long next = 0; ; session.commit(false)) {
      Iterator<Row> rows =
          RowAccess.range(session, old, next, Long.MAX_VALUE).limit(ROWS_PER_COMMIT).iterator();
      if (!rows.hasNext()) {
        return whole;
      }
      while (rows.hasNext()) {
        Row row = rows.next();
        Value[] values = new Value[columns.length];
        for (int i = 0; i < values.length; i++) {
          Value value = from[i] < 0 ? ValueNull.INSTANCE : row.getValue(from[i]);
          try {
            values[i] = value.convertForAssignTo(columns[i].getType(), session, columns[i]);
          } catch (DbException e) {
            values[i] = ValueNull.INSTANCE;
            whole = false;
          }
        }
        values[LogWriter.CHANGED] = renamed(values[LogWriter.CHANGED].getString(), names);
        RowAccess.insert(session, log, values);
        next = row.getKey() + 1;
      }
    }
  }

  /** The old log's column that a new one is filled from, or -1. */
  private int origin(ColumnLineage lineage, Table old, Column column) {
    int place = column.getColumnId() - LogWriter.WIDTH;
    Column same = old.findColumn(column.getName());
    if (same != null) {
      return same.getColumnId();
    }
    int width = lineage.origins().size();
    int origin = place < 2 * width ? lineage.origins().get(place % width) : -1;
    StoredSource before = lineage.before();
    Column earlier =
        origin < 0
            ? null
            : old.findColumn(
                objects
                    .naming()
                    .fold(place < width ? before.after(origin) : before.before(origin)));
    return earlier == null ? -1 : earlier.getColumnId();
  }

  private static Value renamed(@Nullable String changed, Map<String, String> names) {
    return RowAccess.text(
        changed == null
            ? null
            : JSON_STRING
                .matcher(changed)
                .results()
                .map(name -> names.get(name.group()))
                .filter(Objects::nonNull)
                .collect(joining(",", "[", "]")));
  }

  /**
   * Drops what rebuilds have left, and puts back what a crash amid one took. False if some must
   * wait.
   */
  public boolean sweep() throws SQLException {
    boolean done = true;
    for (Table table : List.copyOf(requireNonNull(objects.schema()).getAllTablesAndViews(null))) {
      Matcher name = RETIRED.matcher(table.getName());
      if (!name.matches()) {
        continue;
      }
      boolean used =
          binder.catalog().isKnown(Integer.parseInt(name.group(1).replaceAll("\\D", "")));
      if (used && name.group(2) == null && objects.find(name.group(1)) == null) {
        sql().run(renaming(table.getName(), name.group(1)));
      } else if (used
          && name.group(2) != null
          && Math.abs(WriteClock.now() - Long.parseLong(name.group(2))) < KEEP_MS * 1_000) {
        done = false;
      } else {
        sql().run("DROP TABLE " + ObjectLookup.of(table).sql() + " CASCADE");
      }
    }
    return done;
  }

  private static String renaming(String from, String to) {
    return "ALTER TABLE logwake." + from + " RENAME TO logwake." + to;
  }

  private SqlRunner sql() {
    return OwnSessions.sql(session);
  }
}
