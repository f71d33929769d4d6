package io.logwake.internal.server.live;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;

import io.logwake.api.Operation;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;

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
    List<Long> positions = new ArrayList<>();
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
        positions.add(records.getLong(1));
        unfinished = records.getBoolean(last) ? 0 : change.transaction();
      }
    }
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    LogPage page = new LogPage(changes, unfinished, matches(filters, positions));
    position = positions.get(positions.size() - 1);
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

  /** It takes one query for each filtered column, however many values are asked for. */
  private Map<RowFilter.Condition, LogPage.Matches> matches(
      Collection<RowFilter> filters, List<Long> positions) throws SQLException {
    Map<RowFilter.Condition, LogPage.Matches> matches = new HashMap<>();
    Map<Boolean, List<RowFilter.Condition>> byNull =
        filters.stream()
            .flatMap(filter -> filter.conditions().stream())
            .distinct()
            .collect(partitioningBy(condition -> condition.value() == null));
    List<List<RowFilter.Condition>> groups = new ArrayList<>();
    byNull
        .values()
        .forEach(
            some ->
                groups.addAll(
                    some.stream().collect(groupingBy(RowFilter.Condition::column)).values()));
    String records =
        "CHANGES(%s, %s, through => %s) c"
            .formatted(source, position, positions.get(positions.size() - 1));
    for (List<RowFilter.Condition> group : groups) {
      try (PreparedStatement statement = matchQuery(records, group);
          ResultSet found = statement.executeQuery()) {
        while (found.next()) {
          LogPage.Matches met =
              matches.computeIfAbsent(
                  group.get(found.getInt(2) - 1),
                  condition -> new LogPage.Matches(new BitSet(), new BitSet()));
          (found.getBoolean(3) ? met.after() : met.before())
              .set(Collections.binarySearch(positions, found.getLong(1)));
        }
      }
    }
    return matches;
  }

  /**
   * Each match as its position, the condition's number in the group, and whether it is the new
   * row's.
   */
  private PreparedStatement matchQuery(String records, List<RowFilter.Condition> group)
      throws SQLException {
    SourceShape.Field field = shape.fields().get(group.get(0).column());
    boolean forNull = group.get(0).value() == null;
    BinaryOperator<String> side =
        (isNew, column) ->
            forNull
                ? "SELECT c._position, 1, %s FROM %s WHERE %s"
                    .formatted(isNew, records, RowFilter.isNull("c." + column))
                : "SELECT c._position, v.n, %s FROM %s JOIN UNNEST(CAST(? AS VARCHAR ARRAY)) WITH ORDINALITY v(x, n) ON c.%s = CAST(v.x AS %s)"
                    .formatted(isNew, records, column, field.comparand());
    String query =
        side.apply("FALSE", field.before()) + " UNION ALL " + side.apply("TRUE", field.after());
    Object values = group.stream().map(RowFilter.Condition::value).toArray(String[]::new);
    return forNull ? prepare(query) : prepare(query, values, values);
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
