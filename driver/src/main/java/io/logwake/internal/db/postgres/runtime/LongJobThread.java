package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.alert.AlertAnnouncer;
import io.logwake.internal.alert.BackgroundFailures;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Runs rounds of background work that may take long, so that they hold up no sealing. */
final class LongJobThread {
  private final AuxiliaryConnection auxiliary;
  private final BackgroundFailures failures;
  private final String name;
  private @Nullable Thread thread;

  /**
   * @param job what an alert calls it
   */
  LongJobThread(AuxiliaryConnection auxiliary, AlertAnnouncer announcer, String name, String job) {
    this.auxiliary = auxiliary;
    this.name = name;
    this.failures =
        new BackgroundFailures(new PostgresAlertRaiser(announcer, auxiliary::inBackground), job);
  }

  /** Starts a round, which returns whether it has worked, unless the last is still running. */
  synchronized void start(SqlWork<Boolean> round) {
    if (thread == null || !thread.isAlive()) {
      thread = new Thread(null, () -> run(round), name, 0, false);
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** The same for work that is rare, so that the connection is given up afterwards. */
  void startAndRelease(AuxiliaryConnection.Use<?> work) {
    start(
        () -> {
          try {
            auxiliary.inBackground(work);
            return true;
          } finally {
            auxiliary.release();
          }
        });
  }

  /** Gives up the connection, unless a round is using it. */
  void rest() {
    if (!auxiliary.isBusy()) {
      auxiliary.release();
    }
  }

  synchronized void stop() {
    if (thread != null) {
      thread.interrupt();
    }
    auxiliary.close();
  }

  private void run(SqlWork<Boolean> round) {
    try {
      if (round.run()) {
        failures.worked();
      }
    } catch (SQLException | RuntimeException | Error e) {
      if (!Thread.currentThread().isInterrupted()) {
        failures.failed(e);
      }
    }
  }
}
