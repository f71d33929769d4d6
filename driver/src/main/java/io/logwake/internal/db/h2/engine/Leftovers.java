package io.logwake.internal.db.h2.engine;

import org.h2.engine.Database;
import org.h2.mvstore.tx.Transaction;
import org.h2.mvstore.tx.TransactionStore;

/**
 * Completes the commits that a crash interrupted. H2 2.5.252 finds them when it opens a database,
 * but leaves them half done: some of their rows are visible, and a write to any other never ends.
 */
public final class Leftovers {
  private Leftovers() {}

  /** Called for each trigger, which H2 loads before it runs any statement. */
  public static void complete(Database database) {
    if (!database.isStarting() || !database.isPersistent()) {
      return;
    }
    TransactionStore transactions = database.getStore().getTransactionStore();
    for (Transaction transaction : transactions.getOpenTransactions()) {
      if (transaction.getStatus() == Transaction.STATUS_COMMITTED) {
        StoreInternals.complete(transactions, transaction);
      }
    }
  }
}
