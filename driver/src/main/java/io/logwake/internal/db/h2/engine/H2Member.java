package io.logwake.internal.db.h2.engine;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.SqlState;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.StringJoiner;
import org.h2.engine.Constants;
import org.jspecify.annotations.Nullable;

/**
 * Each member of H2 that Logwake reaches by reflection, with its class and its declaration. An H2
 * that lacks one is refused before any is used, so no user has to allow for that.
 */
public enum H2Member {
  NEW_BIGINT("value.ValueBigint", "ValueBigint(long)"),
  STORED_OBJECTS("engine.Database", "Table meta"),
  USER_SESSIONS("engine.Database", "Set userSessions"),
  GRANTED_RIGHTS("engine.RightOwner", "HashMap grantedRights"),
  SCHEMA_CONSTANTS("schema.Schema", "ConcurrentHashMap constants"),

  SESSION_LOCK("engine.Session", "ReentrantLock lock"),
  SESSION_TRANSACTION("engine.SessionLocal", "Transaction transaction"),
  SESSION_DEADLINE("engine.SessionLocal", "long cancelAtNs"),
  SESSION_CLOCK("engine.SessionLocal", "ValueTimestampTimeZone currentTimestamp"),
  LOCKED_TABLES("engine.SessionLocal", "ArrayList locks"),
  UPDATED_TABLES("engine.SessionLocal", "Set updates", H2Version.announcesCommits()),

  /** It is public, but its return type differs between the versions. */
  TABLE_INDEXES("table.Table", "getIndexes()"),
  /** The versions declare it as a List or as an ArrayList. */
  INDEX_LIST("mvstore.db.MVTable", "List indexes"),
  TABLE_TRIGGERS("table.Table", "ArrayList triggers"),
  TABLE_CONSTRAINTS("table.Table", "ArrayList constraints"),
  EXCLUSIVE_HOLDER("mvstore.db.MVTable", "SessionLocal lockExclusiveSession"),
  SHARED_HOLDERS("mvstore.db.MVTable", "ConcurrentHashMap lockSharedSessions"),
  TOUCH_TABLE("mvstore.db.MVTable", "syncLastModificationIdWithDatabase()"),

  COMMAND_CANCELLED("command.Command", "boolean cancel"),
  COMMAND_STATEMENT("command.CommandContainer", "Prepared prepared"),
  ROW_LIMIT("command.dml.FilteredDataChangeStatement", "Expression fetchExpr"),

  CASE_OPERAND("expression.SimpleCase", "Expression operand"),
  CASE_ELSE("expression.SimpleCase", "Expression elseResult"),
  WHEN_OPERANDS("expression.SimpleCase$SimpleWhen", "Expression[] operands"),
  WHEN_RESULT("expression.SimpleCase$SimpleWhen", "Expression result"),
  VALUES_ROWS("command.query.TableValueConstructor", "ArrayList rows"),
  VALUES_TABLE_ROWS("table.TableValueConstructorTable", "ArrayList rows"),

  SNAPSHOTS("mvstore.tx.Transaction", "Map transactionMaps"),
  ISOLATION("mvstore.tx.Transaction", "IsolationLevel isolationLevel"),
  UNDO_LOGS("mvstore.tx.TransactionStore", "MVMap[] undoLogs"),
  UNDO_LOG_BUILDER("mvstore.tx.TransactionStore", "Builder undoLogBuilder"),
  ROLLBACK_TARGET("mvstore.tx.RollbackDecisionMaker", "long toLogId"),
  DROP_LAST_UNDO("mvstore.tx.TransactionStore", "removeUndoLogRecord(int)"),
  TRANSACTION_ID("mvstore.tx.TransactionStore", "getTransactionId(long)"),
  TRANSACTION_BY_ID("mvstore.tx.TransactionStore", "getTransaction(int)"),
  COMMIT("mvstore.tx.TransactionStore", "commit(Transaction, boolean)"),
  END_TRANSACTION("mvstore.tx.TransactionStore", "endTransaction(Transaction, boolean)"),
  MARK_COMMITTED(
      "mvstore.tx.TransactionStore",
      "markUndoLogAsCommitted(int, long)",
      H2Version.marksCommitsLate()),

