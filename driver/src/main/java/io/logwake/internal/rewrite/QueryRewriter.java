package io.logwake.internal.rewrite;

import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.OnReadViews;
import io.logwake.internal.db.RewriteSupport;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.match.Mismatch;
import io.logwake.internal.sql.match.RequiredValue;
import io.logwake.internal.sql.match.StatementMatch;
import io.logwake.internal.sql.syntax.SqlPart;
import java.io.Closeable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * Answers one connection's queries from views. At any doubt or failure it gives no answer, and the
 * query is sent as it is.
 */
public final class QueryRewriter {
  /** A view's answer, which is closed with its statement. */
  public record Answer(Statement statement, ResultSet rows) {}

  private record Choice(RewritePlanner planner, RewritePlanner.Candidate candidate) {}

  private record Ready(StatementMatch.Text text, Set<String> names, RewriteSupport.State state) {}

  private final Backend backend;
  private final RewriteSupport support;
  private final RewriteCache cache;
  private final boolean on;

  public QueryRewriter(Backend backend, boolean on) {
    this.backend = backend;
    this.support = backend.rewrites();
    this.cache = RewriteCache.of(support.database());
    this.on = on;
  }

  /** False if that is certain without a question to the database. */
  @SuppressWarnings("ReferenceEquality") // The list is replaced whenever it changes.
  public boolean mayAnswer(RewritableQuery query) {
    List<EnabledView> views = on ? cache.views(support.tick()) : List.of();
    return views == null || !(views.isEmpty() || views == query.unmatched);
  }

  /** {@code run} is how the query itself would be sent. */
  public Optional<Answer> answer(
      RewritableQuery query, AskedQuery asked, TransactionTracker.StatementRun run)
      throws SQLException {
    Statement settings = asked.settings();
    if (backend.transactions().hasFailed() || settings.isClosed()) {
      return Optional.empty();
    }
    try {
      List<Choice> choices = choices(query);
      if (choices.isEmpty()
          || settings.getResultSetConcurrency() != ResultSet.CONCUR_READ_ONLY
          || settings.getMaxFieldSize() > 0
          || (!asked.prepared() && query.statement.lastParameter() > 0)) {
        return Optional.empty();
      }
      for (Choice choice : choices) {
        try {
          return Optional.of(read(choice, ready(choice, asked, true), asked, run));
        } catch (Mismatch e) {
          LoggerFactory.getLogger(QueryRewriter.class)
              .debug(
                  "View {} does not answer: {}",
                  choice.planner().enabled().view().name(),
                  e.getMessage());
        }
      }
    } catch (SQLException e) {
      if (SqlState.CANCELLED.matches(e)) {
        throw e;
      }
      LoggerFactory.getLogger(QueryRewriter.class)
          .debug("A rewrite failed with SQLSTATE {}", e.getSQLState());
    }
    return Optional.empty();
  }

  private List<EnabledView> views() throws SQLException {
    long tick = support.tick();
    List<EnabledView> known = cache.views(tick);
    return known != null ? known : lookUpViews(tick);
  }

  private List<EnabledView> lookUpViews(long tick) throws SQLException {
    return cache.lookUp(tick, () -> backend.transactions().quietly(this::lookUp));
  }

  private List<EnabledView> lookUp() throws SQLException {
    List<EnabledView> views = new ArrayList<>();
    if (support.isInstalled()) {
      backend
          .transactions()
          .undoable(
              SqlWork.of(
                  () -> {
                    for (StoredView view : backend.views().rewriting()) {
                      views.add(EnabledView.of(backend, view));
                    }
                  }));
    }
    return views;
  }

  private List<Choice> choices(RewritableQuery query) throws SQLException {
    List<EnabledView> views = views();
    List<Choice> choices =
        matching(
            views.stream()
                .filter(
                    view ->
                        (!view.summarizes() || query.maySummarize())
                            && query.names.get().containsAll(view.named()))
                .toList(),
            query.statement,
            new HashMap<>());
    query.unmatched = choices.isEmpty() ? views : null;
    return choices;
  }

  /** The views that match, those with fewer groups first. Each other one gets its reason. */
  private List<Choice> matching(
      List<EnabledView> views, SqlPart statement, Map<Name, String> reasons) throws SQLException {
    List<Choice> choices = new ArrayList<>();
    for (EnabledView view : views) {
      RewritePlanner planner = new RewritePlanner(backend, cache, view, statement);
      RewritePlanner.Draft draft = draft(planner);
      if (draft.candidate() == null) {
        reasons.put(view.view().name(), draft.reason());
      } else {
        choices.add(new Choice(planner, draft.candidate()));
      }
    }
    choices.sort(Comparator.comparingInt(choice -> choice.candidate().fineness()));
    return choices;
  }

