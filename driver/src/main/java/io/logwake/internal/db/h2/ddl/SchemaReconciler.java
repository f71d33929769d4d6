package io.logwake.internal.db.h2.ddl;

import io.logwake.internal.alert.BackgroundFailures;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.engine.DdlLockWait;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.SavedDefinitions;
import io.logwake.internal.db.h2.schema.SchemaLock;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.h2.engine.SessionLocal;
import org.h2.table.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Compares H2's catalog with Logwake's, and mends what differs, whoever has changed it. Readers,
 * Logwake's own DDL and the background thread all come here; writers need only the {@link
 * SourceFollower}.
 */
public final class SchemaReconciler {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long POLL = TimeUnit.MILLISECONDS.toNanos(1);

  private final ObjectLookup objects;
  private final CatalogBinder binder;
  private final OwnSessions sessions;
  private final Sealer sealer;
  private final SchemaLock schemaLock;
  private final DdlObservations seen;
  private final SourceFollower follower;
  private final CaptureInstaller installer;
  private final SavedDefinitions definitions;
  private final AllTablesFollower allTables;

  /** The last catalog in which nothing was left to do. */
  private volatile @Nullable BoundCatalog settled;

  /** After others' locks were in the way, nobody is kept waiting again until then. */
  private volatile long nextTry = System.nanoTime();

  public SchemaReconciler(
      ObjectLookup objects,
      CatalogBinder binder,
      OwnSessions sessions,
      Sealer sealer,
      SchemaLock schemaLock,
      DdlObservations seen,
      SourceFollower follower,
      CaptureInstaller installer,
      SavedDefinitions definitions) {
    this.objects = objects;
    this.binder = binder;
    this.sessions = sessions;
    this.sealer = sealer;
    this.schemaLock = schemaLock;
    this.seen = seen;
    this.follower = follower;
    this.installer = installer;
    this.definitions = definitions;
    this.allTables = new AllTablesFollower(objects, binder, sessions, sealer);
  }

  /** Does what others' locks allow within a moment. The caller may hold the schema lock. */
  public void run(@Nullable SessionLocal caller) throws SQLException {
    if (!isDue()) {
      return;
    }
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    while (!follower.patiently(this::follow) && System.nanoTime() - nextTry >= 0) {
      try {
        underSchemaLock(caller);
      } catch (SQLException | RuntimeException e) {
        // Most often, more DDL has taken the table away meanwhile.
        if (System.nanoTime() - deadline > 0) {
          throw e;
        }
      } finally {
        if (System.nanoTime() - deadline > 0) {
          nextTry = System.nanoTime() + RETRY_NANOS;
        }
      }
      LockSupport.parkNanos(POLL);
    }
  }

  /** The same, for a caller that must not fail because of some other source. */
  public void runOrLeave(@Nullable SessionLocal caller) {
    try {
      run(caller);
    } catch (SQLException | RuntimeException e) {
      LoggerFactory.getLogger(SchemaReconciler.class)
          .debug(
              "Following DDL is left to the background thread ({})",
              BackgroundFailures.describe(e));
    }
  }

  /** For the end of Logwake's own DDL, which has succeeded whatever becomes of this. */
  public void saveDefinitions() {
    try {
      if (objects.installed()) {
        follower.patiently(SqlWork.of(this::compareFilters));
        definitions.save();
      }
    } catch (SQLException | RuntimeException e) {
      LoggerFactory.getLogger(SchemaReconciler.class)
          .debug(
              "Saving definitions is left to the background thread ({})",
              BackgroundFailures.describe(e));
    }
  }

  /** Lets the next run wait for others' locks again, for a caller that needs its outcome. */
  public void renewPatience() {
    nextTry = System.nanoTime();
  }

  private boolean isDue() throws SQLException {
    return objects.installed()
        && !isSettled()
        && !objects.database().isReadOnly()
        && !objects.isRestoring();
  }

  private boolean isSettled() throws SQLException {
    return binder.catalog().equals(settled) && seen.drops.isEmpty() && !follower.owesSweep.get();
  }

  /** Does what waits for no lock, for a database that is closing. */
  public void runAtOnce() throws SQLException {
    if (isDue()) {
      follower.patiently(this::follow);
    }
  }

