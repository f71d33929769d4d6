package io.logwake.internal.db.h2;

import io.logwake.internal.alert.AlertRaiser;
import io.logwake.internal.catalog.Migration;
import io.logwake.internal.catalog.StoredFormat;
import io.logwake.internal.connection.Interruption;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.connection.StatementCache;
import io.logwake.internal.db.AccessRights;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.CompilerTasks;
import io.logwake.internal.db.DatabaseCatalog;
import io.logwake.internal.db.DdlTracking;
import io.logwake.internal.db.OnReadViews;
import io.logwake.internal.db.RewriteSupport;
import io.logwake.internal.db.SchemaChange;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.db.ViewStore;
import io.logwake.internal.db.h2.capture.H2CaptureStarter;
import io.logwake.internal.db.h2.ddl.H2DdlTracking;
import io.logwake.internal.db.h2.ddl.H2SchemaChanges;
import io.logwake.internal.db.h2.ddl.UnusedObjectSweep;
import io.logwake.internal.db.h2.dialect.H2Metadata;
import io.logwake.internal.db.h2.dialect.H2Syntax;
import io.logwake.internal.db.h2.engine.H2Member;
import io.logwake.internal.db.h2.engine.YieldingDdl;
import io.logwake.internal.db.h2.log.H2Log;
import io.logwake.internal.db.h2.rights.H2Rights;
import io.logwake.internal.db.h2.rights.OwnerMarkerTables;
import io.logwake.internal.db.h2.runtime.CatalogCache;
import io.logwake.internal.db.h2.runtime.EmbeddedShortcuts;
import io.logwake.internal.db.h2.runtime.H2OnReadViews;
import io.logwake.internal.db.h2.runtime.H2RewriteSupport;
import io.logwake.internal.db.h2.runtime.H2Transactions;
import io.logwake.internal.db.h2.view.H2ViewStore;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import org.h2.engine.Session;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * H2. Whatever must happen inside the database is a call of a function in schema {@code logwake}.
 */
public final class H2Backend implements Backend {

  /** One read of CHANGES asks a dozen questions, and H2 itself keeps eight statements. */
  private static final int KEPT_STATEMENTS = 32;

  private final SqlRunner sql;
  private final CatalogCache catalogCache;
  private final H2Transactions transactions;
  private final H2Metadata metadata;
  private final H2Log log;
  private final OnReadViews onReadViews;
  private final RewriteSupport rewrites;
  private final H2Installation installation;
  private final H2Rights rights;

  /** The rights with which {@link #sql} runs. They are the user's, unless this acts on behalf. */
  private final H2Rights ownRights;

  H2Backend(Connection connection) throws SQLException {
    this(connection, connection);
  }

  /**
   * A backend within the database that writes on a connection of Logwake's own. Names, conditions
   * and rights are left to the user's, since H2 evaluates some SQL even while preparing it.
   */
  public static Backend onBehalf(Connection own, Connection user) throws SQLException {
    return new H2Backend(own, user);
  }

  private H2Backend(Connection connection, Connection user) throws SQLException {
    JdbcConnection h2 = connection.unwrap(JdbcConnection.class);
    Session.StaticSettings settings = h2.getStaticSettings();
    NamingRules naming =
        H2Syntax.naming(
            settings.databaseToUpper,
            settings.databaseToLower,
            settings.caseInsensitiveIdentifiers);
    EmbeddedShortcuts embedded =
        h2.getSession() instanceof SessionLocal local ? shortcuts(local) : null;
    this.sql =
        new SqlRunner(
            connection,
            H2Backend::withoutStatement,
            h2.getSession() instanceof SessionLocal local
                ? new YieldingDdl(local)
                : statement -> {},
            new StatementCache(KEPT_STATEMENTS),
            new Interruption());
    this.catalogCache = new CatalogCache(sql, naming, embedded);
    this.transactions = new H2Transactions(sql, naming, catalogCache, embedded);
    this.onReadViews =
        new H2OnReadViews(
            transactions,
            h2.getSession() instanceof SessionLocal local
                ? (names, inTransaction) ->
                    OpenDatabase.of(local.getDatabase())
                        .onRead
                        .isPlainlyCurrent(local, names, inTransaction)
                : null);
    this.rewrites =
        new H2RewriteSupport(
            transactions,
            h2.getSession() instanceof SessionLocal local ? local.getDatabase() : h2.getSession());
    SqlRunner asUser = new SqlRunner(user, H2Backend::withoutStatement);
    this.metadata = new H2Metadata(asUser, sql, h2, naming);
    this.installation = new H2Installation(sql, naming);
    this.log = new H2Log(sql, asUser, transactions);
    this.rights = new H2Rights(asUser, catalogCache, new OwnerMarkerTables(sql, naming));
    this.ownRights = new H2Rights(sql, catalogCache, new OwnerMarkerTables(sql, naming));
  }

  private static EmbeddedShortcuts shortcuts(SessionLocal session) throws SQLException {
    H2Member.requireAll();
    SqlWork<OpenDatabase> open = () -> OpenDatabase.of(session.getDatabase());
    return new EmbeddedShortcuts(session, () -> open.run().writers, () -> open.run().durability);
  }

