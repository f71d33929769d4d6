package io.logwake.internal.db.h2.hook;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.h2.OpenDatabase;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.LongJobs;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.log.LogRangeNetting;
import io.logwake.internal.db.h2.log.LogWriter;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.view.ViewReadDetector;
import io.logwake.internal.sql.NamingRules;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.h2.engine.IsolationLevel;
import org.h2.engine.SessionLocal;
import org.h2.schema.Schema;
import org.h2.table.Table;
import org.h2.tools.SimpleResultSet;
import org.h2.value.Value;

/** The routines for capture and the log. Any H2 user can call a routine, so each checks rights. */
public class LogRoutines extends StatusRoutines {
  private static final List<String> READ_WITH_THE_LOG =
      List.of(
          "log_end",
          "source_log",
          "shape_log",
          "holder",
          "subscription",
          "source_def",
          "source_column");

  protected LogRoutines() {}

  public static void lockSchema(Connection connection) throws SQLException {
    open(connection).objects.unloaded().requireCatalog();
    admin(connection).schemaLock.lock(session(connection));
  }

  /**
   * Ends a statement of Logwake's DDL, and writes it to the file. With {@code uninstall}, first
   * removes all of Logwake, this routine included.
   */
  public static void unlockSchema(Connection connection, boolean uninstall) throws SQLException {
    OpenDatabase open = admin(connection);
    try {
      if (!uninstall && open.schemaLock.isHeldBy(session(connection))) {
        open.objects.guardOwnTables();
        open.reconciler.saveDefinitions();
      }
      if (uninstall) {
        open.schemaLock.lock(session(connection));
        open.remover.uninstall();
        open.logEndFile.delete();
      }
    } finally {
      open.jobs.end(session(connection));
      open.binder.forget();
      open.schemaLock.unlock(session(connection));
      forgetQueries(session(connection));
    }
    open.durability.writeFor(session(connection));
  }

  /** H2 looks through a session's cached queries at each write, and those are Logwake's by now. */
  private static void forgetQueries(SessionLocal session) {
    Schema current = session.getDatabase().findSchema(session.getCurrentSchemaName());
    if (current != null) {
      session.setCurrentSchema(current);
    }
  }

  /** Until {@link #unlockSchema}. */
  public static void noteProgress(Connection connection, String job, String name, String stage)
      throws SQLException {
    admin(connection).jobs.note(session(connection), job, name, stage);
  }

  public static ResultSet progressRows(Connection connection) throws SQLException {
    NamingRules naming = new ObjectLookup(session(connection).getDatabase()).naming();
    SimpleResultSet rows = new SimpleResultSet();
    for (String column : List.of("job", "name", "stage")) {
      rows.addColumn(naming.fold(column), Types.VARCHAR, 0, 0);
    }
    rows.addColumn(naming.fold("row_count"), Types.BIGINT, 64, 0);
    rows.addColumn(naming.fold("seconds"), Types.NUMERIC, 18, 3);
    if (!wantsColumnsOnly(connection)) {
      for (LongJobs.Progress each : open(connection).jobs.progress()) {
        rows.addRow(each.job(), each.name(), each.stage(), each.rows().get(), each.seconds());
      }
    }
    return rows;
  }

  public static void attach(Connection connection, int source) throws SQLException {
    open(connection).requireLocks();
    admin(connection).installer().attach(session(connection), source);
  }

  public static boolean detach(Connection connection, int source) throws SQLException {
    return admin(connection).remover.detach(source);
  }

  public static long seal(Connection connection) throws SQLException {
    OpenDatabase open = open(connection);
    open.recovery.await();
    open.durability.follow(session(connection));
    if (!OwnSessions.isOwn(session(connection))) {
      open.reconciler.runOrLeave(session(connection));
    }
    return endForReader(open, session(connection), open.sealer::seal);
  }

  private static long endForReader(OpenDatabase open, SessionLocal reader, SqlWork<Long> sealing)
      throws SQLException {
    long end =
        open.jobs.run(
            reader,
            () -> {
              long sealed = sealing.run();
              open.unclaimed.await(reader);
              return sealed;
            });
    renewSnapshots(open, reader);
    return end;
  }

  /** Seals for a statement with these names, once the views whose logs it reads are not stale. */
  public static long sealFor(Connection connection, String[] names) throws SQLException {
    OpenDatabase open = open(connection);
    SessionLocal session = session(connection);
    open.recovery.await();
    open.reconciler.runOrLeave(session);

    for (BoundSource source : open.binder.catalog().sources()) {
      if (open.staleViews.lacksRecords(source)
          && ViewReadDetector.reachLog(session, open.objects, source, List.of(names))) {
        mendView(open, session, source);
      }
      Table table = source.table();
      if (table != null
          && open.onRead.keeps(table)
          && ViewReadDetector.reachLog(session, open.objects, source, List.of(names))) {
        open.onRead.takeIn(session, Set.of(table));
      }
    }
    return seal(connection);
  }

