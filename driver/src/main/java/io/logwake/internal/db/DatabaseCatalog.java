package io.logwake.internal.db;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.render.SchemaLookup;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/** The database's own catalog, as the current session resolves names in it. */
public interface DatabaseCatalog extends SchemaLookup {
  /** The exact name of the table or view that {@code name} denotes, if any. */
  Optional<Name> resolve(Name name) throws SQLException;

  /** The name under which a new object would be created. */
  Name placed(Name name) throws SQLException;

  /** Whether a valid query stays valid whatever the session's current schema. */
  boolean resolvesInAnySchema(String query) throws SQLException;

  /** Whether {@code name} denotes one of the database's own materialized views. */
  boolean isNativeView(Name name) throws SQLException;

  /** The columns of a table that are NOT NULL. */
  Set<String> columnsWithoutNull(Name table) throws SQLException;

  /** Whether a column of one type holds each value of another as it is. */
  boolean fits(ColumnType value, ColumnType column);

  /** Whether the user has a routine that a call of {@code changes(…)} would mean. */
  boolean hasRoutine(String name) throws SQLException;

  /** Locks the rows of a SELECT; false if {@code noWait} is set and another transaction has one. */
  boolean lockRows(String query, boolean noWait) throws SQLException;
}
