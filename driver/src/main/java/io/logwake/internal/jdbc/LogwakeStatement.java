package io.logwake.internal.jdbc;

import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.session.ExecutionRequest.Expected;
import io.logwake.internal.session.ParsedScript;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A statement that is given its SQL at each execution. */
final class LogwakeStatement extends AbstractLogwakeStatement {
  private final List<ParsedScript> batch = new ArrayList<>();

  LogwakeStatement(LogwakeConnection connection, Statement statement) {
    super(connection, statement);
  }

  private <T> T execute(
      Expected expected,
      String sql,
      SqlWork<T> untouched,
      StatementPreparer preparation,
      ScriptResults.Outcome<T> outcome)
      throws SQLException {
    ParsedScript script = session().parse(sql);
    if (expected != Expected.COUNT && mayRewrite(script)) {
      ScriptResults answer =
          rewrite(
              script,
              preparation,
              BoundParameters.NONE,
              () -> keep(session().backend().sql().prepare(sql)));
      if (answer != null) {
        return outcome.of(answer);
      }
    }
    Scripted<T> scripted =
        behind -> outcome.of(run(expected, script, preparation, BoundParameters.NONE, behind));
    return session().intercepts(script)
        ? scripted.run(false)
        : sendIfCurrent(script, untouched, scripted);
  }

  private boolean any(String sql, SqlWork<Boolean> untouched, StatementPreparer preparation)
      throws SQLException {
    return execute(Expected.ANY, sql, untouched, preparation, results -> results.rows() != null);
  }

  private int update(String sql, SqlWork<Integer> untouched, StatementPreparer preparation)
      throws SQLException {
    return execute(
        Expected.COUNT,
        sql,
        untouched,
        preparation,
        results -> ScriptedBatch.narrow(results.firstCount()));
  }

  private long largeUpdate(String sql, SqlWork<Long> untouched, StatementPreparer preparation)
      throws SQLException {
    return execute(Expected.COUNT, sql, untouched, preparation, ScriptResults::firstCount);
  }

  private PreparedStatement alike(Connection wrapped, String sql) throws SQLException {
    return wrapped.prepareStatement(sql, getResultSetType(), getResultSetConcurrency());
  }

  @Override
  public ResultSet executeQuery(String sql) throws SQLException {
    return execute(
        Expected.ROWS,
        sql,
        () -> wrap(statement().executeQuery(sql)),
        this::alike,
        ScriptResults::firstRows);
  }

  @Override
  public boolean execute(String sql) throws SQLException {
    return any(sql, () -> statement().execute(sql), this::alike);
  }

  @Override
  public boolean execute(String sql, int keys) throws SQLException {
    return any(sql, () -> statement().execute(sql, keys), (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public boolean execute(String sql, int[] keys) throws SQLException {
    return any(sql, () -> statement().execute(sql, keys), (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public boolean execute(String sql, String[] keys) throws SQLException {
    return any(sql, () -> statement().execute(sql, keys), (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public int executeUpdate(String sql) throws SQLException {
    return update(sql, () -> statement().executeUpdate(sql), StatementPreparer.PLAIN);
  }

  @Override
  public int executeUpdate(String sql, int keys) throws SQLException {
    return update(
        sql, () -> statement().executeUpdate(sql, keys), (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public int executeUpdate(String sql, int[] keys) throws SQLException {
    return update(
        sql, () -> statement().executeUpdate(sql, keys), (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public int executeUpdate(String sql, String[] keys) throws SQLException {
    return update(
        sql, () -> statement().executeUpdate(sql, keys), (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public long executeLargeUpdate(String sql) throws SQLException {
    return largeUpdate(sql, () -> statement().executeLargeUpdate(sql), StatementPreparer.PLAIN);
  }

  @Override
  public long executeLargeUpdate(String sql, int keys) throws SQLException {
    return largeUpdate(
        sql,
        () -> statement().executeLargeUpdate(sql, keys),
        (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public long executeLargeUpdate(String sql, int[] keys) throws SQLException {
    return largeUpdate(
        sql,
        () -> statement().executeLargeUpdate(sql, keys),
        (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public long executeLargeUpdate(String sql, String[] keys) throws SQLException {
    return largeUpdate(
        sql,
        () -> statement().executeLargeUpdate(sql, keys),
        (c, s) -> c.prepareStatement(s, keys));
  }

  @Override
  public void addBatch(String sql) throws SQLException {
    ParsedScript script = session().parse(sql);
    statement().addBatch(sql);
    batch.add(script);
  }

  @Override
  public void clearBatch() throws SQLException {
    statement().clearBatch();
    batch.clear();
  }

  @Override
  public int[] executeBatch() throws SQLException {
    return batch(statement()::executeBatch, ScriptedBatch::narrow);
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    return batch(statement()::executeLargeBatch, counts -> counts);
  }

  private <T> T batch(SqlWork<T> untouched, Function<long[], T> fromCounts) throws SQLException {
    List<ParsedScript> scripts = List.copyOf(batch);
    batch.clear();
    boolean intercepted = false;
    for (ParsedScript script : scripts) {
      intercepted =
          intercepted || session().intercepts(script) || session().readsOnReadView(script);
    }
    List<SqlPart> parts = scripts.stream().flatMap(script -> script.parts().stream()).toList();
    TransactionTracker.StatementRun statementRun =
        session().backend().transactions().prepareRun(parts, true);
    if (!intercepted && !statementRun.splits()) {
      return send(statementRun, untouched);
    }
    statement().clearBatch();
    return fromCounts.apply(
        ScriptedBatch.run(
            session().backend(),
            parts,
            scripts.stream()
                .<SqlWork<Long>>map(
                    script ->
                        () ->
                            run(
                                    Expected.COUNT,
                                    script,
                                    StatementPreparer.PLAIN,
                                    BoundParameters.NONE,
                                    false)
                                .firstCount())
                .toList()));
  }
}
