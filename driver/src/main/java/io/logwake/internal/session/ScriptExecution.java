package io.logwake.internal.session;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.OnReadViews;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.ddl.SchemaGuard;
import io.logwake.internal.read.AsOfQuery;
import io.logwake.internal.read.BoundRead;
import io.logwake.internal.read.ReadPlanner;
import io.logwake.internal.retry.ReadDdlRace;
import io.logwake.internal.rewrite.AskedQuery;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.PageableRead;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.TableReference;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One run of a script, a statement at a time. Another thread may cancel it. */
public final class ScriptExecution {
  private static final int READ_TRIES = 5;

  private final LogwakeSession session;
  private final Backend backend;
  private final ExecutionRequest request;
  private final List<String> warnings = new ArrayList<>();
  private final long started = System.nanoTime();
  private ExecutionRequest.Expected expected = ExecutionRequest.Expected.ANY;
  private boolean acknowledging;
  private volatile boolean cancelled;
  private volatile @Nullable Statement running;

  public ScriptExecution(LogwakeSession session, ExecutionRequest request) {
    this.session = session;
    this.backend = session.backend();
    this.request = request;
  }

  /** The result of each statement. After a failure, the earlier statements stand. */
  public List<StatementResult> run(ParsedScript script) throws SQLException {
    return session.alone(
        () -> {
          List<StatementResult> results = new ArrayList<>();
          try {
            // The first statement decides the kind of result, unless Logwake offers each one's.
            boolean alone = script.items().size() == 1;
            expected =
                alone || !script.usesLogwake() ? request.expected() : ExecutionRequest.Expected.ANY;
            backend
                .transactions()
                .together(
                    script.parts(),
                    SqlWork.of(
                        () -> {
                          for (ParsedScript.Item item : script.items()) {
                            checkInterrupted();
                            results.add(run(item, alone ? script : null));
                            session.acknowledgements().noticeWrite();
                            expected = ExecutionRequest.Expected.ANY;
                          }
                        }));
          } catch (SQLException | RuntimeException e) {
            results.forEach(result -> SqlWork.cleanUp(e, result::close));
            throw e;
          }
          return results;
        });
  }

  /** {@code whole} is the script if the item is all of it. */
  private StatementResult run(ParsedScript.Item item, @Nullable ParsedScript whole)
      throws SQLException {
    if (item.command() != null) {
      boolean rows =
          item.command() instanceof Command.ExplainView
              || item.command() instanceof Command.ExplainRewrite
              || item.command() instanceof Command.CheckView;
      if (expected == (rows ? ExecutionRequest.Expected.COUNT : ExecutionRequest.Expected.ROWS)) {
        throw StatementResult.wrongKind(rows);
      }
      expected = ExecutionRequest.Expected.ANY;
      return new CommandDispatcher(session, this, request).run(item.command(), item.part());
    }
    return item.calls().isEmpty() ? send(item.part()) : read(item.part(), item.calls(), whole);
  }

  /** Sends one of the database's own statements, once the schema guard has let it pass. */
  StatementResult send(SqlPart part) throws SQLException {
    TransactionTracker.StatementRun statementRun =
        backend.transactions().prepareRun(List.of(part), false);
    RewrittenStatement rewrite =
        RewrittenStatement.of(part, part.text().length(), List.of(), List.of());
    // As a query, DDL is refused by the database, so nothing must be done for it.
    if (statementRun.changesSchema()
        && expected != ExecutionRequest.Expected.ROWS
        && backend.installed()) {
      SchemaGuard.Rest rest = session.guard().admit(part);
      if (rest.statement() == null) {
        return StatementResult.of(rest.count());
      }
      rewrite =
          rest.statement().equals(part.text())
              ? rewrite
              : new RewrittenStatement(rest.statement(), List.of());
    }
    return execute(part, statementRun, rewrite, maxRows());
  }

  /** Runs a query of Logwake's own as the statement's result. */
  StatementResult answer(String query) throws SQLException {
    return send(SqlPart.split(query, backend.metadata().naming().syntax()).get(0));
  }

  /** Runs a statement with CHANGES calls. Only a lone statement is read in pages. */
  StatementResult read(SqlPart part, List<ChangesCall> calls, @Nullable ParsedScript whole)
      throws SQLException {
    refuseIfStored(part);
    for (int tries = 1; ; tries++) {
      try {
        return bindAndRead(part, calls, whole);
      } catch (SQLException e) {
        if (!ReadDdlRace.caused(e, part.text())) {
          throw e;
        }
        if (tries == READ_TRIES || backend.transactions().hasFailed()) {
          throw ReadDdlRace.error();
        }
      }
    }
  }

  /**
   * Runs the subquery of an ACKNOWLEDGE, which must see no record that the reads before it missed.
   */
  StatementResult readToAcknowledge(SqlPart part, List<ChangesCall> calls) throws SQLException {
    acknowledging = true;
    try {
      return read(part, calls, null);
    } finally {
      acknowledging = false;
    }
  }

