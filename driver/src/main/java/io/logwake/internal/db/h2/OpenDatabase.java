package io.logwake.internal.db.h2;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.capture.CaptureSession;
import io.logwake.internal.db.h2.capture.CommitListener;
import io.logwake.internal.db.h2.capture.SealSignals;
import io.logwake.internal.db.h2.capture.WriterGate;
import io.logwake.internal.db.h2.capture.WriterRegistry;
import io.logwake.internal.db.h2.ddl.CaptureInstaller;
import io.logwake.internal.db.h2.ddl.DdlObservations;
import io.logwake.internal.db.h2.ddl.ExclusiveTableAccess;
import io.logwake.internal.db.h2.ddl.ObjectRemover;
import io.logwake.internal.db.h2.ddl.SchemaReconciler;
import io.logwake.internal.db.h2.ddl.SourceFollower;
import io.logwake.internal.db.h2.ddl.SourceReshape;
import io.logwake.internal.db.h2.ddl.TableAlteration;
import io.logwake.internal.db.h2.ddl.ViewReshape;
import io.logwake.internal.db.h2.engine.CommitHooks;
import io.logwake.internal.db.h2.engine.H2Member;
import io.logwake.internal.db.h2.engine.LongJobs;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.SessionMap;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.lifecycle.BackgroundReconciler;
import io.logwake.internal.db.h2.lifecycle.H2Worker;
import io.logwake.internal.db.h2.lifecycle.Housekeeper;
import io.logwake.internal.db.h2.lifecycle.RecoveryGate;
import io.logwake.internal.db.h2.lifecycle.StartupRecovery;
import io.logwake.internal.db.h2.log.FilterEvaluator;
import io.logwake.internal.db.h2.log.Purger;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.log.SnapshotLogger;
import io.logwake.internal.db.h2.log.UnclaimedSnapshots;
import io.logwake.internal.db.h2.log.WatchOwnerIds;
import io.logwake.internal.db.h2.rights.LogAccess;
import io.logwake.internal.db.h2.runtime.OnReadAnswer;
import io.logwake.internal.db.h2.schema.AlertTable;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.SavedDefinitions;
import io.logwake.internal.db.h2.schema.SchemaLock;
import io.logwake.internal.db.h2.storage.ConsistentStoreWrites;
import io.logwake.internal.db.h2.storage.DurableWriter;
import io.logwake.internal.db.h2.storage.LogEndFile;
import io.logwake.internal.db.h2.view.DeferredRefresher;
import io.logwake.internal.db.h2.view.MissedCommitRepair;
import io.logwake.internal.db.h2.view.OnReadRefresher;
import io.logwake.internal.db.h2.view.RewriteCheck;
import io.logwake.internal.db.h2.view.StaleViewRecomputer;
import io.logwake.internal.db.h2.view.ViewClock;
import io.logwake.internal.db.h2.view.ViewLocks;
import io.logwake.internal.db.h2.view.ViewMaintenance;
import io.logwake.internal.db.h2.view.ViewRecompiler;
import io.logwake.internal.db.h2.view.ViewRefresher;
import io.logwake.internal.db.h2.view.ViewSwap;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.h2.engine.Constants;
import org.h2.engine.Database;
import org.h2.engine.SessionLocal;

/**
 * Wires the parts that run in the JVM that owns a database. Only H2's entry points and {@link
 * H2Backend} know this class. Nothing here outlives the database or is needed to recover.
 */
public final class OpenDatabase {
  private static final int TRIES = 3;
  private static final Map<Database, OpenDatabase> OPEN = new ConcurrentHashMap<>();

