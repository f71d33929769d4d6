package io.logwake.internal.session;

import static java.util.Objects.requireNonNull;

import io.logwake.api.Alert;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.OnReadViews;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.Trait;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.upgrade.UpgradeTasks;
import io.logwake.internal.view.ViewCreation;
import io.logwake.internal.view.ViewExplanation;
import io.logwake.internal.view.ViewRemoval;
import io.logwake.internal.view.ViewStatements;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Carries out the statements on materialized views, and sends on those on the database's own. */
record ViewCommandDispatcher(Backend backend, ScriptExecution execution) {
  private static final int CHECK_TRIES = 5;

  static boolean takes(Command command) {
    return command instanceof Command.OnView
        || command instanceof Command.CreateView
        || command instanceof Command.CreateNativeView
        || command instanceof Command.DropViews;
  }

  StatementResult run(Command command, SqlPart part) throws SQLException {
    if (command instanceof Command.CreateView create) {
      return create(create, part);
    }
    if (command instanceof Command.CreateNativeView create) {
      return createNative(
          create.name(), part, "Leave out " + create.clause() + " to have Logwake keep it");
    }
    if (command instanceof Command.DropViews drop) {
      return new ViewRemoval(backend).run(drop) ? StatementResult.of(0) : execution.send(part);
    }
    Command.OnView onView = (Command.OnView) command;
    Optional<StoredView> view = new ViewStatements(backend).find(onView.name());
    if (view.isPresent()) {
      return onView(onView, view.get());
    }
    boolean asks = command instanceof Command.ExplainView || command instanceof Command.CheckView;
    if (!asks && backend.metadata().isNativeView(onView.name())) {
      return execution.send(part);
    }
    if (!onView.ifExists()) {
      throw ViewStatements.unknown(onView.name());
    }
    backend.transactions().asDdl(() -> {});
    return StatementResult.of(0);
  }

  /**
   * One that ends in WITH DATA is valid without Logwake, so it must not fail for Logwake's sake.
   */
  private StatementResult create(Command.CreateView command, SqlPart part) throws SQLException {
    try {
      backend.transactions().asDdl(() -> execution.warn(new ViewCreation(backend).create(command)));
      return StatementResult.of(0);
    } catch (SQLException refusal) {
      if (!command.withData()
          || command.mode() != null
          || command.orReplace()
          || Stream.of(
                  SqlState.UNSUPPORTED, SqlState.LIMIT, SqlState.NO_RIGHT, SqlState.UNKNOWN_SOURCE)
              .noneMatch(state -> state.matches(refusal))) {
        throw refusal;
      }
      try {
        return createNative(command.name(), part, String.valueOf(refusal.getMessage()));
      } catch (SQLException e) {
        refusal.addSuppressed(e);
        throw refusal;
      }
    }
  }

  private StatementResult createNative(Name name, SqlPart part, String reason) throws SQLException {
    boolean existed = backend.metadata().resolve(backend.metadata().placed(name)).isPresent();
    StatementResult result = execution.send(part);
    if (!existed) {
      String warning =
          "View %s is the database's own kind, which only REFRESH brings up to date. %s"
              .formatted(name, reason);
      LoggerFactory.getLogger(ViewCommandDispatcher.class).warn(warning);
      execution.warn(List.of(warning));
    }
    return result;
  }

  private StatementResult onView(Command.OnView command, StoredView view) throws SQLException {
    ViewStatements views = new ViewStatements(backend);
    if (command instanceof Command.ExplainView) {
      backend.rights().requireRead(view.name());
      return execution.answer(ViewExplanation.query(backend, view));
    }
    if (command instanceof Command.CommentOnView comment) {
      return execution.answer("COMMENT ON TABLE " + view.name().sql() + " IS " + comment.comment());
    }
    if (command instanceof Command.AlterViewTable alter) {
      return alterTable(view, alter);
    }
    backend.rights().requireAdmin("check, refresh or alter view " + view.name());
    if (command instanceof Command.CheckView) {
      return check(view);
    }
    if (command instanceof Command.AlterView alter) {
      backend.transactions().asDdl(() -> execution.warn(views.alter(view, alter.mode())));
    } else if (command instanceof Command.SetRewrite set) {
      backend.transactions().asDdl(() -> views.setRewriting(view, set.enabled()));
    } else if (command instanceof Command.RefreshView refresh) {
      if (!new UpgradeTasks(backend).compileToRefresh(view)) {
        views.refresh(view, refresh);
      }
    } else {
      execution.warn(
          List.of(
              "View " + view.name() + " keeps its rows, since a Logwake view is never unfilled"));
    }
    return StatementResult.of(0);
  }

  private StatementResult alterTable(StoredView view, Command.AlterViewTable command)
      throws SQLException {
    if (command.moves() && !backend.metadata().naming().syntax().has(Trait.MOVABLE_TABLES)) {
      throw SqlState.UNSUPPORTED.error(
          "Cannot give view %s another owner or schema, because this database's tables have no owner and cannot move; GRANT rights on it, or create it in the other schema",
          view.name());
    }
    String statement = "ALTER TABLE " + view.name().sql() + " " + command.action();
    return backend
        .transactions()
        .together(
            SqlPart.split(statement, backend.metadata().naming().syntax()),
            () -> execution.answer(statement));
  }

  /** A deferred view may be behind, but any other that differs is an alert. */
  private StatementResult check(StoredView view) throws SQLException {
    Difference difference = view.mode().onRead() ? compareWhenCurrent(view) : compare(view);
    long missing = difference.missing();
    long extra = difference.extra();
    if (missing + extra > 0 && (view.mode().onRead() || !view.mode().deferred())) {
      backend
          .alerts()
          .raise(
              Alert.Kind.CHECK_FAILED,
              view.name().toString(),
              "View "
                  + view.name()
                  + " differs from its query, so a write was missed; run REPAIR SOURCE for its tables");
    }
    return execution.answer(
        "SELECT CAST(%s AS BIGINT) AS missing, CAST(%s AS BIGINT) AS extra"
            .formatted(missing, extra));
  }

  private record Difference(long missing, long extra) {}

  private Difference compare(StoredView view) throws SQLException {
    for (int tries = 0; tries < CHECK_TRIES; tries++) {
      Difference difference = compareOnce(view);
      if (difference.missing() >= 0) {
        return difference;
      }
      backend.viewStore().tick(view.id());
    }
    throw SqlState.SERIALIZATION.error(
        "The clock kept changing rows of view %s, so it could not be checked; try again outside a transaction",
        view.name());
  }

  private Difference compareOnce(StoredView view) throws SQLException {
    StatementResult counted = execution.answer(backend.viewStore().check(view.id()));
    try {
      ResultSet row = requireNonNull(counted.rows());
      row.next();
      return new Difference(row.getLong(1), row.getLong(2));
    } finally {
      counted.close();
    }
  }

  /** Only between two commits can its table be told from one that is merely behind. */
  private Difference compareWhenCurrent(StoredView view) throws SQLException {
    Set<String> name = Set.of(backend.metadata().naming().key(view.name().name()));
    for (int tries = 0; tries < CHECK_TRIES; tries++) {
      OnReadViews.Freshness freshness = backend.onReadViews().refresh(name, true);
      Difference difference = compare(view);
      if (difference.equals(new Difference(0, 0))
          || (freshness.current() && (freshness.recheck() == null || freshness.recheck().run()))) {
        return difference;
      }
    }
    throw SqlState.SERIALIZATION.error(
        "View %s has stayed behind its tables, so it could not be checked; try again outside a transaction, when there are fewer writes",
        view.name());
  }
}
