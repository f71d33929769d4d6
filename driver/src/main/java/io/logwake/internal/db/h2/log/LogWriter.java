package io.logwake.internal.db.h2.log;

import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.ExactValueComparer;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.engine.WriteClock;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.storage.DurableWriter;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.h2.engine.SessionLocal;
import org.h2.result.Row;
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
public final class LogWriter {
  public static final String COLUMNS =
      "pos BIGINT PRIMARY KEY, op VARCHAR_CASESENSITIVE NOT NULL, txn BIGINT NOT NULL, txn_end BIGINT NOT NULL,"
          + " is_first BOOLEAN NOT NULL, is_last BOOLEAN NOT NULL, snapshot_id BIGINT NOT NULL,"
          + " written TIMESTAMP WITH TIME ZONE NOT NULL, origin VARCHAR_CASESENSITIVE, changed VARCHAR_CASESENSITIVE, bytes INTEGER NOT NULL";

  /**
   * It follows the copies, in all logs but format 1's. After it come those of lingering columns.
   */
  public static final String LOGIN = ", login VARCHAR_CASESENSITIVE";

  public static final int WIDTH = 11;
  public static final int OP = 1;
  public static final int SNAPSHOT = 6;
  public static final int CHANGED = 9;
  private static final int TXN = 2;
  private static final int TXN_END = 3;
  private static final int FIRST = 4;
  private static final int LAST = 5;
  private static final int WRITTEN = 7;
  public static final int ORIGIN = 8;
  private static final int BYTES = 10;

  private static final Value INSERT = ValueVarchar.get("INSERT");
  private static final Value UPDATE = ValueVarchar.get("UPDATE");
  private static final Value DELETE = ValueVarchar.get("DELETE");
  private static final Value RESET = ValueVarchar.get("RESET");

  public static final int PURGED = 1;
  private static final int PURGED_TIME = 2;
  public static final int ROW_COUNT = 3;
  private static final int HISTORY_FROM = 6;
  public static final int HISTORY_SINCE = 7;

  /** Whether a transaction is of ordinary changes, or else whom its snapshot is for. */
  public enum Audience {
    CHANGES,
    ONE_HOLDER,
    ALL_READERS
  }

  private final SessionLocal session;
  private final Table ends;
  private final Table states;
  private final ExactValueComparer form;
  private final DurableWriter durability;
  private final Map<Integer, Long> growth = new HashMap<>();
  private final Set<Integer> discarded = new HashSet<>();

  private long stored;
  private long end;

  /** The columns that a transaction's records share. */
  private final Value[] head = new Value[WIDTH];

  LogWriter(
      SessionLocal session, ObjectLookup objects, ExactValueComparer form, DurableWriter durability)
      throws SQLException {
    this.durability = durability;
    this.session = session;
    this.ends = objects.get("log_end");
    this.states = objects.get("source_log");
    this.form = form;
    this.stored = ends.getRow(session, 1).getValue(1).getLong();
    this.end = stored;
  }

  public long end() {
    return end;
  }

  /**
   * Reserves adjacent positions for a transaction, and returns the first. Starting from the clock
   * keeps positions from being used again after a crash or a restore has set the log back.
   */
  long begin(long records, long stamp, Audience audience) {
    long first = Math.max(end + 1, WriteClock.now());
    end = records == 0 ? end : first - 1;
    head[TXN] = EngineInternals.number(first);
    head[TXN_END] = records == 1 ? head[TXN] : EngineInternals.number(first + records - 1);
    head[WRITTEN] = RowAccess.time(stamp);
    head[SNAPSHOT] =
        switch (audience) {
          case CHANGES -> ValueBigint.get(0);
          case ONE_HOLDER -> head[TXN];
          case ALL_READERS -> ValueBigint.get(Subscription.FOR_ALL);
        };
    return first;
  }

  /** Prepares for a source's records in one transaction. */
  Part part(BoundSource source, long records) {
    return new Part(source, records, false, ValueNull.INSTANCE);
  }

  /** The same for a writer's changes: their net effect, or each of the operations. */
  Part part(BoundSource source, long records, boolean operations, Value login) {
    return new Part(source, records, operations, login);
  }

  /** The place of the login among a log's columns, or -1. */
  public static int loginColumn(BoundSource source) {
    int place = WIDTH + 2 * source.width();
    return place < source.log().getColumns().length ? place : -1;
  }

