package io.logwake.internal.db;

import io.logwake.internal.sql.Name;
import java.sql.SQLException;
import java.util.List;

/** What the connection's user may do. Each check fails with 42501. */
public interface Rights {
  /** The user's exact name, as a holder's owner is stored. */
  String user() throws SQLException;

  /** Fails unless the user administers Logwake here; {@code action} is for the message. */
  void requireAdmin(String action) throws SQLException;

  /** Fails unless the user may read every row and column of a table or view. */
  void requireRead(Name relation) throws SQLException;

  /**
   * Fails unless the user is {@code owner} or an administrator; {@code what} is for the message.
   */
  void requireOwner(String owner, String what) throws SQLException;

  /**
   * A subset's test of a log row, in the form to store. Whoever reads by the bookmark evaluates it,
   * so this fails if it could make use of more rights than its author has.
   */
  default String harmless(String test) throws SQLException {
    return test;
  }

  /**
   * Fails if it is not safe for the user to evaluate the subset of a bookmark that {@code owner}
   * owns. A database that stores only {@link #harmless} tests has nothing to check.
   *
   * @param tests as they are stored
   * @param what the bookmark, for the message
   */
  default void requireTrusted(String owner, List<String> tests, String what) throws SQLException {}
}
