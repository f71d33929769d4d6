package io.logwake.internal.db.h2;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.db.Sql;
import io.logwake.internal.db.Transactions;
import io.logwake.internal.db.Work;
import io.logwake.internal.db.h2.engine.Embedded;
import io.logwake.internal.db.h2.engine.Names;
import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.syntax.Part;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * H2 has no commit hook, so by default triggers keep views at the end of each statement, and the
 * writer then holds the views' locks until it commits. Where the driver knows that it will see the
 * commit, it sets a session variable that puts upkeep off until then.
 */
final class H2Transactions implements Transactions {
  private final Sql sql;
  private final Connection connection;
  private final Naming naming;
  private final Facts facts;
  private final @Nullable Embedded embedded;

  /** The value of the session variable. */
  private boolean deferring;

  /** Whether the open transaction may have put off upkeep. */
  private boolean mayOwe;

  /** Whether it may have put off more since the last upkeep. */
  private boolean wroteSinceUpkeep;

  /** Whether the user may have a transaction open. */
  private boolean begun;

  private boolean exposed;
  private boolean tagged;

  H2Transactions(Sql sql, Naming naming, Facts facts, @Nullable Embedded embedded)
      throws SQLException {
    this.sql = sql;
    this.connection = sql.connection();
    this.naming = naming;
    this.facts = facts;
    this.embedded = embedded;
    this.begun = !connection.getAutoCommit();
  }

  @Override
  public Profile profile(List<Part> parts, boolean batch) {
    return new Statements(parts, batch);
  }

  private final class Statements implements Profile {
    private final List<Part> parts;
    private final boolean batch;
    private final Traits traits;
    private final boolean endsTransaction;
    private @Nullable Set<String> names;

    Statements(List<Part> parts, boolean batch) {
      this.parts = parts;
      this.batch = batch;
      this.traits = Traits.of(parts, batch);
      this.endsTransaction =
          parts.size() == 1
              && Stream.of("COMMIT", "ROLLBACK").anyMatch(parts.get(0).text()::equalsIgnoreCase);
    }

    @Override
    public boolean changesSchema() {
      return traits.changesSchema();
    }

    @Override
    public <T> T run(Work<T> execution) throws SQLException {
      T result = send(execution);
      if (endsTransaction) {
        ended();
      }
      return result;
    }

    private <T> T send(Work<T> execution) throws SQLException {
      boolean autoCommit = connection.getAutoCommit();
      boolean several = batch || traits.writesInQuery();
      if ((traits.reads() || several) && facts.isStale()) {
        quietly(Work.of(facts::refresh));
      }
      if (traits.reads()
          && facts.installed()
          && !Collections.disjoint(names(), facts.logReaders())) {
        quietly(() -> call("SELECT logwake.seal() > 0"));
      }
      if (traits.mayCommit() || needsUpkeepMidway()) {
        return unseen(execution);
      }
      if (autoCommit && several && traits.writes() && facts.installed() && !exposed) {
        return inOneTransaction(execution, traits.writesInQuery());
      }
      defer(!autoCommit && (deferring || traits.writes()));
      begun |= !autoCommit || (parts.size() == 1 && parts.get(0).verb().equals("BEGIN"));
      mayOwe |= deferring;
      wroteSinceUpkeep |= mayOwe && (traits.writes() || !traits.reads());
      return traits.writesInQuery() && facts.installed()
          ? undoneOnFailure(execution)
          : execution.run();
    }

    /** Also runs the upkeep that is owed, if the statements can read a view. */
    private boolean needsUpkeepMidway() throws SQLException {
      boolean ask =
          traits.reads()
              && ((wroteSinceUpkeep && isDue()) || (traits.readsLater() && facts.installed()));
      if (!ask) {
        return false;
      }
      try {
        boolean reachesView =
            call("SELECT logwake.upkeep_for(?)", (Object) names().toArray(String[]::new));
        return reachesView && traits.readsLater();
      } catch (SQLException e) {
        if (State.SERIALIZATION.matches(e)) {
          Work.cleanUp(e, () -> rollingBack(true, connection::rollback));
        }
        throw e;
      }
    }

    private <T> T unseen(Work<T> execution) throws SQLException {
      settle();
      defer(false);
      try {
        return execution.run();
      } finally {
        begun = true;
        wroteSinceUpkeep = mayOwe;
        if (traits.defines()) {
          Facts.expire();
        }
      }
    }

    private Set<String> names() {
      if (names == null) {
        names =
            parts.stream()
                .flatMap(part -> Part.namesRead(part.text(), naming).stream())
                .collect(toSet());
      }
      return names;
    }
  }

  /** In autocommit, runs upkeep once at the end, so that no view is locked while rows still are. */
  private <T> T inOneTransaction(Work<T> execution, boolean atomic) throws SQLException {
    connection.setAutoCommit(false);
    T result;
    try {
      defer(true);
      mayOwe = true;
      result = execution.run();
    } catch (SQLException | RuntimeException e) {
      // The rest of a batch stands, as it would without Logwake.
      if (atomic) {
        Work.cleanUp(e, connection::rollback);
      }
      try {
        backToAutoCommit();
      } catch (SQLException lost) {
        lost.addSuppressed(e);
        throw lost;
      }
      throw e;
    }
    backToAutoCommit();
    return result;
  }

