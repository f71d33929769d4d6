package io.logwake.internal.db.postgres.runtime;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.db.postgres.capture.OriginSetting;
import io.logwake.internal.db.postgres.capture.PartitionCapture;
import io.logwake.internal.db.postgres.connection.DdlEpoch;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.connection.TransactionWrites;
import io.logwake.internal.db.postgres.log.ConnectionSealer;
import io.logwake.internal.db.postgres.runtime.StatementReachCache.Reach;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Sends statements to PostgreSQL, after whatever sealing and maintenance their reads call for. */
public record PostgresStatementRunner(
    SqlRunner sql,
    PhysicalConnection physical,
    TransactionControl control,
    TransactionWrites writes,
    OriginSetting origin,
    ConnectionSealer sealer,
    StatementReachCache reaches,
    AnswerCounts answers,
    DdlHook ddl) {
  private static final String UNKNOWN_COLUMN = "42703";
  private static final int REFRESH_LOCK_TIMEOUT_MS = 1_000;

  void beforeStatement() throws SQLException {
    control.forgetIfEnded();
    sealer.beforeStatement();
  }

  Reach reach(Set<String> names) throws SQLException {
    if (names.isEmpty()) {
      return Reach.NOTHING;
    }
    Optional<Reach> remembered = reaches.remembered(names, sql, control);
    return remembered.isPresent()
        ? remembered.get()
        : control.quietly(() -> reaches.lookUp(names, sql, control));
  }

  /**
   * Refreshes views that are REFRESH ON READ beside the open transaction, and returns whether it
   * could.
   */
  boolean takeIn(List<Integer> views) throws SQLException {
    try {
      return control
          .outside(other -> BackgroundViewRefresher.takeIn(other, REFRESH_LOCK_TIMEOUT_MS, views))
          .orElse(false);
    } catch (SQLException e) {
      if (SqlState.CANCELLED.matches(e)) {
        throw e;
      }
      LoggerFactory.getLogger(PostgresStatementRunner.class)
          .debug("A refresh for a read failed with SQLSTATE {}", e.getSQLState());
      return false;
    }
  }

  /** The statements of one string or batch. */
  final class Run implements TransactionTracker.StatementRun {
    private final List<SqlPart> parts;
    private final PostgresStatementTraits traits;
    private final Set<String> names;
    private final boolean batch;

    Run(List<SqlPart> parts, boolean batch) {
      this.batch = batch;
      this.parts = parts;
      this.traits = PostgresStatementTraits.of(parts);
      this.names =
          parts.stream()
              .filter(PostgresStatementTraits::reads)
              .flatMap(part -> names(part).stream())
              .collect(toSet());
    }

    private static Set<String> names(SqlPart part) {
      NamingRules naming = new NamingRules(NamingRules.Folding.LOWER, false, part.syntax());
      return part.verb().equals("COPY") || part.verb().equals("CALL") || part.verb().equals("{")
          ? SqlPart.namesIn(part.text(), naming)
          : SqlPart.namesRead(part.text(), naming);
    }

    @Override
    public boolean changesSchema() {
      return traits.changesSchema();
    }

    @Override
    public boolean splits() throws SQLException {
      if (parts.size() < 2) {
        return false;
      }
      if (physical.hasFailed()) {
        // Nothing can be asked until the first of them has ended the transaction.
        return traits.changesSchema() || traits.reads();
      }
      if ((traits.partitions() && new PartitionCapture(sql, control).anyCaptured())
          || (traits.secures() && control.installed())) {
        return true;
      }
      if (!traits.writes()) {
        // A function in one query may write what the next reads through a view.
        return parts.stream().filter(PostgresStatementTraits::reads).count() > 1 && reach().code();
      }
      if (!traits.reads() && !traits.opaque()) {
        return false;
      }
      Reach reach = reach();
      return reach.view() || reach.code() || (reach.log() && traits.controls());
    }

    @Override
    public <T> T run(SqlWork<T> execution) throws SQLException {
      beforeStatement();
      Reach reach = physical.hasFailed() ? Reach.NOTHING : reach();
      try {
        prepare(reach);
        if (traits.writes() || reach.code()) {
          origin.keepViewsApart();
        }
        T result =
            origin.around(
                traits.dml(),
                (reach.view() || reach.log()) && !traits.writes()
                    ? mending(execution)
                    : followed(execution));
        if (traits.defines()) {
          DdlEpoch.advance();
          if (!parts.stream().allMatch(PostgresStatementTraits::isTemporary)) {
            ddl.after(batch || parts.stream().anyMatch(PostgresStatementTraits::redefines));
          }
        }
        if (traits.secures() && control.installed()) {
          sql.run("SELECT logwake.secure_views()");
        }
        if (traits.discards()) {
          origin.clear();
        }
        return result;
      } catch (SQLException e) {
        reaches.forget(names);
        throw e;
      } finally {
        note(reach);
      }
    }

    /**
     * A query that begins its transaction need not wait for the background thread to mend a view,
     * or to give a change table a new column.
     */
    private <T> SqlWork<T> mending(SqlWork<T> query) {
      return () -> {
        boolean begins = physical.isIdle();
        try {
          return query.run();
        } catch (SQLException e) {
          if (!(SqlState.WOULD_BREAK.matches(e) || UNKNOWN_COLUMN.equals(e.getSQLState()))
              || parts.size() > 1
              || !begins) {
            throw e;
          }
          if (!physical.isIdle()) {
            SqlWork.cleanUp(e, sql.connection()::rollback);
          }
          SqlWork.cleanUp(e, ddl::mend);
          return query.run();
        }
      };
    }

    /** The execution, with what one statement of DDL calls for. */
    private <T> SqlWork<T> followed(SqlWork<T> execution) {
      if (parts.size() != 1 || physical.hasFailed()) {
        return execution;
      }
      SqlPart part = parts.get(0);
      SqlWork<T> moving =
          traits.partitions()
              ? () -> new PartitionCapture(sql, control).around(part, execution)
              : execution;
      return traits.changesSchema() && traits.defines() && !batch
          ? () -> ddl.around(part, moving)
          : moving;
    }

    private void prepare(Reach reach) throws SQLException {
      // What is remembered may have been uninstalled since, and a failed call would end the
      // transaction.
      boolean catchesUp = (reach.view() || reach.code()) && writes.mayOwe();
      if ((reach.log() || catchesUp) && control.installed()) {
        if (reach.log()) {
          if (!reach.onReadRecords().isEmpty()) {
            takeIn(reach.onReadRecords());
          }
          sealer.seal();
          if (!answers.isEmpty()) {
            control.outside(answers::store);
          }
        }
        if (catchesUp) {
          writes.catchUp();
        }
      }
    }

    private void note(Reach reach) {
      if (traits.writes() || reach.code()) {
        writes.wrote();
      }
      if (traits.controls()) {
        writes.undone();
        origin.mayBeLost();
      }
      if (traits.resets()) {
        origin.isLost();
      }
      if (traits.defines() || (traits.controls() && control.hasDefined())) {
        DdlEpoch.advance();
      }
    }

    private Reach reach() throws SQLException {
      if (traits.opaque()) {
        return control.installed() ? Reach.ANY_VIEW : Reach.NOTHING;
      }
      return PostgresStatementRunner.this.reach(names);
    }
  }
}
