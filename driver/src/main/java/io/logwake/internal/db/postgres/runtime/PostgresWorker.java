package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.alert.AlertAnnouncer;
import io.logwake.internal.alert.BackgroundFailures;
import io.logwake.internal.catalog.Migration;
import io.logwake.internal.catalog.StoredFormat;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import io.logwake.internal.db.postgres.connection.DatabaseEndpoint;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.db.postgres.log.Reconciler;
import io.logwake.internal.retry.BackOff;
import io.logwake.internal.retry.LockContention;
import io.logwake.internal.sql.SqlState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The background thread for one database. It seals, purges and cleans up, and waits for no other
 * process's thread, so none is special. While nothing changes it asks one question in each round.
 */
final class PostgresWorker {
  private static final long BUSY_PAUSE_MS = 200;
  private static final long IDLE_PAUSE_MS = 600;
  private static final long REFRESHING_PAUSE_MS = 50;
  private static final long DORMANT_PAUSE_MS = 5_000;
  private static final long PURGE_AT_MOST_EVERY = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long RECONCILE_AT_MOST_EVERY = TimeUnit.MILLISECONDS.toNanos(500);

  /** With a round's pause, this is less than the time for which {@code logwake.look} lasts. */
  private static final long RECONCILE_AT_LEAST_EVERY = TimeUnit.SECONDS.toNanos(2);

  private static final long PURGE_AT_LEAST_EVERY = TimeUnit.SECONDS.toNanos(3);

  /**
   * A borrowed connection may be closed after each use, and its sentinel's end discards all plans.
   */
  private static final long SENTINEL_AT_MOST_EVERY = TimeUnit.MINUTES.toNanos(1);

  private static final String SEAL = "SELECT logwake.give_positions(false)";

  /** Less than the usual deadlock_timeout, so that a tool that locks all tables is no victim. */
  private static final int LOCK_TIMEOUT_MS = 500;

  private static final String STATUS =
      "SELECT logwake.sealed_end() IS NULL, pg_catalog.pg_is_in_recovery(), version, concat_ws(' ', changed, (SELECT last_position FROM logwake.log_end),"
          + " (SELECT sum(acknowledged) FROM logwake.holder), (SELECT count(*) FROM logwake.view_fault)),"
          + " (SELECT ceil(extract(epoch FROM min(due) - clock_timestamp()) * 1000)::bigint FROM logwake.schedule),"
          + " (SELECT concat(sum(occurrences), max(last_raised)) FROM logwake.alerts),"
          + " EXISTS (SELECT FROM logwake.upgrade_task WHERE "
          + Migration.TASK_IS_DUE
          + " AND logwake.acts_as(current_user, logwake.owner()))"
          // The connection that has migrated is about to do these, and must not return before.
          + " AND NOT EXISTS (SELECT FROM logwake.upgrade_task WHERE job = 'COMPILE_VIEW' AND attempted IS NULL), pg_catalog.pg_current_snapshot()::text,"
          + " EXISTS (SELECT FROM logwake.view_def WHERE mode = 'ON READ'), EXISTS (SELECT FROM logwake.reserved), EXISTS ("
          + BackgroundViewRefresher.TIMED
          + "), logwake.lacks_sentinel() FROM logwake.format";

  /** What the database needs; {@code dueInMs} is null if no view has a schedule. */
  private record Status(
      boolean unsealed,
      boolean standby,
      int version,
      String state,
      @Nullable Long dueInMs,
      String alerts,
      boolean hasTasks,
      String snapshot,
      boolean hasOnRead,
      boolean hasReserved,
      boolean hasTimed,
      boolean lacksSentinel) {
    static Status read(ResultSet row) throws SQLException {
      return new Status(
          row.getBoolean(1),
          row.getBoolean(2),
          row.getInt(3),
          row.getString(4),
          row.getObject(5, Long.class),
          row.getString(6),
          row.getBoolean(7),
          row.getString(8),
          row.getBoolean(9),
          row.getBoolean(10),
          row.getBoolean(11),
          row.getBoolean(12));
    }
  }

  private final DatabaseEndpoint endpoint;
  private final AlertAnnouncer announcer;
  private final AuxiliaryConnection auxiliary;
  private final AnswerCounts answers;
  private final Runnable beforeRound;
  private final ScheduledRefreshRunner refresher;
  private final BackgroundViewRefresher onRead;
  private final ReservationFiller filler;
  private final CompilerTaskRunner tasks;
  private final BackgroundFailures failures;
  private final MissedRefreshAlert missed = new MissedRefreshAlert();
  private final Thread thread = new Thread(null, this::run, "logwake-postgres", 0, false);
  private boolean ended;
  private boolean wanted;
  private int failedRounds;
  private String announced = "";
  private String purgedState = "";
  private String reconciled = "";
  private long reconcileAt = System.nanoTime();
  private long sentinelAt = System.nanoTime() - SENTINEL_AT_MOST_EVERY;
  private long purgedAt = System.nanoTime() - PURGE_AT_MOST_EVERY;

