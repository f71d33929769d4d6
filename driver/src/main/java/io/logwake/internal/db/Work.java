package io.logwake.internal.db;

import java.sql.SQLException;

/** Database work that gives a result. */
@FunctionalInterface
public interface Work<T> {
  T run() throws SQLException;

  /** Database work that gives none. */
  @FunctionalInterface
  interface Action {
    void run() throws SQLException;
  }

  /** The action as work whose result means nothing. */
  static Work<Boolean> of(Action action) {
    return () -> {
      action.run();
      return true;
    };
  }

  /** Cleans up after {@code failure}, which a second failure must not hide. */
  static void cleanUp(Throwable failure, Action action) {
    try {
      action.run();
    } catch (SQLException | RuntimeException e) {
      failure.addSuppressed(e);
    }
  }
}
