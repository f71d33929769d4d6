package io.logwake.api;

import java.time.Instant;

/**
 * Something that needs an operator's attention: one row of {@code logwake.alerts}. Alerts of the
 * same kind and subject fold into one.
 *
 * @param database its JDBC URL, without settings or login
 * @param subject what it is about, such as a view or a bookmark
 * @param message the latest cause and remedy; it holds no row values
 * @param occurrences how often it has been raised, from {@code raised} to {@code lastRaised}
 */
public record Alert(
    String database,
    Kind kind,
    String subject,
    String message,
    long occurrences,
    Instant raised,
    Instant lastRaised) {

  /** What has happened. */
  public enum Kind {
    REFRESH_FAILED("refresh failed"),
    LOG_NEAR_LIMIT("log near its limit"),
    DISK_NEAR_LIMIT("disk near its limit"),
    BOOKMARK_LAGGING("bookmark lagging"),
    BOOKMARK_EXPIRED("bookmark expired"),
    REPLICATION_FAILED("replication failed"),
    WORKER_DIED("worker died"),
    CAPTURE_INVALID("capture invalid"),
    UNCLEAN_SHUTDOWN("unclean shutdown"),
    CHECK_FAILED("internal check failed");

    private final String text;

    Kind(String text) {
      this.text = text;
    }

    /** Its value in column {@code kind}. */
    public String text() {
      return text;
    }
  }
}
