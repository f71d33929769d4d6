package io.logwake.internal.db;

import io.logwake.internal.sql.syntax.Part;
import java.sql.SQLException;
import java.util.Optional;

/** All that depends on the wrapped database, for one connection. It is chosen once, at connect. */
public interface Backend {
  /** Checks the stored format, and starts background work, if the database has Logwake's schema. */
  void start() throws SQLException;

  Sql sql();

  Transactions transactions();

  Metadata metadata();

  Log log();

  ViewStore views();

  /** Whether the database has Logwake's schema, at this moment. */
  boolean installed() throws SQLException;

  /**
   * Changes Logwake's own objects: installs the schema if it is missing, keeps out other such
   * changes and the purger, and runs {@code work} in a transaction. Afterwards it removes whatever
   * has no user, which includes the remains of failed work.
   */
  void define(Work.Action work) throws SQLException;

  /** Within {@link #define}, makes the catalog rows written so far visible to writers. */
  void publish() throws SQLException;

  /** Removes every Logwake object, views and change tables too. */
  void uninstall() throws SQLException;

  /** What one of the database's own statements would do to a schema, if it might harm capture. */
  Optional<SchemaChange> schemaChange(Part part) throws SQLException;
}