  private StatementResult bindAndRead(
      SqlPart part, List<ChangesCall> calls, @Nullable ParsedScript whole) throws SQLException {
    boolean explains = part.verb().equals("EXPLAIN");
    List<BoundRead> reads = new ArrayList<>();
    ReadPlanner planner = session.reads();
    long allowed = maxRows() == 0 ? Long.MAX_VALUE : maxRows();
    Map<ChangesCall, String> past = new HashMap<>();
    for (ChangesCall call : calls) {
      if (call.moment() != null) {
        String moment = evaluate(call.moment());
        past.put(
            call,
            backend
                .transactions()
                .quietly(() -> AsOfQuery.of(backend, requireNonNull(call.source()), moment)));
        continue;
      }
      if (!reads.isEmpty() && maxRows() > 0) {
        // Watches share the limit, since the rows that it cuts off would be lost.
        allowed -= backend.transactions().quietly(reads.get(reads.size() - 1)::taken);
      }
      long left = Math.max(allowed, 0);
      ReadPlanner.Caller caller = new ReadPlanner.Caller(part, reads.isEmpty() && !acknowledging);
      reads.add(
          backend
              .transactions()
              .quietly(() -> planner.open(call, caller, request, left, this::checkInterrupted)));
    }
    TransactionTracker.StatementRun statementRun =
        whole == null
            ? backend.transactions().prepareRun(List.of(part), false)
            : whole.statementRun();
    boolean streams =
        whole != null
            && expected != ExecutionRequest.Expected.COUNT
            && calls.size() == 1
            && past.isEmpty()
            && reads.get(0).divisible()
            && request.settings().getResultSetType() == ResultSet.TYPE_FORWARD_ONLY;
    Optional<PageableRead> plain =
        streams
            ? PageableRead.of(part, calls.get(0), backend.metadata().naming())
            : Optional.empty();
    if (plain.isPresent()) {
      return stream(part, calls, reads.get(0), plain.get(), statementRun);
    }
    List<String> queries = new ArrayList<>();
    Iterator<BoundRead> next = reads.iterator();
    for (ChangesCall call : calls) {
      queries.add(past.containsKey(call) ? past.get(call) : next.next().sql());
    }
    StatementResult result;
    try {
      result =
          execute(
              part,
              statementRun,
              RewrittenStatement.of(part, part.text().length(), calls, queries),
              maxRows());
    } catch (SQLException e) {
      reads.forEach(read -> SqlWork.cleanUp(e, () -> read.failed(e)));
      throw e;
    }
    for (BoundRead read : explains ? List.<BoundRead>of() : reads) {
      read.succeeded();
    }
    return result;
  }

  /** The one value that a query gives, as text. */
  private @Nullable String evaluate(SqlPart query) throws SQLException {
    ExecutionRequest.Expected outer = expected;
    expected = ExecutionRequest.Expected.ROWS;
    List<ChangesCall> calls = session.calls(query);
    try {
      StatementResult result = calls.isEmpty() ? send(query) : read(query, calls, null);
      try {
        ResultSet rows = requireNonNull(result.rows());
        return rows.next() ? rows.getString(1) : null;
      } finally {
        result.close();
      }
    } catch (SQLException e) {
      if (Set.of("42P01", "42703", "42S22").contains(String.valueOf(e.getSQLState()))) {
        throw new SQLException(
            "The second argument of AS_OF is evaluated once, and cannot use the query's other tables; for each row's own time, join the change table. "
                + e.getMessage(),
            e.getSQLState(),
            e);
      }
      throw e;
    } finally {
      expected = outer;
    }
  }

  private StatementResult stream(
      SqlPart part,
      List<ChangesCall> calls,
      BoundRead read,
      PageableRead plain,
      TransactionTracker.StatementRun statementRun)
      throws SQLException {
    long limit = maxRows() == 0 ? plain.limit() : Math.min(maxRows(), plain.limit());
    PagedRead pages =
        new PagedRead(
            session,
            part.text(),
            read,
            limit,
            (after, through, rows) -> {
              if (cancelled) {
                throw cancellation();
              }
              return execute(
                  part,
                  statementRun,
                  RewrittenStatement.of(part, plain.end(), calls.get(0), read.page(after, through)),
                  rows > Integer.MAX_VALUE ? 0 : rows);
            });
    return new StatementResult(null, pages.next(0), -1, pages);
  }

  /** A call is bound to one range of the log when it runs, so it cannot be kept for later. */
  private void refuseIfStored(SqlPart part) throws SQLException {
    TokenCursor tokens = new TokenCursor(part.text(), backend.metadata().naming());
    if (tokens.peek().in(Set.of("CREATE", "ALTER", "PREPARE"))) {
      tokens.skipUntil(() -> tokens.sees("AS") || tokens.sees("TABLE"));
      if (!part.verb().equals("CREATE") || !tokens.sees("TABLE")) {
        throw SqlState.UNSUPPORTED.error(
            "CHANGES and AS_OF cannot be stored in a view or another definition; use CREATE CHANGE TABLE, and read that");
      }
    }
  }

