package io.logwake.internal.session;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.bookmark.Acknowledgements;
import io.logwake.internal.bookmark.WatchStatements;
import io.logwake.internal.connection.ConnectionOpener;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.DatabaseTypes;
import io.logwake.internal.db.OnReadViews;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.ddl.CascadedViewDrops;
import io.logwake.internal.ddl.SchemaGuard;
import io.logwake.internal.read.BookmarkLocks;
import io.logwake.internal.read.ReadPlanner;
import io.logwake.internal.rewrite.QueryRewriter;
import io.logwake.internal.rewrite.RewritableQuery;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.CommandParser;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.upgrade.UpgradeTasks;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Logwake's side of one connection. */
public final class LogwakeSession {
  private static final int CACHED_SCRIPTS = 64;
  private static final int CACHED_LENGTH = 4096;

  private final Backend backend;
  private final ConnectionSettings settings;
  private final boolean strict;
  private final Acknowledgements acknowledgements;
  private final BookmarkLocks locks;
  private final ReadPlanner reads;
  private final QueryRewriter rewriter;
  private final CascadedViewDrops cascadedDrops = new CascadedViewDrops();
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<String, ParsedScript> scripts =
      new LinkedHashMap<>(CACHED_SCRIPTS, 0.75f, true);
  private volatile boolean closing;
  private boolean hasWatched;
  private volatile boolean tagged;
  private boolean exposed;
  private long calls;

  public LogwakeSession(Connection connection, ConnectionSettings settings, ConnectionOpener opener)
      throws SQLException {
    this.backend = DatabaseTypes.of(connection).open(connection, opener);
    this.settings = settings;
    this.strict = settings.get(ConnectionSetting.DURABILITY).equals("strict");
    this.acknowledgements = new Acknowledgements(backend);
    this.locks = new BookmarkLocks(backend);
    this.reads = new ReadPlanner(backend, locks);
    this.rewriter =
        new QueryRewriter(backend, settings.get(ConnectionSetting.REWRITE).equals("on"));
    try {
      if (settings.get(ConnectionSetting.DURABILITY).equals("database")) {
        backend.waiveDurability();
      }
      if (backend.start(background -> new UpgradeTasks(background).run())) {
        new UpgradeTasks(backend).run();
      }
      if (strict) {
        backend.requireDurability();
      }
    } catch (SQLException | RuntimeException e) {
      SqlWork.cleanUp(e, connection::close);
      backend.stop();
      throw e;
    }
  }

  public Backend backend() {
    return backend;
  }

  public QueryRewriter rewriter() {
    return rewriter;
  }

  BookmarkLocks locks() {
    return locks;
  }

  ReadPlanner reads() {
    return reads;
  }

  /** Asks the catalog on a consumer's behalf, without the sealing that a status query is owed. */
  public <T> List<T> ask(
      String query, SqlRunner.RowReader<T> reader, @Nullable Object... parameters)
      throws SQLException {
    return locked(
        () -> backend.transactions().quietly(() -> backend.sql().list(query, reader, parameters)));
  }

  public Acknowledgements acknowledgements() {
    return acknowledgements;
  }

  /** Runs work that takes several calls to the database, with no other thread's in between. */
  public <T> T alone(SqlWork<T> work) throws SQLException {
    return locked(lock.isHeldByCurrentThread() ? work : () -> outermost(work));
  }

  /** The same for an execution of the application's, which may be cancelled or time out. */
  public <T> T executing(Statement statement, SqlWork<T> work) throws SQLException {
    return alone(() -> backend.sql().interruption().during(statement, work));
  }

  private <T> T outermost(SqlWork<T> work) throws SQLException {
    calls++;
    T result = strict ? secured(work) : work.run();
    acknowledgements.noticeWrite();
    return result;
  }

  /** A call that fails may have committed too, as a batch does. */
  private <T> T secured(SqlWork<T> work) throws SQLException {
    T result;
    try {
      result = work.run();
    } catch (SQLException e) {
      SqlWork.cleanUp(e, backend.transactions()::secure);
      throw e;
    }
    backend.transactions().secure();
    return result;
  }

  private <T> T locked(SqlWork<T> work) throws SQLException {
    lock.lock();
    try {
      return work.run();
    } catch (SQLException e) {
      throw backend.transactions().explain(e);
    } finally {
      lock.unlock();
    }
  }

  /** Notes that the application can now reach the wrapped connection. */
  public void expose() throws SQLException {
    exposed = true;
    transact(TransactionTracker::expose);
  }

  /** A number that differs from an earlier one if a statement may have run since. */
  public long activity() {
    return exposed ? ++calls : calls;
  }

  /** Like {@link #alone}, for work that tells the backend about a transaction. */
  public void transact(TransactionCall call) throws SQLException {
    alone(SqlWork.of(() -> call.on(backend.transactions())));
  }

  /** See {@link #transact}. */
  @FunctionalInterface
  public interface TransactionCall {
    void on(TransactionTracker transactions) throws SQLException;
  }

