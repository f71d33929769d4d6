package io.logwake.internal.db;

import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Follows the connection's statements and transaction ends, so that views are brought up to date
 * before each commit and before the transaction reads them.
 */
public interface TransactionTracker {
  /** What executing some statements involves, worked out once for their text. */
  interface StatementRun {
    /** Whether a statement drops, alters or truncates something. */
    boolean changesSchema();

    /**
     * Whether they must be sent one at a time, so that a later one sees an earlier one's effects.
     */
    boolean splits() throws SQLException;

    /** Runs {@code execution}, which sends the statements to the database. */
    <T> T run(SqlWork<T> execution) throws SQLException;
  }

  /** How to run statements that are sent together, as a batch or in one string. */
  StatementRun prepareRun(List<SqlPart> parts, boolean batch);

  /** Runs a write through an updatable result set. */
  void write(SqlWork.Action action) throws SQLException;

  /** Runs a call that commits, such as {@link Connection#commit}. */
  void committing(SqlWork.Action action) throws SQLException;

  /** Runs a call that turns autocommit off, or leaves it as it is. */
  void changingMode(SqlWork.Action action) throws SQLException;

  /** Runs a call that rolls back, wholly or to a savepoint. */
  void rollingBack(boolean wholly, SqlWork.Action action) throws SQLException;

  /** Runs a statement of Logwake's that joins or commits the open transaction as DDL does. */
  void asDdl(SqlWork.Action action) throws SQLException;

  /** Runs, one at a time, statements that were sent as one string, as atomic as they would be. */
  <T> T together(List<SqlPart> parts, SqlWork<T> work) throws SQLException;

  /** Whether the next statement would be a transaction of its own. */
  boolean commitsAtOnce() throws SQLException;

  /**
   * Runs work of Logwake's own without letting it fix the snapshot of the user's next statement.
   */
  <T> T quietly(SqlWork<T> work) throws SQLException;

  /** Notes that Logwake is about to write or lock in the user's transaction. */
  void join();

  /**
   * For strict durability, after each of the application's calls: puts on disk what that may have
   * committed, or read from the log.
   */
  default void secure() throws SQLException {}

  /** The error to throw for one of the application's calls, which is mostly the same. */
  default SQLException explain(SQLException error) {
    return error;
  }

  /** Identifies the open transaction, if it has written. */
  Optional<String> current() throws SQLException;

  /** Whether the application has sent a statement that writes in the open transaction. */
  boolean hasWritten() throws SQLException;

  /** Tags the connection's later changes; with {@code local}, only the open transaction's. */
  void setOrigin(@Nullable String origin, boolean local) throws SQLException;

  /** Takes the connection's tag off, since whoever set it is done with the connection. */
  void endRequest() throws SQLException;

  /** Notes that the application can now reach the wrapped connection, and so commit unseen. */
  void expose() throws SQLException;

  /** Leaves the connection fit for a pool's next borrower. */
  void release() throws SQLException;

  /** Runs work whose failure leaves the transaction as it was. */
  default <T> T undoable(SqlWork<T> work) throws SQLException {
    return work.run();
  }

  /** Whether a failure has left the open transaction unable to run another statement. */
  default boolean hasFailed() {
    return false;
  }
}
