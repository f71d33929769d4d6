package io.logwake.internal.consume;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.Operation;
import io.logwake.api.Source;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Reads several watches by turns, and gives a reset in place of records that one has missed. */
final class WatchGroupReader implements ChangeReader {
  private final LogwakeSession session;
  private final List<WatchReader> watches = new ArrayList<>();
  private final List<Source> sources = new ArrayList<>();
  private int next;

  WatchGroupReader(Connection connection, List<String> names) throws SQLException {
    session = new RecordFetcher(connection).session;
    try {
      for (String name : names) {
        WatchReader watch = new WatchReader(connection, name);
        watches.add(watch);
        sources.addAll(watch.sources());
      }
    } catch (SQLException | RuntimeException e) {
      // A watch would live on in a pool.
      SqlWork.cleanUp(e, this::close);
      throw e;
    }
  }

  @Override
  public List<Change> poll(Duration timeout) throws SQLException {
    if (watches.size() == 1) {
      return pollNext(timeout);
    }
    ChangeLog log = session.backend().log();
    long end = session.alone(log::sealIfInstalled);
    for (int i = 0; i < watches.size(); i++) {
      List<Change> page = pollNext(Duration.ZERO);
      if (!page.isEmpty()) {
        return page;
      }
    }
    session.alone(() -> log.await(end, Math.toIntExact(RecordPager.millis(timeout))));
    return List.of();
  }

  private List<Change> pollNext(Duration timeout) throws SQLException {
    List<Change> page;
    try {
      page = watches.get(next).poll(timeout);
    } catch (SQLException e) {
      if (!SqlState.BUFFER_OVERFLOW.matches(e)) {
        throw e;
      }
      page = List.of(reset(sources.get(next)));
    }
    if (page.isEmpty() || page.get(page.size() - 1).isLast()) {
      next = (next + 1) % watches.size();
    }
    return page;
  }

  /** A reset of each source. */
  List<Change> resets() {
    return sources.stream().map(WatchGroupReader::reset).toList();
  }

  private static Change reset(Source source) {
    RowImage none = RowImage.empty(source);
    return new ChangeRecord(
        0, Operation.RESET, none, none, null, 0, true, true, Instant.now(), null, 0, null);
  }

  @Override
  public void acknowledge() {}

  @Override
  public void acknowledge(long through) {}

  @Override
  public ChangeReader autoAcknowledge() {
    return this;
  }

  @Override
  public void resumeAfter(long stored) throws SQLException {
    watches.get(0).resumeAfter(stored);
  }

  @Override
  public long position() {
    return watches.stream().mapToLong(WatchReader::position).min().orElse(0);
  }

  @Override
  public List<Source> sources() {
    return List.copyOf(sources);
  }

  @Override
  public void close() throws SQLException {
    for (WatchReader watch : watches) {
      watch.close();
    }
  }
}
