package io.logwake.internal.sql.match;

import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;

/**
 * Why a view cannot answer a query. Its message holds no literal, since that may be a row's value.
 */
public final class Mismatch extends SQLException {
  private static final long serialVersionUID = 1L;

  public Mismatch(String reason) {
    super(reason, SqlState.UNSUPPORTED.code());
  }

  /** Most statements match no view, so this must be cheap. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
