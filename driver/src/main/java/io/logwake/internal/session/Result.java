package io.logwake.internal.session;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one statement.
 *
 * @param statement the wrapped statement behind it, which is closed with it
 * @param rows null if it is an update count
 * @param pages the rest of the rows, if they are read a page at a time
 */
public record Result(
    @Nullable Statement statement, @Nullable ResultSet rows, long count, @Nullable Pages pages) {
  static Result of(long count) {
    return new Result(null, null, count, null);
  }

  public void close() throws SQLException {
    if (pages != null) {
      pages.close();
    }
    if (statement != null) {
      statement.close();
    }
  }
}
