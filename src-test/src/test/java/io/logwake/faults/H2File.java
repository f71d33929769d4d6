package io.logwake.faults;

import io.logwake.harness.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.h2.engine.Database;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.h2.store.fs.FileUtils;

/** The file of an embedded H2 database that is open. */
final class H2File {
  private H2File() {}

  static Database database(Client client) throws SQLException {
    return ((SessionLocal) client.connection().unwrap(JdbcConnection.class).getSession())
        .getDatabase();
  }

  static MVStore store(Client client) throws SQLException {
    return database(client).getStore().getMvStore();
  }

  /** Copies it between two writes, as a crash would leave it, and returns the copy's name. */
  static Path copy(MVStore store, Path folder) {
    String file = FileUtils.unwrap(store.getFileStore().getFileName());
    Path copy = folder.resolve("copy");
    store.executeFilestoreOperation(() -> copy(Path.of(file.replace(".mv.db", "")), copy));
    return copy;
  }

  /**
   * Copies a database that is not being written, with the file that tells a crash from a restore.
   */
  static void copy(Path name, Path copy) {
    try {
      for (String suffix : List.of(".logwake", ".mv.db")) {
        Files.copy(
            Path.of(name + suffix), Path.of(copy + suffix), StandardCopyOption.REPLACE_EXISTING);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Client open(Path name) throws SQLException {
    return new Client(
        DriverManager.getConnection("jdbc:logwake:h2:" + name + ";MAX_COMPACT_TIME=0"));
  }
}
