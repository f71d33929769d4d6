package io.logwake.internal.db.h2.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.engine.CopiedColumnTypes;
import io.logwake.internal.db.h2.engine.DdlLockWait;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.engine.YieldingDdl;
import io.logwake.internal.db.h2.log.LogWriter;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.PendingTable;
import io.logwake.internal.db.h2.schema.TriggerKind;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.schema.TriggerObject;
import org.h2.table.Table;
import org.h2.util.HasSQL;
import org.h2.value.Value;
import org.h2.value.ValueBigint;

/** Gives a source its tables and triggers. */
public record CaptureInstaller(
    ObjectLookup objects, CatalogBinder binder, OwnSessions sessions, Sealer sealer) {
  /** New writers queue behind a waiting exclusive lock, so each try ends before they time out. */
  private static final int TRY_MS = 500;

  public void attach(SessionLocal caller, int id) throws SQLException {
    StoredSource source = sessions.withSql(sql -> new SourceCatalog(sql).find(id).orElseThrow());
    Table table = requireNonNull(objects.table(source.name()));
    if (objects.database().isPersistent() && !table.isPersistData()) {
      throw SqlState.UNKNOWN_SOURCE.error(
          "Cannot capture "
              + source.name()
              + ", which loses its rows unseen when the database closes; create it without NOT PERSISTENT");
    }
    sessions.run(
        session -> {
          createLog(session, source, table, "", "");
          createPending(session, source, table, "");
        });
    // A position from an earlier capture of the table must not pass for one of this.
    long start = sealer.seal(List.of(), (snapshot, log) -> log.end() == 0 ? 0 : log.skip());
    OwnSessions.Job<SessionLocal, Boolean> attempt =
        session -> {
          // Once this is had, every transaction that has written the table has ended.
          boolean locked = lockForMove(session, id, table);
          if (locked) {
            Value rows = ValueBigint.get(table.getRowCount(session));
            RowAccess.update(
                session,
                objects.get("source_log"),
                id,
                row -> {
                  row[LogWriter.ROW_COUNT] = rows;
                  row[LogWriter.PURGED] = ValueBigint.get(start);
                  row[LogWriter.HISTORY_SINCE] = RowAccess.time(WriteClock.now());
                });
            moveTriggers(session, id, table);
          }
          return locked;
        };
    DdlLockWait.until(caller, source.name().toString(), () -> sessions.call(attempt));
  }

  static void createLog(
      SessionLocal session, StoredSource source, Table table, String suffix, String lingering)
      throws SQLException {
    String columns =
        LogWriter.COLUMNS
            + columns(table, source::after)
            + columns(table, source::before)
            + LogWriter.LOGIN
            + lingering;
    OwnSessions.sql(session).run("CREATE TABLE " + source.log() + suffix + "(" + columns + ")");
  }

  static void createPending(SessionLocal session, StoredSource source, Table table, String suffix)
      throws SQLException {
    String columns = PendingTable.COLUMNS + columns(table, source::after);
    OwnSessions.sql(session)
        .run("CREATE TABLE logwake.pending_" + source.id() + suffix + "(" + columns + ")");
  }

  /**
   * Locks a table and those that have a source's triggers; false if writers are in the way. Waiting
   * for a second table could deadlock with them.
   */
  boolean lockForMove(SessionLocal session, int id, Table target) {
    return tablesOf(target, strays(id, target)).stream()
        .allMatch(table -> DdlLockWait.tryLock(session, table, table.equals(target) ? TRY_MS : 0));
  }

  /** Under those locks, leaves the source with all its triggers on one table, and commits. */
  void moveTriggers(SessionLocal session, int id, Table target) throws SQLException {
    List<TriggerObject> strays = strays(id, target);
    List<String> statements = new ArrayList<>(strays.stream().map(CaptureInstaller::drop).toList());
    // The row trigger comes last, since the source counts as intact from then on.
    for (TriggerKind kind :
        List.of(TriggerKind.OPEN, TriggerKind.CLOSE, TriggerKind.MERGE, TriggerKind.ROW)) {
      if (!target.equals(objects.tableOf(kind, id))) {
        statements.add(kind.create(id, ObjectLookup.of(target)));
      }
    }
    besideWriters(session, tablesOf(target, strays), statements);
    binder.forget();
  }

  /** Those on other tables, and the copies that an ALTER which was cut short has left. */
  private List<TriggerObject> strays(int id, Table target) {
    return objects.database().getAllSchemasNoMeta().stream()
        .flatMap(schema -> schema.getAllTriggers().stream())
        .filter(
            trigger ->
                TriggerKind.parse(String.valueOf(trigger.getName()))
                    .filter(named -> named.id() == id && TriggerKind.CAPTURE.contains(named.kind()))
                    .isPresent())
        .filter(
            trigger -> !target.equals(trigger.getTable()) || TriggerKind.isCopy(trigger.getName()))
        .toList();
  }

  private static List<Table> tablesOf(Table target, List<TriggerObject> triggers) {
    return Stream.concat(Stream.of(target), triggers.stream().map(TriggerObject::getTable))
        .distinct()
        .toList();
  }

  static String drop(TriggerObject trigger) {
    return "DROP TRIGGER " + trigger.getSQL(HasSQL.DEFAULT_SQL_FLAGS);
  }

  /** Adds or drops triggers of tables that the session has locked, and commits. */
  static void besideWriters(SessionLocal session, List<Table> tables, List<String> statements)
      throws SQLException {
    if (tables.isEmpty()) {
      new YieldingDdl(session).together(statements);
    } else {
      EngineInternals.besideWriters(
          tables.get(0),
          SqlWork.of(() -> besideWriters(session, tables.subList(1, tables.size()), statements)));
    }
  }

  private static String columns(Table table, IntFunction<String> name) {
    return Arrays.stream(table.getColumns())
        .map(column -> ", " + name.apply(column.getColumnId()) + " " + CopiedColumnTypes.of(column))
        .collect(joining());
  }
}
