package io.logwake.internal.connectors.db;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Finds, reads and moves a database's sequences. None of this ends the open transaction. */
public interface SequenceAccess {
  /**
   * A column that a sequence fills.
   *
   * @param direct whether it gets the sequence's value as it is, and not an expression of that
   */
  record Use(String column, Sequence sequence, boolean direct) {}

  /** A table's identity columns, and those whose default draws from a sequence. */
  List<Use> uses(SqlClient db, TableName table) throws SQLException;

  /** Those of a schema that have a name. */
  List<Sequence> inSchema(SqlClient db, String schema) throws SQLException;

  /**
   * The next value of each that no session has reserved, read by one statement. It is empty for one
   * that has reached its limit. One that has been dropped is left out, or makes this fail.
   */
  Map<Sequence, OptionalLong> next(SqlClient db, List<Sequence> sequences) throws SQLException;

  /** Takes so many values from one that has a name, as any writer would. */
  void draw(SqlClient db, Sequence sequence, int values) throws SQLException;

  /** Makes it go on as if it had just given this value. A rollback does not undo that. */
  void setLast(SqlClient db, Sequence sequence, long value) throws SQLException;

  /** Whether a failure says that the user lacks a right to a sequence, or that it is gone. */
  boolean isRefusal(SQLException failure);

  /** What the user needs to move one, as the object of a sentence. */
  String rightToMove();
}
