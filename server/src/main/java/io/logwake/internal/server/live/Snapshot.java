package io.logwake.internal.server.live;

import static java.util.Objects.requireNonNull;

import io.logwake.api.Source;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A stream's rows as of one offset in its events. One thread writes them, as events, to a file. */
final class Snapshot {
  enum State {
    WRITING,
    DONE,
    FAILED
  }

  final RowFilter filter;
  final long offset;
  final EventFile file = new EventFile(Long.MAX_VALUE);

  /** Whether its first clients have been given it. The broadcast's lock guards this. */
  boolean wasSent;

  private final String id;
  private @Nullable EventWriter events;
  private volatile State state = State.WRITING;

  Snapshot(RowFilter filter, long offset, String id, Source source) {
    this.filter = filter;
    this.offset = offset;
    this.id = id;
    events = new EventWriter();
    events.reset(source);
  }

  State state() {
    return state;
  }

  /** It fails with a {@code ClosedChannelException} once nobody waits for the snapshot. */
  void add(byte[] row) throws IOException {
    EventWriter open = requireNonNull(events);
    if (open.isPartFull()) {
      open.endRows(null);
      file.append(open.take());
    }
    open.row(row);
  }

  void finish() throws IOException {
    EventWriter open = requireNonNull(events);
    open.endRows(id);
    file.append(open.take());
    end(State.DONE);
  }

  void failUnlessDone() {
    if (state == State.WRITING) {
      end(State.FAILED);
    }
  }

  private void end(State outcome) {
    events = null;
    state = outcome;
  }
}
