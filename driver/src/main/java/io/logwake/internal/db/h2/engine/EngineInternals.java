package io.logwake.internal.db.h2.engine;

import io.logwake.internal.connection.SqlWork;
import java.lang.invoke.MethodHandle;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.h2.constraint.Constraint;
import org.h2.engine.Database;
import org.h2.engine.DbObject;
import org.h2.engine.IsolationLevel;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.db.MVIndex;
import org.h2.mvstore.tx.Transaction;
import org.h2.schema.TriggerObject;
import org.h2.table.Table;
import org.h2.util.DateTimeUtils;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.h2.value.VersionedValue;
import org.jspecify.annotations.Nullable;

/** What Logwake does to H2's tables, sessions and transactions for which H2 has no method. */
public final class EngineInternals {
  private static final boolean COUNTS_NEW_OBJECTS = H2Version.countsNewObjects();
  private static final MethodHandle NUMBER = H2Member.NEW_BIGINT.handle();

  private EngineInternals() {}

  /** H2's own factory looks in a cache, which costs a stamp or a position more than it saves. */
  public static Value number(long number) {
    try {
      return (ValueBigint) NUMBER.invokeExact(number);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError("The constructor declares no exception", e);
    }
  }

  /** Changes with each DDL statement. Compare it for equality alone. */
  public static long schemaVersion(Database database) {
    long changes = database.getModificationMetaId();
    // Only a drop lowers the number of objects, and every version counts that as a change.
    return COUNTS_NEW_OBJECTS
        ? changes
        : (changes << 32)
            + H2Member.STORED_OBJECTS.get(database, Table.class).getRowCountApproximation(null);
  }

  /** Keeps H2 from answering any query on a table with an earlier result. */
  public static void touch(Table table) {
    H2Member.TOUCH_TABLE.call(table);
  }

  /** Turns a session's exclusive lock on a table into a writer's, with no moment in between. */
  @SuppressWarnings("unchecked") // The field maps each session to itself.
  public static void shareLock(SessionLocal session, Table table) {
    synchronized (table) {
      H2Member.SHARED_HOLDERS.get(table, Map.class).put(session, session);
      H2Member.EXCLUSIVE_HOLDER.set(table, null);
      table.notifyAll();
    }
  }

  public static List<Index> indexes(Table table) {
    return copy(H2Member.TABLE_INDEXES.call(table), Index.class);
  }

  public static List<Constraint> constraints(Table table) {
    return copy(H2Member.TABLE_CONSTRAINTS.get(table), Constraint.class);
  }

  public static List<TriggerObject> triggers(Table table) {
    return copy(H2Member.TABLE_TRIGGERS.get(table), TriggerObject.class);
  }

  /** The user's session whose statement this thread is running. */
  public static Optional<SessionLocal> callingSession(Database database) {
    return sessions(database).stream().filter(SessionLocal::isLockedByCurrentThread).findFirst();
  }

  /** H2's own method takes a lock that it holds while a closing database waits for Logwake. */
  public static List<SessionLocal> sessions(Database database) {
    return copy(H2Member.USER_SESSIONS.get(database), SessionLocal.class);
  }

  /** The maps that hold a table's rows and indexes. */
  public static List<MVMap<Object, VersionedValue<Object>>> maps(Table table) {
    List<MVMap<Object, VersionedValue<Object>>> maps = new ArrayList<>();
    for (Index index : indexes(table)) {
      if (index instanceof MVIndex<?, ?>) {
        maps.add(RowAccess.map(index));
      }
    }
    return maps;
  }

  /** The transactions that have written a small table, and whose end has not reached its rows. */
  public static List<Transaction> writersOf(Table table) {
    Set<Object> ids = new HashSet<>();
    for (VersionedValue<Object> row : RowAccess.map(table.getScanIndex(null)).values()) {
      if (!row.isCommitted()) {
        ids.add(H2Member.TRANSACTION_ID.call(null, row.getOperationId()));
      }
    }
    return table.getDatabase().getStore().getTransactionStore().getOpenTransactions().stream()
        .filter(transaction -> ids.contains(transaction.getId()))
        .toList();
  }

