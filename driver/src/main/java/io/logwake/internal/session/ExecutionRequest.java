package io.logwake.internal.session;

import io.logwake.internal.bookmark.ParameterValues;
import io.logwake.internal.rewrite.AskedQuery;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What the application's statement object contributes to an execution. */
public interface ExecutionRequest extends ParameterValues, AskedQuery {
  /** The kind of result that the application's method must have. */
  enum Expected {
    ANY,
    ROWS,
    COUNT
  }

  Expected expected();

  /** Whether it has been found that views which are REFRESH ON READ cannot answer it. */
  boolean viewsAreBehind();

  @Override
  @Nullable Object get(int number) throws SQLException;
}
