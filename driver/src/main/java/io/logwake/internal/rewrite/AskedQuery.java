package io.logwake.internal.rewrite;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** How the application has asked for a query. */
public interface AskedQuery {
  /** Whether the application's statement can have parameters. */
  boolean prepared();

  /** The wrapped statement that holds the application's settings, such as its row limit. */
  Statement settings();

  /** Prepares SQL on the wrapped connection, asking for generated keys if the application did. */
  PreparedStatement prepare(Connection connection, String sql) throws SQLException;

  /** The value of the application's parameter. It fails if that is not set. */
  @Nullable Object get(int number) throws SQLException;

  /** Binds the application's parameter {@code number} at {@code index}, as the application did. */
  void bind(PreparedStatement statement, int index, int number) throws SQLException;
}
