package io.logwake.internal.db;

import io.logwake.internal.alert.AlertRaiser;
import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that depends on the wrapped database, for one connection. It is chosen once, at connect. */
public interface Backend {
  /**
   * Checks or migrates the stored format, and starts background work, if the database has Logwake's
   * schema.
   *
   * @param tasks for the background work to call when tasks are due
   * @return whether tasks are due, which this connection is able to run
   */
  boolean start(CompilerTasks tasks) throws SQLException;

  /** Fails if the database would lose commits, whatever {@link TransactionTracker#secure} does. */
  default void requireDurability() throws SQLException {}

  /** Leaves it to the database when this connection's commits are written. Precedes the start. */
  default void waiveDurability() throws SQLException {}

  SqlRunner sql();

  default SourceCatalog sources() {
    return new SourceCatalog(sql());
  }

  default HolderCatalog holders() {
    return new HolderCatalog(sql());
  }

  default ViewCatalog views() {
    return new ViewCatalog(sql());
  }

  TransactionTracker transactions();

  DatabaseCatalog metadata();

  AccessRights rights();

  AlertRaiser alerts();

  /** Whether a batch goes on after a statement fails. */
  boolean continuesBatches();

  /** Whether a string of the database's own statements gives each one's result, or the first's. */
  boolean showsEachResult();

  /** Ends what was started for this connection, which has been closed. */
  void stop();

  /** Within {@link #define}, a new id for a source, holder or view. Ids rise and are not reused. */
  int nextId() throws SQLException;

  ChangeLog log();

  ViewStore viewStore();

  OnReadViews onReadViews();

  RewriteSupport rewrites();

  /**
   * Within {@link #define}, shows in {@code logwake.progress} what comes next. It fails if the
   * statement has been cancelled.
   */
  void noteProgress(String job, String name, String stage) throws SQLException;

  DdlTracking ddlTracking();

  /** Whether the database has Logwake's schema, at this moment. */
  boolean installed() throws SQLException;

  /**
   * Changes Logwake's own objects: installs the schema if it is missing, keeps out other such
   * changes and the purger, and runs {@code work} in a transaction. Afterwards it removes whatever
   * has no user, which includes the remains of failed work.
   */
  void define(SqlWork.Action work) throws SQLException;

  /**
   * Within {@link #define}, where DDL commits, shows the catalog rows written so far to writers.
   */
  void publish() throws SQLException;

  /**
   * Where a user may not write the catalog, has the database check and run their statement on a
   * bookmark or a watch. False leaves the statement to the caller.
   *
   * @param position the value of the statement's one possible parameter
   */
  default boolean runsForUser(String statement, @Nullable Long position) throws SQLException {
    return false;
  }

  /** Removes every Logwake object, views and change tables too. */
  void uninstall() throws SQLException;

  /** What one of the database's own statements would do to a schema, if it might harm capture. */
  Optional<SchemaChange> schemaChange(SqlPart part) throws SQLException;
}
