package io.logwake.internal.db.h2.log;

import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.Name;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.h2.engine.SessionLocal;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.util.HasSQL;
import org.h2.value.Value;
import org.h2.value.ValueVarchar;

/** Logs and counts the rows of sources' tables, at the very point up to which the log is sealed. */
public record SnapshotLogger(ObjectLookup objects, CatalogBinder binder, Sealer sealer) {
  private static final Value ORIGIN = ValueVarchar.get("snapshot");

  /** Logs the tables' rows as one transaction. All RESET records lead it. */
  public ChangeLog.Start log(List<Integer> ids, boolean reset, LogWriter.Audience audience)
      throws SQLException {
    List<BoundSource> sources = new ArrayList<>();
    List<Table> tables = new ArrayList<>();
    for (int id : ids) {
      sources.add(binder.catalog().requireSource(id));
      tables.add(sources.get(sources.size() - 1).intact());
    }
    return log(sources, tables, reset, audience);
  }

  /** Logs a RESET and a snapshot for all readers of a source that is being reconciled. */
  public void logForAll(BoundSource source, Table table) throws SQLException {
    log(List.of(source), List.of(table), true, LogWriter.Audience.ALL_READERS);
  }

  private ChangeLog.Start log(
      List<BoundSource> sources, List<Table> tables, boolean reset, LogWriter.Audience audience)
      throws SQLException {
    return sealer.seal(
        tables,
        (snapshot, log) -> {
          long position = log.end();
          List<LogWriter.Part> parts = new ArrayList<>();
          long total = 0;
          for (BoundSource source : sources) {
            long rows = RowAccess.all(snapshot, tables.get(parts.size())).count();
            long records = rows + (reset ? 1 : 0);
            parts.add(log.part(source, records));
            total += records;
            if (reset) {
              log.grow(source, rows - log.rowCount(source));
            }
          }
          long first = log.begin(total, WriteClock.now(), audience);
          if (reset) {
            parts.forEach(part -> part.append(null, null, ORIGIN));
          }
          for (int i = 0; i < parts.size(); i++) {
            LogWriter.Part part = parts.get(i);
            BoundSource source = sources.get(i);
            RowAccess.all(snapshot, tables.get(i))
                .forEach(row -> part.append(null, source.stored(row.getValueList()), ORIGIN));
            if (audience == LogWriter.Audience.ALL_READERS) {
              log.restartHistory(source);
            }
          }
          return new ChangeLog.Start(position, log.end() == position ? 0 : first);
        });
  }

  /** Whether a source has another number of rows than its captured changes explain. */
  public boolean isMiscounted(BoundSource source) throws SQLException {
    Table table = source.table();
    return table != null
        && source.isSettledOn(table)
        && !objects.database().isReadOnly()
        && sealer.seal(List.of(table), (snapshot, log) -> unexplained(snapshot, log, source, table))
            != 0;
  }

  /** Accepts a source's present number of rows as right. */
  public void recount(BoundSource source, Table table) throws SQLException {
    sealer.seal(
        List.of(table),
        (snapshot, log) -> {
          log.grow(source, unexplained(snapshot, log, source, table));
          return log.end();
        });
  }

  private static long unexplained(
      SessionLocal snapshot, LogWriter log, BoundSource source, Table table) {
    long expected = log.rowCount(source);
    return table.getRowCount(snapshot) == expected
        ? 0
        : RowAccess.all(snapshot, table).count() - expected;
  }

  /** Logs a DDL record with the columns that a source has now. */
  public void logColumns(int id, Table table) throws SQLException {
    BoundSource source = binder.catalog().requireSource(id);
    StringJoiner columns = new StringJoiner(",", "[", "]");
    for (Column column : table.getColumns()) {
      String type = column.getType().getSQL(HasSQL.DEFAULT_SQL_FLAGS);
      columns.add(
          "{\"name\":%s,\"type\":%s}".formatted(Name.json(column.getName()), Name.json(type)));
    }
    if (source.source().logged()) {
      sealer.seal(
          List.of(),
          (snapshot, log) -> {
            log.appendDdl(objects.get("shape_log"), id, columns.toString());
            return log.end();
          });
    }
  }
}
