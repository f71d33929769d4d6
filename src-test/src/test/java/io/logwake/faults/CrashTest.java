package io.logwake.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.faults.Witness.Loss;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.LongRun;
import io.logwake.harness.Seed;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.server.PostgresServer;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills processes under load, with signal 9. {@code -Dkills} says how often. */
@ExtendWith(Seed.class)
class CrashTest {
  private static final int KILLS = Integer.getInteger("kills", 1);
  static final String REPORTED =
      "SELECT COALESCE(SUM(occurrences), 0) FROM logwake.alerts WHERE kind = 'unclean shutdown'";

  private final Random random = Seed.random("kills");

  static List<String> durabilities() {
    String all = KILLS > 1 ? "changes,database,strict" : "changes";
    return List.of(System.getProperty("durability", all).split(",", -1));
  }

  /** The default is tested as users get it, without the setting. */
  static String withDurability(String url, String durability) {
    return durability.equals("changes") ? url : url + ";logwake.durability=" + durability;
  }

  @ParameterizedTest
  @MethodSource("durabilities")
  void onH2(String durability) throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.FILE)) {
      Ledger.create(database.connect());
      database.disconnect();
      long commits = 0;
      long lossy = 0;
      long positions = 0;
      for (int kill = 1; kill <= KILLS; kill++) {
        Witness witness = new Witness();
        Victim.run(withDurability(database.url(), durability), witness, random);
        // Every fifth time the next victim recovers, with all its connections racing.
        if (kill % 5 == 0 && kill < KILLS) {
          kill++;
          Victim.run(withDurability(database.url(), durability), witness, random);
        }
        Client client = database.connect();
        Loss loss = witness.verify(client);
        assertThat(witness.failures()).isEmpty();
        assertThat(client.number(REPORTED)).isEqualTo(kill);
        if (!durability.equals("database")) {
          assertThat(loss).isEqualTo(Loss.NONE);
        }
        database.disconnect();
        commits += witness.commits();
        lossy += loss.commits() > 0 ? 1 : 0;
        positions += loss.position() ? 1 : 0;
      }
      System.out.printf(
          "H2, durability %s: %d kills in %d transactions; %d of them lost commits, and %d a position that was read%n",
          durability, KILLS, commits, lossy, positions);
    }
  }

  /** Kills the application and the server in turn. */
  @Test
  @LongRun
  void onPostgres() throws Exception {
    PostgresServer server = PostgresServer.second();
    server.createDatabase("crashes");
    String url = server.ownerUrl(server.port(), "crashes").replace("jdbc:", "jdbc:logwake:");
    try (Client client = connect(url)) {
      Ledger.create(client);
    }
    long commits = 0;
    int kills = Math.max(KILLS, 2);
    for (int kill = 1; kill <= kills; kill++) {
      Witness witness = new Witness();
      if (kill % 2 == 1) {
        Victim.run(url, witness, random);
      } else {
        try (Traffic traffic = new Traffic(url, witness)) {
          witness.awaitWork(5);
          Victim.pause(random);
          server.crash();
          witness.awaitWork(10);
        }
        assertThat(witness.failures()).isNotEmpty().allMatch(state -> state.matches("08...|57P0."));
      }
      try (Client client = connect(url)) {
        // A commit that the killed application had sent may still be under way.
        client.run("BEGIN; LOCK TABLE progress, mirror; COMMIT");
        assertThat(witness.verify(client)).isEqualTo(Loss.NONE);
        assertThat(client.number(REPORTED)).isEqualTo(kill / 2);
      }
      commits += witness.commits();
    }
    server.drop("crashes");
    System.out.printf("PostgreSQL: %d kills in %d transactions%n", kills, commits);
  }

  private static Client connect(String url) throws SQLException {
    return new Client(DriverManager.getConnection(url));
  }
}
