package io.logwake.harness;

import java.sql.SQLException;

/** Tells when a reader, idle so far, has begun a read that waits for records. */
public final class Waiting {
  private final Client observer;
  private final String query;

  public Waiting(Client observer, Client reader) throws SQLException {
    this.observer = observer;
    // On PostgreSQL the wait may be many statements, so any new one of the reader's counts.
    this.query =
        reader.onPostgres()
            ? "SELECT COUNT(*) FROM pg_stat_activity WHERE query <> 'SELECT pg_backend_pid()' AND pid = "
                + reader.number("SELECT pg_backend_pid()")
            : "SELECT COUNT(*) FROM INFORMATION_SCHEMA.SESSIONS WHERE executing_statement LIKE 'SELECT logwake.await%'";
  }

  public void await() throws SQLException {
    observer.await(query, "1");
  }
}
