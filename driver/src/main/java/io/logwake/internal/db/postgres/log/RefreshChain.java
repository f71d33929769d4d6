package io.logwake.internal.db.postgres.log;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Refreshes a view after the deferred views that it reads. Each takes a transaction, whose records
 * are sealed for the next, and all read their tables up to one position.
 */
public final class RefreshChain {

  /** Refreshes one view of a chain, up to that position. */
  public interface Link {
    void refresh(int view, long tablesAt) throws SQLException;
  }

  private static final int TRIES = 30;

  private RefreshChain() {}

  /** The deferred views that a view reads, upstream ones first. */
  public static List<Integer> upstream(SqlRunner sql, int view) throws SQLException {
    return sql.list(
        "SELECT pg_catalog.unnest(logwake.deferred_under(?))", row -> row.getInt(1), view);
  }

  /**
   * {@code seal} returns the log's end. It starts again if another refresh has moved one of the
   * views.
   */
  public static void run(List<Integer> views, SqlWork<Long> seal, Link link) throws SQLException {
    for (int tries = 1; ; tries++) {
      try {
        long tablesAt = seal.run();
        for (int i = 0; i < views.size(); i++) {
          if (i > 0) {
            seal.run();
          }
          link.refresh(views.get(i), tablesAt);
        }
        return;
      } catch (SQLException e) {
        if (tries == TRIES || !SqlState.SERIALIZATION.matches(e)) {
          throw e;
        }
        LockSupport.parkNanos(
            ThreadLocalRandom.current().nextLong(TimeUnit.MILLISECONDS.toNanos(5L * tries)));
      }
    }
  }
}