  /** Parses a string. A null or unreadable one is left for the database to refuse. */
  public ParsedScript parse(@Nullable String sql) throws SQLException {
    String text = requireNonNullElse(sql, "");
    return locked(
        () -> {
          ParsedScript script = scripts.get(text);
          if (script == null) {
            List<SqlPart> parts = SqlPart.split(text, backend.metadata().naming().syntax());
            List<ParsedScript.Item> items = new ArrayList<>(parts.size());
            for (SqlPart part : parts) {
              items.add(item(part));
            }
            RelationsRead names = new RelationsRead(parts, backend.metadata().naming());
            script =
                new ParsedScript(
                    items,
                    backend.transactions().prepareRun(parts, false),
                    names,
                    RewritableQuery.of(parts, names));
            if (text.length() <= CACHED_LENGTH) {
              remember(text, script);
            }
          }
          return script;
        });
  }

  private void remember(String text, ParsedScript script) {
    scripts.put(text, script);
    if (scripts.size() > CACHED_SCRIPTS) {
      scripts.remove(scripts.keySet().iterator().next());
    }
  }

  private ParsedScript.Item item(SqlPart part) throws SQLException {
    if (!part.logwake()) {
      return new ParsedScript.Item(part, null, calls(part));
    }
    Command command = CommandParser.parse(part, backend.metadata().naming());
    boolean createsWithoutMode =
        command instanceof Command.CreateNativeView
            || (command instanceof Command.CreateView view && view.mode() == null);
    boolean isNative =
        command instanceof Command.Native
            || (createsWithoutMode
                && settings.get(ConnectionSetting.MATERIALIZED_VIEWS).equals("native"));
    return new ParsedScript.Item(part, isNative ? null : command, List.of());
  }

  /** The statement's CHANGES calls. A user's own function of that name is theirs. */
  List<ChangesCall> calls(SqlPart part) throws SQLException {
    if (!part.mentionsChanges()) {
      return List.of();
    }
    List<ChangesCall> calls = new ArrayList<>();
    for (String function : ChangesCall.FUNCTIONS) {
      SqlWork<Boolean> theirs =
          () -> backend.transactions().quietly(() -> backend.metadata().hasRoutine(function));
      try {
        List<ChangesCall> found = ChangesCall.find(part, function, backend.metadata().naming());
        calls.addAll(found.isEmpty() || theirs.run() ? List.of() : found);
      } catch (SQLException e) {
        if (!theirs.run()) {
          throw e;
        }
      }
    }
    // A call in the argument of another is found again when that is evaluated.
    return calls.stream()
        .filter(
            call ->
                calls.stream()
                    .noneMatch(outer -> outer.start() < call.start() && call.end() < outer.end()))
        .sorted(Comparator.comparingInt(ChangesCall::start))
        .toList();
  }

  /** Whether a script must be run a statement at a time, and not sent as it is. */
  public boolean intercepts(ParsedScript script) throws SQLException {
    return script.usesLogwake()
        || script.statementRun().splits()
        || (script.statementRun().changesSchema()
            && backend.installed()
            && backend.transactions().quietly(() -> guard().concerns(script.parts())));
  }

  /** Whether a script may read a view that is REFRESH ON READ. */
  public boolean readsOnReadView(ParsedScript script) throws SQLException {
    return locked(() -> backend.onReadViews().areReachedBy(script.reads()));
  }

  /** Refreshes those views for a script of one statement, and tells whether they can answer it. */
  public OnReadViews.Freshness refreshFor(ParsedScript script) throws SQLException {
    if (script.parts().get(0).verb().equals("PREPARE")) {
      return OnReadViews.Freshness.BEHIND;
    }
    OnReadViews.Freshness freshness = backend.onReadViews().refresh(script.reads().get(), false);
    return freshness.recheck() == null || script.reads().isRepeatable()
        ? freshness
        : OnReadViews.Freshness.BEHIND;
  }

  SchemaGuard guard() {
    return new SchemaGuard(backend, cascadedDrops);
  }

  void setOrigin(@Nullable String origin, boolean local) throws SQLException {
    backend.transactions().setOrigin(origin, local);
    tagged = local ? tagged : origin != null;
  }

  /** Whether the connection has a tag that {@link #endRequest} would take off. */
  public boolean isTagged() {
    return tagged;
  }

  /**
   * Whoever has used the connection is done with it, so the next one's changes must not get their
   * tag.
   */
  public void endRequest() throws SQLException {
    if (tagged) {
      transact(TransactionTracker::endRequest);
      tagged = false;
    }
  }

  void watched() {
    hasWatched = true;
  }

  boolean isClosing() {
    return closing;
  }

  /**
   * Closes the wrapped connection.
   *
   * @param borrowed whether it may live on in a pool, with its watches and its open transaction
   */
  public void close(boolean borrowed) throws SQLException {
    closing = true;
    Connection connection = backend.sql().connection();
    // A statement that another thread is running must not hold up closing, which is what ends it.
    if ((borrowed || hasWatched) && !connection.isClosed() && tryLock()) {
      try {
        if (borrowed) {
          backend.transactions().release();
        } else {
          if (!connection.getAutoCommit()) {
            backend.transactions().rollingBack(true, connection::rollback);
          }
          backend.transactions().quietly(SqlWork.of(new WatchStatements(backend)::unwatchAll));
        }
      } catch (SQLException e) {
        // The transaction has been rolled back, and the background worker ends what is left.
        LoggerFactory.getLogger(LogwakeSession.class)
            .debug("Tidying before close failed with SQLSTATE {}", e.getSQLState());
      } finally {
        lock.unlock();
      }
    }
    try {
      connection.close();
    } finally {
      backend.stop();
    }
  }

  private boolean tryLock() {
    try {
      return lock.tryLock(1, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
