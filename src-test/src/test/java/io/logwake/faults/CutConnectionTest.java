package io.logwake.faults;

import static io.logwake.api.Alert.Kind.WORKER_DIED;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.faults.Witness.Loss;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.Polling;
import io.logwake.harness.Seed;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Wire;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cuts the network between an application and its database. {@code -Dfaults} says how often. */
@ExtendWith(Seed.class)
@LongRun
class CutConnectionTest {
  private static final int FAULTS = Integer.getInteger("faults", 1);

  @ParameterizedTest
  @EnumSource(names = {"TCP", "POSTGRES"})
  void workResumesWithNothingLost(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment);
        Wire wire = new Wire(database.url())) {
      // This keeps an H2 database open, and starts no background work that the cuts would spare.
      database.connectPlain();
      try (Client owner = database.connect()) {
        Ledger.create(owner);
      }
      Random random = Seed.random("cuts");
      Witness witness = new Witness();
      try (Traffic traffic = new Traffic(wire.url(), witness)) {
        for (int fault = 0; fault < FAULTS; fault++) {
          witness.awaitWork(random.nextInt(5, 15));
          long failures = witness.failureCount();
          wire.cut();
          Polling.await(() -> witness.failureCount() > failures);
          wire.mend();
        }
        witness.awaitWork(5);
      }
      // H2's own codes: a broken connection, a failed read or write, a closed database, and a
      // session that its client has already found dead.
      assertThat(witness.failures())
          .allMatch(state -> state.matches("08...|90067|90028|90098|90121"));
      assertThat(witness.verify(database.connect())).isEqualTo(Loss.NONE);
      System.out.printf("%s: %d cuts in %d transactions%n", deployment, FAULTS, witness.commits());
    }
  }

  /** The application is idle throughout, so the background thread is on its own. */
  @Test
  void theBackgroundThreadReportsAnOutageAndOutlivesIt() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES);
        Wire wire = new Wire(database.url());
        Heard heard = new Heard(Traffic.plain(wire.url()))) {
      try (Client owner = database.connect()) {
        owner.run("CREATE TABLE t(id INT)", "CREATE CHANGE TABLE history FOR t");
      }
      database.connect(wire.url() + "&socketTimeout=1", "", "");
      Client plain = database.connectPlain();
      plain.run("INSERT INTO t VALUES (1)");
      plain.await("SELECT id FROM history", "1");

      wire.cut();
      plain.run("INSERT INTO t VALUES (2)");
      assertThat(heard.await(WORKER_DIED).message()).contains("SQLSTATE 08");
      wire.mend();
      plain.await("SELECT id FROM history ORDER BY id", "1", "2");
      plain.await("SELECT kind FROM logwake.alerts", "worker died");

      wire.silence();
      plain.run("INSERT INTO t VALUES (3)");
      plain.await("SELECT id FROM history ORDER BY id", "1", "2", "3");
    }
  }
}
