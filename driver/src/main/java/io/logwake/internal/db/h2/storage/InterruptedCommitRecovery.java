package io.logwake.internal.db.h2.storage;

import io.logwake.internal.db.h2.engine.H2Member;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import java.util.Iterator;
import org.h2.engine.Database;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.tx.Transaction;
import org.h2.mvstore.tx.TransactionStore;
import org.h2.result.Row;
import org.h2.table.Table;
import org.h2.value.VersionedValue;
import org.jspecify.annotations.Nullable;

/**
 * Completes the commits that a crash interrupted. H2 2.5.252 finds them when it opens a database,
 * but leaves them half done: some of their rows are visible, and a write to any other never ends.
 * It also keeps H2's rollback of the other transactions from undoing a commit.
 */
public final class InterruptedCommitRecovery {
  private InterruptedCommitRecovery() {}

  /** Called for each trigger, which H2 loads before it runs any statement. */
  public static void complete(Database database) {
    if (!database.isStarting() || !database.isPersistent()) {
      return;
    }
    TransactionStore transactions = database.getStore().getTransactionStore();
    for (Transaction transaction : transactions.getOpenTransactions()) {
      if (transaction.getStatus() == Transaction.STATUS_COMMITTED) {
        H2Member.COMMIT.call(transactions, transaction, true);
        H2Member.END_TRANSACTION.call(transactions, transaction, true);
      }
    }
    Table ends = new ObjectLookup(database).find("log_end");
    for (Transaction transaction : transactions.getOpenTransactions()) {
      if (ends != null
          && transaction.getStatus() == Transaction.STATUS_OPEN
          && isWholeSeal(transaction, ends)) {
        transaction.commit();
      } else if (transaction.getStatus() == Transaction.STATUS_OPEN
          && hasLeftItsLastRow(transaction, database.getStore().getMvStore())) {
        H2Member.DROP_LAST_UNDO.call(transactions, transaction.getId());
      }
    }
  }

  /**
   * An undo record is there a moment before its row is changed, and a moment after that is rolled
   * back. Another transaction may have committed a change to the row in such a moment.
   */
  private static boolean hasLeftItsLastRow(Transaction transaction, MVStore store) {
    TransactionStore.Change change = lastChange(transaction);
    return change != null
        && !(store.openMap(change.mapName).get(change.key) instanceof VersionedValue<?> now
            && !now.isCommitted()
            && Integer.valueOf(transaction.getId())
                .equals(H2Member.TRANSACTION_ID.call(null, now.getOperationId())));
  }

  private static TransactionStore.@Nullable Change lastChange(Transaction transaction) {
    Iterator<TransactionStore.Change> last =
        transaction.getChanges(Math.max(0, transaction.setSavepoint() - 1));
    return last.hasNext() ? last.next() : null;
  }

  /**
   * The sealer moves the log's end last, has that written, and only then commits. So readers may
   * have seen the records of a transaction that the file shows as open. Others can at most lock
   * that row.
   */
  private static boolean isWholeSeal(Transaction transaction, Table ends) {
    MVMap<Object, VersionedValue<Object>> map = RowAccess.map(ends.getScanIndex(null));
    TransactionStore.Change change = lastChange(transaction);
    if (change == null) {
      return false;
    }
    VersionedValue<Object> now = change.mapName.equals(map.getName()) ? map.get(change.key) : null;
    return now != null
        && change.value instanceof Row before
        && now.getCurrentValue() instanceof Row after
        && after.getValue(1).getLong() > before.getValue(1).getLong();
  }
}
