package io.logwake.internal.cli.script;

import io.logwake.internal.cli.output.OutputFormat;
import io.logwake.internal.cli.output.PasswordFilter;
import io.logwake.internal.cli.output.ResultCell;
import io.logwake.internal.cli.output.RowPrinter;
import io.logwake.internal.cli.output.StandardError;
import io.logwake.internal.cli.output.StandardOutput;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.db.DatabaseType;
import io.logwake.internal.db.DatabaseTypes;
import io.logwake.internal.jdbc.LogwakeConnection;
import io.logwake.internal.session.LogwakeSession;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.Syntax;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs statements on a connection, and prints their results and warnings. */
public final class StatementRunner {

  private final Connection connection;
  private final SqlClient db;
  private final LogwakeSession session;
  private final DatabaseType type;
  private final OutputFormat format;
  private final StandardOutput out;
  private final StandardError messages;
  private @Nullable ProgressPrinter progress;
  private Syntax syntax;
  private @Nullable Statement running;
  private boolean fetching;
  private volatile boolean cancelled;

  public StatementRunner(
      Connection connection, OutputFormat format, StandardOutput out, StandardError messages)
      throws SQLException {
    this.connection = connection;
    this.db = new SqlClient(connection);
    this.session = connection.unwrap(LogwakeConnection.class).session();
    this.format = format;
    this.out = out;
    this.messages = messages;
    this.type = DatabaseTypes.of(connection);
    this.syntax = type.syntax(connection);
  }

  public void showProgress(ProgressPrinter printer) {
    progress = printer;
  }

  /** The lexical rules that the connection follows now. */
  public Syntax syntax() {
    return syntax;
  }

  /** Runs a script up to its first error, which then names the script and the line. */
  public void run(ScriptReader script, String name) throws SQLException, IOException {
    try {
      for (String sql = script.next(syntax); sql != null; sql = script.next(syntax)) {
        run(sql);
      }
    } catch (SQLException e) {
      throw new SQLException(
          name + ", line " + script.line() + ": " + StandardError.text(e), e.getSQLState(), e);
    }
  }

  /** Runs one statement. Returns its update count, or -1 if it gave rows. */
  public long run(String sql) throws SQLException, IOException {
    cancelled = false;
    try (CursorTransaction own = CursorTransaction.around(sql, db, session);
        Statement statement = connection.createStatement();
        SqlClient.Step ended = () -> cancellable(null, false)) {
      cancellable(statement, false);
      statement.setFetchSize(FetchSize.FIRST);
      boolean hasRows =
          progress == null
              ? statement.execute(sql)
              : progress.during(sql, () -> statement.execute(sql));
      cancellable(statement, hasRows || own != null);
      if (type.mayChangeSyntax(sql)) {
        syntax = type.syntax(connection);
      }
      warn(statement.getWarnings());
      if (!hasRows) {
        commit(own);
        return statement.getLargeUpdateCount();
      }
      try (ResultSet rows = statement.getResultSet()) {
        print(statement, rows, own);
      }
      return -1;
    } catch (SQLException e) {
      throw new SQLException(
          PasswordFilter.withoutThoseOf(sql, syntax, StandardError.text(e)), e.getSQLState(), e);
    }
  }

  private void print(Statement statement, ResultSet rows, @Nullable CursorTransaction own)
      throws SQLException, IOException {
    RowPrinter printer = format.result(out);
    FetchSize fetchSize = new FetchSize();
    try (HeldRows held = new HeldRows(printer, ResultCell.labels(rows), own, () -> cancelled)) {
      while (rows.next()) {
        checkCancelled();
        warnOnce(rows);
        List<ResultCell> row = ResultCell.row(rows);
        int size = fetchSize.after(ResultCell.bytes(row));
        rows.setFetchSize(size);
        // A read of CHANGES starts each of its pages with the statement's.
        statement.setFetchSize(size);
        held.add(row);
      }
      warnOnce(rows);
      commit(own);
      held.print();
    } catch (SQLException e) {
      printer.flush();
      throw e;
    }
    printer.finish();
  }

  private void commit(@Nullable CursorTransaction own) throws SQLException {
    if (own != null) {
      checkCancelled();
      warn(own.commit());
    }
  }

  private void checkCancelled() throws SQLException {
    if (cancelled) {
      throw SqlState.CANCELLED.error("The statement was cancelled");
    }
  }

  /** The warnings of the rows that were fetched last. */
  private void warnOnce(ResultSet rows) throws SQLException {
    warn(rows.getWarnings());
    rows.clearWarnings();
  }

  private void warn(@Nullable SQLWarning first) {
    for (SQLWarning w = first; w != null; w = w.getNextWarning()) {
      messages.warning(StandardError.text(w));
    }
  }

  /** It waits for a cancellation that is on its way, which must not hit a later statement. */
  private synchronized void cancellable(@Nullable Statement statement, boolean executed) {
    running = statement;
    fetching = executed;
  }

  /** Ends the running statement, or the printing of its rows. Any thread may call it. */
  public synchronized void cancel() {
    cancelled = true;
    try {
      if (running != null && !running.isClosed()) {
        running.cancel();
      }
      if (fetching) {
        db.session().cancelFetch(session.backend().sql().connection());
      }
    } catch (SQLException e) {
      messages.error(e);
    }
  }
}
