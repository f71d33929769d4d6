package io.logwake.internal.db.postgres.log;

import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.retry.ConnectionLoss;
import io.logwake.internal.retry.LockContention;
import io.logwake.internal.sql.SqlState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Seals for one connection: on that connection between transactions, and otherwise on the auxiliary
 * one. Without that it seals within the open transaction, for whose end other sealers then wait.
 */
public final class ConnectionSealer {
  private static final int LOCK_TIMEOUT_MS = 1_000;
  private static final int BUSY_TRIES = 3;
  private static final int MOST_STALLS = 3;
  private static final String SEAL = "SELECT logwake.seal()";
  private static final String GIVE_POSITIONS = "SELECT logwake.give_positions(true)";

  /** The sealer's lock, or the one that dropping a column's type has taken on a source's images. */
  private static final String HOLDS_LOCK =
      """
      SELECT true FROM pg_catalog.pg_locks WHERE pid = pg_catalog.pg_backend_pid() AND (
        (locktype = 'advisory' AND mode = 'ExclusiveLock' AND (classid::bigint << 32 | objid::bigint) IN (logwake.lock_key('seal'), logwake.lock_key('catalog')))
        OR (mode = 'AccessExclusiveLock' AND relation = 'logwake.log_end'::regclass)
        OR (mode = 'AccessExclusiveLock' AND relation IN (SELECT pg_catalog.to_regclass('logwake.pending_' || id) FROM logwake.source_def)))""";

  private static final String IF_NEWS =
      " FROM pg_catalog.pg_current_snapshot() s WHERE s::text <> ?";
  private static final String PROBE = "SELECT s::text, logwake.sealed_end()" + IF_NEWS;
  private static final String TRY = "SELECT s::text, logwake.try_seal()" + IF_NEWS;

  /** {@code end} is null if something waits to be sealed. */
  private record Probe(String snapshot, @Nullable Long end) {
    static Probe read(ResultSet row) throws SQLException {
      return new Probe(row.getString(1), row.getObject(2, Long.class));
    }
  }

  private final SqlRunner sql;
  private final PhysicalConnection physical;
  private final TransactionControl control;
  private final AuxiliaryConnection auxiliary;
  private final Reconciler reconciliation;

  /** Whether any read-only transaction on this database has had to do without that. */
  private final AtomicBoolean sealsAtStart;

  private boolean mayHoldLock;
  private boolean warned;
  private String seen = "";

  public ConnectionSealer(
      SqlRunner sql,
      PhysicalConnection physical,
      TransactionControl control,
      AuxiliaryConnection auxiliary,
      AtomicBoolean sealsAtStart) {
    this.sql = sql;
    this.physical = physical;
    this.control = control;
    this.auxiliary = auxiliary;
    this.reconciliation = new Reconciler(sql, physical, control);
    this.sealsAtStart = sealsAtStart;
  }

  /** Seals before a read-only transaction starts, if it might be unable to once it has. */
  public void beforeStatement() throws SQLException {
    if (sealsAtStart.get()
        && physical.isIdle()
        && !sql.connection().getAutoCommit()
        && sql.connection().isReadOnly()
        && control.installed()) {
      seal();
    }
  }

  /** Seals what this transaction can see, and returns the log's end. */
  public long seal() throws SQLException {
    return filled(givePositions());
  }

  /** The same, except that some positions may be only reserved; see {@link #fill}. */
  long givePositions() throws SQLException {
    seen = "";
    return sealIfAnyEnded().orElseThrow();
  }

  private long filled(long end) throws SQLException {
    boolean reserves =
        control.quietly(
            () ->
                sql.holds(
                    "SELECT true FROM logwake.reserved WHERE NOT pg_catalog.pg_is_in_recovery() LIMIT 1"));
    if (!reserves || fill(null, 0)) {
      return end;
    }
    return physical.isIdle() ? control.quietly(() -> sealAlone(sql, SEAL)) : sealWithin();
  }

  /**
   * Writes the reserved records of some sources and of a holder's, or with null of all, beside the
   * open transaction. Returns whether it could.
   */
  boolean fill(int @Nullable [] sources, int holder) throws SQLException {
    while (true) {
      try {
        return control
            .outside(
                other ->
                    PostgresSql.commit(
                        other,
                        LOCK_TIMEOUT_MS,
                        "SELECT logwake.fill(?::integer[], ?)::text",
                        sources,
                        holder))
            .flatMap(answer -> answer)
            .equals(Optional.of("true"));
      } catch (SQLException e) {
        sql.interruption().check();
        if (SqlState.CANCELLED.matches(e)) {
          throw e;
        }
        // Another is writing them, unless it is this transaction that is in the way.
        if (!LockContention.shownBy(e) || (!physical.isIdle() && isInTheWay())) {
          return false;
        }
      }
    }
  }

  private boolean isInTheWay() throws SQLException {
    return control.hasDefined() || sql.holds(HOLDS_LOCK);
  }

