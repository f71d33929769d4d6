package io.logwake.races;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.LongRun;
import io.logwake.harness.Replay;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Three JVMs with eight writers in all, on hot keys of both sides of a join, while two of them
 * compete for one bookmark.
 */
class ProcessesTest {
  private static final int TRANSACTIONS = Integer.getInteger("transactions", 20);
  private static final List<Jvm> members = new ArrayList<>();

  @BeforeAll
  static void start() throws IOException {
    for (int i = 0; i < 3; i++) {
      members.add(new Jvm(Member.class));
    }
  }

  @AfterAll
  static void stop() {
    members.forEach(Jvm::close);
    members.clear();
  }

  @ParameterizedTest
  @ValueSource(
      ints = {TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE})
  void viewsAreExactAndTheSinkHasEachRecordOnce(int isolation) throws Exception {
    run(Deployment.POSTGRES, isolation);
  }

  @Test
  @Tag("pgbouncer")
  @LongRun
  void alsoThroughPgBouncer() throws Exception {
    run(Deployment.PGBOUNCER, TRANSACTION_READ_COMMITTED);
  }

  private static void run(Deployment deployment, int isolation) throws Exception {
    try (TestDatabase database = TestDatabase.installed(deployment)) {
      Client owner = database.connect();
      Shop.create(owner);
      Shop.createViews(owner);
      owner.run(
          "CREATE TABLE sink(_position BIGINT, _source TEXT, _op TEXT, _row TEXT, _old_row TEXT)",
          "CREATE BOOKMARK work FOR orders, revenue",
          "CREATE BOOKMARK witness FOR orders, revenue");
      List<Replay> replays = new ArrayList<>();
      for (String source : List.of("customers", "orders", "revenue", "lines")) {
        replays.add(Replay.follow(owner, source, "of_" + source));
      }

      for (int i = 0; i < 3; i++) {
        int writers = i < 2 ? 3 : 2;
        members
            .get(i)
            .tell(
                new Member.Job(database.url(), isolation, 3 * i, writers, TRANSACTIONS, i > 0)
                    .line());
      }
      expectAll("ready");
      members.forEach(member -> member.tell("write"));
      expectAll("written");
      try {
        owner.await("SELECT 1 FROM CHANGES('*', 'work', max_rows => 1)");
      } finally {
        // A worker that has failed says why when it is stopped.
        members.forEach(member -> member.tell("stop"));
        expectAll("stopped");
      }

      Shop.verifyViews(owner);
      for (Replay replay : replays) {
        replay.verify(owner, "SELECT * FROM " + replay.source());
      }
      assertThat(owner.rows("SELECT * FROM sink ORDER BY _position"))
          .hasSizeGreaterThan(TRANSACTIONS)
          .isEqualTo(
              owner.rows(
                  "SELECT _position, _source, _op, _row, _old_row FROM CHANGES('*', 'witness')"));
    }
  }

  private static void expectAll(String answer) throws Exception {
    for (Jvm member : members) {
      member.expect(answer);
    }
  }
}
