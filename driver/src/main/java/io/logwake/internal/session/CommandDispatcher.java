package io.logwake.internal.session;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.bookmark.Acknowledgements;
import io.logwake.internal.bookmark.HolderStatements;
import io.logwake.internal.bookmark.ParameterValues;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.ddl.SourceRepair;
import io.logwake.internal.read.ChangeTableStatements;
import io.logwake.internal.rewrite.RewriteCache;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.ChangesCall;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands each of Logwake's statements to the class that carries it out. */
final class CommandDispatcher {
  private static final int MAX_ORIGIN = 256;

  private final LogwakeSession session;
  private final ScriptExecution execution;
  private final ParameterValues values;
  private final Backend backend;

  CommandDispatcher(LogwakeSession session, ScriptExecution execution, ParameterValues values) {
    this.session = session;
    this.execution = execution;
    this.values = values;
    this.backend = session.backend();
  }

  StatementResult run(Command command, SqlPart part) throws SQLException {
    if (command instanceof Command.SetOrigin set) {
      if (set.local() && backend.transactions().commitsAtOnce()) {
        throw SqlState.NO_TRANSACTION.error(
            "SET LOCAL CHANGE ORIGIN would end at once in autocommit mode; send BEGIN first, or turn autocommit off");
      }
      session.setOrigin(origin(values.of(set.origin())), set.local());
      return StatementResult.of(0);
    }
    if (ViewCommandDispatcher.takes(command)) {
      if (!(command instanceof Command.RefreshView)) {
        reconcile();
      }
      StatementResult result =
          withinStack(() -> new ViewCommandDispatcher(backend, execution).run(command, part));
      if (!(command instanceof Command.RefreshView || command instanceof Command.CheckView)) {
        RewriteCache.expireAll();
      }
      return result;
    }
    if (command instanceof Command.ExplainRewrite explain) {
      return execution.answer(session.rewriter().explain(explain.query(), execution.asked()));
    }

    Acknowledgements acknowledgements = session.acknowledgements();
    if (command instanceof Command.Acknowledge acknowledge) {
      return StatementResult.of(
          acknowledgements.acknowledge(acknowledge.name(), values.of(acknowledge.position())));
    }
    if (command instanceof Command.AcknowledgeQuery acknowledge) {
      return StatementResult.of(
          acknowledgements.acknowledge(acknowledge.name(), select(acknowledge)));
    }
    if (command instanceof Command.LockBookmark lock) {
      session.locks().lock(lock.name(), lock.noWait());
    } else if (command instanceof Command.Watch || command instanceof Command.Unwatch) {
      // A watch belongs to its connection, so it starts no transaction.
      backend
          .transactions()
          .quietly(SqlWork.of(() -> backend.transactions().asDdl(() -> define(command, part))));
    } else {
      reconcile();
      backend.transactions().asDdl(() -> define(command, part));
    }
    return StatementResult.of(0);
  }

  /** A statement's names are looked up in what is stored, so that must be up to date. */
  private void reconcile() throws SQLException {
    if (backend.installed()) {
      backend.ddlTracking().reconcile();
    }
  }

  private void define(Command command, SqlPart part) throws SQLException {
    withinStack(SqlWork.of(() -> dispatchDefinition(command, part)));
  }

  /** A chain of operators nests too, in the database's parser and in Calcite's. */
  private static <T> T withinStack(SqlWork<T> work) throws SQLException {
    try {
      return work.run();
    } catch (StackOverflowError e) {
      throw SqlState.LIMIT.error(
          "An expression has too many operators in a row for this thread's stack; shorten it");
    }
  }

  private void dispatchDefinition(Command command, SqlPart part) throws SQLException {
    if (command instanceof Command.CreateChangeTable create) {
      execution.warn(new ChangeTableStatements(backend).create(create));
    } else if (command instanceof Command.AlterChangeTable alter) {
      new ChangeTableStatements(backend).alter(alter);
    } else if (command instanceof Command.RepairSource repair) {
      new SourceRepair(backend).run(repair.source());
    } else if (command instanceof Command.SetLogWarning warning) {
      backend.rights().requireAdmin("set the log's warning threshold");
      backend.define(
          () -> backend.sql().run("UPDATE logwake.setting SET log_warning = ?", warning.records()));
    } else if (command instanceof Command.DropChangeTable drop) {
      new ChangeTableStatements(backend).drop(drop);
    } else {
      if (command instanceof Command.Watch) {
        session.watched();
      }
      new HolderStatements(backend).run(command, part.text(), values);
    }
  }

  private @Nullable Object select(Command.AcknowledgeQuery command) throws SQLException {
    List<ChangesCall> calls = session.calls(command.query());
    if (!calls.isEmpty()) {
      session.locks().requireLock(command.name());
    }
    StatementResult result =
        calls.isEmpty()
            ? execution.send(command.query())
            : execution.readToAcknowledge(command.query(), calls);
    try {
      ResultSet rows = requireNonNull(result.rows());
      return rows.next() ? rows.getObject(1) : null;
    } finally {
      result.close();
    }
  }

  private static @Nullable String origin(@Nullable Object value) throws SQLException {
    String origin = value == null || value.toString().isEmpty() ? null : value.toString();
    if ("snapshot".equals(origin) || "truncate".equals(origin)) {
      throw SqlState.INVALID_ARGUMENT.error(
          "The origin '" + origin + "' is reserved for Logwake's own records; choose another tag");
    }
    if (origin != null && origin.length() > MAX_ORIGIN) {
      throw SqlState.LIMIT.error(
          "A change origin may have at most " + MAX_ORIGIN + " characters; shorten it");
    }
    return origin;
  }
}