  private void backToAutoCommit() throws SQLException {
    try {
      committing(connection::commit);
    } finally {
      defer(false);
      connection.setAutoCommit(true);
    }
  }

  private <T> T undoneOnFailure(Work<T> execution) throws SQLException {
    if (connection.getAutoCommit()) {
      return execution.run();
    }
    sql.run("SAVEPOINT logwake_statement");
    try {
      return execution.run();
    } catch (SQLException e) {
      Work.cleanUp(e, () -> sql.run("ROLLBACK TO SAVEPOINT logwake_statement"));
      throw e;
    }
  }

  @Override
  public void write(Work.Action action) throws SQLException {
    defer(!connection.getAutoCommit());
    begun = true;
    mayOwe |= deferring;
    wroteSinceUpkeep = mayOwe;
    action.run();
  }

  @Override
  public void committing(Work.Action action) throws SQLException {
    settle();
    action.run();
    ended();
  }

  @Override
  public void changingMode(Work.Action action) throws SQLException {
    if (connection.getAutoCommit()) {
      ended();
    }
    action.run();
  }

  /** H2 commits here. */
  @Override
  public void isolating(Work.Action action) throws SQLException {
    committing(action);
  }

  @Override
  public void rollingBack(boolean wholly, Work.Action action) throws SQLException {
    wroteSinceUpkeep = mayOwe;
    action.run();
    if (wholly) {
      ended();
    }
  }

  private void ended() {
    mayOwe = false;
    wroteSinceUpkeep = false;
    begun = false;
  }

  /** Runs the upkeep that is owed. If a view fails, so does the whole transaction. */
  private void settle() throws SQLException {
    if (!mayOwe || !isDue()) {
      return;
    }
    try {
      call("SELECT logwake.upkeep() IS NULL");
    } catch (SQLException e) {
      Work.cleanUp(e, () -> rollingBack(true, connection::rollback));
      throw e;
    }
  }

  private boolean isDue() throws SQLException {
    if (embedded != null) {
      return embedded.due();
    }
    wroteSinceUpkeep = facts.installed() || sql.holds("SELECT @" + Names.DUE + " IS TRUE");
    return wroteSinceUpkeep;
  }

  /** Calls one of Logwake's functions; false if another connection has just uninstalled them. */
  private boolean call(String query, Object... parameters) throws SQLException {
    try {
      return sql.holds(query, parameters);
    } catch (SQLException e) {
      boolean missing =
          Set.of(
                  ErrorCode.FUNCTION_NOT_FOUND_1,
                  ErrorCode.SCHEMA_NOT_FOUND_1,
                  ErrorCode.DATABASE_NOT_FOUND_1)
              .contains(e.getErrorCode());
      if (!missing || facts.installedNow()) {
        throw e;
      }
      facts.refresh();
      sql.run("SET @" + Names.DUE + " = NULL");
      return false;
    }
  }

  private void defer(boolean wanted) throws SQLException {
    boolean on = wanted && !exposed;
    if (on != deferring) {
      sql.run("SET @" + Names.DEFER + " = " + (on ? "TRUE" : "NULL"));
      deferring = on;
    }
  }

  @Override
  public void beforeDdl() throws SQLException {
    boolean autoCommit = connection.getAutoCommit();
    committing(connection::commit);
    defer(false);
    // H2's DDL commits, but stays within a BEGIN block.
    if (!autoCommit && connection.getAutoCommit()) {
      sql.run("BEGIN");
      begun = true;
    }
  }

  /** Runs work that commits as it goes, like DDL, and leaves the connection's mode as it was. */
  void ownTransaction(Work.Action work) throws SQLException {
    boolean autoCommit = connection.getAutoCommit();
    committing(connection::commit);
    defer(false);
    boolean inBlock = !autoCommit && connection.getAutoCommit();
    connection.setAutoCommit(false);
    Work.Action restore =
        () -> {
          connection.setAutoCommit(autoCommit || inBlock);
          if (inBlock) {
            sql.run("BEGIN");
            begun = true;
          }
        };
    try {
      work.run();
      connection.commit();
    } catch (SQLException | RuntimeException | Error e) {
      Work.cleanUp(e, connection::rollback);
      Work.cleanUp(e, restore);
      throw e;
    }
    restore.run();
  }

  @Override
  public <T> T quietly(Work<T> work) throws SQLException {
    T result = work.run();
    if (!begun && !exposed && !connection.getAutoCommit()) {
      connection.commit();
    }
    return result;
  }

  @Override
  public void join() {
    begun = true;
  }

  @Override
  public Optional<String> current() throws SQLException {
    return sql.text("SELECT TRANSACTION_ID()");
  }

  @Override
  public void setOrigin(@Nullable String origin) throws SQLException {
    sql.run("SET @" + Names.ORIGIN + " = ?", origin);
    tagged = origin != null;
  }

  @Override
  public void expose() throws SQLException {
    if (!exposed && !connection.isClosed()) {
      settle();
      exposed = true;
      defer(false);
    }
  }

  @Override
  public void release() throws SQLException {
    try {
      settle();
    } finally {
      defer(false);
      if (tagged) {
        setOrigin(null);
      }
    }
  }
}
