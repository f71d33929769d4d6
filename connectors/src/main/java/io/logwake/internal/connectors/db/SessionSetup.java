package io.logwake.internal.connectors.db;

import java.sql.Connection;
import java.sql.SQLException;

/** The settings that the consumers need in a database's sessions and transactions. */
public interface SessionSetup {
  /** JDBC's number for the isolation level at which a transaction reads one snapshot. */
  int snapshotIsolation();

  /** The name of the class of its own driver's connections. */
  String connectionClass();

  /** Has results computed as they are fetched, and not stored first. The result undoes that. */
  default SqlClient.Step streamResults(SqlClient db) throws SQLException {
    return () -> {};
  }

  /** Whether its driver obeys a fetch size outside a transaction too. */
  default boolean fetchesInAutoCommit() {
    return true;
  }

  /**
   * Cancels a fetch or a commit that {@code Statement.cancel} does not reach. The connection is of
   * the database's own driver, and any thread may call this.
   */
  default void cancelFetch(Connection connection) throws SQLException {}

  /** The locale of the money values in a database's records. */
  default String moneyLocale(SqlClient db) throws SQLException {
    return "C";
  }

  /**
   * Fixes how values are read from text, written as text and cast, until the open transaction ends.
   * So a pool's next user has its own settings again.
   */
  default void fixFormats(SqlClient db, String moneyLocale) throws SQLException {}

  /** Runs a read, on a connection in autocommit mode, so that values have their records' text. */
  default <T> T withFixedFormats(SqlClient db, SqlClient.Work<T> read) throws SQLException {
    return read.run();
  }

  /** Readies a session for replication's writes. The result undoes that. */
  default SqlClient.Step prepareForWrites(SqlClient db) throws SQLException {
    return () -> {};
  }

  /** Readies the open transaction for replication's writes, which must be durable. */
  default void beginWrites(SqlClient db) throws SQLException {}

  /** Whether the failure of {@code Follower.sync} says that the user may not ask for that. */
  default boolean refusesSync(SQLException failure) {
    return false;
  }

  /** Runs work, in the open transaction, that joins a few new rows to a large indexed table. */
  default void joinByIndex(SqlClient db, SqlClient.Step work) throws SQLException {
    work.run();
  }

  /**
   * Ends a transaction that SQL has begun while the driver still reports autocommit.
   *
   * @param end {@code COMMIT} or {@code ROLLBACK}
   * @return whether there was one
   */
  default boolean endTransactionOfSql(SqlClient db, String end) throws SQLException {
    return false;
  }
}
