package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.alert.AlertAnnouncer;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.retry.LockContention;
import java.sql.SQLException;

/**
 * Writes the records whose positions the sealer has only reserved; see {@code
 * log/reservations.sql}. It has a thread and a connection only while there are some.
 */
final class ReservationFiller {
  private static final int LOCK_TIMEOUT_MS = 500;

  private final LongJobThread thread;

  ReservationFiller(AuxiliaryConnection auxiliary, AlertAnnouncer announcer) {
    this.thread =
        new LongJobThread(auxiliary, announcer, "logwake-fill", "writer of large changes");
  }

  void start() {
    thread.startAndRelease(this::round);
  }

  void stop() {
    thread.stop();
  }

  private boolean round(SqlRunner sql) throws SQLException {
    try {
      PostgresSql.commit(sql, LOCK_TIMEOUT_MS, "SELECT logwake.fill()");
    } catch (SQLException e) {
      if (!LockContention.shownBy(e)) {
        throw e;
      }
    }
    return true;
  }
}
