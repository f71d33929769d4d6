package io.logwake.internal.connectors.webhook;

import io.logwake.api.Follower;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.retry.ConnectionLoss;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Notes each batch's range before it is sent, in {@code logwake_webhooks}. After a crash more
 * records may be waiting, and a batch that was cut anew would have another id.
 */
final class BatchJournal {
  private static final String TABLE = "logwake_webhooks";
  private static final String COLUMNS =
      "bookmark VARCHAR(256) PRIMARY KEY, first_position BIGINT NOT NULL, last_position BIGINT NOT NULL";

  private final SqlClient db;
  private final String bookmark;

  BatchJournal(SqlClient db, String bookmark) throws SQLException {
    this.db = db;
    this.bookmark = bookmark;
    try {
      db.ensure(TABLE, COLUMNS);
    } catch (SQLException e) {
      if (ConnectionLoss.shownBy(e)) {
        throw e;
      }
      // Of two who create it at once, one may fail on the other's table.
      if (!db.hasOwn(TABLE)) {
        throw new SQLException(
            "A webhook needs a table that this user cannot create; run CREATE TABLE %s(%s), and grant SELECT, INSERT and UPDATE on it"
                .formatted(TABLE, COLUMNS),
            e.getSQLState(),
            e);
      }
    }
  }

  Optional<Batch.Range> last() throws SQLException {
    return db.first(
        "SELECT first_position, last_position FROM " + TABLE + " WHERE bookmark = ?",
        row -> new Batch.Range(row.getLong(1), row.getLong(2)),
        bookmark);
  }

  /** Writing it with an acknowledgement would cost the bookmark its reset after a restore. */
  void begin(Batch.Range range) throws SQLException {
    Object[] values = {range.first(), range.last(), bookmark};
    String update =
        "UPDATE " + TABLE + " SET first_position = ?, last_position = ? WHERE bookmark = ?";
    if (db.run(update, values) == 0) {
      db.run(
          "INSERT INTO " + TABLE + "(first_position, last_position, bookmark) VALUES (?, ?, ?)",
          values);
    }
    Follower.sync(db.connection());
  }
}
