package io.logwake.internal.rewrite;

import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.RewriteSupport;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.match.MatchCatalog;
import io.logwake.internal.sql.match.Mismatch;
import io.logwake.internal.sql.match.RequiredValue;
import io.logwake.internal.sql.match.RewritableView;
import io.logwake.internal.sql.match.StatementMatch;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Matches one statement with one view, in two steps. The first needs only the text, and rules out
 * most. The second is done for each state of the database that the session confirms.
 */
record RewritePlanner(Backend backend, RewriteCache cache, EnabledView enabled, SqlPart statement) {
  private record Parsed(RewritableView view, MatchCatalog.Known known, boolean sessionFree) {}

  /** What a match asks of the session and of the parameters. */
  record Candidate(
      int fineness,
      boolean sessionFree,
      List<Name> unqualified,
      Set<String> commonTables,
      List<RequiredValue> requiredValues) {}

  /** The outcome of the first step: a candidate, or else a reason. */
  record Draft(@Nullable Candidate candidate, String reason) {}

  /** The outcome of the second: a text with the names that it reads, or else a reason. */
  record Plan(StatementMatch.@Nullable Text text, Set<String> names, String reason) {}

  private int id() {
    return enabled.view().id();
  }

  Draft draft() throws SQLException {
    return cache.get(
        Draft.class,
        id(),
        "",
        statement.text(),
        () -> {
          try {
            return new Draft(
                asking(
                    () -> {
                      Parsed parsed = parsed("", enabled);
                      return candidate(parsed, match(parsed, enabled));
                    }),
                "");
          } catch (Mismatch e) {
            return new Draft(null, String.valueOf(e.getMessage()));
          }
        });
  }

  RewriteSupport.State state(Candidate candidate) throws SQLException {
    return asking(
        () ->
            backend
                .rewrites()
                .state(
                    id(),
                    candidate.unqualified(),
                    candidate.commonTables(),
                    candidate.sessionFree()));
  }

  /** It fails if that state has ended meanwhile. */
  Plan plan(Candidate candidate, RewriteSupport.State state, AskedQuery asked) throws SQLException {
    return cache.get(
        Plan.class,
        id(),
        state.stamp(),
        statement.text(),
        () -> {
          Plan plan;
          try {
            plan = asking(() -> confirmed(candidate, state.stamp(), asked));
          } catch (Mismatch e) {
            plan = new Plan(null, Set.of(), String.valueOf(e.getMessage()));
          }
          if (!state(candidate).equals(state)) {
            throw new Mismatch("it, or one of its tables, is being changed");
          }
          return plan;
        });
  }

  private Plan confirmed(Candidate candidate, String stamp, AskedQuery asked) throws SQLException {
    EnabledView present =
        cache.get(
            EnabledView.class,
            id(),
            stamp,
            "",
            () ->
                EnabledView.of(
                    backend,
                    backend.views().rewriting().stream()
                        .filter(view -> view.id() == id())
                        .findFirst()
                        .orElseThrow(() -> new Mismatch("it has been disabled"))));
    Parsed parsed = parsed(stamp, present);
    StatementMatch match = match(parsed, present);
    if (!candidate(parsed, match).equals(candidate)) {
      throw new Mismatch("its tables have changed");
    }
    StatementMatch.Text text = match.write(backend.metadata(), query -> describe(query, asked));
    return new Plan(
        text, Set.copyOf(SqlPart.namesRead(text.sql(), backend.metadata().naming())), "");
  }

  private Parsed parsed(String stamp, EnabledView view) throws SQLException {
    return cache.get(
        Parsed.class,
        id(),
        stamp,
        "",
        () -> {
          MatchCatalog.Known known = new MatchCatalog.Known();
          RewritableView parsed = view.parse(backend, known);
          return new Parsed(parsed, known, parsed.isSessionFree());
        });
  }

  private StatementMatch match(Parsed parsed, EnabledView view) throws SQLException {
    try {
      return StatementMatch.of(statement, parsed.view(), view.catalog(backend, parsed.known()));
    } catch (StackOverflowError e) {
      throw new Mismatch("the query nests too deeply");
    }
  }

  private static Candidate candidate(Parsed parsed, StatementMatch match) {
    return new Candidate(
        parsed.view().fineness(),
        parsed.sessionFree(),
        match.unqualified(),
        match.commonTables(),
        match.requiredValues());
  }

  private List<StatementMatch.Column> describe(StatementMatch.Text query, AskedQuery asked)
      throws SQLException {
    try (PreparedStatement prepared = backend.sql().prepare(query.sql())) {
      for (int i = 0; i < query.parameters().size(); i++) {
        try {
          asked.bind(prepared, i + 1, query.parameters().get(i));
        } catch (SQLException e) {
          if (!SqlState.PARAMETER_MISSING.matches(e)) {
            throw e;
          }
        }
      }
      ResultSetMetaData columns = prepared.getMetaData();
      List<StatementMatch.Column> described = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        described.add(
            new StatementMatch.Column(
                columns.getColumnLabel(i), backend.rewrites().valueType(columns, i)));
      }
      return described;
    }
  }

  /** Logwake's own questions neither start the application's transaction nor fail it. */
  private <T> T asking(SqlWork<T> work) throws SQLException {
    return backend.transactions().quietly(() -> backend.transactions().undoable(work));
  }
}
