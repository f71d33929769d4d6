package io.logwake.internal.jdbc;

import io.logwake.internal.db.Work;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs a batch that holds Logwake's statements, one at a time. Like H2, it goes on after a failure.
 */
final class Batch {
  private Batch() {}

  static long[] run(List<Work<Long>> statements) throws SQLException {
    long[] counts = new long[statements.size()];
    List<SQLException> failures = new ArrayList<>();
    for (int i = 0; i < counts.length; i++) {
      try {
        counts[i] = statements.get(i).run();
      } catch (SQLException e) {
        counts[i] = Statement.EXECUTE_FAILED;
        failures.add(e);
      }
    }
    if (failures.isEmpty()) {
      return counts;
    }
    SQLException first = failures.get(0);
    BatchUpdateException failure =
        new BatchUpdateException(
            first.getMessage(), first.getSQLState(), first.getErrorCode(), counts, first);
    failures.forEach(failure::setNextException);
    throw failure;
  }

  static int[] narrow(long[] counts) {
    return Arrays.stream(counts).mapToInt(Batch::narrow).toArray();
  }

  static int narrow(long count) {
    return count > Integer.MAX_VALUE ? Statement.SUCCESS_NO_INFO : (int) count;
  }
}
