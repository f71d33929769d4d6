package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.alert.AlertAnnouncer;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Runs the tasks that need the view compiler, on a thread and a connection of their own, so that a
 * long load holds up no sealing. It has both only while there is work.
 */
public final class CompilerTaskRunner {
  /** The tasks that are due, on a connection in autocommit mode. */
  public interface Work {
    void on(Connection connection) throws SQLException;
  }

  private final LongJobThread thread;
  private final Work work;

  CompilerTaskRunner(AuxiliaryConnection auxiliary, AlertAnnouncer announcer, Work work) {
    this.work = work;
    this.thread =
        new LongJobThread(auxiliary, announcer, "logwake-tasks", "compiler of stale views");
  }

  void start() {
    thread.startAndRelease(this::round);
  }

  void stop() {
    thread.stop();
  }

  private boolean round(SqlRunner sql) throws SQLException {
    work.on(sql.connection());
    return true;
  }
}