  private Ready ready(Choice choice, AskedQuery asked, boolean hasValues) throws SQLException {
    for (int number = 1;
        hasValues && number <= choice.planner().statement().lastParameter();
        number++) {
      if (asked.get(number) instanceof Closeable) {
        throw new Mismatch("a parameter is a stream");
      }
    }
    for (RequiredValue required :
        hasValues ? choice.candidate().requiredValues() : List.<RequiredValue>of()) {
      if (!required.holdsFor(asked.get(required.parameter()))) {
        throw new Mismatch(
            "parameter "
                + required.parameter()
                + " does not have the value that the view's query has there");
      }
    }
    RewriteSupport.State state = choice.planner().state(choice.candidate());
    if (state.obstacle() != null) {
      throw new Mismatch(state.obstacle());
    }
    RewritePlanner.Plan plan = choice.planner().plan(choice.candidate(), state, asked);
    if (plan.text() == null) {
      throw new Mismatch(plan.reason());
    }
    return new Ready(plan.text(), plan.names(), state);
  }

  private OnReadViews.Freshness refresh(Ready ready) throws SQLException {
    OnReadViews views = backend.onReadViews();
    OnReadViews.Freshness freshness =
        views.areReachedBy(ready::names)
            ? views.refresh(ready.names(), false)
            : OnReadViews.Freshness.CURRENT;
    if (!freshness.current()) {
      throw new Mismatch("it is behind its tables for this transaction");
    }
    return freshness;
  }

  private Answer read(
      Choice choice, Ready ready, AskedQuery asked, TransactionTracker.StatementRun run)
      throws SQLException {
    OnReadViews.Freshness freshness = refresh(ready);
    Statement statement = open(ready.text(), asked);
    try {
      return run.run(
          () ->
              backend
                  .transactions()
                  .undoable(
                      () -> {
                        backend.sql().interruption().watch(statement);
                        ResultSet rows =
                            asked.prepared()
                                ? ((PreparedStatement) statement).executeQuery()
                                : statement.executeQuery(ready.text().sql());
                        if ((freshness.recheck() != null && !freshness.recheck().run())
                            || !support.answered(
                                choice.planner().enabled().view().id(), ready.state())) {
                          throw new Mismatch("it has changed meanwhile");
                        }
                        return new Answer(statement, rows);
                      }));
    } catch (SQLException | RuntimeException e) {
      SqlWork.cleanUp(e, statement::close);
      throw e;
    }
  }

  /**
   * A statement of the application's own kind, since a driver may give values otherwise for
   * another.
   */
  private Statement open(StatementMatch.Text text, AskedQuery asked) throws SQLException {
    Connection connection = backend.sql().connection();
    Statement settings = asked.settings();
    Statement statement =
        asked.prepared()
            ? asked.prepare(connection, text.sql())
            : connection.createStatement(
                settings.getResultSetType(),
                ResultSet.CONCUR_READ_ONLY,
                settings.getResultSetHoldability());
    try {
      for (int i = 0; i < text.parameters().size(); i++) {
        asked.bind((PreparedStatement) statement, i + 1, text.parameters().get(i));
      }
      statement.setFetchSize(settings.getFetchSize());
      statement.setMaxRows(settings.getMaxRows());
      return statement;
    } catch (SQLException | RuntimeException e) {
      SqlWork.cleanUp(e, statement::close);
      throw e;
    }
  }

  /** A query with a row for each enabled view: the SQL that would read it, or why none would. */
  public String explain(SqlPart statement, AskedQuery asked) throws SQLException {
    // Another process may have enabled one just now.
    List<EnabledView> views = lookUpViews(support.tick());
    Map<Name, String> reasons = new LinkedHashMap<>();
    List<Choice> choices = List.of();
    if (RewritableQuery.of(List.of(statement), Set::of) == null) {
      views.forEach(view -> reasons.put(view.view().name(), "the statement is no query"));
    } else {
      choices = matching(views, statement, reasons);
    }
    RewriteExplanation explanation = new RewriteExplanation(backend.metadata().naming().syntax());
    for (Choice choice : choices) {
      Name name = choice.planner().enabled().view().name();
      try {
        if (!on || explanation.hasAnswer()) {
          throw new Mismatch(
              on ? "another view answers" : "this connection has logwake.rewrite=off");
        }
        Ready ready = ready(choice, asked, asked.prepared());
        refresh(ready);
        explanation.answers(name, ready.text().sql());
      } catch (Mismatch e) {
        explanation.declines(name, String.valueOf(e.getMessage()));
      }
    }
    reasons.forEach(explanation::declines);
    return explanation.query();
  }

  private static RewritePlanner.Draft draft(RewritePlanner planner) throws SQLException {
    try {
      return planner.draft();
    } catch (SQLException e) {
      if (SqlState.NO_RIGHT.matches(e)) {
        return new RewritePlanner.Draft(
            null, "the user lacks SELECT on the view or on one of its tables");
      }
      throw e;
    }
  }
}
