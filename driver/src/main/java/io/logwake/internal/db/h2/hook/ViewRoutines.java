package io.logwake.internal.db.h2.hook;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.OpenDatabase;
import io.logwake.internal.db.h2.capture.CaptureSession;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.TriggerKind;
import io.logwake.internal.db.h2.schema.UnloadedTables;
import io.logwake.internal.db.h2.view.ComputedReads;
import io.logwake.internal.db.h2.view.DeferredRefresher;
import io.logwake.internal.db.h2.view.DeferredViewInput;
import io.logwake.internal.db.h2.view.OnReadRefresher;
import io.logwake.internal.db.h2.view.ParserSettings;
import io.logwake.internal.db.h2.view.RewriteCheck;
import io.logwake.internal.db.h2.view.ViewClock;
import io.logwake.internal.db.h2.view.ViewComparison;
import io.logwake.internal.db.h2.view.ViewPreloadCheck;
import io.logwake.internal.db.h2.view.ViewQueryRunner;
import io.logwake.internal.db.h2.view.ViewReadDetector;
import io.logwake.internal.sql.Name;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.h2.command.query.Query;
import org.h2.engine.SessionLocal;
import org.h2.engine.User;
import org.h2.table.Table;
import org.h2.tools.SimpleResultSet;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/** The routines for views. */
public class ViewRoutines extends ScalarRoutines {
  protected ViewRoutines() {}

  /** Runs the maintenance that the session has put off. */
  public static void upkeep(Connection connection) throws SQLException {
    OpenDatabase open = open(connection);
    CaptureSession writer = open.writers.of(session(connection));
    // The flag stays up while the transaction lasts, since a rollback to a savepoint undoes
    // maintenance.
    if (!writer.hasViewInput()) {
      writer.session.setVariable(open.objects.due, ValueNull.INSTANCE);
    }
    open.maintenance.of(writer.session).run(false);
  }

  /** Runs it if a statement with these names may read a view or commit, and returns whether so. */
  public static boolean upkeepFor(Connection connection, String[] names) throws SQLException {
    OpenDatabase open = open(connection);
    SessionLocal session = session(connection);
    boolean reaches =
        ViewReadDetector.reachView(session, open.objects, open.binder.catalog(), List.of(names));
    if (reaches) {
      open.maintenance.of(session).run(true);
    }
    return reaches;
  }

  /**
   * See {@link OnReadRefresher#names}. Each statement's sender asks, so nothing here may fail it.
   */
  public static String[] onReadNames(Connection connection) {
    try {
      OpenDatabase open = open(connection);
      return open.objects.isRestoring()
          ? new String[0]
          : open.onRead.names().toArray(String[]::new);
    } catch (SQLException unusableCatalog) {
      return new String[0];
    }
  }

  /** See {@link OnReadRefresher#prepare}. */
  public static long prepareRead(
      Connection connection, String[] names, boolean inTransaction, boolean refreshes)
      throws SQLException {
    return open(connection)
        .prepareRead(session(connection), Set.of(names), inTransaction, refreshes)
        .number();
  }

  /** Refreshes the views of these names that are REFRESH ON READ, for a reader of their records. */
  public static void takeIn(Connection connection, String[] names) throws SQLException {
    OpenDatabase open = open(connection);
    Set<String> keys = Set.of(names);
    open.onRead.takeIn(
        session(connection),
        open.binder.catalog().views().stream()
            .map(BoundView::table)
            .filter(table -> keys.contains(open.objects.naming().key(table.getName())))
            .collect(toSet()));
  }

  public static @Nullable String computed(
      Connection connection, @Nullable String schema, String name) throws SQLException {
    OpenDatabase open = open(connection);
    return new ComputedReads(session(connection), open.objects, open.binder.catalog())
        .item(new Name(schema, name))
        .orElse(null);
  }

  public static void releaseComputed(Connection connection) {
    ComputedReads.release(session(connection));
  }

  public static String timeZone(Connection connection) {
    return session(connection).currentTimeZone().getId();
  }

  /** Gives the session other {@link ParserSettings}, unless they are null, and returns its own. */
  public static String[] swapParserSettings(Connection connection, String @Nullable [] settings) {
    SessionLocal session = session(connection);
    ParserSettings own = ParserSettings.of(session);
    if (settings != null && settings.length > 0 && !own.values().equals(List.of(settings))) {
      // As after a SET, the session must not use what it has prepared before.
      session.getUser().checkAdmin();
      session.getDatabase().getNextModificationMetaId();
      new ParserSettings(List.of(settings)).applyTo(session);
    }
    return own.values().toArray(String[]::new);
  }

  /** Why some view cannot be kept under the database's present settings, or null. */
  public static @Nullable String settingsObjection(Connection connection) throws SQLException {
    return open(connection).staleViews.objection().orElse(null);
  }

  /** Lets H2 judge a new view's query, then waits out the writers that do not know the view. */
  public static void admitView(Connection connection, int id) throws SQLException {
    OpenDatabase open = admin(connection);
    open.requireLocks();
    new ViewPreloadCheck(open.objects, open.binder, open.sessions, open.writers)
        .admit(session(connection), id);
    open.jobs.run(session(connection), open.sealer::seal);
  }

  public static void loadView(Connection connection, int id) throws SQLException {
    OpenDatabase open = admin(connection);
    SessionLocal session = session(connection);
    open.jobs.run(session, SqlWork.of(() -> open.maintenance.of(session).load(id)));
  }

  public static void refreshView(Connection connection, int id, boolean whole) throws SQLException {
    OpenDatabase open = admin(connection);
    open.despiteDdl(
        session(connection),
        () -> open.jobs.run(session(connection), SqlWork.of(() -> open.refresher.run(id, whole))));
  }