  /**
   * Runs work that sees the latest committed rows and the transaction's own, whatever its isolation
   * level. Maintenance would be wrong on an old snapshot and on others' uncommitted rows. The
   * user's snapshot is put back afterwards.
   */
  public static void onLatest(SessionLocal session, SqlWork.Action work) throws SQLException {
    Transaction transaction = session.getTransaction();
    IsolationLevel level = transaction.getIsolationLevel();
    if (level == IsolationLevel.READ_COMMITTED) {
      transaction.markStatementStart(null);
      work.run();
      return;
    }
    Map<Integer, Object> snapshots = snapshots(transaction);
    Map<Integer, Object> saved = new HashMap<>(snapshots);
    H2Member.ISOLATION.set(transaction, IsolationLevel.READ_COMMITTED);
    snapshots.clear();
    try {
      work.run();
    } finally {
      snapshots.clear();
      snapshots.putAll(saved);
      H2Member.ISOLATION.set(transaction, level);
    }
  }

  /**
   * Makes the session's queries fail from some time on. H2's own timeout holds only for commands.
   */
  public static void cancelAfter(SessionLocal session, Duration time) {
    H2Member.SESSION_DEADLINE.set(session, System.nanoTime() + time.toNanos());
  }

  /** Makes a session take this for the present, until it runs a command. */
  public static void setClock(SessionLocal session, @Nullable Instant now) {
    H2Member.SESSION_CLOCK.set(
        session,
        now == null ? null : DateTimeUtils.currentTimestamp(session.currentTimeZone(), now));
  }

  /** Fixes one snapshot of the tables for reads beneath SQL, until the transaction ends. */
  public static void freeze(SessionLocal session, Stream<Table> tables) {
    HashSet<MVMap<Object, VersionedValue<Object>>> maps = new HashSet<>();
    tables.map(EngineInternals::maps).forEach(maps::addAll);
    session.getTransaction().markStatementStart(maps);
  }

  /** Makes the transaction's next statement take a new snapshot of a table. */
  public static void forgetSnapshot(SessionLocal session, Table table) {
    Transaction transaction = session.getTransaction();
    if (!transaction.allowNonRepeatableRead()) {
      for (MVMap<?, ?> map : maps(table)) {
        snapshots(transaction).remove(map.getId());
      }
    }
  }

  /**
   * Runs DDL that adds or drops a table's triggers. H2 walks that list before a writer takes any
   * lock, and changes it in place, which would fail the writer; meanwhile it walks copies.
   */
  public static <T> T besideWriters(Table table, SqlWork<T> ddl) throws SQLException {
    replaceLists(table, WalkedInCopies::new);
    try {
      return ddl.run();
    } finally {
      replaceLists(table, ArrayList::new);
    }
  }

  private static void replaceLists(Table table, Function<List<?>, List<Object>> copy) {
    for (H2Member field : List.of(H2Member.TABLE_TRIGGERS, H2Member.TABLE_CONSTRAINTS)) {
      field.set(table, copy.apply(field.get(table) instanceof List<?> list ? list : List.of()));
    }
  }

  private static final class WalkedInCopies extends ArrayList<Object> {
    private static final long serialVersionUID = 1;

    WalkedInCopies(List<?> elements) {
      super(elements);
    }

    @Override
    public Iterator<Object> iterator() {
      return Arrays.stream(toArray())
          .filter(element -> element instanceof DbObject object && object.isValid())
          .iterator();
    }
  }

  @SuppressWarnings("unchecked") // The field is declared with Integer keys.
  private static Map<Integer, Object> snapshots(Transaction transaction) {
    return H2Member.SNAPSHOTS.get(transaction, Map.class);
  }

  /** H2 has null for some empty lists. */
  public static <T> List<T> copy(@Nullable Object elements, Class<T> type) {
    if (elements == null || ((Collection<?>) elements).isEmpty()) {
      return List.of();
    }
    // A copy by toArray cannot fail if DDL changes the list meanwhile.
    List<T> copy = new ArrayList<>();
    for (Object element : ((Collection<?>) elements).toArray()) {
      if (type.isInstance(element)) {
        copy.add(type.cast(element));
      }
    }
    return copy;
  }

  /**
   * Keeps the pages of the present version from being overwritten, until it is deregistered. Null
   * once the file has failed, when H2's count is off and asking would never return.
   */
  public static MVStore.@Nullable TxCounter pin(MVStore store) {
    return store.getPanicException() != null || store.isClosed()
        ? null
        : store.registerVersionUsage();
  }
}
