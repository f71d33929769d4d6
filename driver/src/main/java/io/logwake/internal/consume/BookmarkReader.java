package io.logwake.internal.consume;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.Source;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads ahead of a bookmark. Each page is checked afterwards against where the bookmark stands,
 * since a move or a new source meanwhile would have left records out of it.
 */
final class BookmarkReader implements ChangeReader {
  private static final int TRIES = 5;

  private final BookmarkHandle bookmark;
  private final RecordPager pager = new RecordPager();
  private @Nullable MergedSourceReads round;
  private List<Name> sources;
  private List<String> keys;
  private long lastDdl;

  /**
   * Whether the last poll gave records, after which it had just checked where the bookmark stands.
   */
  private boolean keepsUp;

  private long acknowledged;
  private long position;
  private boolean inTransaction;
  private boolean automatic;
  private boolean strict;

  BookmarkReader(Connection connection, String name) throws SQLException {
    this(new BookmarkHandle(connection, name));
    bookmark.records.rememberShapes();
  }

  BookmarkReader(BookmarkHandle bookmark) throws SQLException {
    this.bookmark = bookmark;
    BookmarkHandle.Standing standing = bookmark.standing();
    sources = standing.sources();
    keys = standing.keys();

    acknowledged = standing.acknowledged();
    position = acknowledged;
  }

  @Override
  public List<Change> poll(Duration timeout) throws SQLException {
    long waitMs = RecordPager.millis(timeout);
    if (automatic) {
      acknowledge();
    }
    for (int tries = 1; ; tries++) {
      List<Change> page = null;
      try {
        page = pageIfUndisturbed(waitMs);
      } catch (SQLException e) {
        boolean altered =
            e instanceof FollowerFailures.Again
                || SqlState.UNKNOWN_SOURCE.matches(e)
                || SqlState.UNKNOWN_BOOKMARK.matches(e);
        if (!altered || tries >= TRIES) {
          throw e;
        }
      } finally {
        if (page == null) {
          forget();
        }
      }
      if (page != null) {
        return page;
      }
    }
  }

  private @Nullable List<Change> pageIfUndisturbed(long waitMs) throws SQLException {
    boolean hasty = false;
    if (round == null && pager.isEmpty()) {
      long start = System.nanoTime();
      boolean checksLater = keepsUp;
      keepsUp = false;
      if (!checksLater && !stands()) {
        return null;
      }
      if (sources.size() == 1 && lastDdl <= position) {
        round = MergedSourceReads.ofOne(bookmark, sources.get(0), position, waitMs).orElse(null);
        hasty = round != null;
      }
      if (round == null) {
        if (checksLater && !stands()) {
          return null;
        }
        long left = waitMs - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        round =
            MergedSourceReads.await(bookmark, position, Math.max(left, 0), this::listed)
                .orElse(null);
      }
      if (round == null) {
        return List.of();
      }
    }
    List<Change> page = pager.next(this::next);
    if (page.isEmpty() || !stands() || (hasty && lastDdl > position)) {
      return null;
    }
    Change last = page.get(page.size() - 1);
    position = last.position();
    inTransaction = !last.isLast();
    keepsUp = true;
    return page;
  }

  private @Nullable ChangeRecord next() throws SQLException {
    ChangeRecord entry = round == null ? null : round.next();
    if (entry == null) {
      round = null;
    }
    return entry;
  }

  private BookmarkHandle.Standing listed() throws SQLException {
    BookmarkHandle.Standing standing = bookmark.standing();
    sources = standing.sources();
    lastDdl = standing.lastDdl();
    if (!keys.equals(standing.keys())) {
      keys = standing.keys();
      bookmark.records.forgetShapes();
    }
    return standing;
  }

  /** Whether what has been read ahead still holds. If not, it sets where to read again. */
  private boolean stands() throws SQLException {
    List<Name> known = sources;
    List<String> knownKeys = keys;
    long now = listed().acknowledged();
    boolean passed = now > position;
    boolean rewound = now < acknowledged && !strict;
    if (passed && strict) {
      if (!bookmark.startsOver(sources.size())) {
        throw bookmark.passed(position);
      }
      if (inTransaction) {
        throw SqlState.SERIALIZATION.error(
            "Bookmark " + bookmark.name() + " was reset within a transaction; open it again");
      }
    }
    acknowledged = now;
    if (passed || rewound) {
      position = now;
    }
    return !passed && !rewound && known.equals(sources) && knownKeys.equals(keys);
  }

  /** Whether someone else has moved the bookmark since the last poll. */
  boolean wasMoved() throws SQLException {
    return bookmark.standing().acknowledged() != acknowledged;
  }

  private void forget() {
    round = null;
    pager.clear();
  }

  @Override
  public void acknowledge() throws SQLException {
    acknowledge(position);
  }

  @Override
  public void acknowledge(long through) throws SQLException {
    if (through > position) {
      throw new IllegalArgumentException(
          "Position " + through + " has not been polled; acknowledging it would skip records");
    }
    if (through > acknowledged) {
      bookmark.acknowledge(through);
      acknowledged = through;
    }
  }

  @Override
  public ChangeReader autoAcknowledge() {
    automatic = true;
    return this;
  }

  /** Positions are never reused, so a log that has the record there has the same history. */
  @Override
  public void resumeAfter(long stored) throws SQLException {
    forget();
    acknowledged = listed().acknowledged();
    if (stored > acknowledged
        && bookmark.firstFrom(stored, "_position") != stored
        && !startsOverAfter(stored)) {
      throw bookmark.restored(stored);
    }
    position = stored;
    inTransaction = false;
    strict = true;
    bookmark.keepsItsPlace();
    boolean unused = stands();
  }

  /**
   * A reset leaves the bookmark at the log's end, which after a restore may be before the output's.
   */
  private boolean startsOverAfter(long stored) throws SQLException {
    return bookmark.firstFrom(acknowledged + 1, "_position") > stored
        && bookmark.startsOver(sources.size());
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public List<Source> sources() throws SQLException {
    List<Source> shapes = new ArrayList<>();
    bookmark.records.forgetShapes();
    for (Name source : bookmark.standing().sources()) {
      shapes.add(bookmark.read(source, "max_rows => 0").source());
    }
    return List.copyOf(shapes);
  }

  @Override
  public void close() {
    forget();
  }
}
