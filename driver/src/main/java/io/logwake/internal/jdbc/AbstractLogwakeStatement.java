package io.logwake.internal.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.OnReadViews;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.forward.ForwardingStatement;
import io.logwake.internal.rewrite.QueryRewriter;
import io.logwake.internal.session.ExecutionRequest;
import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.session.ParsedScript;
import io.logwake.internal.session.ScriptExecution;
import io.logwake.internal.session.StatementResult;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result side of a statement. After SQL that went to the database untouched, all comes from the
 * wrapped statement; after a script that Logwake ran, from that script's results.
 */
abstract class AbstractLogwakeStatement implements ForwardingStatement, LogwakeWrapper {
  final LogwakeConnection connection;
  private final Statement statement;
  private volatile @Nullable ScriptExecution execution;
  private @Nullable ScriptResults results;
  private @Nullable SQLWarning warnings;
  private final List<Statement> described = new ArrayList<>();
  private boolean keysIncomplete;
  private @Nullable LogwakeResultSet lastRows;

  AbstractLogwakeStatement(LogwakeConnection connection, Statement statement) {
    this.connection = connection;
    this.statement = statement;
  }

  @Override
  public final Statement statement() {
    return statement;
  }

  @Override
  public final Wrapper wrapped() {
    return statement;
  }

  @Override
  public final LogwakeSession session() {
    return connection.session();
  }

  /** The object that the application holds. */
  Statement asHeld() {
    return this;
  }

  /** Sends SQL to the database untouched. */
  final <T> T send(TransactionTracker.StatementRun statementRun, SqlWork<T> work)
      throws SQLException {
    forgetResults();
    return session().executing(statement, () -> statementRun.run(work));
  }

  /** How a script is run a statement at a time. */
  interface Scripted<T> {
    T run(boolean viewsAreBehind) throws SQLException;
  }

  /** Sends a script untouched, unless it reads a view that is REFRESH ON READ and stays behind. */
  final <T> T sendIfCurrent(ParsedScript script, SqlWork<T> untouched, Scripted<T> scripted)
      throws SQLException {
    if (!session().readsOnReadView(script)) {
      return send(script.statementRun(), untouched);
    }
    if (script.items().size() > 1) {
      return scripted.run(false);
    }
    return session()
        .executing(
            statement,
            () -> {
              OnReadViews.Freshness freshness = session().refreshFor(script);
              if (freshness.current()) {
                T result = send(script.statementRun(), untouched);
                if (freshness.recheck() == null || freshness.recheck().run()) {
                  return result;
                }
              }
              return scripted.run(true);
            });
  }

  /** Whether a view may answer a script. This is quick. */
  final boolean mayRewrite(ParsedScript script) {
    return script.query() != null
        && session().rewriter().mayAnswer(script.query())
        && !script.usesLogwake();
  }

  /**
   * Has a view answer it, if one can. {@code original} gives the query as the wrapped driver has
   * prepared it.
   */
  final @Nullable ScriptResults rewrite(
      ParsedScript script,
      StatementPreparer preparation,
      BoundParameters bindings,
      SqlWork<PreparedStatement> original)
      throws SQLException {
    forgetResults();
    StatementRequest request =
        new StatementRequest(
            ExecutionRequest.Expected.ROWS, statement, preparation, bindings, false);
    QueryRewriter.Answer answer =
        session()
            .executing(
                statement,
                () ->
                    session()
                        .rewriter()
                        .answer(requireNonNull(script.query()), request, script.statementRun()))
            .orElse(null);
    if (answer == null) {
      return null;
    }
    statement.getMoreResults();
    statement.clearWarnings();
    ResultSet rows =
        RewrittenResult.of(
            answer.rows(),
            () ->
                session()
                    .alone(
                        () ->
                            session()
                                .backend()
                                .transactions()
                                .quietly(() -> original.run().getMetaData())));
    results =
        new ScriptResults(
            this, List.of(new StatementResult(answer.statement(), rows, -1, null)), true);
    return results;
  }

