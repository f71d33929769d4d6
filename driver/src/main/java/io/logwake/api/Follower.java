package io.logwake.api;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;

/**
 * Delivers a bookmark's records, and acknowledges them once the output is durable. It runs on the
 * caller's thread, until {@link #stop} or an interrupt.
 *
 * <pre>{@code
 * Follower.of("billing", (key, type, entries) -> send(entries)).run(dataSource::getConnection);
 * }</pre>
 *
 * <p>A failure that is not an {@code SQLException} or unchecked becomes the cause of one, with
 * state {@code 58030} for input or output, and otherwise {@code 38000}.
 */
public final class Follower {
  private final ApiProvider.Loop loop;

  private Follower(ApiProvider.Loop loop) {
    this.loop = loop;
  }

  public static Follower of(ChangeSink sink) {
    return new Follower(ApiProvider.DRIVER.follow(requireNonNull(sink)));
  }

  /**
   * Follows a bookmark, named as in SQL, in checkpoints. Their marks are kept in the table {@code
   * logwake_checkpoints}, which is created in the connection's schema if it is missing.
   */
  public static Follower of(String bookmark, CheckpointHandler handler) {
    return of(ApiProvider.DRIVER.checkpoints(requireNonNull(bookmark), requireNonNull(handler)));
  }

  /**
   * Follows a bookmark, named as in SQL, in one process at a time. While another has it, {@link
   * #run} stands by to take over, and a drain fails with {@code 55006}.
   *
   * @param role what alerts and messages call the sink, such as {@code webhook}
   */
  public static Follower exclusive(String role, String bookmark, ExclusiveSink sink) {
    return new Follower(
        ApiProvider.DRIVER.followExclusively(
            requireNonNull(role), requireNonNull(bookmark), requireNonNull(sink)));
  }

  /** Sends lines about a snapshot's progress and about retries there, instead of to SLF4J. */
  public Follower reportTo(Consumer<String> lines) {
    loop.reportTo(requireNonNull(lines));
    return this;
  }

  /**
   * Follows until stopped. Once it has started, it outlasts lost connections and deadlocks, with
   * pauses that double up to 10 seconds.
   */
  public void run(ConnectionSource source) throws SQLException {
    loop.run(source, false);
  }

  /** Delivers what is committed by now, and returns. It gives up after six failures in a row. */
  public void drain(ConnectionSource source) throws SQLException {
    loop.run(source, true);
  }

  /** The same in one attempt, on a connection in autocommit mode that stays open. */
  public void drain(Connection source) throws SQLException {
    loop.drain(source);
  }

  /**
   * Puts what a database has committed on disk, which H2 otherwise does within about a second. A
   * follower does that for its source, and a sink may for a database that it writes.
   *
   * @param connection one of Logwake's, in autocommit mode
   */
  public static void sync(Connection connection) throws SQLException {
    ApiProvider.DRIVER.sync(connection);
  }

  /** Ends this and any later run at its next safe point. Any thread may call it. */
  public void stop() {
    loop.stop();
  }
}