  /** The same, but empty if no transaction of the server's has ended since the last time. */
  Optional<Long> sealIfAnyEnded() throws SQLException {
    String query = physical.isIdle() ? TRY : PROBE;
    Optional<Probe> probe = control.quietly(() -> sql.first(query, Probe::read, seen));
    if (probe.isEmpty()) {
      return Optional.empty();
    }
    Long end = probe.get().end();
    long sealed = end == null ? placeAll() : end;
    seen = probe.get().snapshot();
    return Optional.of(sealed);
  }

  /** Whether a statement that starts now sees all that is committed. */
  boolean seesPresent() throws SQLException {
    return physical.isIdle() || sql.holds("SELECT logwake.reads_committed()");
  }

  /** Seals all that is committed, even after this transaction's snapshot. */
  long sealAll() throws SQLException {
    return filled(placeAll());
  }

  private long placeAll() throws SQLException {
    if (physical.isIdle()) {
      mayHoldLock = false;
      return control.quietly(() -> sealAlone(sql, GIVE_POSITIONS));
    }
    int stalls = 0;
    for (int tries = 0; tries < BUSY_TRIES && !(mayHoldLock && sql.holds(HOLDS_LOCK)); ) {
      try {
        Optional<Optional<String>> end =
            control.outside(other -> PostgresSql.commit(other, LOCK_TIMEOUT_MS, GIVE_POSITIONS));
        if (end.isPresent() && end.get().isPresent()) {
          return Long.parseLong(end.get().get());
        }
        if (end.isPresent()) {
          if (stalls++ == MOST_STALLS || reconciliation.isInTheWay()) {
            break;
          }
          control.outside(Reconciler.Scope.SOURCES::runAlone);
          continue;
        }
        if (!auxiliary.isBusy()) {
          break;
        }
        tries++;
      } catch (SQLException e) {
        if (SqlState.CANCELLED.matches(e)) {
          throw e;
        } else if (LockContention.shownBy(e)) {
          mayHoldLock = true;
        } else if (ConnectionLoss.shownBy(e)) {
          // The next use connects again.
          tries++;
        } else {
          // The second connection may not see a schema that this transaction has installed.
          LoggerFactory.getLogger(ConnectionSealer.class)
              .debug("Sealing on the second connection failed with SQLSTATE {}", e.getSQLState());
          break;
        }
      }
      sql.run("SELECT logwake.await_sealer()");
    }
    return sealWithin();
  }

  /** Seals within the open transaction, if that may write. */
  long sealWithin() throws SQLException {
    if (sql.holds("SELECT pg_catalog.current_setting('transaction_read_only')::boolean")) {
      if (!warned) {
        warned = true;
        LoggerFactory.getLogger(ConnectionSealer.class)
            .warn(
                "A read-only transaction could not get a second connection to seal on, so it reads only what is sealed already");
      }
      sealsAtStart.set(true);
      return new SourceCatalog(sql).end();
    }
    mayHoldLock = true;
    for (int stalls = 0; ; stalls = stalled(stalls)) {
      Optional<Long> end = sql.number(SEAL);
      if (end.isPresent()) {
        return end.get();
      }
      reconciliation.runHere(Reconciler.Scope.SOURCES);
    }
  }

  private static long sealAlone(SqlRunner on, String call) throws SQLException {
    for (int stalls = 0; ; ) {
      Optional<String> end = PostgresSql.commit(on, 0, call);
      if (end.isPresent()) {
        return Long.parseLong(end.get());
      }
      stalls = Reconciler.Scope.SOURCES.runAlone(on) ? stalls : stalled(stalls);
    }
  }

  /** Counts an attempt to follow a table whose images wait. */
  private static int stalled(int stalls) throws SQLException {
    if (stalls == MOST_STALLS) {
      throw SqlState.SERIALIZATION.error(
          "A captured table has been changed, and open transactions that write it or have read its records keep Logwake from following; end them, and try again. logwake.sources names the table");
    }
    return stalls + 1;
  }

  /**
   * Writes a table's reserved records, for which DDL would otherwise wait with the table locked.
   */
  public void fillFor(String table) throws SQLException {
    List<Integer> sources =
        sql.list(
            "SELECT source_id FROM logwake.source_table WHERE relation = ?::oid AND EXISTS (SELECT FROM logwake.reserved WHERE source_id = ANY (sources))",
            row -> row.getInt(1),
            table);
    if (!sources.isEmpty()) {
      fill(new int[] {sources.get(0)}, 0);
    }
  }

  /** Seals on the second connection, if there is one and that takes no long wait. */
  public void sealApart() {
    try {
      control.outside(other -> PostgresSql.commit(other, LOCK_TIMEOUT_MS, GIVE_POSITIONS));
    } catch (SQLException e) {
      LoggerFactory.getLogger(ConnectionSealer.class)
          .debug("Sealing apart failed with SQLSTATE {}", e.getSQLState());
    }
  }
}
