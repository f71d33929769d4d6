package io.logwake.internal.db.postgres.runtime;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.OnReadLease;
import io.logwake.internal.db.postgres.connection.DdlEpoch;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what of Logwake's the names in a statement can reach, so that most statements cost no
 * query. A statement on a new view has a new name in it, and is looked up at once, and an {@link
 * OnReadLease} covers Logwake's DDL in other processes. Where other DDL gives an old name a new
 * meaning, that is noticed within seconds. But while a view is refreshed on read, each use checks
 * the ordinary views, since anyone may put those over it.
 */
public final class StatementReachCache {
  private static final String LOOK_UP =
      """
      WITH RECURSIVE used(catalog, id) AS (
        SELECT tableoid, oid FROM pg_catalog.pg_class WHERE relname = ANY (?::name[])
        UNION SELECT tableoid, oid FROM pg_catalog.pg_proc WHERE proname = ANY (?::name[])
        UNION SELECT d.refclassid, d.refobjid FROM used JOIN pg_catalog.pg_rewrite r ON r.ev_class = id
          JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid
          WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = id AND relkind = 'm'))
      SELECT
        EXISTS (SELECT FROM used JOIN pg_catalog.pg_trigger ON tgrelid = id WHERE tgname ^@ 'logwake_guard_'),
        EXISTS (SELECT FROM used JOIN pg_catalog.pg_class c ON c.tableoid = catalog AND c.oid = id
          JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = 'logwake' AND (c.relname ^@ 'log_' OR c.relname IN ('holder', 'subscription'))),
        EXISTS (SELECT FROM used JOIN pg_catalog.pg_proc p ON p.tableoid = catalog AND p.oid = id
          JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace JOIN pg_catalog.pg_language l ON l.oid = p.prolang
          WHERE p.provolatile <> 'i' AND n.nspname NOT IN ('pg_catalog', 'logwake') AND l.lanname NOT IN ('c', 'internal')),
        (SELECT count(*) > 1 FROM used JOIN pg_catalog.pg_class c ON c.tableoid = catalog AND c.oid = id WHERE relkind IN ('r', 'p', 'm', 'f')),
        ARRAY(SELECT substring(tgname FROM '^logwake_guard_([0-9]{1,9})$')::integer FROM used JOIN pg_catalog.pg_trigger ON tgrelid = id)::text,
        ARRAY(SELECT substring(relname FROM '^log_([0-9]{1,9})$')::integer FROM used JOIN pg_catalog.pg_class c ON c.tableoid = catalog AND c.oid = id)::text,
        CASE WHEN pg_catalog.current_setting('transaction_isolation') ^@ 'read' THEN 0 ELSE extract(epoch FROM pg_catalog.clock_timestamp() - pg_catalog.now()) END,
        ARRAY(SELECT id FROM used JOIN pg_catalog.pg_class c ON c.tableoid = catalog AND c.oid = id
          WHERE relkind = 'v' AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema', 'logwake'))::text,
        (SELECT string_agg(r.xmin::text, ' ' ORDER BY r.oid) FROM used JOIN pg_catalog.pg_class c ON c.tableoid = catalog AND c.oid = id JOIN pg_catalog.pg_rewrite r ON ev_class = id
          WHERE relkind = 'v' AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema', 'logwake'))""";

  private static final String STILL_DEFINED =
      "SELECT string_agg(xmin::text, ' ' ORDER BY oid) = ? FROM pg_catalog.pg_rewrite WHERE ev_class = ANY (?::oid[])";

  /** Each new view has {@code logwake.keep} written again. This needs no schema of that name. */
  private static final String VERSION =
      """
      SELECT xmin::text, xmax::text = '0' OR pg_catalog.txid_status(newest + (xmax::text::bigint - newest)::bit(32)::integer) = 'aborted'
      FROM pg_catalog.pg_proc, pg_catalog.txid_snapshot_xmax(pg_catalog.txid_current_snapshot()) newest
      WHERE proname = 'keep' AND pronamespace = pg_catalog.to_regnamespace('logwake')""";

  private static final String HAS_ON_READ =
      "SELECT true FROM logwake.view_def WHERE mode = 'ON READ' LIMIT 1";

  private static final String ON_READ =
      "SELECT pg_catalog.unnest(logwake.on_read_basis(?::integer[]))";

  private static final String ON_READ_RECORDS =
      "SELECT pg_catalog.unnest(logwake.on_read_basis(ARRAY(SELECT logwake.view_of(s) FROM pg_catalog.unnest(?::integer[]) s)))";

