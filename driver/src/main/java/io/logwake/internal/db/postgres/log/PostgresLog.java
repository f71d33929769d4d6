package io.logwake.internal.db.postgres.log;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.LostPositions;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.postgres.capture.PostgresCaptureStarter;
import io.logwake.internal.db.postgres.connection.AuxiliaryConnection;
import io.logwake.internal.db.postgres.connection.PhysicalConnection;
import io.logwake.internal.db.postgres.connection.PostgresSql;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.dialect.PostgresDialect;
import io.logwake.internal.db.postgres.dialect.PostgresSyntax;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.syntax.Selection;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The log, as calls of Logwake's functions in the server. */
public final class PostgresLog implements ChangeLog {
  private static final int LOCK_TIMEOUT_MS = 5_000;
  private static final String ADVANCE =
      "UPDATE logwake.holder SET acknowledged = ?, keeps_place = COALESCE(?::boolean, keeps_place, false)"
          + " WHERE kind = 'BOOKMARK' AND name = ? AND pg_catalog.pg_get_userbyid(owner_id) = current_user"
          + " AND acknowledged < ? AND NOT overflowed AND ("
          + LostPositions.SOUND
          + ")";

  private final SqlRunner sql;
  private final PhysicalConnection physical;
  private final TransactionControl control;
  private final ConnectionSealer sealer;
  private final LogPoller poller;
  private boolean wasInstalled;

  public PostgresLog(
      SqlRunner sql,
      PhysicalConnection physical,
      TransactionControl control,
      ConnectionSealer sealer,
      PollingTurn turn) {
    this.sql = sql;
    this.physical = physical;
    this.control = control;
    this.sealer = sealer;
    this.poller = new LogPoller(sealer, turn);
  }

  @Override
  public List<Integer> capture(List<Relation> relations, boolean logged, Set<Name> listed)
      throws SQLException {
    return new PostgresCaptureStarter(sql, control, listed).capture(relations, logged);
  }

  @Override
  public void fitStorage(StoredSource source, @Nullable Subscription coming, boolean history)
      throws SQLException {
    Selection selection = coming == null ? Selection.PLAIN : coming.selection();
    sql.run(
        "SELECT logwake.fit_storage(?, ?, ?::varchar[], ?, ?, ?, ?::text, ?)",
        source.id(),
        coming != null,
        selection.names() == null ? null : selection.names().toArray(String[]::new),
        selection.excepts(),
        selection.eachOperation(),
        selection.withUser(),
        coming == null || coming.filter() == null ? null : coming.filter().tests().after(),
        history);
  }

  @Override
  public List<Name> allTables(@Nullable String schema) throws SQLException {
    if (schema != null
        && !sql.holds("SELECT true FROM pg_catalog.pg_namespace WHERE nspname = ?", schema)) {
      throw SqlState.UNKNOWN_SOURCE.error(
          "There is no schema %s; check its spelling and letter case", schema);
    }
    return sql.list(
        "SELECT schema_name, table_name FROM logwake.all_tables(?::text)",
        row -> new Name(row.getString(1), row.getString(2)),
        schema);
  }

  @Override
  public void restartHistoryIfPartial(int source) throws SQLException {
    sql.run(
        "UPDATE logwake.source_log SET history_from = GREATEST(whole_from, history_from), history_since = pg_catalog.clock_timestamp() WHERE source_id = ? AND whole_from > 0",
        source);
  }

  @Override
  public HistoryStart historyStart(int source) throws SQLException {
    return sql.first(
            "SELECT * FROM logwake.history_start(?)",
            row -> new HistoryStart(row.getLong(1), row.getObject(2, OffsetDateTime.class)),
            source)
        .orElseThrow();
  }

  @Override
  public boolean lacksTables(String bookmark) throws SQLException {
    return sql.holds("SELECT logwake.lacks_tables(?)", bookmark);
  }

  @Override
  public String unsealed(StoredSource source) {
    return "logwake.unsealed_images(CAST(NULL AS logwake.pending_%1$s), %1$s)"
        .formatted(source.id());
  }

