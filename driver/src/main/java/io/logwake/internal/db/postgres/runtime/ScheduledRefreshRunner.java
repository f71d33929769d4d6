package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.alert.AlertAnnouncer;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.db.postgres.log.RefreshChain;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the scheduled refreshes that are due, on a thread and a connection of their own, so that a
 * long one holds up no sealing. Of several processes, the first to take a view's lock runs it.
 */
final class ScheduledRefreshRunner {
  private final AuxiliaryConnection auxiliary;
  private final LongJobThread thread;
  private volatile boolean cutOff;

  ScheduledRefreshRunner(AuxiliaryConnection auxiliary, AlertAnnouncer announcer) {
    this.auxiliary = auxiliary;
    this.thread =
        new LongJobThread(auxiliary, announcer, "logwake-refresh", "scheduler of refreshes");
  }

  void start() {
    thread.start(this::round);
  }

  /** Whether the last round got no connection to the primary. */
  boolean isCutOff() {
    return cutOff;
  }

  void rest() {
    thread.rest();
  }

  void stop() {
    thread.stop();
  }

  private boolean round() throws SQLException {
    cutOff = !auxiliary.inBackground(this::refreshDue).orElse(false);
    if (cutOff) {
      auxiliary.needPrimary();
    }
    return !cutOff;
  }

  /** Returns false on a standby. */
  private boolean refreshDue(SqlRunner sql) throws SQLException {
    if (sql.holds("SELECT pg_catalog.pg_is_in_recovery()")) {
      return false;
    }
    cutOff = false;
    for (int view :
        sql.list(
            "SELECT id FROM logwake.schedule WHERE due <= pg_catalog.clock_timestamp() ORDER BY turn",
            row -> row.getInt(1))) {
      List<Integer> chain = new ArrayList<>(RefreshChain.upstream(sql, view));
      chain.add(view);
      RefreshChain.run(
          chain,
          () -> PostgresSql.commit(sql, 0, "SELECT logwake.seal()").map(Long::valueOf).orElse(-1L),
          (link, tablesAt) ->
              PostgresSql.commit(
                  sql, 0, "SELECT logwake.refresh_if_due(?, ?, ?)", link, view, tablesAt));
    }
    return true;
  }
}
