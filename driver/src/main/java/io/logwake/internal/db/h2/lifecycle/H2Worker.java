package io.logwake.internal.db.h2.lifecycle;

import io.logwake.internal.alert.BackgroundFailures;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.h2.capture.SealSignals;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.AlertTable;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.storage.DiskSpaceMonitor;
import io.logwake.internal.db.h2.storage.DurableWriter;
import io.logwake.internal.db.h2.view.DeferredRefresher;
import io.logwake.internal.db.h2.view.OnReadRefresher;
import io.logwake.internal.db.h2.view.ViewClock;
import io.logwake.internal.retry.BackOff;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.h2.engine.Database;
import org.h2.message.DbException;
import org.slf4j.LoggerFactory;

/**
 * The background thread of one database. It seals, purges, tidies and runs scheduled refreshes, and
 * ends with the database's last connection. While nothing changes it only compares counters.
 */
public final class H2Worker {
  private static final long SEAL_EVERY_MS = 200;
  private static final long TIDY_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long FINISH_WAIT_SECONDS = 30;

  private final ObjectLookup objects;
  private final SealSignals signals;
  private final RecoveryGate recovery;
  private final DurableWriter durability;
  private final Sealer sealer;
  private final BackgroundReconciler reconciling;
  private final Housekeeper housekeeper;
  private final DeferredRefresher refresher;
  private final OnReadRefresher onRead;
  private final ViewClock clock;
  private final AlertTable alerts;
  private final Database database;
  private final BackgroundFailures failures;
  private final DiskSpaceMonitor disk;
  private final AtomicBoolean running = new AtomicBoolean();
  private final ReentrantLock working = new ReentrantLock(true);

  private volatile boolean finished;

  private long nextRefreshMs = Long.MAX_VALUE;

  public H2Worker(
      ObjectLookup objects,
      SealSignals signals,
      RecoveryGate recovery,
      DurableWriter durability,
      Sealer sealer,
      BackgroundReconciler reconciling,
      Housekeeper housekeeper,
      DeferredRefresher refresher,
      OnReadRefresher onRead,
      ViewClock clock,
      AlertTable alerts) {
    this.objects = objects;
    this.signals = signals;
    this.recovery = recovery;
    this.durability = durability;
    this.sealer = sealer;
    this.reconciling = reconciling;
    this.housekeeper = housekeeper;
    this.refresher = refresher;
    this.onRead = onRead;
    this.clock = clock;
    this.alerts = alerts;
    this.database = objects.database();
    this.failures = new BackgroundFailures(alerts, "background thread");
    this.disk = new DiskSpaceMonitor(database, durability, alerts);
  }

  public void start() {
    if (!running.get() && !database.isReadOnly() && running.compareAndSet(false, true)) {
      startThread(database, this::run);
    }
  }

  /**
   * Starts it once a database that is being opened has a connection. One that only reads fires no
   * trigger, yet must see what a crash has left unsealed, and scheduled refreshes.
   */
  public static void startWhenOpen(Database database, SqlWork.Action start) {
    startThread(database, () -> awaitConnection(database, start));
  }

  private static void startThread(Database database, Runnable work) {
    Thread thread = new Thread(null, work, "logwake-" + database.getShortName(), 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  private static void awaitConnection(Database database, SqlWork.Action start) {
    while (!isClosed(database)) {
      if (!database.isStarting() && database.getSessionCount() > 0) {
        try {
          start.run();
        } catch (SQLException | RuntimeException closed) {
          LoggerFactory.getLogger(H2Worker.class)
              .debug("Background work was not started ({})", BackgroundFailures.describe(closed));
        }
        return;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }
  }

  /** Stops work before the database closes, and seals what is left for read-only users. */
  public void finish() {
    finished = true;
    signals.callWorker();
    try {
      if (awaitRound()) {
        try {
          if (database.isPersistent()) {
            // Sealing before recovery would move the log's end past the positions that were lost.
            if (recovery.hasStarted()) {
              seal();
            }
            if (!recovery.awaitsMigration()) {
              reconciling.beforeClose(recovery.hasStarted());
            }
            recovery.close();
          }
        } finally {
          working.unlock();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (SQLException | RuntimeException e) {
      LoggerFactory.getLogger(H2Worker.class)
          .info(
              "Sealing failed with {}, and is left to the next start",
              BackgroundFailures.describe(e));
    }
  }

  /**
   * Takes {@link #working}. H2 closes under the database's monitor, which the round's DDL needs.
   */
  private boolean awaitRound() throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(FINISH_WAIT_SECONDS);
    synchronized (database) {
      while (!working.tryLock()) {
        if (System.nanoTime() - deadline > 0) {
          return false;
        }
        database.wait(1);
      }
    }
    return true;
  }

  private void run() {
    try {
      long pause = SEAL_EVERY_MS;
      int failedRounds = 0;
      long tidyAt = System.nanoTime() + TIDY_EVERY_NANOS;
      while (rest(pause) && isNeeded()) {
        boolean tidy = System.nanoTime() - tidyAt > 0;
        failedRounds = work(tidy) ? 0 : failedRounds + 1;
        pause =
            failedRounds == 0
                ? Math.min(SEAL_EVERY_MS, nextRefreshMs)
                : BackOff.BACKGROUND.pause(failedRounds - 1);
        tidyAt = tidy ? System.nanoTime() + TIDY_EVERY_NANOS : tidyAt;
      }
      // The database may stay open, and its next connection may only read.
      if (objects.schema() != null) {
        work(false);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      durability.release();
      running.set(false);
      disk.reportFailedWrite();
    }
  }

  /** Returns false once it is finished. No writer shortens the pause after a failure. */
  private boolean rest(long millis) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    boolean waits = true;
    while (waits && !finished) {
      waits = signals.awaitCall(deadline - System.nanoTime()) && millis > SEAL_EVERY_MS;
    }
    return !finished;
  }

  private boolean isNeeded() {
    return !isClosed(database) && database.getSessionCount() > 0 && objects.schema() != null;
  }

  /** Returns false if it failed. */
  private boolean work(boolean tidy) {
    working.lock();
    try {
      if (isActive()
          && database.getExclusiveSession() == null
          && !objects.isRestoring()
          && !recovery.awaitsMigration()) {
        recovery.await();
        durability.catchUp();
        seal();
        if (reconciling.run() && tidy) {
          housekeeper.runIfDue(this::isActive);
        }
        clock.tick();
        onRead.runDue();
        nextRefreshMs = refresher.runDue();
        if (objects.installed()) {
          disk.checkIfDue();
          alerts.poll();
        }
        failures.worked();
      }
      return true;
    } catch (SQLException | RuntimeException | Error e) {
      if (isNeeded()) {
        failures.failed(e instanceof DbException h2 ? h2.getSQLException() : e);
      }
      return false;
    } finally {
      working.unlock();
    }
  }

  private boolean isActive() {
    return !finished && !isClosed(database);
  }

  private void seal() throws SQLException {
    if (sealer.mayHaveWork()) {
      sealer.seal();
    }
  }

  private static boolean isClosed(Database database) {
    return database.isClosing() || database.getStore().getMvStore().isClosed();
  }
}
