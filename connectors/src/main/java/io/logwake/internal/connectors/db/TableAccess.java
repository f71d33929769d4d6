package io.logwake.internal.connectors.db;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** A database's catalog queries, and its wording of the statements on tables that differ. */
public interface TableAccess {
  /** Whether there is a table or view of this exact name. */
  boolean exists(SqlClient db, TableName table) throws SQLException;

  /** The table or view that these exact parts of a name stand for in SQL. */
  Optional<TableName> resolve(SqlClient db, List<String> parts) throws SQLException;

  /** None if there is no such table. */
  List<TableColumn> columns(SqlClient db, TableName table) throws SQLException;

  /**
   * The names of columns in which two values are equal just if their texts are. It may leave some
   * out.
   */
  List<String> equalByText(SqlClient db, TableName table) throws SQLException;

  /** Whether it lacks a type of another database of its kind, which may be a user's own. */
  default boolean lacksType(SqlClient db, String type) throws SQLException {
    return false;
  }

  /** Whether a policy may keep some of a table's rows from the user, without an error. */
  default boolean hidesRows(SqlClient db, TableName table) throws SQLException {
    return false;
  }

  /** Whether a database can be set to take names that differ in letter case for the same. */
  boolean mayIgnoreCase();

  /** An object of the user's, such as a view. */
  record Dependent(String kind, String name) {}

  /** What a cascading drop of schema {@code logwake}, and of those tables, would take along. */
  List<Dependent> dependents(SqlClient db, List<TableName> own) throws SQLException;

  /** A test that two values of any one type are the same, which holds for NULL too. */
  default String same(String left, String right) {
    return left + " IS NOT DISTINCT FROM " + right;
  }

  /** Deletes just one of the rows that a {@code WHERE} clause finds. */
  String deleteOne(TableName table, String where);

  /** How many rows of so many columns are best inserted by one statement of a batch. */
  default int rowsPerInsert(int columns) {
    return 1;
  }

  /** The end of a {@code CREATE} for a temporary table that lives and dies in one transaction. */
  default String transactionScoped() {
    return " ON COMMIT DROP";
  }

  /** The end of a query that locks its rows, and waits minutes for them if need be. */
  default String forUpdate() {
    return " FOR UPDATE";
  }
}
