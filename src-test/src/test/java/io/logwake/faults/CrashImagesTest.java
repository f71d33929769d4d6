package io.logwake.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Polling;
import io.logwake.harness.Seed;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Copies H2's file between two of its writes, as a crash would leave it, which gives far more
 * samples than killing. H2 is made to write every few changes, from within writers' statements and
 * commits.
 */
@ExtendWith(Seed.class)
class CrashImagesTest {
  private static final int IMAGES = Integer.getInteger("images", 3);
  private static final int BYTES_PER_WRITE = 100_000;
  private static final String LOG_END = "SELECT last_position FROM logwake.log_end";

  @TempDir Path folder;

  private final Random random = Seed.random("images");
  private final Witness witness = new Witness();
  private final AtomicInteger writesUntilCopy = new AtomicInteger(-1);
  private volatile long[] acknowledgedAtCopy;
  private volatile long readableAtCopy;

  @AfterEach
  void stopCopying() {
    Quota.beforeEachChange(() -> {});
  }

  @ParameterizedTest
  @ValueSource(strings = {"changes", "database"})
  void everyImageIsWhole(String durability) throws Exception {
    String url =
        CrashTest.withDurability(
            "jdbc:logwake:h2:" + Quota.register() + folder.resolve("live"), durability);
    try (Client owner = new Client(DriverManager.getConnection(url));
        Client plain = new Client(DriverManager.getConnection(Traffic.plain(url)))) {
      Ledger.create(owner);
      owner.run("CHECKPOINT");
      writeOften(plain);
      plain.manual().number(LOG_END);
      Quota.beforeEachChange(() -> copyIfDue(plain));
      try (Traffic traffic = new Traffic(url, witness)) {
        witness.awaitWork(1);
        for (int image = 0; image < IMAGES; image++) {
          acknowledgedAtCopy = null;
          writesUntilCopy.set(random.nextInt(1, 5));
          Polling.await(() -> acknowledgedAtCopy != null);
          verifyCopy(!durability.equals("database"));
        }
      }
      assertThat(witness.causes()).isEmpty();
      assertThat(witness.verify(owner)).isEqualTo(Witness.Loss.NONE);
    }
    System.out.printf(
        "H2, durability %s: %d images in %d transactions%n", durability, IMAGES, witness.commits());
  }

  private static void writeOften(Client plain) throws ReflectiveOperationException {
    SessionLocal session = (SessionLocal) ((JdbcConnection) plain.connection()).getSession();
    Field threshold = MVStore.class.getDeclaredField("autoCommitMemory");
    threshold.setAccessible(true);
    threshold.set(session.getDatabase().getStore().getMvStore(), BYTES_PER_WRITE);
  }

  private void copyIfDue(Client reader) {
    if (writesUntilCopy.decrementAndGet() != 0) {
      return;
    }
    long[] acknowledged = witness.acknowledged();
    try {
      readableAtCopy = reader.number(LOG_END);
      H2File.copy(folder.resolve("live"), folder.resolve("copy"));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    acknowledgedAtCopy = acknowledged;
  }

  private void verifyCopy(boolean losesNothing) throws SQLException {
    String url = "jdbc:logwake:h2:" + folder.resolve("copy") + ";MAX_COMPACT_TIME=0";
    try (Client client = new Client(DriverManager.getConnection(url))) {
      if (losesNothing) {
        for (int writer = 0; writer <= Ledger.WRITERS; writer++) {
          assertThat(Ledger.progress(client, writer))
              .as("transactions of writer %d", writer)
              .isGreaterThanOrEqualTo(acknowledgedAtCopy[writer]);
        }
        // A position that the crash had undone would be refused.
        client.rows(
            "SELECT * FROM CHANGES('account', %d, max_rows => 1)".formatted(readableAtCopy));
      }
      Ledger.verify(client);
    }
  }
}