  /** See {@link DeferredRefresher#runChain}. */
  public static void refreshChain(Connection connection, int id, boolean itself)
      throws SQLException {
    OpenDatabase open = admin(connection);
    open.despiteDdl(
        session(connection),
        () ->
            open.jobs.run(
                session(connection), SqlWork.of(() -> open.refresher.runChain(id, itself))));
  }

  /** See {@link ViewClock#keptAt}. */
  public static OffsetDateTime keptAt(Connection connection, int id, OffsetDateTime lastRun)
      throws SQLException {
    return open(connection).viewClock.keptAt(id, lastRun.toInstant()).atOffset(ZoneOffset.UTC);
  }

  public static void replaceView(Connection connection, int old, int successor)
      throws SQLException {
    admin(connection).replaceView(old, successor);
  }

  /** The schema and the name of each of the user's relations that a view's query reads. */
  public static String[] viewReads(Connection connection, int id) throws SQLException {
    OpenDatabase open = admin(connection);
    open.binder.forget();
    StoredView view = open.binder.catalog().requireView(id).view();
    return DeferredViewInput.tables(
            (Query) ViewQueryRunner.prepare(session(connection), view, view.query()))
        .filter(
            table ->
                table.equals(table.getSchema().findTableOrView(null, table.getName()))
                    && table.getId() > 0
                    && !table.getSchema().equals(open.objects.schema()))
        .flatMap(table -> Stream.of(table.getSchema().getName(), table.getName()))
        .toArray(String[]::new);
  }

  public static ResultSet compareView(Connection connection, int id) throws SQLException {
    return compareView(connection, id, null, null, null);
  }

  /** See {@link ViewComparison.Leeway}. H2 passes nulls while it only wants the columns. */
  public static ResultSet compareView(
      Connection connection,
      int id,
      Integer @Nullable [] ignored,
      String @Nullable [] probes,
      @Nullable Long millis)
      throws SQLException {
    OpenDatabase open = admin(connection);
    SimpleResultSet result = new SimpleResultSet();
    result.addColumn(open.objects.naming().fold("missing"), Types.BIGINT, 64, 0);
    result.addColumn(open.objects.naming().fold("extra"), Types.BIGINT, 64, 0);
    if (!wantsColumnsOnly(connection)) {
      if (!open.objects.database().isReadOnly()) {
        open.staleViews.recomputeThrough(open.binder.catalog().requireView(id));
      }
      ViewComparison.Leeway leeway =
          ignored == null || probes == null || millis == null
              ? ViewComparison.Leeway.NONE
              : new ViewComparison.Leeway(
                  List.of(ignored), List.of(probes), Duration.ofMillis(millis));
      SessionLocal caller = session(connection);
      open.jobs
          .run(
              caller,
              () ->
                  ViewComparison.run(
                      open.objects, open.binder.catalog(), open.sessions, caller, id, leeway))
          .ifPresent(counts -> result.addRow(counts.toArray()));
    }
    return result;
  }

  /** The SQL name of the table that users read, or null if it is gone. */
  public static @Nullable String viewTable(Connection connection, int id) throws SQLException {
    Table table = open(connection).objects.tableOf(TriggerKind.GUARD, id);
    return table == null ? null : ObjectLookup.of(table).sql();
  }

  /** The error of a view whose table, by this id, is one of the {@link UnloadedTables}, or null. */
  public static @Nullable String viewUnloaded(Connection connection, int id) throws SQLException {
    return open(connection).objects.unloaded().has(TriggerKind.GUARD, id)
        ? "The view's table" + UnloadedTables.REASON
        : null;
  }

  /** The schema and the name of each ordinary view that reads the relation. */
  public static String[] readerOf(Connection connection, String schema, String name)
      throws SQLException {
    return Stream.ofNullable(open(connection).objects.table(new Name(schema, name)))
        .flatMap(table -> table.getDependentViews().stream())
        .flatMap(view -> Stream.of(view.getSchema().getName(), view.getName()))
        .toArray(String[]::new);
  }

  public static boolean dropStorage(Connection connection, int view) throws SQLException {
    return admin(connection).remover.dropStorage(view);
  }

  static SessionLocal session(Connection connection) {
    return LogwakeTrigger.session(connection);
  }

  static OpenDatabase open(Connection connection) throws SQLException {
    return OpenDatabase.of(session(connection).getDatabase());
  }

  static User user(Connection connection) {
    return session(connection).getUser();
  }

  static OpenDatabase admin(Connection connection) throws SQLException {
    user(connection).checkAdmin();
    return open(connection);
  }

  /** H2 calls a table function once while it parses, just to learn the columns. */
  static boolean wantsColumnsOnly(Connection connection) throws SQLException {
    return org.h2.engine.Constants.CONN_URL_COLUMNLIST.equals(connection.getMetaData().getURL());
  }

  /** See {@link RewriteCheck#state}. */
  public static String rewriteState(
      Connection connection,
      int view,
      @Nullable String[] names,
      boolean sessionFree,
      boolean inTransaction)
      throws SQLException {
    OpenDatabase open = open(connection);
    open.recovery.await();
    return open.rewrites.state(
        session(connection), view, Arrays.asList(names), sessionFree, inTransaction);
  }

  public static boolean answered(Connection connection, int view, String stamp)
      throws SQLException {
    return open(connection).rewrites.answered(session(connection), view, stamp);
  }

  public static long answers(Connection connection, int view) throws SQLException {
    return open(connection).rewrites.answers(view);
  }
}
