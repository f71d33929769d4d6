package io.logwake.api;

import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a {@link Follower} delivers records. One thread calls it, in the order of the methods. */
public interface ChangeSink {
  /** Starts, or starts again after a lost connection, and returns the reader to follow. */
  ChangeReader open(Connection source) throws Exception;

  /** Takes the result of one {@link ChangeReader#poll}, which is not empty. */
  void accept(List<Change> changes) throws Exception;

  /**
   * Makes the output durable. It is called about once a second, and before a clean end.
   *
   * @return the position through which the bookmark may be acknowledged; 0 for none
   */
  long flush() throws Exception;

  /** Says that a poll has found nothing. */
  default void caughtUp() throws Exception {}

  /** Undoes {@link #open}, even one that failed. What was not flushed will come again. */
  default void close() throws Exception {}

  /** Says that the follower has ended, with the failure that it will throw, if any. */
  default void ended(@Nullable Exception failure) {}
}