  /**
   * See {@link ChangeLog#catchUp}. The background thread may have recomputed a view a moment ago.
   */
  public static long catchUp(Connection connection, Integer[] sources) throws SQLException {
    OpenDatabase open = open(connection);
    boolean anyView = false;
    for (int id : sources) {
      BoundSource source = open.binder.catalog().source(id);
      if (source != null && open.binder.catalog().isView(source)) {
        mendView(open, session(connection), source);
        anyView = true;
      }
    }
    return anyView ? seal(connection) : 0;
  }

  private static void mendView(OpenDatabase open, SessionLocal reader, BoundSource view)
      throws SQLException {
    if (open.staleViews.lacksRecords(view)) {
      open.reconcile(reader);
      open.staleViews.beforeRecords(reader, open.binder.catalog().requireSource(view.id()));
    }
  }

  /**
   * At REPEATABLE READ, H2 takes each table's snapshot when a statement first names it. A read
   * could then meet a newer end than the records it sees, and pass over the others for good.
   */
  private static void renewSnapshots(OpenDatabase open, SessionLocal session) throws SQLException {
    if (session.getIsolationLevel() == IsolationLevel.REPEATABLE_READ) {
      for (String table : READ_WITH_THE_LOG) {
        EngineInternals.forgetSnapshot(session, open.objects.get(table));
      }
      for (BoundSource source : open.binder.catalog().sources()) {
        EngineInternals.forgetSnapshot(session, source.log());
      }
    }
  }

  /** Recovers a database that was not closed, starts the background work, and admits a reader. */
  public static void start(Connection connection) throws SQLException {
    open(connection).objects.unloaded().requireCatalog();
    open(connection).recovery.await();
    open(connection).durability.follow(session(connection));
    open(connection).access.admit(user(connection));
    open(connection).viewClock.tickOnce();
  }

  public static void secure(Connection connection) throws SQLException {
    open(connection).durability.secure();
  }

  public static long await(Connection connection, long position, int millis) throws SQLException {
    OpenDatabase open = open(connection);
    return endForReader(open, session(connection), () -> open.sealer.await(position, millis));
  }

  public static Long[] snapshot(Connection connection, Integer[] sources, boolean reset)
      throws SQLException {
    OpenDatabase open = admin(connection);
    SqlWork<ChangeLog.Start> logging =
        () -> {
          ChangeLog.Start logged =
              open.snapshots.log(List.of(sources), reset, LogWriter.Audience.ONE_HOLDER);
          if (logged.snapshot() != 0) {
            open.unclaimed.add(session(connection));
          }
          return logged;
        };
    ChangeLog.Start start = open.jobs.run(session(connection), () -> open.sealer.paused(logging));
    return new Long[] {start.position(), start.snapshot()};
  }

  /** With {@code local}, tags the open transaction's later writes; otherwise ends such a tag. */
  public static void setLocalOrigin(Connection connection, Value origin, boolean local)
      throws SQLException {
    open(connection).writers.of(session(connection)).tag(local ? origin : null);
  }

  public static String sessionToken(Connection connection) throws SQLException {
    return open(connection).tokens.of(session(connection));
  }

  /** A watch's position, negated if it has overflowed. */
  public static long watchPosition(Connection connection, int watch) throws SQLException {
    return ownWatch(connection, watch)
        .map(w -> w.overflowed() ? -w.position() : w.position())
        .orElse(0L);
  }

  private static Optional<StoredHolder> ownWatch(Connection connection, int id)
      throws SQLException {
    String token = sessionToken(connection);
    return open(connection)
        .sessions
        .withSql(sql -> new HolderCatalog(sql).find(id))
        .filter(
            holder ->
                holder.kind() == StoredHolder.Kind.WATCH && holder.name().name().equals(token));
  }

  /** Moves a watch, if it is the calling connection's. */
  public static void moveWatch(Connection connection, int watch, long position, boolean revive)
      throws SQLException {
    OpenDatabase open = open(connection);
    // Reviving moves the watch to records that the purger may already have decided to remove.
    if (revive) {
      open.schemaLock.lock(session(connection));
    }
    try {
      long target = revive ? open.sealer.seal() : position;
      open.sessions.update(
          "UPDATE logwake.holder SET acknowledged = GREATEST(acknowledged, ?), overflowed = overflowed AND ? WHERE id = ? AND kind = 'WATCH' AND name = ?",
          target,
          !revive,
          watch,
          sessionToken(connection));
    } finally {
      if (revive) {
        open.schemaLock.unlock(session(connection));
      }
    }
  }

  public static ResultSet net(
      Connection connection, int holder, int source, long after, long through) throws SQLException {
    OpenDatabase open = open(connection);
    LogRangeNetting.Range range =
        wantsColumnsOnly(connection)
            ? null
            : new LogRangeNetting.Range(holder, source, after, through);
    return LogRangeNetting.of(
        open.objects.naming(), open.binder.catalog(), open.sessions, session(connection), range);
  }
}