  /** Stores what is known of drops, which needs no recovery beforehand. */
  public void followDrops() throws SQLException {
    if (!seen.drops.isEmpty() && isDue()) {
      follower.patiently(SqlWork.of(follower::followDrops));
    }
  }

  /** Makes the next run drop the views that were stopped just before the database closed. */
  public void resumeSweep() throws SQLException {
    if (sessions.withSql(
        sql -> sql.holds("SELECT TRUE FROM logwake.view_def WHERE phase = 'STOPPING'"))) {
      follower.owesSweep.set(true);
    }
  }

  /**
   * For a source whose rows do not add up: gives its readers a RESET, and makes its views stale,
   * the next time that this runs.
   */
  public void distrust(int id) throws SQLException {
    seen.causes.putIfAbsent(id, ResetCause.MISCOUNTED);
    follower.patiently(SqlWork.of(() -> follower.distrust(binder.catalog().requireSource(id))));
  }

  /** The same at once, for the holder of the schema lock. */
  public void repair(SessionLocal caller, int id) throws SQLException {
    String name = binder.catalog().requireSource(id).source().name().toString();
    DdlLockWait.until(
        caller,
        name,
        () -> {
          follower.patiently(SqlWork.of(() -> follower.follow(id)));
          return attach(id, true);
        });
  }

  /** Returns whether nothing is left to do. */
  private boolean follow() throws SQLException {
    if (isSettled() || !binder.catalog().installed()) {
      return true;
    }
    follower.followAll();
    compareFilters();
    BoundCatalog catalog = binder.catalog();
    sessions.run(
        session -> {
          OwnRelations own = new OwnRelations(objects, OwnSessions.sql(session));
          for (BoundView view : catalog.views()) {
            own.followView(session, view);
          }
          for (BoundSource source : catalog.sources()) {
            own.followChangeTables(source);
          }
        });
    definitions.save();
    BoundCatalog now = binder.catalog();
    boolean done =
        !follower.owesSweep.get()
            && now.sources().stream().noneMatch(follower::isPending)
            && !allTables.isDue();
    settled = done && now.equals(catalog) ? catalog : null;
    return done;
  }

  private void compareFilters() throws SQLException {
    sessions.run(
        session -> new FilterDefinitions(objects, OwnSessions.sql(session), seen).compare());
  }

  private void underSchemaLock(@Nullable SessionLocal caller) throws SQLException {
    if (caller != null && schemaLock.isHeldBy(caller)) {
      mend();
      return;
    }
    sessions.run(
        session -> {
          if (schemaLock.tryLock(session)) {
            try {
              mend();
            } finally {
              schemaLock.unlock(session);
            }
          }
        });
  }

  private void mend() throws SQLException {
    if (follower.owesSweep.getAndSet(false)) {
      sessions.withSql(sql -> new UnusedObjectSweep(sql).run());
    }
    SourceFollower.forEach(
        binder.catalog(),
        source -> {
          if (follower.needsTriggers(source)
              && !seen.isBeingAltered(source.id())
              && !seen.isBeingRestored(source.id())) {
            attach(source.id(), false);
          }
        });
    allTables.run();
  }

  /**
   * Moves a source's triggers to its table, between the writers of both. The snapshot follows once
   * the tables are free, since their writers wait for it without a timeout.
   */
  private boolean attach(int id, boolean asked) throws SQLException {
    Table target = binder.catalog().requireSource(id).target();
    if (target == null) {
      return true;
    }
    return sessions.call(
        session ->
            installer.lockForMove(session, id, target)
                && sealer.paused(
                    () -> {
                      binder.forget();
                      BoundSource source = binder.catalog().requireSource(id);
                      if (!target.equals(source.target())
                          || seen.isBeingAltered(id)
                          || seen.isBeingRestored(id)
                          || seen.drops.containsKey(id)) {
                        return false;
                      }
                      if (!asked && !follower.needsTriggers(source)) {
                        return true;
                      }
                      follower.distrust(source);
                      installer.moveTriggers(session, id, target);
                      sessions.update(
                          "UPDATE logwake.source_def SET phase = 'ACTIVE' WHERE id = ? AND phase = 'DROPPED'",
                          id);
                      follower.restart(source, target, asked);
                      return true;
                    }));
  }
}
