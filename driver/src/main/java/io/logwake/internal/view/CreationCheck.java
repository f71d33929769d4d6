package io.logwake.internal.view;

import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ViewStore;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.analyze.QueryAnalyzer;
import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.mask.ResultReliability;
import io.logwake.internal.sql.ties.OpenColumnFinder;
import io.logwake.internal.sql.ties.TieAnalysis;
import io.logwake.internal.sql.ties.TieProber;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Compares a new view with its query. If they differ, that may be two choices among ties, so they
 * are compared again without the columns that the ties in the data leave open.
 */
final class CreationCheck implements SqlWork.Action {
  /**
   * H2 can take hours over a query whose view loads in seconds, as where it misses a join's key.
   */
  private static final Duration LEAST_TIME = Duration.ofSeconds(5);

  private static final int TIMES_THE_LOAD = 3;

  /** The classes of SQLSTATE that tell of the session or the server, and not of a probe. */
  private static final String INTERRUPTED = "(08|40|53|57|58|HY).*";

  private final Backend backend;
  private final StoredView view;
  private final QueryAnalyzer.Analysis analysis;
  private final DeltaProgram program;
  private final long started = System.nanoTime();

  /** To be made just before the view is loaded, and run after that. */
  CreationCheck(
      Backend backend, StoredView view, QueryAnalyzer.Analysis analysis, DeltaProgram program) {
    this.backend = backend;
    this.view = view;
    this.analysis = analysis;
    this.program = program;
  }

  @Override
  public void run() throws SQLException {
    Duration time = LEAST_TIME.plusNanos(TIMES_THE_LOAD * (System.nanoTime() - started));
    ViewStore store = backend.viewStore();
    if (analysis.reliability() == ResultReliability.NONE
        || !store.differs(view.id(), Set.of(), List.of(), time)) {
      return;
    }
    TieProber probes = new TieProber(backend.metadata().dialect(), this::hasRow);
    TieAnalysis ties =
        new TieAnalysis(
            probes, backend.metadata().naming(), analysis.reliability() == ResultReliability.WHOLE);
    for (Set<Integer> open : OpenColumnFinder.of(analysis.plan(), program.operators(), ties)) {
      if (store.differs(view.id(), open, probes.withoutTies(), time)) {
        throw SqlState.UNSUPPORTED.error(
            "View "
                + view.name()
                + " cannot be kept, because its compiled form gives other rows than its query; rewrite the query, and please report this");
      }
    }
  }

  /** A probe can fail where the query does not, on a row that a FILTER leaves out. */
  private boolean hasRow(String probe) throws SQLException {
    try {
      return backend.transactions().undoable(() -> backend.sql().text(probe).isPresent());
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).matches(INTERRUPTED)) {
        throw e;
      }
      return true;
    }
  }
}