  @Override
  public Optional<String> problem(int source) throws SQLException {
    Optional<String> state = sql.text("SELECT logwake.source_state(?)", source);
    Optional<String> problem =
        state.isEmpty() ? state : sql.text("SELECT logwake.source_problem(?)", source);
    if (problem.isPresent() && !state.equals(Optional.of("failed"))) {
      throw SqlState.SERIALIZATION.error(problem.get());
    }
    return problem;
  }

  @Override
  public long seal() throws SQLException {
    return poller.noted(sealer.seal());
  }

  @Override
  public long sealIfInstalled() throws SQLException {
    return ifInstalled(() -> poller.noted(sealer.givePositions())).orElse(0L);
  }

  @Override
  public long end(List<Integer> sources, int holder) throws SQLException {
    return sql.number("SELECT logwake.complete_end(?, ?)", ids(sources), holder).orElseThrow();
  }

  @Override
  public boolean isIncomplete(List<Integer> sources, int holder) throws SQLException {
    return sql.holds("SELECT logwake.awaits_filling(?, ?)", ids(sources), holder);
  }

  @Override
  public void complete(List<Integer> sources, int holder) throws SQLException {
    if (!sealer.fill(ids(sources), holder)) {
      sealer.seal();
    }
  }

  @Override
  public Set<Integer> grownAfter(List<Integer> sources, long position) throws SQLException {
    return Set.copyOf(
        sql.list(
            "SELECT pg_catalog.unnest(?::integer[]) EXCEPT (SELECT source_id FROM logwake.log_tail WHERE position <= ?"
                + " EXCEPT SELECT source_id FROM logwake.shape_log WHERE pos > ?)",
            row -> row.getInt(1),
            ids(sources),
            position,
            position));
  }

  /** The searches' estimated cost has the server compile them, which takes minutes for many. */
  @Override
  public int mostNeighbourSearches() {
    return 4;
  }

  private static int[] ids(List<Integer> sources) {
    return sources.stream().mapToInt(Integer::intValue).toArray();
  }

  @Override
  public boolean advance(String bookmark, long position, @Nullable Boolean keepsPlace)
      throws SQLException {
    @Nullable Object[] values = {
      position, keepsPlace, bookmark, position, position, position, position
    };
    return ifInstalled(() -> sql.run(ADVANCE, values) > 0).orElse(false);
  }

  /** A failure in a transaction of its own does no harm, so there is then no need to ask first. */
  private <T> Optional<T> ifInstalled(SqlWork<T> work) throws SQLException {
    if (wasInstalled && control.commitsAtOnce()) {
      try {
        return Optional.of(work.run());
      } catch (SQLException e) {
        if (!PostgresSql.lacksSchema(e)) {
          throw e;
        }
      }
    }
    wasInstalled = control.installed();
    return wasInstalled ? Optional.of(work.run()) : Optional.empty();
  }

  @Override
  public Optional<BookmarkState> bookmarkState(String bookmark, @Nullable Name source)
      throws SQLException {
    SqlRunner.RowReader<BookmarkState> reader =
        row -> new BookmarkState(row.getString(1), row.getLong(2), row.getLong(3));
    return source == null
        ? sql.first("SELECT * FROM logwake.bookmark_state(?, NULL)", reader, bookmark)
        : sql.first(
            "SELECT f.* FROM pg_catalog.to_regclass(?) r, logwake.bookmark_state(?, r) f WHERE r IS NOT NULL",
            reader,
            source.sql(),
            bookmark);
  }

  @Override
  public long await(long position, int millis) throws SQLException {
    return poller.await(position, millis);
  }

  /**
   * A transaction of Logwake's own keeps other sealers waiting while it copies the rows. The user's
   * may stay open for long, so that one keeps only the sources' writers waiting.
   */
  @Override
  public Start snapshot(List<Integer> sources, boolean reset) throws SQLException {
    if (sources.isEmpty()) {
      return new Start(
          sql.holds("SELECT logwake.reads_committed()") ? sealer.seal() : sealer.sealAll(), 0);
    }
    int[] ids = ids(sources);
    boolean freezes = !control.ownsTransaction();
    if (freezes) {
      sql.run("SELECT logwake.block_commits(?)", ids);
      new StaleSnapshotCheck(sql, control).require(sources);
    }
    long position = freezes ? sealer.sealAll() : sealer.sealWithin();
    return new Start(
        position,
        sql.number("SELECT logwake.snapshot(?, ?, ?)", ids, reset, freezes).orElseThrow());
  }

