package io.logwake.internal.consume;

import static java.util.Objects.requireNonNull;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.ChangeSink;
import io.logwake.api.ExclusiveSink;
import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Drives a listener from watches. Those are its own, so it is always the listener's turn. */
final class WatchSink implements ChangeSink {
  private final String subject;
  private final List<String> sources;
  private final ExclusiveSink sink;
  private final FollowerControl control;

  /** Null until the first watches have begun. Any later ones follow a gap. */
  private @Nullable RetryingTurn turn;

  WatchSink(String subject, List<String> sources, ExclusiveSink sink, FollowerControl control) {
    this.subject = subject;
    this.sources = sources;
    this.sink = sink;
    this.control = control;
  }

  @Override
  public ChangeReader open(Connection source) throws Exception {
    WatchGroupReader reader = new WatchGroupReader(source, sources);
    boolean afterGap = turn != null;
    turn =
        new RetryingTurn(source, subject, control) {
          @Override
          void requireTurn() {}

          @Override
          void requireUnmoved() {}

          @Override
          public void acknowledge(long position) {}
        };
    // A cache trusts an active listener, so it is emptied first.
    if (afterGap) {
      accept(reader.resets());
    }
    sink.open(source, "");
    return reader;
  }

  @Override
  public void accept(List<Change> changes) throws Exception {
    sink.accept(changes, requireNonNull(turn));
  }

  @Override
  public void caughtUp() throws Exception {
    sink.caughtUp(requireNonNull(turn));
  }

  @Override
  public long flush() {
    return 0;
  }

  @Override
  public void close() {
    sink.close();
  }
}
