package io.logwake.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;

/** What the sessions of a PostgreSQL database are doing, and ways to end them. */
public final class Sessions {
  /** The other client sessions of this database, for a FROM clause that may go on with AND. */
  public static final String OTHERS =
      "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
          + " AND backend_type = 'client backend'";

  private Sessions() {}

  /** Waits until some session waits for a lock. */
  public static void awaitBlocked(TestDatabase database) throws SQLException {
    try (Client observer = database.connectPlain()) {
      String blocked = "SELECT pid FROM " + OTHERS + " AND wait_event_type = 'Lock'";
      Polling.await(() -> "a blocked session", () -> !observer.rows(blocked).isEmpty());
    }
  }

  /** Ends a session from outside, as a crash of its client would. */
  public static void terminate(Client observer, long pid) throws SQLException {
    assertThat(observer.rows("SELECT pg_terminate_backend(" + pid + ", 30000)"))
        .containsExactly("TRUE");
  }
}
