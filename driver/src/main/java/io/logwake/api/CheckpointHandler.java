package io.logwake.api;

import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Handles a bookmark's changes in checkpoints, each a run of whole committed transactions. A {@link
 * Follower} calls it, from one thread.
 *
 * <p>Returning {@code true} marks a change or a checkpoint as handled, and a restart skips it.
 * After {@code false} it is delivered again, following a pause. An exception ends the follower,
 * unless it is a lost connection or a deadlock, and the next start delivers it again. The marks are
 * committed when the checkpoint ends or fails, so a crash repeats the checkpoint's changes.
 */
@FunctionalInterface
public interface CheckpointHandler {
  /** Why a log has ended. */
  enum Reason {
    /** The follower was stopped, or has drained the log. */
    STOPPED,
    /** The stream starts again, with a snapshot, under the next log number. */
    RESET,
    ERROR
  }

  /**
   * Supplies the connection that reads, again after each loss. Writes that {@link #handleChange}
   * and {@link #onCheckpointComplete} make through it commit with their marks, and so happen
   * exactly once. Do not commit, roll back or close it.
   */
  default void onConnect(Connection connection) throws Exception {}

  /**
   * The version of the last checkpoint in output that is kept outside the database, or 0. If the
   * database does not know it, as after a restore, the follower fails with {@code LW003}.
   */
  default long lastVersion() throws Exception {
    return 0;
  }

  /** Log numbers start at 1, and rise with each reset. */
  default void onLogStart(long log) throws Exception {}

  /** Versions rise. A checkpoint with handled changes keeps its version when it comes again. */
  default void onCheckpointStart(long version) throws Exception {}

  /**
   * Handles one changed row. In a source without a key, each record comes by itself.
   *
   * @param type {@code DELETE} if the row is gone afterwards, else {@code INSERT} or {@code UPDATE}
   *     by whether it was there before. {@code RESET} is about the key's whole source.
   * @param entries the row's records in this checkpoint, in order
   */
  boolean handleChange(RowKey key, Operation type, List<Change> entries) throws Exception;

  default boolean onCheckpointComplete(long version) throws Exception {
    return true;
  }

  /** The log's end is reached. It is not called again until another checkpoint has come. */
  default void onWait() throws Exception {}

  /** The cause is set exactly when the reason is {@link Reason#ERROR}. */
  default void onLogComplete(long log, Reason reason, @Nullable Throwable cause) {}
}