  public final SchemaLock schemaLock = new SchemaLock();
  public final LongJobs jobs = new LongJobs();
  public final WriterGate gate = new WriterGate();
  public final FilterEvaluator filters = new FilterEvaluator();
  public final WriterRegistry writers = new WriterRegistry(this::newWriter);
  public final SessionMap<ViewMaintenance> maintenance = new SessionMap<>(this::newMaintenance);
  public final ObjectLookup objects;
  public final OwnSessions sessions;
  public final WatchOwnerIds tokens;
  public final CatalogBinder binder;
  public final AlertTable alerts;
  public final DurableWriter durability;
  public final LogEndFile logEndFile;
  public final LogAccess access;
  public final Sealer sealer;
  public final SnapshotLogger snapshots;
  public final UnclaimedSnapshots unclaimed = new UnclaimedSnapshots();
  public final StaleViewRecomputer staleViews;
  public final DeferredRefresher refresher;
  public final OnReadRefresher onRead;
  public final RewriteCheck rewrites;
  public final ViewClock viewClock;
  public final ObjectRemover remover;
  public final RecoveryGate recovery;
  public final DdlObservations observations;
  public final SourceFollower follower;
  public final SchemaReconciler reconciler;
  public final ViewRecompiler recompiler;
  private final WriteClock clock = new WriteClock();
  private final SealSignals signals = new SealSignals();
  private final ViewLocks viewLocks;
  private final MissedCommitRepair repair;
  private final H2Worker worker;

  private OpenDatabase(Database database) {
    ConsistentStoreWrites.install(database);
    objects = new ObjectLookup(database);
    sessions = new OwnSessions(database);
    tokens = new WatchOwnerIds(database);
    binder = new CatalogBinder(objects, sessions, clock);
    alerts = new AlertTable(objects, sessions);
    durability = new DurableWriter(objects);
    logEndFile = new LogEndFile(database);
    access = new LogAccess(objects, binder, sessions);
    sealer = new Sealer(objects, binder, sessions, writers, clock, signals, durability, logEndFile);
    snapshots = new SnapshotLogger(objects, binder, sealer);

    viewLocks = new ViewLocks(objects);
    ViewRefresher single = new ViewRefresher(objects, binder, sessions, alerts, maintenance);
    staleViews = new StaleViewRecomputer(objects, binder, sessions, writers, maintenance, single);
    refresher = new DeferredRefresher(binder, sessions, sealer, single, staleViews);
    viewClock = new ViewClock(objects, binder, sessions, single);
    rewrites = new RewriteCheck(objects, binder, writers);
    onRead = new OnReadRefresher(objects, binder, sealer, writers, refresher);
    repair = new MissedCommitRepair(objects, binder, sessions, alerts, maintenance, staleViews);
    remover = new ObjectRemover(objects, binder, sessions, sealer, writers, viewLocks);

    SavedDefinitions definitions = new SavedDefinitions(objects, sessions);
    observations = new DdlObservations(objects);
    SourceReshape reshape = new SourceReshape(objects, binder, sessions, sealer, snapshots);
    follower =
        new SourceFollower(
            objects, binder, sessions, sealer, writers, observations, reshape, alerts);
    reconciler =
        new SchemaReconciler(
            objects,
            binder,
            sessions,
            sealer,
            schemaLock,
            observations,
            follower,
            installer(),
            definitions);
    recompiler = new ViewRecompiler(objects, binder, sessions, schemaLock, single);
    StartupRecovery startup =
        new StartupRecovery(
            objects,
            binder,
            sessions,
            sealer,
            snapshots,
            reconciler,
            staleViews,
            refresher,
            alerts,
            durability,
            logEndFile);
    recovery = new RecoveryGate(objects, sessions, this::migrate, definitions, startup);
    Housekeeper housekeeper =
        new Housekeeper(objects, binder, sessions, schemaLock, alerts, this::newPurger, repair);
    BackgroundReconciler reconciling =
        new BackgroundReconciler(objects, binder, reconciler, recompiler);
    worker =
        new H2Worker(
            objects,
            signals,
            recovery,
            durability,
            sealer,
            reconciling,
            housekeeper,
            refresher,
            onRead,
            viewClock,
            alerts);
  }

