package io.logwake.internal.consume;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.logwake.internal.bookmark.BookmarkStatements;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One process's claim on a bookmark, which lapses unless it is renewed. {@code LOCK BOOKMARK} would
 * keep a transaction open for as long as a handler runs, and a host that vanishes would keep it for
 * hours. A session's lock would not pass a pooler.
 *
 * <p>The claim is the bookmark's {@code lock_token}: its end by the database's clock, and some
 * random bits. It is only ever exchanged for a value that was read, so of two claimants one fails.
 */
final class BookmarkLease {
  private static final String PROPERTY = "logwake.leaseSeconds";
  private static final int DEFAULT_SECONDS = 5;
  private static final int MOST_SECONDS = 3_600;
  private static final int RENEWALS = 5;
  private static final int RANDOM_BITS = 20;
  private static final String ROW = " WHERE kind = 'BOOKMARK' AND name = ?";

  private record Seen(long token, long nowMillis, long askedNanos) {
    /** The random token that {@code LOCK BOOKMARK} leaves behind all but never ends so soon. */
    boolean isLease() {
      long left = (token >> RANDOM_BITS) - nowMillis;
      return left > 0 && left <= 2 * MOST_SECONDS * 1_000L;
    }
  }

  private final LogwakeSession session;
  private final SqlRunner sql;
  private final String bookmark;
  private final long millis;
  private long token;
  private long renewed;
  private long rival;

  /**
   * Fails unless the user may move the bookmark.
   *
   * @param earlier this process's last lease, which a lost connection may have left in force
   */
  BookmarkLease(BookmarkHandle handle, @Nullable BookmarkLease earlier) throws SQLException {
    token = earlier == null ? 0 : earlier.token;
    session = handle.records.session;
    sql = session.backend().sql();
    bookmark = handle.name();
    millis = configuredSeconds() * 1_000L;
    session.alone(() -> new BookmarkStatements(session.backend()).owned(bookmark));
  }

  private static int configuredSeconds() throws SQLException {
    String given = System.getProperty(PROPERTY, String.valueOf(DEFAULT_SECONDS));
    if (!given.matches("[1-9]\\d{0,3}") || Integer.parseInt(given) > MOST_SECONDS) {
      throw SqlState.INVALID_ARGUMENT.error(
          "The system property %s must be a whole number from 1 to %s", PROPERTY, MOST_SECONDS);
    }
    return Integer.parseInt(given);
  }

  long millis() {
    return millis;
  }

  long renewalMillis() {
    return millis / RENEWALS;
  }

  /** Takes the lease, unless another process has it. */
  synchronized boolean claim() throws SQLException {
    Seen seen = look();
    rival = rivalIn(seen);
    return rival == 0 && extend(seen);
  }

  /** The other process's token that was last seen, or 0. It changes while that process lives. */
  synchronized long rival() {
    return rival;
  }

  /** Renews the lease if that is due, and fails if it has been another's since the last time. */
  synchronized void keep() throws SQLException {
    // A renewal that was held up may have all but run out by the time that it returns.
    for (long due = renewalMillis(); age() >= due; due = millis - renewalMillis()) {
      Seen seen = look();
      if (seen.token() != token || !extend(seen)) {
        rival = rivalIn(seen);
        throw new FollowerFailures.Again(
            "Another process has taken bookmark " + bookmark + " over");
      }
    }
  }

  private long age() {
    return NANOSECONDS.toMillis(System.nanoTime() - renewed);
  }

  private long rivalIn(Seen seen) {
    return seen.isLease() && seen.token() != token ? seen.token() : 0;
  }

  synchronized void release() throws SQLException {
    if (token != 0) {
      boolean unused = exchange(token, 0);
      token = 0;
    }
  }

  private Seen look() throws SQLException {
    long asked = System.nanoTime();
    return session
        .ask(
            "SELECT lock_token, CURRENT_TIMESTAMP FROM logwake.holder" + ROW,
            row ->
                new Seen(
                    row.getLong(1),
                    row.getObject(2, OffsetDateTime.class).toInstant().toEpochMilli(),
                    asked),
            bookmark)
        .stream()
        .findFirst()
        .orElseThrow(() -> BookmarkStatements.unknown(bookmark));
  }

  private boolean extend(Seen seen) throws SQLException {
    long next =
        ((seen.nowMillis() + millis) << RANDOM_BITS)
            | ThreadLocalRandom.current().nextInt(1 << RANDOM_BITS);
    if (!exchange(seen.token(), next)) {
      return false;
    }
    token = next;
    renewed = seen.askedNanos();
    return true;
  }

  private boolean exchange(long expected, long next) throws SQLException {
    String update =
        "UPDATE logwake.holder SET lock_token = ?" + ROW + " AND COALESCE(lock_token, 0) = ?";
    return session.alone(() -> sql.run(update, next, bookmark, expected) > 0);
  }
}
