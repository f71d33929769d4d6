package io.logwake.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.h2.engine.Database;
import org.h2.engine.IsolationLevel;
import org.h2.index.Index;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.db.MVPrimaryIndex;
import org.h2.mvstore.tx.Transaction;
import org.h2.mvstore.tx.TransactionStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** H2 rolls back a row in two steps: it restores the row, and then it removes the undo record. */
class RollbackRaceTest {
  @Test
  void aCommitBetweenTheTwoStepsSurvivesTheRollbackAndACrash(@TempDir Path folder)
      throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE)) {
      Client client = database.connect();
      client.run(
          "CREATE TABLE t(id INT PRIMARY KEY, x INT)",
          "INSERT INTO t VALUES (1, 1)",
          "CREATE MATERIALIZED VIEW v AS SELECT SUM(x) AS total FROM t");
      Database engine = H2File.database(client);
      TransactionStore transactions = engine.getStore().getTransactionStore();
      Polling.await(() -> hasOnlyReplacedUndoLogs(H2File.store(client)));
      AtomicBoolean raced = new AtomicBoolean();
      Transaction undone =
          transactions.begin(
              (map, key, was, restored) -> {
                if (!raced.getAndSet(true)) {
                  commitAndCopy(client, folder);
                }
              },
              1_000,
              0,
              IsolationLevel.READ_COMMITTED);
      Index rows = engine.getMainSchema().findTableOrView(null, "T").getScanIndex(null);
      undone.openMapX(((MVPrimaryIndex) rows).getMVMap()).lock(1L);
      undone.rollback();

      assertThat(client.rows("SELECT x, total FROM t, v")).containsExactly("2,2");
      try (Client crashed = H2File.open(folder.resolve("copy"))) {
        assertThat(crashed.rows("SELECT x, total FROM t, v")).containsExactly("2,2");
      }
    }
  }

  private static boolean hasOnlyReplacedUndoLogs(MVStore store) {
    return store.getMapNames().stream()
        .filter(name -> name.startsWith(TransactionStore.UNDO_LOG_NAME_PREFIX))
        .allMatch(name -> store.openMap(name).getClass() != MVMap.class);
  }

  private static void commitAndCopy(Client client, Path folder) {
    try {
      client.run("UPDATE t SET x = 2");
      H2File.copy(H2File.store(client), folder);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
