package io.logwake.internal.db.h2.hook;

import io.logwake.internal.catalog.SourceStorage;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.DdlTracking;
import io.logwake.internal.db.h2.H2Backend;
import io.logwake.internal.db.h2.OpenDatabase;
import io.logwake.internal.db.h2.ddl.AllTablesFollower;
import io.logwake.internal.db.h2.ddl.LogRebuild;
import io.logwake.internal.db.h2.ddl.StorageChange;
import io.logwake.internal.db.h2.view.ViewQueryRunner;
import io.logwake.internal.read.ChangeTableStatements;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.view.ViewCreation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.h2.util.HasSQL;
import org.jspecify.annotations.Nullable;

/** The routines behind {@link DdlTracking}. */
public class DdlRoutines extends LogRoutines {
  protected DdlRoutines() {}

  /** Any user may, since it does only what the background thread would do next. */
  public static void reconcile(Connection connection) throws SQLException {
    open(connection).reconcile(session(connection));
  }

  public static void alterTable(
      Connection connection, String schema, String name, String statement, boolean copies)
      throws SQLException {
    admin(connection)
        .alteration()
        .run(session(connection), new Name(schema, name), statement, copies);
  }

  public static void repairSource(Connection connection, int source) throws SQLException {
    admin(connection).reconciler.repair(session(connection), source);
  }

  /** Returns whether the view had to be compiled again, which also brings it up to date. */
  public static boolean compileIfOutdated(Connection connection, int view) throws SQLException {
    OpenDatabase open = admin(connection);
    open.reconciler.run(session(connection));
    return open.recompiler.runNow(view);
  }

  /** For a session of Logwake's own, which reaches the driver's code through this. */
  public static void compileView(Connection connection, int id) throws SQLException {
    StoredView view = admin(connection).binder.catalog().requireView(id).view();
    new ViewCreation(H2Backend.onBehalf(connection, connection)).change(view, view.mode());
  }

  /** Likewise. */
  public static void renewChangeTables(Connection connection, int id) throws SQLException {
    StoredSource source = admin(connection).binder.catalog().requireSource(id).source();
    new ChangeTableStatements(H2Backend.onBehalf(connection, connection)).renew(source);
  }

  /** See {@link StorageChange}. */
  public static boolean setStorage(
      Connection connection,
      int source,
      Integer[] withheld,
      boolean operations,
      boolean users,
      boolean history,
      boolean patient)
      throws SQLException {
    OpenDatabase open = admin(connection);
    return new StorageChange(open.objects, open.binder, open.sessions, open.sealer)
        .run(
            session(connection),
            source,
            new SourceStorage(Set.of(withheld), operations, users, history, List.of()),
            patient);
  }

  /** The schema and the name of each of the tables that ALL TABLES stands for. */
  public static String[] allTables(Connection connection, @Nullable String schema)
      throws SQLException {
    OpenDatabase open = admin(connection);
    if (schema != null && open.objects.database().findSchema(schema) == null) {
      throw SqlState.UNKNOWN_SOURCE.error(
          "There is no schema %s; check its spelling and letter case", schema);
    }
    return new AllTablesFollower(open.objects, open.binder, open.sessions, open.sealer)
        .tables(schema).stream()
            .flatMap(table -> Stream.of(table.getSchema().getName(), table.getName()))
            .toArray(String[]::new);
  }

  public static boolean sweepLogs(Connection connection) throws SQLException {
    OpenDatabase open = admin(connection);
    return open.sealer.paused(
        () ->
            open.sessions.call(
                session -> new LogRebuild(open.objects, open.binder, session).sweep()));
  }

  public static String resolvedQuery(Connection connection, int id) throws SQLException {
    StoredView view = admin(connection).binder.catalog().requireView(id).view();
    return ViewQueryRunner.prepare(session(connection), view, view.query())
        .getPlanSQL(HasSQL.DEFAULT_SQL_FLAGS);
  }
}
