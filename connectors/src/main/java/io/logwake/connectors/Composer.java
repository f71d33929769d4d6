package io.logwake.connectors;

import io.logwake.api.Source;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Works out clients' rows of one item, in place of the default view. Each round makes an instance
 * with the public constructor that has no parameters, and calls it in the round's transaction.
 */
public interface Composer {
  /** Starts a round. The context is valid until {@link #destroy}. */
  void init(Context context) throws SQLException;

  /** Whether any client's rows may have changed. If not, only new clients are composed. */
  boolean needCompose() throws SQLException;

  /**
   * Writes a client's changes to the {@linkplain Context#output output}; for a new one, all rows.
   */
  void doCompose(String client) throws SQLException;

  /** Whether this round has written any output. Saying no saves looking at it. */
  default boolean hasComposedData() throws SQLException {
    return true;
  }

  /** Ends a round, even one that has failed. */
  default void destroy() {}

  /** What a composer works with. Its names are SQL, ready to be put in a statement. */
  interface Context {
    /** The data's database. Do not commit, roll back or close it. */
    Connection connection();

    /** The item's query, with {@code ?} for each {@code :client}. */
    String query();

    /** The item's name, columns and key. */
    Source item();

    /** The tables named at registration, with their columns and keys. */
    List<Source> baseTables();

    /** Whether a base table has changed since the last round. */
    boolean isDirty(Source table) throws SQLException;

    /** A base table's change records since the last round, with the columns of {@code CHANGES}. */
    String changeLog(Source table);

    /**
     * The rows that clients had after the last round: {@code logwake_client} and the item's
     * columns.
     */
    String keyMap();

    /**
     * The table to insert into: {@code logwake_client}, {@code logwake_delete} and the item's
     * columns. A row with {@code TRUE} removes its key, and needs no other value. One with {@code
     * FALSE} adds or replaces a row, and outweighs a removal.
     */
    String output();

    /** Whether the client needs all of its rows, whatever the logs say. */
    boolean isNew(String client) throws SQLException;
  }
}
