package io.logwake.api;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;

/**
 * Calls a handler for each change, in order, on a daemon thread of its own. It keeps one connection
 * until it is closed, and outlasts every failure. Names are written as in SQL.
 *
 * <pre>{@code
 * Listener billing = Listener.start(dataSource, "billing", change -> send(change.row()));
 * }</pre>
 */
public interface Listener extends AutoCloseable {
  /** What a listener calls. */
  @FunctionalInterface
  interface Handler {
    /**
     * If this throws anything, an alert is raised, and the same change comes again after a pause
     * that doubles up to 30 seconds. No later change overtakes it.
     */
    void handle(Change change) throws Exception;
  }

  /**
   * Delivers a bookmark's changes at least once, and acknowledges whole transactions. Of all the
   * listeners of one bookmark, in any process, one is active, and the others stand by.
   *
   * @throws SQLException if the data source is not Logwake's or gives no connection, or if the
   *     bookmark is unknown, has expired or is another user's
   */
  static Listener start(DataSource database, String bookmark, Handler handler) throws SQLException {
    return ApiProvider.DRIVER.startListener(
        database::getConnection, requireNonNull(bookmark), requireNonNull(handler));
  }

  /**
   * Delivers the changes of a table or a view that are committed after this returns. Each such
   * listener hears them all, and nothing is kept for it. Where it may have missed some, because it
   * fell 100,000 behind or lost its connection, the handler gets a {@link Operation#RESET} whose
   * position is 0 and which no snapshot follows.
   *
   * @throws SQLException if the data source is not Logwake's or gives no connection, or if the
   *     source cannot be watched
   */
  static Listener watch(DataSource database, String source, Handler handler) throws SQLException {
    return watch(database, List.of(source), handler);
  }

  /**
   * The same for several sources on one connection. Only each source's own changes are in order.
   */
  static Listener watch(DataSource database, List<String> sources, Handler handler)
      throws SQLException {
    if (sources.isEmpty()) {
      throw new IllegalArgumentException("Name at least one source to watch");
    }
    return ApiProvider.DRIVER.startWatch(
        database::getConnection, List.copyOf(sources), requireNonNull(handler));
  }

  /** Whether it is connected, and is not standing by for another listener of its bookmark. */
  boolean isActive();

  /** What the handler last threw or what keeps the listener from reading, until that has passed. */
  Optional<Throwable> failure();

  /**
   * Ends it, and lets another listener of its bookmark take over. The present transaction gets two
   * seconds to finish, and the handler's present call ten more, but is never interrupted. Called by
   * the handler itself, this returns at once, and that call is the last.
   */
  @Override
  void close();
}
