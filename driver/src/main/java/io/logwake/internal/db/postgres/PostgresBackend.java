package io.logwake.internal.db.postgres;

import io.logwake.internal.alert.AlertRaiser;
import io.logwake.internal.catalog.Migration;
import io.logwake.internal.catalog.StoredFormat;
import io.logwake.internal.connection.ConnectionOpener;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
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
import io.logwake.internal.db.postgres.capture.OriginSetting;
import io.logwake.internal.db.postgres.connection.DatabaseEndpoint;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.connection.TransactionWrites;
import io.logwake.internal.db.postgres.ddl.PostgresAlteration;
import io.logwake.internal.db.postgres.ddl.PostgresDdlTracking;
import io.logwake.internal.db.postgres.ddl.PostgresSchemaChanges;
import io.logwake.internal.db.postgres.dialect.PostgresMetadata;
import io.logwake.internal.db.postgres.log.ConnectionSealer;
import io.logwake.internal.db.postgres.log.PostgresLog;
import io.logwake.internal.db.postgres.log.Reconciler;
import io.logwake.internal.db.postgres.rights.PostgresRights;
import io.logwake.internal.db.postgres.runtime.BackgroundViewRefresher;
import io.logwake.internal.db.postgres.runtime.CompilerTaskRunner;
import io.logwake.internal.db.postgres.runtime.DatabaseContext;
import io.logwake.internal.db.postgres.runtime.PostgresAlertRaiser;
import io.logwake.internal.db.postgres.runtime.PostgresOnReadViews;
import io.logwake.internal.db.postgres.runtime.PostgresRewriteSupport;
import io.logwake.internal.db.postgres.runtime.PostgresStatementRunner;
import io.logwake.internal.db.postgres.runtime.PostgresTransactions;
import io.logwake.internal.db.postgres.view.PostgresViewStore;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/** PostgreSQL 15 and later, through pgjdbc, with an ordinary user's rights. */
public final class PostgresBackend implements Backend {
  private static final int OLDEST = 15;

  private final PhysicalConnection physical;
  private final SqlRunner sql;
  private final DatabaseContext context;
  private final TransactionControl control;
  private final PostgresTransactions transactions;
  private final PostgresMetadata metadata;
  private final PostgresLog log;
  private final OnReadViews onReadViews;
  private final RewriteSupport rewrites;
  private final PostgresDdlTracking ddlTracking;
  private final PostgresInstallation installation;
  private final AtomicBoolean stopped = new AtomicBoolean();
  private CompilerTasks tasks = backend -> {};
  private boolean defining;

  public PostgresBackend(Connection connection, ConnectionOpener opener) throws SQLException {
    this(connection, DatabaseEndpoint.enter(supported(connection), opener), null);
  }

  /**
   * {@code shared} is given for a connection of the background work, which keeps no context alive.
   */
  private PostgresBackend(
      Connection connection, PhysicalConnection physical, @Nullable DatabaseContext shared) {
    this.physical = physical;
    context = shared == null ? DatabaseContext.of(physical) : shared;
    sql = PostgresSql.on(connection, physical::isPooled);
    TransactionWrites writes = new TransactionWrites(sql, physical);
    control =
        new TransactionControl(sql, physical, writes, context.auxiliary, context::startWorker);
    OriginSetting origin = new OriginSetting(sql, physical, control, writes);
    ConnectionSealer sealer =
        new ConnectionSealer(sql, physical, control, context.auxiliary, context.sealsAtStart);
    ddlTracking =
        new PostgresDdlTracking(
            sql, control, new Reconciler(sql, physical, control), sealer, () -> tasks.run(this));
    PostgresStatementRunner runner =
        new PostgresStatementRunner(
            sql,
            physical,
            control,
            writes,
            origin,
            sealer,
            context.reaches,
            context.answers,
            new PostgresAlteration(sql, control, sealer, ddlTracking));
    transactions = new PostgresTransactions(sql, physical, control, writes, origin, runner);
    onReadViews = new PostgresOnReadViews(runner);
    rewrites = new PostgresRewriteSupport(sql, physical, control, context);
    metadata = new PostgresMetadata(sql, physical, null);
    log = new PostgresLog(sql, physical, control, sealer, context.polling);
    installation = new PostgresInstallation(sql, control);
  }

  private static BaseConnection supported(Connection connection) throws SQLException {
    BaseConnection pgjdbc = connection.unwrap(BaseConnection.class);
    int version = pgjdbc.getMetaData().getDatabaseMajorVersion();
    if (version < OLDEST) {
      throw SqlState.CANNOT_CONNECT.error(
          "Cannot wrap PostgreSQL %s: Logwake needs PostgreSQL %s or later", version, OLDEST);
    }
    return pgjdbc;
  }

