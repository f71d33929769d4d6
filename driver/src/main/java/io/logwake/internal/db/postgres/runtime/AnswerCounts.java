package io.logwake.internal.db.postgres.runtime;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/**
 * How often each view has answered a query in this process, since that was last stored. A reader's
 * transaction may not write.
 */
public final class AnswerCounts {
  private final Map<Integer, Long> counts = new ConcurrentHashMap<>();

  void add(int view) {
    counts.merge(view, 1L, Long::sum);
  }

  /** Also false while they are being stored, so that a reader of the counts waits for that. */
  boolean isEmpty() {
    return counts.isEmpty();
  }

  /** On a connection in autocommit mode. Where that fails, as on a standby, the counts are lost. */
  synchronized boolean store(SqlRunner sql) {
    Integer[] views = counts.keySet().toArray(Integer[]::new);
    Long[] taken = Arrays.stream(views).map(counts::get).toArray(Long[]::new);
    try {
      return views.length > 0
          && PostgresSql.commit(sql, 200, "SELECT logwake.count_answers(?, ?)", views, taken)
              .isPresent();
    } catch (SQLException e) {
      LoggerFactory.getLogger(AnswerCounts.class)
          .debug("Counting answers failed with SQLSTATE {}", e.getSQLState());
      return false;
    } finally {
      for (int i = 0; i < views.length; i++) {
        long stored = taken[i];
        counts.computeIfPresent(views[i], (view, count) -> count == stored ? null : count - stored);
      }
    }
  }
}