  @Override
  public void requireCurrentHorizon() throws SQLException {
    sql.run("SELECT logwake.lock_horizons()");
  }

  @Override
  public String session() throws SQLException {
    return physical.token(sql);
  }

  @Override
  public WatchState watch(int holder) throws SQLException {
    Optional<StoredHolder> stored = new HolderCatalog(sql).find(holder);
    long remembered = physical.watchPositions().getOrDefault(holder, 0L);
    long position = Math.max(stored.map(StoredHolder::position).orElse(0L), remembered);
    return new WatchState(position, stored.map(StoredHolder::overflowed).orElse(false));
  }

  /**
   * The connection remembers the position. The stored one only tells the purger what it may remove.
   */
  @Override
  public void moveWatch(int holder, long position, boolean revive) throws SQLException {
    if (revive && physical.hasFailed()) {
      moveApart(holder, position, true);
      return;
    }
    long target = revive ? sealer.seal() : position;
    physical
        .watchPositions()
        .merge(holder, Math.max(target, moveApart(holder, target, revive)), Math::max);
  }

  private long moveApart(int holder, long target, boolean revive) throws SQLException {
    String move = "SELECT logwake.move_watch(?, ?, ?)";
    AuxiliaryConnection.Use<Long> apart =
        on ->
            Long.valueOf(
                PostgresSql.commit(on, LOCK_TIMEOUT_MS, move, holder, target, revive)
                    .orElseThrow());
    Optional<Long> moved =
        control.hasDefined() && !physical.isIdle() ? Optional.empty() : control.outside(apart);
    if (moved.isPresent() || physical.hasFailed()) {
      return moved.orElse(target);
    }
    String writable = " WHERE NOT pg_catalog.current_setting('transaction_read_only')::boolean";
    return sql.number(move + writable, holder, target, revive).orElse(target);
  }

  @Override
  public String net(int holder, List<Subscription> parts, long after, long through) {
    return NettedReadQuery.of(parts, after, through);
  }

  @Override
  public String json(List<String> names, List<Dialect.Value> values) {
    boolean plain =
        values.stream().map(Dialect.Value::type).allMatch(new PostgresDialect()::isSessionFree);
    String columns =
        IntStream.range(0, names.size())
            .mapToObj(i -> inJson(values.get(i)) + " AS " + Name.quote(names.get(i)))
            .collect(joining(", "));
    return "(SELECT CAST(%s(j.*) AS varchar) FROM (SELECT %s) j)"
        .formatted(plain ? "pg_catalog.row_to_json" : "logwake.row_json", columns);
  }

  private static String inJson(Dialect.Value value) {
    return value.type().name().equals("bytea")
        ? "pg_catalog.translate(pg_catalog.encode(" + value.sql() + ", 'base64'), E'\\n', '')"
        : value.sql();
  }

  @Override
  public String require(String condition, SqlState state, String message) {
    return "logwake.require(%s, %s, %s)"
        .formatted(condition, Name.literal(state.code()), PostgresSyntax.SYNTAX.literal(message));
  }

  @Override
  public String settings() throws SQLException {
    return sql.text("SELECT logwake.session_settings()").orElseThrow();
  }

  /** The condition is evaluated once, before the first row is printed. */
  @Override
  public String inFixedFormats(String query) {
    return query + " WHERE (SELECT logwake.fix_formats())";
  }

  @Override
  public void restoreFormats() throws SQLException {
    if (!physical.isIdle() && !physical.hasFailed()) {
      sql.run("SELECT logwake.restore_formats()");
    }
  }

  @Override
  public Optional<String> storedName(String bookmark) throws SQLException {
    return PostgresSyntax.NAMING.denoted(bookmark).equals(bookmark)
        ? Optional.empty()
        : sql.text("SELECT logwake.uncut_name(?)", bookmark);
  }
}