  /** H2 appends the statement to an error from one of Logwake's functions, which has code 0. */
  private static SQLException withoutStatement(SQLException error) {
    String message = String.valueOf(error.getMessage());
    int end = message.indexOf("; SQL statement:");
    if (error.getErrorCode() != 0 || end < 0) {
      return error;
    }
    String text = message.substring(0, end);
    return Arrays.stream(SqlState.values())
        .filter(state -> state.matches(error))
        .findFirst()
        .map(state -> state.error(text))
        .orElseGet(() -> new SQLException(text, error.getSQLState()));
  }

  @Override
  public boolean start(CompilerTasks tasks) throws SQLException {
    if (!installed()) {
      return false;
    }
    if (isOlder()) {
      if (mayMigrate()) {
        transactions.ownTransaction(installation::migrateIfOlder);
      }
      StoredFormat.check(sql);
    }
    sql.run("CALL logwake.start()");
    return Migration.hasTasks(sql) && mayMigrate();
  }

  /** Without rows there is no version, and starting brings them back. */
  private boolean isOlder() throws SQLException {
    int stored = StoredFormat.stored(sql);
    return stored > 0 && stored < StoredFormat.VERSION;
  }

  private boolean mayMigrate() throws SQLException {
    return ownRights.isAdmin() && !sql.connection().isReadOnly();
  }

  @Override
  public void waiveDurability() throws SQLException {
    transactions.waiveDurability(true);
  }

  @Override
  public SqlRunner sql() {
    return sql;
  }

  @Override
  public TransactionTracker transactions() {
    return transactions;
  }

  @Override
  public DatabaseCatalog metadata() {
    return metadata;
  }

  @Override
  public AccessRights rights() {
    return rights;
  }

  @Override
  public AlertRaiser alerts() {
    return transactions.alerts;
  }

  @Override
  public boolean continuesBatches() {
    return true;
  }

  @Override
  public boolean showsEachResult() {
    return false;
  }

  /** The background thread lives in the database's JVM, and ends with its last connection. */
  @Override
  public void stop() {}

  @Override
  public int nextId() throws SQLException {
    return new H2CaptureStarter(sql).nextId();
  }

  @Override
  public ChangeLog log() {
    return log;
  }

  @Override
  public RewriteSupport rewrites() {
    return rewrites;
  }

  @Override
  public OnReadViews onReadViews() {
    return onReadViews;
  }

  @Override
  public void noteProgress(String job, String name, String stage) throws SQLException {
    sql.interruption().check();
    sql.run("CALL logwake.note_progress(?, ?, ?)", job, name, stage);
  }

  @Override
  public ViewStore viewStore() {
    return new H2ViewStore(sql);
  }

  @Override
  public DdlTracking ddlTracking() {
    return new H2DdlTracking(this);
  }

  @Override
  public boolean installed() throws SQLException {
    return catalogCache.installedNow();
  }

  @Override
  public void define(SqlWork.Action work) throws SQLException {
    ownRights.requireAdmin("create or change Logwake's objects");

    transactions.ownTransaction(
        () -> {
          if (!installed()) {
            installation.bootstrap();
          } else if (!isOlder()) {
            sql.run("CALL logwake.reconcile()");
          }
          installation.lock();
          boolean first = false;
          try {
            first = !installed();
            if (first) {
              installation.install();
            }
            StoredFormat.check(sql);
            sweep();
            work.run();
            publish();
            sweep();
          } catch (SQLException | RuntimeException | Error e) {
            boolean uninstall = first;
            SqlWork.cleanUp(e, sql.connection()::rollback);
            SqlWork.cleanUp(e, uninstall ? () -> {} : this::sweep);
            SqlWork.cleanUp(e, () -> installation.unlock(uninstall));
            throw e;
          }
          installation.unlock(false);
        });
  }

  @Override
  public boolean runsForUser(String statement, @Nullable Long position) throws SQLException {
    if (ownRights.isAdmin() || !installed()) {
      return false;
    }
    transactions.ownTransaction(
        () -> sql.run("CALL logwake.run_for_user(?, ?)", statement, position));
    return true;
  }

  /** What cannot be removed now is left to the background worker, and fails no statement. */
  private void sweep() throws SQLException {
    try {
      new UnusedObjectSweep(sql).run();
    } catch (SQLException e) {
      sql.connection().rollback();
      LoggerFactory.getLogger(H2Backend.class)
          .warn("Unused Logwake objects could not be removed yet (SQLSTATE {})", e.getSQLState());
    }
  }

  @Override
  public void publish() throws SQLException {
    sql.connection().commit();
  }

  @Override
  public void uninstall() throws SQLException {
    transactions.beforeDdl();
    installation.unlock(true);
  }

  @Override
  public Optional<SchemaChange> schemaChange(SqlPart part) throws SQLException {
    return new H2SchemaChanges(sql, metadata, part).read();
  }
}
