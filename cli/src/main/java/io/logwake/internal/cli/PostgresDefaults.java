package io.logwake.internal.cli;

import java.util.logging.Level;
import java.util.logging.Logger;

/** What the command line sets up for PostgreSQL's driver. */
final class PostgresDefaults {
  /** Held, since a logger that nothing refers to forgets its level. */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  private PostgresDefaults() {}

  static boolean isUrl(String url) {
    return url.matches("(?s)jdbc:(logwake:)?postgresql:.*");
  }

  /** The driver would log a malformed URL to standard error, password and all. */
  static void silenceLog() {
    DRIVER_LOG.setLevel(Level.OFF);
  }
}