  STORE_LOCK("mvstore.MVStore", "ReentrantLock storeLock"),
  STORE_MAPS("mvstore.MVStore", "ConcurrentHashMap maps"),
  LOCK_ROOT("mvstore.RootReference", "tryLock(int)"),
  UNLOCK_ROOT("mvstore.MVMap", "unlockRoot()"),
  FORGET_ROOTS("mvstore.RootReference", "removeUnusedOldVersions(long)"),
  WRITE_HEADER("mvstore.RandomAccessStore", "writeStoreHeader()"),
  BUFFER_POOL("mvstore.FileStore", "Queue writeBufferPool"),
  SAVING_THREAD("mvstore.FileStore", "ThreadPoolExecutor bufferSaveExecutor"),
  BYTES_WRITTEN("mvstore.FileStore", "AtomicLong writeBytes"),
  LAST_CHUNK_ID("mvstore.FileStore", "int lastChunkId"),
  DEAD_CHUNKS("mvstore.FileStore", "Deque deadChunks"),
  CHUNKS("mvstore.FileStore", "ConcurrentHashMap chunks", H2Version.leaksSpace()),
  CHUNK_CONTENTS("mvstore.FileStore", "getToC(Chunk)", H2Version.leaksSpace()),
  DROP_CHUNK("mvstore.FileStore", "dropOrphanedChunk(Chunk)", H2Version.leaksSpace()),
  UNUSED_PAGES("mvstore.Chunk", "BitSet occupancy", H2Version.leaksSpace()),
  READ_PAGE("mvstore.MVMap", "readPage(long)", H2Version.leaksSpace());

  private final String owner;
  private final String declaration;
  private final boolean needed;

  @SuppressWarnings("ImmutableEnumChecker") // It is not changed once it has been made accessible.
  private final @Nullable AccessibleObject member;

  H2Member(String owner, String declaration) {
    this(owner, declaration, true);
  }

  H2Member(String owner, String declaration, boolean needed) {
    this.owner = "org.h2.".concat(owner);
    this.declaration = declaration;
    this.needed = needed;
    this.member = needed ? find(this.owner, declaration) : null;
  }

  /** Fails with 08001 unless the H2 in this JVM is of an accepted version, and has all of these. */
  public static void requireAll() throws SQLException {
    H2Version.require(Constants.VERSION);
    for (H2Member each : values()) {
      if (each.needed && each.member == null) {
        throw SqlState.CANNOT_CONNECT.error(
            "Cannot wrap H2 %s: its class %s lacks the member %s, which Logwake needs; use another release of H2 %s",
            Constants.VERSION, each.owner, each.declaration, H2Version.ACCEPTED);
      }
    }
  }

  /** Every first connection runs this, so it uses no lambda and no pattern, which start slowly. */
  private static @Nullable AccessibleObject find(String owner, String declaration) {
    try {
      Class<?> type = Class.forName(owner, false, Constants.class.getClassLoader());
      int bracket = declaration.indexOf('(');
      if (bracket < 0) {
        int space = declaration.indexOf(' ');
        Field field = type.getDeclaredField(declaration.substring(space + 1));
        boolean fits = field.getType().getSimpleName().endsWith(declaration.substring(0, space));
        return fits && field.trySetAccessible() ? field : null;
      }
      String name = declaration.substring(0, bracket);
      boolean constructs = name.equals(type.getSimpleName());
      for (Executable each :
          constructs ? type.getDeclaredConstructors() : type.getDeclaredMethods()) {
        if ((constructs || each.getName().equals(name)) && declaration.endsWith(parameters(each))) {
          return each.trySetAccessible() ? each : null;
        }
      }
      return null;
    } catch (ReflectiveOperationException | LinkageError e) {
      return null;
    }
  }

  private static String parameters(Executable executable) {
    StringJoiner list = new StringJoiner(", ", "(", ")");
    for (Class<?> type : executable.getParameterTypes()) {
      list.add(type.getSimpleName());
    }
    return list.toString();
  }

  public @Nullable Object get(Object target) {
    return read((Field) requireNonNull(member), target);
  }

  /** The value of a field that is never null. */
  public <T> T get(Object target, Class<T> type) {
    return type.cast(requireNonNull(get(target)));
  }

  static @Nullable Object read(Field field, Object target) {
    try {
      return field.get(target);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot read " + field, e);
    }
  }

  public void set(Object target, @Nullable Object value) {
    try {
      ((Field) requireNonNull(member)).set(target, value);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot set " + member, e);
    }
  }

  public @Nullable Object call(@Nullable Object target, Object... arguments) {
    try {
      return ((Method) requireNonNull(member)).invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot call " + member, e);
    }
  }

  /** For a constructor on a hot path. */
  MethodHandle handle() {
    try {
      return MethodHandles.lookup().unreflectConstructor((Constructor<?>) requireNonNull(member));
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot call " + member, e);
    }
  }

  /** Whether an object has this field. */
  public boolean belongsTo(Object target) {
    return ((Field) requireNonNull(member)).getDeclaringClass().isInstance(target);
  }

  /** Whether this is the method that a frame of the stack runs. */
  public boolean isIn(StackWalker.StackFrame frame) {
    return member instanceof Method method && method.getName().equals(frame.getMethodName());
  }
}
