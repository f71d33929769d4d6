package io.logwake.internal.db.postgres.site;

import io.logwake.internal.db.Sql;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the scheduled refreshes that are due, on a thread and a connection of their own, so that a
 * long one holds up no sealing. Of several processes, the first to take a view's lock runs it.
 */
final class Refresher {
  private static final Logger LOG = LoggerFactory.getLogger(Refresher.class);

  private final Spare spare;
  private @Nullable Thread thread;

  Refresher(Site site) {
    this.spare = new Spare(site);
  }

  /** Starts a round, unless the last is still running. */
  synchronized void start() {
    if (thread == null || !thread.isAlive()) {
      thread = new Thread(null, this::round, "logwake-refresh", 0, false);
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** Gives up the connection while no view has a schedule. */
  void rest() {
    if (!spare.isBusy()) {
      spare.release();
    }
  }

  synchronized void stop() {
    if (thread != null) {
      thread.interrupt();
    }
    spare.close();
  }

  private void round() {
    try {
      spare.inBackground(Refresher::refreshDue);
    } catch (SQLException | RuntimeException e) {
      LOG.debug(
          "Scheduled refreshes failed with {} and will be tried again",
          e.getClass().getSimpleName());
    }
  }

  private static boolean refreshDue(Sql sql) throws SQLException {
    for (int view :
        sql.list(
            "SELECT id FROM logwake.schedule WHERE due <= pg_catalog.clock_timestamp() ORDER BY turn",
            row -> row.getInt(1))) {
      PostgresSql.commit(sql, 0, "SELECT logwake.seal()");
      PostgresSql.commit(sql, 0, "SELECT logwake.refresh_if_due(?)", view).ifPresent(LOG::warn);
    }
    return true;
  }
}