  PostgresWorker(
      DatabaseEndpoint endpoint,
      AlertAnnouncer announcer,
      AuxiliaryConnection auxiliary,
      AnswerCounts answers,
      Runnable beforeRound,
      CompilerTaskRunner.Work tasks) {
    this.endpoint = endpoint;
    this.announcer = announcer;
    this.auxiliary = auxiliary;
    this.answers = answers;
    this.beforeRound = beforeRound;
    this.refresher = new ScheduledRefreshRunner(new AuxiliaryConnection(endpoint), announcer);
    this.onRead = new BackgroundViewRefresher(new AuxiliaryConnection(endpoint), announcer);
    this.filler = new ReservationFiller(new AuxiliaryConnection(endpoint), announcer);
    this.tasks = new CompilerTaskRunner(new AuxiliaryConnection(endpoint), announcer, tasks);
    this.failures =
        new BackgroundFailures(
            new PostgresAlertRaiser(announcer, auxiliary::inBackground), "background thread");
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  /** Keeps it from ending for lack of a schema; false if it has ended. */
  synchronized boolean goOn() {
    wanted = true;
    return !ended;
  }

  synchronized void stop() {
    ended = true;
    thread.interrupt();
    refresher.stop();
    onRead.stop();
    filler.stop();
    tasks.stop();
  }

  private synchronized boolean begin() {
    wanted = false;
    return !ended;
  }

  private synchronized void endUnlessWanted() {
    if (!wanted) {
      ended = true;
      auxiliary.release();
    }
  }

  private void run() {
    try {
      for (long pause = BUSY_PAUSE_MS; !ended(); ) {
        Thread.sleep(pause);
        beforeRound.run();
        pause = begin() ? round() : 0;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      stop();
    }
  }

  private synchronized boolean ended() {
    return ended;
  }

  /** Returns how long to pause next. */
  private long round() {
    boolean installing =
        endpoint.connections().stream().anyMatch(PhysicalConnection::mayBeInstalling);
    try {
      announcer.remind();
      // Asking for the status would leave an error in the server's log.
      if (installing && isUninstalled()) {
        return BUSY_PAUSE_MS;
      }
      Optional<Long> next = auxiliary.inBackground(this::work);
      if (next.isPresent()) {
        failures.worked();
      } else {
        if (!ended()) {
          missed.unable(new PostgresAlertRaiser(announcer, work -> Optional.empty()));
        }
        if (auxiliary.isCutOff()) {
          throw SqlState.CANNOT_CONNECT.error("No connection could be opened");
        }
      }
      failedRounds = 0;
      return next.orElse(IDLE_PAUSE_MS);
    } catch (SQLException | RuntimeException | Error e) {
      if (e instanceof SQLException failure
          && PostgresSql.lacksSchema(failure)
          && isUninstalled()) {
        if (!installing) {
          endUnlessWanted();
        }
        return BUSY_PAUSE_MS;
      }
      if (!ended()) {
        failures.failed(e);
      }
      return BackOff.BACKGROUND.pause(failedRounds++);
    }
  }

  private boolean isUninstalled() {
    try {
      return auxiliary.inBackground(sql -> !PostgresSql.isInstalled(sql)).orElse(false);
    } catch (SQLException e) {
      return false;
    }
  }

  /** On a full disk it is purging that makes room, so that must not wait for sealing to work. */
  private static void seal(SqlRunner sql) throws SQLException {
    try {
      if (PostgresSql.commit(sql, LOCK_TIMEOUT_MS, SEAL).isEmpty()
          && Reconciler.Scope.WAITING_SOURCES.runAlone(sql)) {
        PostgresSql.commit(sql, LOCK_TIMEOUT_MS, SEAL);
      }
    } catch (SQLException e) {
      SqlWork.cleanUp(
          e, () -> PostgresSql.commit(sql, 0, "SELECT logwake.expire_and_purge()::text"));
      throw e;
    }
  }

  private void watchSchedule(SqlRunner sql, boolean standby, @Nullable Long dueInMs) {
    PostgresAlertRaiser alerts =
        new PostgresAlertRaiser(announcer, work -> Optional.of(work.on(sql)));
    missed.dueIn(dueInMs);
    if (standby || refresher.isCutOff()) {
      missed.unable(alerts);
    } else {
      missed.able(alerts);
    }
    if (standby && dueInMs != null && dueInMs < -IDLE_PAUSE_MS) {
      auxiliary.needPrimary();
    }
  }

  /** It reads the catalog for each source and view, so it gets a small share of the time. */
  private boolean reconcileIfDue(SqlRunner sql, String snapshot) throws SQLException {
    long started = System.nanoTime();
    // While no transaction ends, only what waits for a moment can be due, and the next look.
    if (started - reconcileAt < (snapshot.equals(reconciled) ? RECONCILE_AT_MOST_EVERY : 0)) {
      return false;
    }
    reconciled = snapshot;
    boolean followed = false;
    try {
      followed = Reconciler.Scope.BACKGROUND.runAlone(sql);
    } catch (SQLException e) {
      if (!LockContention.shownBy(e)) {
        throw e;
      }
    }
    long took = System.nanoTime() - started;
    reconcileAt =
        started
            + took
            + Math.min(Math.max(RECONCILE_AT_MOST_EVERY, 20 * took), RECONCILE_AT_LEAST_EVERY);
    return followed;
  }

  /** Empty while another transaction has the catalog locked, or if it has just been restored. */
  private static Optional<Status> status(SqlRunner sql) throws SQLException {
    try {
      Optional<Status> status = PostgresSql.first(sql, LOCK_TIMEOUT_MS, STATUS, Status::read);
      if (status.isEmpty()) {
        PostgresSql.first(
            sql, LOCK_TIMEOUT_MS, "SELECT logwake.reconcile_catalog()", row -> row.getBoolean(1));
      }
      return status;
    } catch (SQLException e) {
      if (LockContention.shownBy(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private long work(SqlRunner sql) throws SQLException {
    Status status = status(sql).orElse(null);
    if (status == null) {
      return BUSY_PAUSE_MS;
    }
    if (!status.alerts().equals(announced)) {
      announcer.hear(sql);
      announced = status.alerts();
    }
    if (status.version() != StoredFormat.VERSION) {
      return DORMANT_PAUSE_MS;
    }
    Long dueInMs = status.dueInMs();
    watchSchedule(sql, status.standby(), dueInMs);
    if (status.standby()) {
      return dueInMs == null ? DORMANT_PAUSE_MS : IDLE_PAUSE_MS;
    }
    answers.store(sql);
    if (status.lacksSentinel() && System.nanoTime() - sentinelAt > SENTINEL_AT_MOST_EVERY) {
      sentinelAt = System.nanoTime();
      PostgresSql.commit(sql, LOCK_TIMEOUT_MS, "SELECT logwake.leave_sentinel()");
    }
    boolean followed = reconcileIfDue(sql, status.snapshot());
    if (status.unsealed() || followed) {
      seal(sql);
    }
    if (status.hasReserved()) {
      filler.start();
    }
    if (status.hasTasks()) {
      tasks.start();
    }
    if (dueInMs == null) {
      refresher.rest();
    } else if (dueInMs <= 0) {
      refresher.start();
    }
    boolean changed = !status.state().equals(purgedState);
    if (!status.hasOnRead() && !status.hasTimed()) {
      onRead.rest();
    } else if (status.unsealed()
        || status.hasTimed()
        || changed
        || System.nanoTime() - purgedAt > PURGE_AT_LEAST_EVERY) {
      onRead.start();
    }
    if (System.nanoTime() - purgedAt > (changed ? PURGE_AT_MOST_EVERY : PURGE_AT_LEAST_EVERY)) {
      String[] leases =
          endpoint.connections().stream()
              .flatMap(physical -> physical.lease().stream())
              .toArray(String[]::new);
      if (leases.length > 0) {
        PostgresSql.commit(sql, 1_000, "SELECT logwake.renew(?)", (Object) leases);
      }
      if (PostgresSql.commit(sql, 0, "SELECT logwake.expire_and_purge()::text")
          .orElseThrow()
          .equals("true")) {
        return 1;
      }
      PostgresSql.commit(sql, 0, "SELECT logwake.clean_up_objects()");
      purgedState = status.state();
      purgedAt = System.nanoTime();
    }
    long pause = status.unsealed() || changed || status.hasTimed() ? BUSY_PAUSE_MS : IDLE_PAUSE_MS;
    return dueInMs == null ? pause : Math.min(pause, dueInMs <= 0 ? REFRESHING_PAUSE_MS : dueInMs);
  }
}
