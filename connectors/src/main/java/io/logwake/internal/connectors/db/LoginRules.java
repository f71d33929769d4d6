package io.logwake.internal.connectors.db;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** What a database's URLs and logins need. Each URL here starts with {@code jdbc:logwake:}. */
public interface LoginRules {
  /** A database that needs no server, so that the command line can use it without a URL. */
  interface Embedded extends LoginRules {
    String memoryUrl(String name);

    /** A file in the current folder, which several processes can open. */
    String fileUrl(boolean namedUser);

    /** Where that file is. */
    String file() throws IOException;
  }

  /** Sets up the JVM of the command line, before the database's driver is loaded. */
  default void prepareProcess() {}

  /** Keeps the database from answering a mistyped URL with a new, empty one. */
  default void requireExisting(String url, Properties properties) {}

  /** A failure to connect, with its way out where the database names none. */
  default SQLException explain(SQLException failure) {
    return failure;
  }

  /** The part of a message that names a missing database; null for any other failure. */
  default @Nullable String missingDatabase(SQLException failure) {
    return null;
  }

  /** The URL at which values always come in the database's own text. */
  default String asText(String url) {
    return url;
  }

  /** Whether {@link #admitRemote} refuses a login without a password. */
  default boolean requiresRemotePassword() {
    return false;
  }

  /** The server's own URL as a remote client's, without any login that is in it. */
  default String withoutLogin(String url) {
    return url;
  }

  /** Adds the properties by which a remote client gets no other rights than its user's. */
  default void admitRemote(Properties login) {}

  /** The failure as a remote client is told of it. */
  default SQLException explainToRemote(SQLException failure) {
    return failure;
  }
}
