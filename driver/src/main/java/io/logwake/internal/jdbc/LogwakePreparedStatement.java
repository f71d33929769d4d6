package io.logwake.internal.jdbc;

import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.forward.ForwardingPreparedStatement;
import io.logwake.internal.forward.ParameterSetter;
import io.logwake.internal.session.ExecutionRequest.Expected;
import io.logwake.internal.session.ParsedScript;
import io.logwake.internal.session.ScriptExecution;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A prepared statement, over the wrapped driver's own or over a {@link StandInStatement}. */
class LogwakePreparedStatement extends AbstractLogwakeStatement
    implements ForwardingPreparedStatement {
  private final ParsedScript script;
  private final StatementPreparer preparation;
  private final PreparedStatement prepared;
  private final boolean standsIn;
  private final List<BoundParameters> batch = new ArrayList<>();
  private @Nullable BoundParameters parameters;
  private TransactionTracker.@Nullable StatementRun batchRun;

  LogwakePreparedStatement(
      LogwakeConnection connection,
      ParsedScript script,
      StatementPreparer preparation,
      PreparedStatement prepared) {
    super(connection, prepared);
    this.script = script;
    this.preparation = preparation;
    this.prepared = prepared;
    this.standsIn = StandInStatement.is(prepared);
  }

  @Override
  public final PreparedStatement prepared() {
    return prepared;
  }

  @Override
  public final void set(int number, @Nullable Object value, ParameterSetter setter)
      throws SQLException {
    setter.set(prepared, number);
    parameters().note(number, value, setter, !standsIn);
  }

  @Override
  public void clearParameters() throws SQLException {
    prepared.clearParameters();
    parameters().clear();
  }

  private BoundParameters parameters() {
    if (parameters == null) {
      parameters = new BoundParameters(script.parameterCount());
    }
    return parameters;
  }

  /** DDL is judged when it runs, since the table may have been captured after it was prepared. */
  private boolean isScripted() throws SQLException {
    return standsIn || (script.parameterCount() == 0 && session().intercepts(script));
  }

  private <T> T execute(Expected expected, SqlWork<T> untouched, ScriptResults.Outcome<T> outcome)
      throws SQLException {
    if (expected != Expected.COUNT && mayRewrite(script)) {
      ScriptResults answer = rewrite(script, preparation, parameters(), () -> prepared);
      if (answer != null) {
        return outcome.of(answer);
      }
    }
    Scripted<T> scripted =
        behind -> outcome.of(run(expected, script, preparation, parameters().copy(), behind));
    return isScripted() ? scripted.run(false) : sendIfCurrent(script, untouched, scripted);
  }

  @Override
  public boolean execute() throws SQLException {
    return execute(Expected.ANY, prepared::execute, results -> results.rows() != null);
  }

  @Override
  public ResultSet executeQuery() throws SQLException {
    return execute(Expected.ROWS, () -> wrap(prepared.executeQuery()), ScriptResults::firstRows);
  }

  @Override
  public int executeUpdate() throws SQLException {
    return execute(
        Expected.COUNT,
        prepared::executeUpdate,
        results -> ScriptedBatch.narrow(results.firstCount()));
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    return execute(Expected.COUNT, prepared::executeLargeUpdate, ScriptResults::firstCount);
  }

  @Override
  public void addBatch() throws SQLException {
    if (!standsIn) {
      prepared.addBatch();
    }
    if (standsIn || script.statementRun().changesSchema() || !script.reads().get().isEmpty()) {
      batch.add(parameters().copy());
    }
  }

  @Override
  public void clearBatch() throws SQLException {
    prepared.clearBatch();
    batch.clear();
  }

  @Override
  public int[] executeBatch() throws SQLException {
    return isBatchScripted() ? ScriptedBatch.narrow(runBatch()) : sendBatch(prepared::executeBatch);
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    return isBatchScripted() ? runBatch() : sendBatch(prepared::executeLargeBatch);
  }

  private boolean isBatchScripted() throws SQLException {
    return isScripted() || session().readsOnReadView(script);
  }

  private <T> T sendBatch(SqlWork<T> work) throws SQLException {
    if (batchRun == null) {
      batchRun = session().backend().transactions().prepareRun(script.parts(), true);
    }
    batch.clear();
    return send(batchRun, work);
  }

  private long[] runBatch() throws SQLException {
    List<SqlWork<Long>> runs =
        batch.stream()
            .<SqlWork<Long>>map(
                bindings ->
                    () -> run(Expected.COUNT, script, preparation, bindings, false).firstCount())
            .toList();
    clearBatch();
    try {
      return ScriptedBatch.run(session().backend(), script.parts(), runs);
    } finally {
      ranBatch(runs.size());
    }
  }

  @Override
  public @Nullable ResultSetMetaData getMetaData() throws SQLException {
    if (!standsIn) {
      return prepared.getMetaData();
    }
    ScriptExecution execution =
        new ScriptExecution(
            session(),
            new StatementRequest(Expected.ANY, prepared, preparation, BoundParameters.NONE, false));
    Optional<PreparedStatement> statement = session().alone(() -> execution.describe(script));
    return statement.isEmpty() ? null : keep(statement.get()).getMetaData();
  }

  /** For Logwake's statements this gives the number of parameters, and leaves their types open. */
  @Override
  public ParameterMetaData getParameterMetaData() throws SQLException {
    if (!standsIn) {
      return prepared.getParameterMetaData();
    }
    return keep(session()
            .backend()
            .sql()
            .prepare("SELECT 1" + ", ?".repeat(script.parameterCount())))
        .getParameterMetaData();
  }
}
