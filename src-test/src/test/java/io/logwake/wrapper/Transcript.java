package io.logwake.wrapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.logwake.harness.Cells;
import java.sql.BatchUpdateException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What a program saw of its database, as text. */
final class Transcript {
  private final List<String> lines = new ArrayList<>();

  private final boolean postgres;

  Transcript(boolean postgres) {
    this.postgres = postgres;
  }

  List<String> lines() {
    return lines;
  }

  void saw(Object value) throws SQLException {
    add(
        value instanceof ResultSet rows
            ? Cells.columns(rows.getMetaData()) + " " + Cells.rows(rows)
            : Arrays.deepToString(new Object[] {value}));
  }

  /** Notes all that a statement tells about its last execution. */
  void sawOutcome(Statement statement) throws SQLException {
    saw(statement.getUpdateCount());
    saw(statement.getLargeUpdateCount());
    saw(statement.getResultSet());
    saw(statement.getGeneratedKeys());
    saw(statement.getWarnings());
    saw(statement.getConnection().getWarnings());
    saw(statement.getMoreResults());
    saw(statement.getUpdateCount());
  }

  /** Notes the error with which a call must fail, and the errors chained to it. */
  void refused(ThrowingCallable call) {
    SQLException failure = catchThrowableOfType(SQLException.class, call);
    assertThat((Throwable) failure).as("failure at %s", caller()).isNotNull();
    note(failure);
  }

  /**
   * Notes the outcome of a call that H2 must refuse. PostgreSQL's driver may treat it otherwise.
   */
  void refusedByH2(ThrowingCallable call) {
    if (postgres) {
      Throwable failure = catchThrowable(call);
      if (failure instanceof SQLException refusal) {
        note(refusal);
      } else {
        add(failure == null ? "accepted" : failure.getClass().getName());
      }
    } else {
      refused(call);
    }
  }

  private void note(SQLException failure) {
    for (SQLException e = failure; e != null; e = e.getNextException()) {
      add(e.getClass().getName() + " " + e.getSQLState() + " " + e.getErrorCode());
    }
    if (failure instanceof BatchUpdateException batch) {
      add(Arrays.toString(batch.getLargeUpdateCounts()));
    }
  }

  private void add(String text) {
    lines.add(caller() + " " + text);
  }

  private static String caller() {
    return StackWalker.getInstance()
        .walk(frames -> frames.filter(f -> f.getClassName().endsWith("Test")).findFirst())
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .orElseThrow();
  }
}
