package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.alert.AlertAnnouncer;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import io.logwake.internal.db.postgres.connection.DatabaseEndpoint;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.log.PollingTurn;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What this JVM's connections to one endpoint share. The backend hands its parts on. */
public final class DatabaseContext {
  private static final Map<DatabaseEndpoint, DatabaseContext> ALL = new ConcurrentHashMap<>();
  private static final Map<String, Long> LOOKED_AT = new ConcurrentHashMap<>();
  private static final long LOOK_LASTS = TimeUnit.SECONDS.toNanos(1);

  public final AlertAnnouncer announcer;
  public final AuxiliaryConnection auxiliary;
  public final StatementReachCache reaches = new StatementReachCache();
  public final AnswerCounts answers = new AnswerCounts();
  public final PollingTurn polling = new PollingTurn();
  public final AtomicBoolean sealsAtStart = new AtomicBoolean();
  private final AtomicBoolean looked = new AtomicBoolean();
  private final DatabaseEndpoint endpoint;
  private volatile CompilerTaskRunner.Work tasks = connection -> {};
  private @Nullable PostgresWorker worker;
  private boolean ended;

  private DatabaseContext(DatabaseEndpoint endpoint) {
    this.endpoint = endpoint;
    this.announcer = AlertAnnouncer.of(endpoint.url());
    this.auxiliary = new AuxiliaryConnection(endpoint);
  }

  public static DatabaseContext of(PhysicalConnection physical) {
    if (!physical.isKnown()) {
      endUnused();
    }
    return ALL.computeIfAbsent(physical.endpoint(), DatabaseContext::new);
  }

  /** Ends the contexts whose connections have all been closed, which a pool does unseen. */
  public static void endUnused() {
    for (DatabaseEndpoint endpoint : DatabaseEndpoint.forgetClosed()) {
      Optional.ofNullable(ALL.remove(endpoint)).ifPresent(DatabaseContext::end);
    }
  }

  /**
   * Whether a new connection should reconcile. A short-lived process may never see a round of the
   * background thread, and one without a pool should not pay for each connection.
   */
  public boolean wantsFirstLook() {
    long now = System.nanoTime();
    LOOKED_AT.values().removeIf(then -> now - then > LOOK_LASTS);
    return !looked.getAndSet(true) && LOOKED_AT.putIfAbsent(endpoint.url(), now) == null;
  }

  public void runTasksWith(CompilerTaskRunner.Work work) {
    tasks = work;
  }

  /** Starts background work unless it is running, since the database has Logwake's schema. */
  public synchronized void startWorker() {
    if (!ended && (worker == null || !worker.goOn())) {
      worker =
          new PostgresWorker(
              endpoint,
              announcer,
              auxiliary,
              answers,
              DatabaseContext::endUnused,
              connection -> tasks.on(connection));
      worker.start();
    }
  }

  private void end() {
    PostgresWorker running;
    synchronized (this) {
      ended = true;
      running = worker;
    }
    if (running != null) {
      running.stop();
    }
    auxiliary.close();
  }
}