  private static final int MOST = 2_000;
  private static final long LIFETIME = TimeUnit.SECONDS.toNanos(5);
  private static final long VIEW_LIFETIME = TimeUnit.SECONDS.toNanos(1);

  /**
   * What a statement can read.
   *
   * @param code a user's routine, which may read and write anything
   * @param several whether it reads more than one table
   * @param onRead what {@code logwake.on_read_basis} gives for its views
   * @param onReadRecords the same for the views whose records it reads
   */
  record Reach(
      boolean view,
      boolean log,
      boolean code,
      boolean several,
      List<Integer> onRead,
      List<Integer> onReadRecords) {
    static final Reach NOTHING = new Reach(false, false, false, false, List.of(), List.of());
    static final Reach ANY_VIEW = new Reach(true, false, true, true, List.of(), List.of());
  }

  /** {@code views} and {@code logs} are arrays of ids, and {@code age} is the snapshot's. */
  private record Found(
      Reach reach, String views, String logs, long age, @Nullable Ordinary ordinary) {
    static Found read(ResultSet row) throws SQLException {
      boolean code = row.getBoolean(3);
      return new Found(
          new Reach(
              row.getBoolean(1),
              row.getBoolean(2),
              code,
              code || row.getBoolean(4),
              List.of(),
              List.of()),
          row.getString(5),
          row.getString(6),
          (long) (row.getDouble(7) * 1e9),
          row.getString(9) == null ? null : new Ordinary(row.getString(8), row.getString(9)));
    }

    Reach withOnRead(SqlRunner sql) throws SQLException {
      return (reach.view || reach.log) && sql.holds(HAS_ON_READ)
          ? new Reach(
              reach.view,
              reach.log,
              reach.code,
              reach.several,
              sql.list(ON_READ, row -> row.getInt(1), views),
              sql.list(ON_READ_RECORDS, row -> row.getInt(1), logs))
          : reach;
    }
  }

  /** The ordinary views that a statement reads, as an array of ids, and their versions. */
  private record Ordinary(String ids, String versions) {}

  private record Known(
      Reach reach, String version, long epoch, long time, @Nullable Ordinary ordinary) {}

  private final Map<Set<String>, Known> known = new ConcurrentHashMap<>();
  private final OnReadLease lease = new OnReadLease();

  void forget(Set<String> names) {
    known.remove(names);
  }

  Optional<Reach> remembered(Set<String> names, SqlRunner sql, TransactionControl control)
      throws SQLException {
    Known entry = known.get(names);
    boolean valid =
        entry != null
            && entry.epoch() == DdlEpoch.current()
            && (entry.version().isEmpty()
                || System.nanoTime() - entry.time()
                    < (entry.reach().view() ? VIEW_LIFETIME : LIFETIME))
            && entry.version().equals(version(sql, control));
    Ordinary ordinary = valid ? requireNonNull(entry).ordinary() : null;
    if (ordinary != null) {
      valid = control.quietly(() -> sql.holds(STILL_DEFINED, ordinary.versions(), ordinary.ids()));
    }
    return Optional.ofNullable(valid ? requireNonNull(entry).reach() : null);
  }

  /** Empty while Logwake is not installed. */
  private String version(SqlRunner sql, TransactionControl control) throws SQLException {
    SqlRunner.RowReader<OnReadLease.Answer> answer =
        row -> new OnReadLease.Answer(row.getString(1), row.getBoolean(2));
    return lease.version(
        () ->
            control
                .quietly(() -> sql.first(VERSION, answer))
                .orElse(new OnReadLease.Answer("", true)));
  }

  Reach lookUp(Set<String> names, SqlRunner sql, TransactionControl control) throws SQLException {
    long epoch = DdlEpoch.current();
    long time = System.nanoTime();
    String version = version(sql, control);
    Reach reach = Reach.NOTHING;
    Ordinary ordinary = null;
    if (control.installed()) {
      String[] array = names.toArray(String[]::new);
      Found found = sql.first(LOOK_UP, Found::read, array, array).orElseThrow();
      reach = found.withOnRead(sql);
      ordinary = found.ordinary() != null && sql.holds(HAS_ON_READ) ? found.ordinary() : null;
      if (found.age() > 0 && DdlEpoch.hasAdvancedSince(time - found.age())) {
        // Other transactions may see what this one's snapshot lacks.
        return reach;
      }
    }
    if (known.size() >= MOST) {
      known.clear();
    }
    known.put(names, new Known(reach, version, epoch, time, ordinary));
    return reach;
  }
}