  /** A connection that a pool hands out again has been looked at before. */
  @Override
  public boolean start(CompilerTasks tasks) throws SQLException {
    this.tasks = tasks;
    context.runTasksWith(inBackground(tasks, physical.endpoint(), context));
    return !physical.isKnown() && control.quietly(this::startPhysical);
  }

  private static CompilerTaskRunner.Work inBackground(
      CompilerTasks tasks, DatabaseEndpoint endpoint, DatabaseContext context) {
    return connection ->
        tasks.run(
            new PostgresBackend(connection, endpoint.unregistered(supported(connection)), context));
  }

  private boolean startPhysical() throws SQLException {
    physical.learn(sql.number("SELECT pg_catalog.pg_backend_pid()").orElseThrow().intValue());
    int version = control.installed() ? installation.restoredVersion() : 0;
    if (version == 0) {
      return false;
    }
    if (version < StoredFormat.VERSION) {
      if (physical.isIdle() && installation.mayMigrate()) {
        installation.migrate();
      }
      StoredFormat.check(sql);
    }
    if (context.wantsFirstLook()) {
      new Reconciler(sql, physical, control).runIfEasy(BackgroundViewRefresher::tick);
    }
    return physical.isIdle() && Migration.hasTasks(sql) && installation.mayMigrate();
  }

  @Override
  public void requireDurability() throws SQLException {
    if (control.quietly(
        () -> sql.holds("SELECT pg_catalog.current_setting('synchronous_commit') = 'off'"))) {
      throw SqlState.CANNOT_CONNECT.error(
          "With synchronous_commit off, a crash can lose commits; turn it on, or leave out logwake.durability=strict");
    }
  }

  @Override
  public void stop() {
    if (stopped.compareAndSet(false, true)) {
      physical.leave();
      if (physical.isClosed()) {
        DatabaseContext.endUnused();
      }
    }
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
    return new PostgresRights(sql, control);
  }

  @Override
  public AlertRaiser alerts() {
    return new PostgresAlertRaiser(context.announcer, control::outside);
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
    sql.run("SELECT logwake.note_progress(?, ?, ?)", job, name, stage);
  }

  @Override
  public ViewStore viewStore() {
    return new PostgresViewStore(sql, control, metadata, log);
  }

  @Override
  public DdlTracking ddlTracking() {
    return ddlTracking;
  }

  @Override
  public boolean continuesBatches() {
    return false;
  }

  @Override
  public boolean showsEachResult() {
    return true;
  }

  /** Whoever asks is about to read the catalog, so that is restored first. */
  @Override
  public boolean installed() throws SQLException {
    boolean installed = control.installed();
    if (installed && !defining) {
      control.quietly(SqlWork.of(installation::restore));
    }
    return installed;
  }

  @Override
  public int nextId() throws SQLException {
    return sql.number("SELECT logwake.next_id()").orElseThrow().intValue();
  }

  @Override
  public void define(SqlWork.Action work) throws SQLException {
    if (defining) {
      work.run();
      return;
    }
    transactions.asDdl(
        () -> {
          boolean first = !installed() && installation.install();
          physical.defines();
          context.startWorker();
          StoredFormat.check(sql);
          if (control.ownsTransaction()) {
            control.afterFailure(() -> installation.cleanUp(first));
          }
          defining = true;
          try {
            sql.run(
                "SELECT logwake.start_statement(), logwake.reconcile_sources(true, false, true), logwake.retire_unused(false)");
            work.run();
            retireUnused();
            sql.run("SELECT logwake.end_statement()");
          } finally {
            defining = false;
          }
          ddlTracking.restoreViews();
        });
  }

  /** In the user's transaction, dropping is left to the background thread. */
  private void retireUnused() throws SQLException {
    if (!sql.holds("SELECT logwake.retire_unused(false)") && control.ownsTransaction()) {
      sql.run("SELECT logwake.retire_unused(true)");
    }
  }

  /** Other transactions see the catalog's rows and objects together, at the commit. */
  @Override
  public void publish() {}

  @Override
  public void uninstall() throws SQLException {
    rights().requireAdmin("remove Logwake");
    transactions.asDdl(() -> sql.run("SELECT logwake.uninstall()"));
  }

  @Override
  public Optional<SchemaChange> schemaChange(SqlPart part) throws SQLException {
    TokenCursor tokens = new TokenCursor(part.text(), metadata.naming());
    return new PostgresSchemaChanges(metadata, tokens).read();
  }
}
