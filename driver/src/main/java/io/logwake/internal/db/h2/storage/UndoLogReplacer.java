package io.logwake.internal.db.h2.storage;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.db.h2.engine.H2Member;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.h2.engine.Database;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.tx.Transaction;
import org.h2.mvstore.tx.TransactionStore;
import org.h2.mvstore.type.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Gives H2 undo logs that a write of the file cannot disturb in a rollback. H2 restores a row from
 * within its change to the undo log. If the file is written just then, it starts that change again,
 * and so restores the row a second time, over whatever another session has done to it. Or it locks
 * the undo log first, and then deadlocks with the next write. Logwake writes the file at each
 * commit, which would make both likely.
 */
final class UndoLogReplacer {
  /** It restores the row first, and only then changes itself. */
  private static final class UndoLog extends MVMap<Long, Object> {
    UndoLog(Map<String, Object> config, DataType<Long> keys, DataType<Object> values) {
      super(config, keys, values);
    }

    @Override
    public @Nullable Object operate(Long key, Object value, DecisionMaker<Object> maker) {
      if (!H2Member.ROLLBACK_TARGET.belongsTo(maker)) {
        return super.operate(key, value, maker);
      }
      Object record = get(key);
      return maker.decide(record, value) == Decision.REMOVE ? remove(key) : record;
    }
  }

  private static final class Builder extends MVMap.Builder<Long, Object> {
    @Override
    protected MVMap<Long, Object> create(Map<String, Object> config) {
      config.put("singleWriter", true);
      return new UndoLog(config, getKeyType(), getValueType());
    }
  }

  private final MVStore store;
  private final TransactionStore transactions;
  private final Builder builder = new Builder();

  /** By transaction id; null where an id has not been used. */
  private final @Nullable MVMap<?, ?>[] undoLogs;

  private boolean done;

  /** Those that H2 opens from now on are of the new kind. */
  @SuppressWarnings("unchecked") // The field is declared with these keys.
  UndoLogReplacer(Database database) {
    store = database.getStore().getMvStore();
    transactions = database.getStore().getTransactionStore();
    undoLogs = H2Member.UNDO_LOGS.get(transactions, MVMap[].class);
    done = !database.isPersistent() || database.isReadOnly();
    if (!done) {
      MVMap.Builder<Long, Object> original =
          H2Member.UNDO_LOG_BUILDER.get(transactions, MVMap.Builder.class);
      builder.keyType(original.getKeyType()).valueType(original.getValueType());
      H2Member.UNDO_LOG_BUILDER.set(transactions, builder);
    }
  }

  /**
   * Replaces the older ones that no transaction is using. H2 gives each new transaction the lowest
   * free id, and that id's undo log is empty, and its own until it ends.
   */
  synchronized void replaceIdle() {
    int last = done ? 0 : lastOld();
    List<Transaction> holders = new ArrayList<>();
    try {
      for (int id = 0; id < last; ) {
        Transaction holder = transactions.begin();
        holders.add(holder);
        id = holder.getId();
        MVMap<?, ?> old = requireNonNull(undoLogs[id]);
        if (!(old instanceof UndoLog)) {
          String name = old.getName();
          store.removeMap(old);
          undoLogs[id] = store.openMap(name, builder);
        }
      }
    } finally {
      holders.forEach(Transaction::commit);
    }
    done = last == 0;
  }

  private int lastOld() {
    int id = undoLogs.length - 1;
    while (id > 0 && (undoLogs[id] == null || undoLogs[id] instanceof UndoLog)) {
      id--;
    }
    return id;
  }
}
