package io.logwake.internal.server.live;

import io.logwake.api.Operation;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Reads one source's records on a connection that watches it. It reads by position, and the watch
 * only holds the log, so that the filters can be tested on a page that has been read. A call that
 * fails moves nothing.
 */
final class LogReader {
  private static final int PAGE_BYTES = 512 << 10;
  static final String PAGE = "max_rows => 2000, max_bytes => " + PAGE_BYTES;
  private static final long RELEASE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final SqlClient db;
  private final String source;
  private final SourceShape shape;
  private final RowEncoder encoder;
  private long position;
  private boolean inTransaction;
  private long released;
  private long releasedAt = System.nanoTime();
  private int timeoutSeconds;

  /** Starts at the log's end. */
  LogReader(SqlClient db, TableName table) throws SQLException, SourceShape.Outdated {
    this.db = db;
    source = db.values().literal(table.sql());
    try (PreparedStatement statement =
            db.prepare("SELECT * FROM CHANGES(" + source + ", 0, max_rows => 0)");
        ResultSet none = statement.executeQuery()) {
      shape = SourceShape.of(db, table, none.getMetaData());
    }
    encoder = new RowEncoder(db, shape.source());
    position = end(db);
  }

  /** The buffer takes a transaction of any size, which is in the log in any case. */
  static void watch(SqlClient db, TableName table) throws SQLException {
    db.run("WATCH " + table.sql() + " BUFFER 2000000000 ROWS");
  }

  /** The log's end, as far as it has been sealed for this connection's transaction. */
  static long end(SqlClient db) throws SQLException {
    return db.number("SELECT last_position FROM logwake.log");
  }

  SourceShape shape() {
    return shape;
  }

  /** Limits each later statement; 0 is no limit. */
  void timeOutAfter(int seconds) {
    timeoutSeconds = seconds;
  }

  /** A position that lies after every transaction that has committed. */
  long present() throws SQLException {
    try (PreparedStatement seal =
        prepare("SELECT * FROM CHANGES(" + source + ", ?, max_rows => 0)", position)) {
      seal.execute();
    }
    return end(db);
  }

  /** The next records up to a position, or none if the wait for them has been in vain. */
  Optional<LogPage> next(long through, int waitMs, Collection<RowFilter> filters, boolean withKeys)
      throws SQLException, IOException, SourceShape.Outdated {
    if (through <= position) {
      return Optional.empty();
    }
    List<RowChange> changes = new ArrayList<>();
    FilterMatcher matcher = new FilterMatcher(shape, filters);
    long end = position;
    long unfinished = 0;
    String query =
        "SELECT * FROM CHANGES(" + source + ", ?, through => ?, wait_ms => ?, " + PAGE + ")";
    try (PreparedStatement statement = prepare(query, position, through, waitMs);
        ResultSet records = statement.executeQuery()) {
      shape.require(db, records.getMetaData());
      int transaction = records.findColumn(db.names().fold("_txn"));
      int last = records.findColumn(db.names().fold("_last"));
      while (records.next()) {
        RowChange change = change(records, records.getLong(transaction), withKeys);
        changes.add(change);
        matcher.add(records);
        end = records.getLong(1);
        unfinished = records.getBoolean(last) ? 0 : change.transaction();
      }
    }
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    LogPage page =
        new LogPage(
            changes,
            unfinished,
            matcher.finish(
                "CHANGES(%s, %s, through => %s)".formatted(source, position, end), this::prepare));
    position = end;
    inTransaction = unfinished != 0;
    return Optional.of(page);
  }

  private RowChange change(ResultSet record, long transaction, boolean withKeys)
      throws SQLException, IOException, SourceShape.Outdated {
    Operation operation = Operation.valueOf(record.getString(2));
    if (operation == Operation.RESET) {
      throw new SourceShape.Outdated();
    }
    return new RowChange(
        transaction,
        operation == Operation.INSERT
            ? null
            : encoder.image(record, SourceShape.FIRST + shape.fields().size(), withKeys),
        operation == Operation.DELETE ? null : encoder.image(record, SourceShape.FIRST, withKeys));
  }

  /** Now and then, lets the log go as far as it has been read. */
  void releaseIfDue() throws SQLException {
    if (position > released && !inTransaction && System.nanoTime() - releasedAt > RELEASE_NANOS) {
      try (PreparedStatement take =
          prepare("SELECT COUNT(*) FROM CHANGES(" + source + ", through => ?)", position)) {
        take.execute();
      }
      released = position;
      releasedAt = System.nanoTime();
    }
  }

  private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement = db.prepare(sql, parameters);
    statement.setQueryTimeout(timeoutSeconds);
    return statement;
  }
}