  /** Notes that a source's earlier records no longer lead to its rows. */
  void restartHistory(BoundSource source) {
    RowAccess.update(
        session,
        states,
        source.id(),
        row -> {
          row[HISTORY_FROM] = ValueBigint.get(end);
          row[HISTORY_SINCE] = RowAccess.time(WriteClock.now());
        });
  }

  /** See {@link #part}. */
  final class Part {
    private final BoundSource source;
    private final long records;
    private final boolean operations;
    private final Value login;
    private long appended;

    private Part(BoundSource source, long records, boolean operations, Value login) {
      this.operations = operations;
      this.login = login;
      this.source = source;
      this.records = records;
    }

    /** Appends a record. With neither image it is a RESET. */
    void append(Value @Nullable [] before, Value @Nullable [] after, Value origin) {
      int width = source.width();
      Value[] old = before == null ? source.nulls() : before;
      Value[] row = after == null ? old : after;
      Value[] record = Arrays.copyOf(head, source.log().getColumns().length);
      if (loginColumn(source) >= 0) {
        Arrays.fill(record, loginColumn(source), record.length, ValueNull.INSTANCE);
        record[loginColumn(source)] = login;
      }
      if (operations) {
        record[SNAPSHOT] = ValueBigint.get(Subscription.OPERATION);
      }
      record[0] = ++end == head[TXN].getLong() ? head[TXN] : EngineInternals.number(end);
      record[OP] =
          before == null ? (after == null ? RESET : INSERT) : after == null ? DELETE : UPDATE;
      record[FIRST] = ValueBoolean.get(appended == 0);
      record[LAST] = ValueBoolean.get(++appended == records);
      record[ORIGIN] = origin;
      record[CHANGED] =
          RowAccess.text(
              before == null || after == null ? null : changed(source, before, after, form));
      record[BYTES] =
          ValueInteger.get((int) Math.min(ExactValueComparer.size(row), Integer.MAX_VALUE));
      System.arraycopy(row, 0, record, WIDTH, width);
      System.arraycopy(old, 0, record, WIDTH + width, width);
      RowAccess.insert(session, source.log(), record);
    }
  }

  /** Moves the end past every position that a reader may hold, and returns it. */
  public long skip() {
    end = Math.max(end + 1, WriteClock.now());
    return end;
  }

  /** Appends a DDL record, as a transaction of its own. */
  void appendDdl(Table ddlLog, int source, String columns) {
    skip();
    RowAccess.insert(
        session,
        ddlLog,
        ValueInteger.get(source),
        ValueBigint.get(end),
        RowAccess.time(WriteClock.now()),
        ValueVarchar.get(columns));
  }

  /** The row before or after a record. */
  public static Value[] image(BoundSource source, Row record, boolean before) {
    int from = WIDTH + (before ? source.width() : 0);
    return Arrays.copyOfRange(record.getValueList(), from, from + source.width());
  }

  /** The names of the columns that differ, as a JSON array. */
  static String changed(
      BoundSource source, Value[] before, Value[] after, ExactValueComparer form) {
    StringJoiner names = new StringJoiner(",", "[", "]");
    for (int i = 0; i < before.length; i++) {
      if (!form.same(before[i], after[i])) {
        names.add(source.jsonNames().get(i));
      }
    }
    return names.toString();
  }

  /**
   * Notes that a source's changes were dropped unlogged, so that no reader takes them for retained.
   */
  void discard(BoundSource source) {
    discarded.add(source.id());
  }

  /** Keeps count of a source's rows, by which a change that escaped capture is found. */
  void grow(BoundSource source, long rows) {
    growth.merge(source.id(), rows, Long::sum);
  }

  long rowCount(BoundSource source) {
    return states.getRow(session, source.id()).getValue(ROW_COUNT).getLong()
        + growth.getOrDefault(source.id(), 0L);
  }

  /** Commits what has been appended. */
  void commit() throws SQLException {
    if (!discarded.isEmpty()) {
      skip();
    }
    growth.forEach(
        (source, rows) ->
            RowAccess.update(
                session,
                states,
                source,
                row -> {
                  row[ROW_COUNT] = ValueBigint.get(row[ROW_COUNT].getLong() + rows);
                  if (discarded.contains(source)) {
                    row[PURGED] = ValueBigint.get(end);
                    row[PURGED_TIME] = RowAccess.time(WriteClock.now());
                  }
                }));
    if (end != stored) {
      // This must be the last change, since recovery takes it to mean that the rest is complete.
      RowAccess.update(session, ends, 1, row -> row[1] = ValueBigint.get(end));
    }
    durability.writeRecords(end != stored);
    session.commit(false);
    stored = end;
    growth.clear();
    discarded.clear();
  }
}
