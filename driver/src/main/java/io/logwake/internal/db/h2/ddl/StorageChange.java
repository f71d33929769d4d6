package io.logwake.internal.db.h2.ddl;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.SourceStorage;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.dialect.ColumnLineage;
import io.logwake.internal.db.h2.engine.DdlLockWait;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.log.LogWriter;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.plan.JoinBlock;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.util.HasSQL;
import org.h2.value.DataType;

/**
 * Changes what a source stores, between its table's writers, once all earlier images are sealed.
 */
public record StorageChange(
    ObjectLookup objects, CatalogBinder binder, OwnSessions sessions, Sealer sealer) {
  private static final int TRY_MS = 500;

  /** Unless it is {@code patient}, it returns false if writers are in the way. */
  public boolean run(SessionLocal caller, int id, SourceStorage wanted, boolean patient)
      throws SQLException {
    SqlWork<Boolean> attempt =
        () ->
            sessions.call(
                session -> {
                  Table table = binder.catalog().requireSource(id).table();
                  return table != null
                      && DdlLockWait.tryLock(session, table, patient ? TRY_MS : 0)
                      && sealer.paused(() -> change(id, table, wanted));
                });
    if (!patient) {
      return attempt.run();
    }
    DdlLockWait.until(
        caller, binder.catalog().requireSource(id).source().name().toString(), attempt);
    return true;
  }

  private boolean change(int id, Table table, SourceStorage wanted) throws SQLException {
    BoundSource bound = binder.catalog().requireSource(id);
    if (!bound.isSettledOn(table)) {
      return false;
    }
    long end = sealer.seal();
    StoredSource was = bound.source();
    StoredSource source =
        was.with(
            new SourceStorage(
                wanted.withheld(),
                wanted.operations(),
                wanted.users(),
                wanted.history(),
                was.storage().lingering()));
    // Format 1's logs have no column for the login.
    boolean rebuilds = wanted.users() && LogWriter.loginColumn(bound) < 0;
    if (rebuilds) {
      ColumnLineage same = new ColumnLineage(was, source, JoinBlock.upTo(bound.width()));
      sessions.call(session -> new LogRebuild(objects, binder, session).build(same, table, false));
    } else {
      sessions.run(session -> index(OwnSessions.sql(session), source, bound.log()));
    }
    binder.alterTables(
        session -> {
          SqlRunner sql = OwnSessions.sql(session);
          if (rebuilds) {
            new LogRebuild(objects, binder, session).putInPlace(id);
            objects.guardOwnTables();
          }
          new SourceCatalog(sql).setStorage(id, source.storage());
          scrub(sql, was, wanted.withheld());
          if (!wanted.withheld().containsAll(was.storage().withheld())) {
            sql.run("UPDATE logwake.source_log SET whole_from = ? WHERE source_id = ?", end, id);
          }
          return true;
        });
    if (rebuilds) {
      sessions.update("CALL logwake.renew_change_tables(?)", id);
    }
    return true;
  }

  /** What was stored for a passing reader must not last as long as another's records. */
  private static void scrub(SqlRunner sql, StoredSource was, Set<Integer> withheld)
      throws SQLException {
    String copies =
        withheld.stream()
            .filter(slot -> !was.storage().withheld().contains(slot))
            .map(slot -> "c%1$s = NULL, o%1$s = NULL".formatted(slot))
            .collect(joining(", "));
    long from =
        sql.number("SELECT whole_from FROM logwake.source_log WHERE source_id = ?", was.id())
            .orElse(0L);
    if (from > 0 && !copies.isEmpty()) {
      sql.run("UPDATE " + was.logTable() + " SET " + copies + " WHERE pos > ?", from);
    }
  }

  static void restartHistory(SqlRunner sql, int source, long position) throws SQLException {
    sql.run(
        "UPDATE logwake.source_log SET history_from = ?, history_since = ? WHERE source_id = ?",
        position,
        OffsetDateTime.now(ZoneOffset.UTC),
        source);
  }

  /** Gives a log the indexes by which a change table is searched, and no others. */
  static void index(SqlRunner sql, StoredSource source, Table log) throws SQLException {
    Set<String> wanted = new HashSet<>();
    if (source.storage().history()) {
      wanted.add("written");
      requireNonNullElse(source.key(), List.<Integer>of()).stream()
          .map(source::after)
          .filter(copy -> DataType.isIndexable(column(log, copy).getType()))
          .reduce((first, second) -> first + ", " + second)
          .ifPresent(wanted::add);
    }
    for (Index index : EngineInternals.indexes(log)) {
      if (!index.getIndexType().isScan()
          && !index.getIndexType().isPrimaryKey()
          && !wanted.remove(
              Arrays.stream(index.getColumns())
                  .map(column -> column.getName().toLowerCase(Locale.ROOT))
                  .collect(joining(", ")))) {
        sql.run("DROP INDEX " + index.getSQL(HasSQL.DEFAULT_SQL_FLAGS));
      }
    }
    for (String columns : wanted) {
      sql.run("CREATE INDEX ON " + ObjectLookup.of(log).sql() + "(" + columns + ")");
    }
  }

  private static Column column(Table log, String copy) {
    return log.getColumn(new ObjectLookup(log.getDatabase()).naming().fold(copy));
  }
}