  /** Metadata is valid only while its statement is open, so the last few stay open. */
  final PreparedStatement keep(PreparedStatement kept) throws SQLException {
    if (described.size() == 4) {
      described.remove(0).close();
    }
    described.add(kept);
    return kept;
  }

  /** Runs a script a statement at a time. */
  final ScriptResults run(
      ExecutionRequest.Expected expected,
      ParsedScript script,
      StatementPreparer preparation,
      BoundParameters bindings,
      boolean viewsAreBehind)
      throws SQLException {
    forgetResults();
    // As any execution would, this closes the previous result, and fails on a closed statement.
    statement.getMoreResults();
    ScriptExecution running =
        new ScriptExecution(
            session(),
            new StatementRequest(expected, statement, preparation, bindings, viewsAreBehind));
    execution = running;
    ScriptResults fresh =
        new ScriptResults(
            this,
            session().executing(statement, () -> running.run(script)),
            script.usesLogwake() || session().backend().showsEachResult());
    results = fresh;
    for (String message : running.warnings()) {
      SQLWarning warning = new SQLWarning(message, "01000");
      if (warnings == null) {
        warnings = warning;
      } else {
        warnings.setNextWarning(warning);
      }
    }
    return fresh;
  }

  private void forgetResults() throws SQLException {
    ScriptResults old = results;
    if (old != null) {
      results = null;
      warnings = null;
      keysIncomplete = false;
      execution = null;
      old.close();
    }
  }

  /** Only the last entry of a batch that Logwake ran has left its result. */
  final void ranBatch(int entries) {
    keysIncomplete = results != null && entries > 1;
  }

  /** The same wrapper each time for the same wrapped result. */
  final ResultSet wrap(ResultSet rows) {
    if (lastRows == null || !lastRows.resultSet().equals(rows)) {
      lastRows = new LogwakeResultSet(connection, this, rows);
    }
    return lastRows;
  }

  /** The wrapped statement never saw a script's result, so it cannot close on completion itself. */
  final void resultClosed() throws SQLException {
    if (results != null && !statement.isClosed() && statement.isCloseOnCompletion()) {
      close();
    }
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    ResultSet rows = statement.getResultSet();
    return results != null ? results.rows() : rows == null ? null : wrap(rows);
  }

  @Override
  public int getUpdateCount() throws SQLException {
    int count = statement.getUpdateCount();
    return results == null ? count : ScriptedBatch.narrow(results.count());
  }

  @Override
  public long getLargeUpdateCount() throws SQLException {
    long count = statement.getLargeUpdateCount();
    return results == null ? count : results.count();
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    boolean more = statement.getMoreResults();
    return results == null ? more : results.next(true);
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    boolean more = statement.getMoreResults(current);
    return results == null ? more : results.next(current != KEEP_CURRENT_RESULT);
  }

  @Override
  public ResultSet getGeneratedKeys() throws SQLException {
    if (keysIncomplete) {
      throw SqlState.UNSUPPORTED.error(
          "A batch that uses CHANGES cannot return generated keys; execute its entries one by one");
    }
    Statement source = results == null ? null : results.statement();
    return new LogwakeResultSet(
        connection, this, requireNonNullElse(source, statement).getGeneratedKeys());
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    SQLWarning own = statement.getWarnings();
    return warnings == null ? own : warnings;
  }

  @Override
  public void clearWarnings() throws SQLException {
    warnings = null;
    statement.clearWarnings();
  }

  @Override
  public void cancel() throws SQLException {
    ScriptExecution running = execution;
    if (running != null) {
      running.cancel();
    }
    session().backend().sql().interruption().cancel(statement);
    statement.cancel();
  }

  @Override
  public Connection getConnection() throws SQLException {
    statement.getConnection();
    return connection;
  }

  @Override
  public void close() throws SQLException {
    ScriptExecution running = execution;
    try {
      if (running != null) {
        running.cancel();
      }
      forgetResults();
      for (Statement kept : described) {
        kept.close();
      }
    } finally {
      statement.close();
    }
  }

  @Override
  public String toString() {
    return statement.toString();
  }
}
