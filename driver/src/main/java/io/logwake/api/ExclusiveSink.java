package io.logwake.api;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sink that one process at a time runs for a bookmark, and whose deliveries are repeated until
 * they succeed; see {@link Follower#exclusive}. One thread calls it.
 */
@FunctionalInterface
public interface ExclusiveSink {
  /**
   * Starts a turn, at the bookmark's position. What an earlier turn left undelivered comes again.
   *
   * @param source it must stay in autocommit mode
   * @param bookmark its exact name
   */
  default void open(Connection source, String bookmark) throws Exception {}

  /** Takes the result of one {@link ChangeReader#poll}, which is not empty. */
  void accept(List<Change> changes, Turn turn) throws Exception;

  /** Says that a poll has found nothing. */
  default void caughtUp(Turn turn) throws Exception {}

  /** Says that the turn has ended. */
  default void close() {}

  /**
   * This process's hold on the bookmark. Its methods fail once another process has taken over or
   * someone has moved the bookmark; the sink lets that exception pass, and gets a new turn later.
   */
  interface Turn {
    /**
     * Makes attempts until one succeeds, with pauses that double up to 30 seconds, and raises the
     * alert {@code worker died} while they fail.
     *
     * @return false if the follower was stopped first; the sink then returns
     */
    boolean deliver(Attempt attempt) throws Exception;

    /** Moves the bookmark through a record that was delivered, with all before it. */
    void acknowledge(long position) throws SQLException;
  }

  /** One try at a delivery. */
  @FunctionalInterface
  interface Attempt {
    /** Returns null for success. An exception is not retried. */
    @Nullable Failure run() throws Exception;
  }

  /**
   * Why an attempt must be repeated.
   *
   * @param cause words for the alert, which every user can read
   * @param retryAfter the least pause before the next attempt
   * @param urgent whether the alert is raised at once, and not at the third failure in a row
   */
  record Failure(String cause, Duration retryAfter, boolean urgent) {}
}
