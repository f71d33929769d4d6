package io.logwake.faults;

import io.logwake.harness.Polling;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Copies H2's file as a crash would leave it, which gives far more samples than killing. H2 is made
 * to write an image every few changes, from within writers' statements and commits. With {@code
 * -Dbare}, the same runs without Logwake and counts the torn images.
 */
class CrashImagesTest {
  private static final int IMAGES = Integer.getInteger("images", 10);
  private static final boolean BARE = Boolean.getBoolean("bare");
  private static final String PREFIX = BARE ? "jdbc:h2:" : "jdbc:logwake:h2:";
  private static final int BYTES_PER_IMAGE = 100_000;

  @TempDir Path folder;

  @Test
  void noImageHoldsPartOfATransaction() throws Exception {
    String url = PREFIX + folder.resolve("live");
    int torn = 0;
    Witness witness = new Witness();
    try (Client owner = new Client(DriverManager.getConnection(url));
        Client plain = new Client(DriverManager.getConnection(Traffic.plain(url)))) {
      if (BARE) {
        Ledger.createTables(owner);
      } else {
        Ledger.create(owner);
      }
      owner.run("CHECKPOINT");
      MVStore store = writingOften(plain);
      try (Traffic traffic = new Traffic(url, witness)) {
        for (int image = 0; image < IMAGES; image++) {
          long version = store.getCurrentVersion();
          assertThat(Polling.until(() -> store.getCurrentVersion() > version))
              .isTrue();
          store.executeFilestoreOperation(this::copy);
          torn += isTorn() ? 1 : 0;
        }
        if (!BARE) {
          witness.awaitWork(1);
        }
      }
      assertThat(witness.failures()).isEmpty();
      Ledger.verifyTables(owner);
    }
    System.out.printf("%d of %d images torn, in %d transactions%n", torn, IMAGES, witness.commits());
  }

  private static MVStore writingOften(Client plain) throws ReflectiveOperationException {
    SessionLocal session = (SessionLocal) ((JdbcConnection) plain.connection()).getSession();
    MVStore store = session.getDatabase().getStore().getMvStore();
    Field threshold = MVStore.class.getDeclaredField("autoCommitMemory");
    threshold.setAccessible(true);
    threshold.set(store, BYTES_PER_IMAGE);
    return store;
  }

  private void copy() {
    try {
      Files.copy(
          folder.resolve("live.mv.db"),
          folder.resolve("copy.mv.db"),
          StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Through Logwake, a torn image fails the test at once. */
  private boolean isTorn() throws SQLException {
    String url = PREFIX + folder.resolve("copy") + ";MAX_COMPACT_TIME=0";
    try (Client client = new Client(DriverManager.getConnection(url))) {
      if (BARE) {
        Ledger.verifyTables(client);
      } else {
        Ledger.verify(client);
      }
      return false;
    } catch (SQLException | AssertionError e) {
      if (!BARE) {
        throw e;
      }
      return true;
    }
  }
}