  /**
   * Also starts its background thread. The first call refuses an H2 that Logwake cannot work with.
   */
  public static OpenDatabase of(Database database) throws SQLException {
    OpenDatabase open = OPEN.get(database);
    if (open == null) {
      H2Member.requireAll();
      OPEN.keySet().removeIf(known -> known.getStore().getMvStore().isClosed());
      open = OPEN.computeIfAbsent(database, OpenDatabase::new);
    }
    open.worker.start();
    return open;
  }

  /** Called while the database closes and is still usable. */
  public static void closing(Database database) {
    // The worker's last round may fire triggers, which must not take this for a new start.
    OpenDatabase open = OPEN.get(database);
    if (open != null) {
      try {
        open.worker.finish();
      } finally {
        open.durability.release();
        OPEN.remove(database);
      }
    }
  }

  /** Without locks, DDL would not wait for writers, and no commit would be seen. */
  public void requireLocks() throws SQLException {
    if (objects.database().getLockMode() == Constants.LOCK_MODE_OFF) {
      throw SqlState.UNSUPPORTED.error(
          "LOCK_MODE=0 turns off the locks that Logwake needs to capture changes; take it out of the URL, and run SET LOCK_MODE 3");
    }
  }

  public CaptureInstaller installer() {
    return new CaptureInstaller(objects, binder, sessions, sealer);
  }

  /**
   * Follows DDL for a session, and returns whether a view was compiled again. That waits for the
   * schema lock and for the view's writers, so a session that may be either leaves it to others.
   */
  public boolean reconcile(SessionLocal caller) throws SQLException {
    recovery.await();
    if (OwnSessions.isOwn(caller) || objects.isRestoring()) {
      return false;
    }
    reconciler.runOrLeave(caller);
    return !caller.hasPendingTransaction()
        && !schemaLock.isHeldBy(caller)
        && recompiler.runDue(true);
  }

  /** Runs work that needs sources as they are, and again if more DDL overtakes it. */
  public void despiteDdl(SessionLocal caller, SqlWork.Action work) throws SQLException {
    for (int left = TRIES; ; left--) {
      try {
        work.run();
        return;
      } catch (SQLException e) {
        if (left == 0
            || !SqlState.SERIALIZATION.matches(e)
            || caller.hasPendingTransaction()
            || !caller.getTransaction().allowNonRepeatableRead()) {
          throw e;
        }
        reconciler.runOrLeave(caller);
      }
    }
  }

  /** See {@link OnReadRefresher#prepare}. */
  public OnReadAnswer prepareRead(
      SessionLocal reader, Set<String> names, boolean inTransaction, boolean refreshes)
      throws SQLException {
    recovery.await();
    return jobs.run(reader, () -> onRead.prepare(reader, names, inTransaction, refreshes));
  }

  public TableAlteration alteration() {
    ExclusiveTableAccess exclusive =
        new ExclusiveTableAccess(binder, sessions, sealer, writers, gate, viewLocks);
    return new TableAlteration(objects, binder, sessions, exclusive, follower);
  }

  public void replaceView(int old, int successor) throws SQLException {
    new ViewReshape(objects, binder, sessions, viewLocks, follower).run(old, successor);
    new ViewSwap(binder, sessions, maintenance).run(old, successor);
  }

  private CaptureSession newWriter(SessionLocal session) {
    CommitListener listener =
        new CommitListener(
            session,
            objects,
            durability,
            () -> maintenance.of(session).run(false),
            this::repairViews);
    CommitHooks.install(session, listener);
    return new CaptureSession(session, listener, objects, binder, clock, signals);
  }

  private ViewMaintenance newMaintenance(SessionLocal session) {
    return new ViewMaintenance(writers.of(session), objects, binder, viewLocks, sealer, sessions);
  }

  private Purger newPurger(SqlRunner sql) {
    return new Purger(sql, sealer, access, tokens);
  }

  /** Sealing is what finds a commit that views have missed. */
  private void repairViews() throws SQLException {
    sealer.seal();
    repair.run();
  }

  /** A writer without Logwake's driver need not wait for an administrator to connect. */
  private void migrate(SessionLocal own) throws SQLException {
    new H2Installation(OwnSessions.sql(own), objects.naming()).migrateIfOlder();
  }
}
