package io.logwake.internal.server.live;

import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * What is served live, and within which limits.
 *
 * @param sources each under its name, and written as in SQL
 * @param origins those whose pages may read the streams, as browsers spell them
 * @param mostClients of all sources together
 * @param resume how long events are kept for a client that has left
 * @param backlogBytes how much of one source's events may wait on disk
 * @param keepAlive the time between two comments
 */
public record LiveSettings(
    Map<String, String> sources,
    Set<String> origins,
    int mostClients,
    Duration resume,
    long backlogBytes,
    Duration keepAlive) {
  /** The values of a column's filters are one array, and H2's have at most 65,536 elements. */
  public static final int MOST_CLIENTS = 30_000;

  /** Well within the idle timeouts of Jetty and of common proxies. */
  public static final Duration KEEP_ALIVE = Duration.ofSeconds(15);
}