  private StatementResult execute(
      SqlPart part,
      TransactionTracker.StatementRun statementRun,
      RewrittenStatement written,
      long maxRows)
      throws SQLException {
    RewrittenStatement rewrite =
        request.prepared()
            ? written
            : written.withoutParameters(backend.metadata().naming().syntax());
    NamingRules naming = backend.metadata().naming();
    RelationsRead reads = new RelationsRead(List.of(part), naming);
    if (part.verb().equals("PREPARE") && backend.onReadViews().areReachedBy(reads)) {
      throw SqlState.UNSUPPORTED.error(
          "SQL's PREPARE cannot read a view that is REFRESH ON READ, since EXECUTE would not refresh it; use a PreparedStatement");
    }
    if (!viewsStayBehind(reads)) {
      return execute(statementRun, rewrite.sql(), rewrite, maxRows);
    }
    OnReadViews views = backend.onReadViews();
    StatementResult result;
    try {
      String computed = TableReference.replace(rewrite.sql(), naming, views::computed);
      result = execute(statementRun, computed, rewrite, maxRows);
    } catch (SQLException | RuntimeException e) {
      SqlWork.cleanUp(e, views::release);
      throw e;
    }
    views.release();
    return result;
  }

  /** Whether the views that are REFRESH ON READ must be computed from their queries. */
  private boolean viewsStayBehind(RelationsRead reads) throws SQLException {
    OnReadViews views = backend.onReadViews();
    return request.viewsAreBehind()
        || (views.areReachedBy(reads)
            && !views.refresh(reads.get(), false).equals(OnReadViews.Freshness.CURRENT));
  }

  private StatementResult execute(
      TransactionTracker.StatementRun statementRun,
      String sql,
      RewrittenStatement rewrite,
      long maxRows)
      throws SQLException {
    PreparedStatement statement = request.prepare(backend.sql().connection(), sql);
    try {
      backend.sql().adjustment().apply(statement);
      Iterator<Long> own = rewrite.own().iterator();
      for (int i = 0; i < rewrite.parameters().size(); i++) {
        int number = rewrite.parameters().get(i);
        if (number == RewrittenStatement.OWN && own.hasNext()) {
          statement.setLong(i + 1, own.next());
        } else {
          request.bind(statement, i + 1, number);
        }
      }
      statement.setMaxRows((int) maxRows);
      int fetchSize = request.settings().getFetchSize();
      statement.setFetchSize(maxRows > 0 ? (int) Math.min(fetchSize, maxRows) : fetchSize);
      running = statement;
      backend.sql().interruption().watch(statement);
      boolean rows =
          statementRun.run(
              () ->
                  switch (expected) {
                    case ANY -> statement.execute();
                    case ROWS -> statement.executeQuery() != null;
                    case COUNT -> statement.executeLargeUpdate() < 0;
                  });
      return new StatementResult(
          statement,
          rows ? statement.getResultSet() : null,
          rows ? -1 : statement.getLargeUpdateCount(),
          null);
    } catch (SQLException | RuntimeException e) {
      SqlWork.cleanUp(e, statement::close);
      throw e;
    } finally {
      running = null;
    }
  }

  /**
   * A statement with the columns of the script's first result, if they are known. It is not run.
   */
  public Optional<PreparedStatement> describe(ParsedScript script) throws SQLException {
    ParsedScript.Item item = script.items().get(0);
    if (item.command() != null) {
      return Optional.empty();
    }
    List<String> queries = new ArrayList<>();
    for (ChangesCall call : item.calls()) {

      queries.add(
          call.moment() == null
              ? session.reads().describe(call).sql(0, 0)
              : AsOfQuery.describe(backend, requireNonNull(call.source())));
    }
    return Optional.of(
        backend
            .sql()
            .prepare(
                RewrittenStatement.of(
                        item.part(), item.part().text().length(), item.calls(), queries)
                    .sql()));
  }

  AskedQuery asked() {
    return request;
  }

  private long maxRows() throws SQLException {
    return request.settings().getMaxRows();
  }

  void warn(List<String> messages) {
    warnings.addAll(messages);
  }

  public List<String> warnings() {
    return warnings;
  }

  public void cancel() throws SQLException {
    cancelled = true;
    Statement statement = running;
    if (statement != null && !statement.isClosed()) {
      statement.cancel();
    }
  }

  private void checkInterrupted() throws SQLException {
    if (cancelled || session.isClosing() || Thread.currentThread().isInterrupted()) {
      throw cancellation();
    }
    int timeout = request.settings().getQueryTimeout();
    if (timeout > 0 && System.nanoTime() - started > TimeUnit.SECONDS.toNanos(timeout)) {
      throw SqlState.CANCELLED.error(
          "The statement reached its query timeout of "
              + timeout
              + " s; raise that, or lower wait_ms");
    }
  }

  private static SQLException cancellation() {
    return SqlState.CANCELLED.error("The statement was cancelled");
  }
}
