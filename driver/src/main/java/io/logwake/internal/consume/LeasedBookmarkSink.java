package io.logwake.internal.consume;

import static java.util.Objects.requireNonNull;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.ChangeSink;
import io.logwake.api.ExclusiveSink;
import io.logwake.internal.retry.BackOff;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stands by until it has a bookmark's lease, and drives an exclusive sink while it keeps that. */
final class LeasedBookmarkSink implements ChangeSink {
  private static final long CLAIM_EVERY_MS = 250;
  private static final long LONGEST_YIELD_MS = 300_000;

  private final String role;
  private final String name;
  private final ExclusiveSink sink;
  private final FollowerControl control;
  private final Runnable onStandby;
  private @Nullable BookmarkLease lastLease;
  private @Nullable LeasedTurn turn;

  /**
   * How often the lease was lost with nothing acknowledged since. Polls that take longer than a
   * lease would otherwise pass it from process to process, and none would deliver.
   */
  private int losses;

  LeasedBookmarkSink(
      String role, String name, ExclusiveSink sink, FollowerControl control, Runnable onStandby) {
    this.role = role;
    this.name = name;
    this.sink = sink;
    this.control = control;
    this.onStandby = onStandby;
  }

  @Override
  public ChangeReader open(Connection source) throws Exception {
    BookmarkHandle bookmark = new BookmarkHandle(source, name);
    BookmarkLease lease = new BookmarkLease(bookmark, lastLease);
    lastLease = lease;
    boolean claimed = awaitLease(lease, bookmark.name());
    BookmarkReader reader = new BookmarkReader(bookmark);
    if (claimed) {
      bookmark.records.rememberShapes();
      turn = new LeasedTurn(bookmark, lease, reader);
      requireNonNull(turn).renewer.during(() -> sink.open(source, bookmark.name()));
    }
    return reader;
  }

  /** False if the follower is stopped first. */
  private boolean awaitLease(BookmarkLease lease, String bookmark) throws SQLException {
    long pause = losses < 2 ? 0 : new BackOff(lease.millis(), LONGEST_YIELD_MS).pause(losses - 2);
    for (long seen = 0; !control.stopsWithin(pause); pause = CLAIM_EVERY_MS) {
      if (lease.claim()) {
        if (seen != 0) {
          control.note("The %s %s has taken over".formatted(role, bookmark));
        }
        return true;
      }
      if (seen == 0 && lease.rival() != 0) {
        seen = lease.rival();
        control.note(
            "The %s %s stands by, since another has the bookmark".formatted(role, bookmark));
        onStandby.run();
      } else if (control.isDraining() && lease.rival() != 0 && lease.rival() != seen) {
        throw SqlState.IN_USE.error(
            "Another process is delivering bookmark %s; stop it, or leave the work to it",
            bookmark);
      }
    }
    return false;
  }

  @Override
  public void accept(List<Change> changes) throws Exception {
    LeasedTurn held = turn;
    if (held != null) {
      held.renewer.during(() -> sink.accept(changes, held));
    }
  }

  @Override
  public void caughtUp() throws Exception {
    LeasedTurn held = turn;
    if (held != null) {
      held.renewer.during(() -> sink.caughtUp(held));
    }
  }

  /** The sink acknowledges for itself. */
  @Override
  public long flush() {
    return 0;
  }

  @Override
  public void close() throws SQLException {
    LeasedTurn ending = turn;
    turn = null;
    if (ending != null) {
      ending.renewer.close();
      losses += ending.lease.rival() == 0 ? 0 : 1;
      try {
        sink.close();
      } finally {
        FollowerControl.uninterrupted(ending.lease::release);
      }
    }
  }

  private final class LeasedTurn extends RetryingTurn {
    private final String bookmark;
    private final BookmarkLease lease;
    private final BookmarkReader reader;
    private final LeaseRenewer renewer;

    LeasedTurn(BookmarkHandle handle, BookmarkLease lease, BookmarkReader reader) {
      super(handle.records.sql.connection(), role + " " + handle.name(), control);
      this.bookmark = handle.name();
      this.lease = lease;
      this.reader = reader;
      renewer = new LeaseRenewer(lease);
    }

    @Override
    void requireTurn() throws SQLException {
      lease.keep();
    }

    @Override
    void requireUnmoved() throws SQLException {
      if (reader.wasMoved()) {
        throw new FollowerFailures.Again("Bookmark " + bookmark + " was moved by someone else");
      }
    }

    /** Unchecked, it would undo a rewind. */
    @Override
    public void acknowledge(long position) throws SQLException {
      FollowerControl.uninterrupted(
          () -> {
            requireUnmoved();
            reader.acknowledge(position);
          });
      losses = 0;
    }
  }
}
