package io.logwake.internal.consume;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.Source;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.Selection;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a watch, whose records are gone once they are read. */
final class WatchReader implements ChangeReader {
  private static final String PAGE = "max_rows => 5000, max_bytes => 4194304, wait_ms => ";

  private final RecordFetcher records;
  private final Name source;
  private final RecordPager pager = new RecordPager();
  private final Deque<ChangeRecord> taken = new ArrayDeque<>();
  private long position;
  private boolean inTransaction;

  WatchReader(Connection connection, String name) throws SQLException {
    records = new RecordFetcher(connection);
    TokenCursor tokens = new TokenCursor(name, records.session.backend().metadata().naming());
    tokens.skipUntil(
        () ->
            tokens.index() > 0
                && (tokens.sees("(")
                    || tokens.sees("EXCEPT")
                    || tokens.sees("EACH")
                    || tokens.sees("WITH")));
    Name given = records.source(tokens.text(0, tokens.index()));
    Selection selection = Selection.parse(tokens);
    tokens.expectEnd();
    records.sql.run("WATCH " + given.sql() + selection.sql());
    source = records.session.backend().metadata().resolve(given).orElseThrow();
  }

  @Override
  public List<Change> poll(Duration timeout) throws SQLException {
    long waitMs = RecordPager.millis(timeout);
    if (taken.isEmpty() && pager.isEmpty()) {
      take(waitMs);
    }
    List<Change> page = pager.next(this::next);
    if (!page.isEmpty()) {
      position = page.get(page.size() - 1).position();
    }
    return page;
  }

  private @Nullable ChangeRecord next() throws SQLException {
    if (taken.isEmpty() && inTransaction) {
      take(0);
    }
    return taken.poll();
  }

  private void take(long waitMs) throws SQLException {
    inTransaction = false;
    taken.addAll(records.read(source, PAGE + waitMs).entries());
    inTransaction = !taken.isEmpty() && !taken.getLast().isLast();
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
    throw SqlState.UNSUPPORTED.error(
        "The watch of " + source + " keeps nothing to resume from; use a bookmark");
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public List<Source> sources() throws SQLException {
    return List.of(records.read(source, "max_rows => 0").source());
  }

  @Override
  public void close() throws SQLException {
    if (!records.sql.connection().isClosed()) {
      try {
        records.sql.run("UNWATCH " + source.sql());
      } catch (SQLException e) {
        if (!SqlState.UNKNOWN_SOURCE.matches(e)) {
          throw e;
        }
      }
    }
  }
}
