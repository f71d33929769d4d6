package io.logwake.internal.db.h2.engine;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.Subscription;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.h2.engine.SessionLocal;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.h2.value.ValueBoolean;
import org.h2.value.ValueInteger;
import org.h2.value.ValueNull;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/**
 * Appends transactions to the log. Only the sealer uses it, so it is the one giver of positions.
 */
final class LogWriter {
  static final String COLUMNS =
      "pos BIGINT PRIMARY KEY, op VARCHAR NOT NULL, txn BIGINT NOT NULL, txn_end BIGINT NOT NULL,"
          + " is_first BOOLEAN NOT NULL, is_last BOOLEAN NOT NULL, snapshot_id BIGINT NOT NULL,"
          + " written TIMESTAMP WITH TIME ZONE NOT NULL, origin VARCHAR, changed VARCHAR, bytes INTEGER NOT NULL";
  static final int WIDTH = 11;
  static final int OP = 1;
  static final int SNAPSHOT = 6;
  static final int CHANGED = 9;

  private static final int PURGED = 1;
  private static final int PURGED_TIME = 2;
  static final int ROW_COUNT = 3;

  /** Whether a transaction is of ordinary changes, or else whom its snapshot is for. */
  enum Audience {
    CHANGES,
    ONE_HOLDER,
    ALL_READERS
  }

  private final SessionLocal session;
  private final Table ends;
  private final Table states;
  private final StoredForm form;
  private final Map<Integer, Long> growth = new HashMap<>();
  private final Set<Integer> discarded = new HashSet<>();
  private final Map<Integer, Long> left = new HashMap<>();
  private final Set<Integer> begun = new HashSet<>();
  private long stored;
  private long end;
  private long first;
  private long last;
  private Value written = ValueNull.INSTANCE;
  private long snapshot;

  LogWriter(SessionLocal session, Names names, StoredForm form) throws SQLException {
    this.session = session;
    this.ends = names.get("log_end");
    this.states = names.get("source_log");
    this.form = form;
    this.stored = ends.getRow(session, 1).getValue(1).getLong();
    this.end = stored;
  }

  long end() {
    return end;
  }

  /**
   * Reserves adjacent positions for a transaction, and returns the first. Starting from the clock
   * keeps positions from being used again after a crash or a restore has set the log back.
   *
   * @param counts how many records follow, by source
   */
  long begin(Map<Integer, Long> counts, long stamp, Audience audience) {
    left.clear();
    left.putAll(counts);
    begun.clear();
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    first = Math.max(end + 1, Instance.now());
    last = first + total - 1;
    end = total == 0 ? end : first - 1;
    written = Rows.time(stamp);
    snapshot =
        switch (audience) {
          case CHANGES -> 0;
          case ONE_HOLDER -> first;
          case ALL_READERS -> Subscription.FOR_ALL;
        };
    return first;
  }

  /** Appends a record. With neither image it is a RESET. */
  void append(Captured source, Value @Nullable [] before, Value @Nullable [] after, Value origin) {
    String op =
        before == null ? (after == null ? "RESET" : "INSERT") : after == null ? "DELETE" : "UPDATE";

    Value[] old = before == null ? source.nulls() : before;
    Value[] row = after == null ? old : after;
    Value[] head = {
      ValueBigint.get(++end),
      ValueVarchar.get(op),
      ValueBigint.get(first),
      ValueBigint.get(last),
      ValueBoolean.get(begun.add(source.id())),
      ValueBoolean.get(left.merge(source.id(), -1L, Long::sum) == 0),
      ValueBigint.get(snapshot),
      written,
      origin,
      Rows.text(before == null || after == null ? null : changed(source, before, after, form)),
      ValueInteger.get((int) Math.min(StoredForm.size(row), Integer.MAX_VALUE))
    };
    Rows.insert(session, source.log(), Rows.join(head, Rows.join(row, old)));
  }

  /** Appends a DDL record, as a transaction of its own. */
  void appendShape(Table shapes, int source, String columns) {
    end = Math.max(end + 1, Instance.now());
    Rows.insert(
        session,
        shapes,
        ValueInteger.get(source),
        ValueBigint.get(end),
        Rows.time(Instance.now()),
        ValueVarchar.get(columns));
  }

  /** The names of the columns that differ, as a JSON array. */
  static String changed(Captured source, Value[] before, Value[] after, StoredForm form) {
    return IntStream.range(0, before.length)
        .filter(i -> !form.same(before[i], after[i]))
        .mapToObj(i -> Json.string(source.source().columns().get(i)))
        .collect(joining(",", "[", "]"));
  }

  /**
   * Notes that a source's changes were dropped unlogged, so that no reader takes them for retained.
   */
  void discard(Captured source) {
    discarded.add(source.id());
  }

  /** Keeps count of a source's rows, by which a change that escaped capture is found. */
  void grow(Captured source, long rows) {
    growth.merge(source.id(), rows, Long::sum);
  }

  long rowCount(Captured source) {
    return states.getRow(session, source.id()).getValue(ROW_COUNT).getLong()
        + growth.getOrDefault(source.id(), 0L);
  }

  /** Commits what has been appended. */
  void commit() {
    if (!discarded.isEmpty()) {
      end = Math.max(end + 1, Instance.now());
    }
    growth.forEach(
        (source, rows) ->
            Rows.update(
                session,
                states,
                source,
                row -> {
                  row[ROW_COUNT] = ValueBigint.get(row[ROW_COUNT].getLong() + rows);
                  if (discarded.contains(source)) {
                    row[PURGED] = ValueBigint.get(end);
                    row[PURGED_TIME] = Rows.time(Instance.now());
                  }
                }));
    if (end != stored) {
      Rows.update(session, ends, 1, row -> row[1] = ValueBigint.get(end));
    }
    Dumps.commit(session);
    stored = end;
    growth.clear();
    discarded.clear();
  }
}
