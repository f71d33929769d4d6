package io.logwake.api;

import java.sql.Connection;
import java.sql.SQLException;

/** Opens connections to one database, such as {@code dataSource::getConnection}. */
@FunctionalInterface
public interface ConnectionSource {
  /** A connection that the caller closes. */
  Connection open() throws SQLException;
}
