package io.logwake.internal.db;

import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.sql.Name;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the connection's user may do. Each check fails with 42501. */
public interface AccessRights {
  /** The user's exact name, as a holder's owner is stored. */
  String user() throws SQLException;

  /**
   * Within {@link Backend#define}, an expression for a holder's {@code owner_id}, which no later
   * user of that name matches. It fails if there is no such user.
   */
  String ownerId(String user) throws SQLException;

  /** Fails unless the user may give a bookmark with these stored tests to another. */
  void requireTransfer(StoredHolder bookmark, String owner, List<String> tests) throws SQLException;

  /**
   * Where the database grants rights on each new relation by itself, takes them back from one that
   * would show rows which are otherwise hidden. Returns a warning if it did.
   */
  default Optional<String> withholdDefaults(Name relation) throws SQLException {
    return Optional.empty();
  }

  /** Whether the user administers Logwake here. */
  boolean isAdmin() throws SQLException;

  /** Fails unless the user administers Logwake here; {@code action} is for the message. */
  void requireAdmin(String action) throws SQLException;

  /** Fails unless the user may read every row and column of a table or view. */
  void requireRead(Name relation) throws SQLException;

  /**
   * Fails unless the user may read these columns of every row. Returns false if they may not read
   * all of the others.
   */
  default boolean requireRead(Name relation, List<String> columns) throws SQLException {
    requireRead(relation);
    return true;
  }

  /** The source as such a user reads its log. */
  default StoredSource masked(StoredSource source) {
    return source;
  }

  /**
   * Fails unless the user is {@code owner} or an administrator; {@code what} is for the message.
   */
  void requireOwner(@Nullable String owner, String what) throws SQLException;

  /**
   * A filter's test of a log row, in the form to store. Whoever reads by the bookmark evaluates it,
   * so this fails if it could make use of more rights than its author has.
   */
  default String harmless(String test) throws SQLException {
    return test;
  }

  /**
   * Fails if it is not safe for the user to evaluate the filter of a bookmark that {@code owner}
   * owns. A database that stores only {@link #harmless} tests has nothing to check.
   *
   * @param tests as they are stored
   * @param what the bookmark, for the message
   */
  default void requireTrusted(@Nullable String owner, List<String> tests, String what)
      throws SQLException {}
}
