package io.logwake.internal.db.h2.log;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.h2.capture.H2CaptureStarter;
import io.logwake.internal.db.h2.capture.StorageFitter;
import io.logwake.internal.db.h2.runtime.H2Transactions;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Capture and the log, as calls into the database's JVM. */
public record H2Log(SqlRunner sql, SqlRunner asUser, H2Transactions transactions)
    implements ChangeLog {

  @Override
  public List<Integer> capture(List<Relation> relations, boolean logged, Set<Name> listed)
      throws SQLException {
    List<Integer> ids = new ArrayList<>();
    for (Relation relation : relations) {
      ids.add(new H2CaptureStarter(sql).start(relation, logged, listed.contains(relation.name())));
    }
    return ids;
  }

  @Override
  public void fitStorage(StoredSource source, @Nullable Subscription coming, boolean history)
      throws SQLException {
    new StorageFitter(sql).fit(source.id(), coming, history);
  }

  @Override
  public List<Name> allTables(@Nullable String schema) throws SQLException {
    Object[] names =
        sql.first(
                "SELECT logwake.all_tables(?)",
                row -> (Object[]) row.getArray(1).getArray(),
                schema)
            .orElseThrow();
    return IntStream.range(0, names.length / 2)
        .mapToObj(i -> new Name((String) names[2 * i], (String) names[2 * i + 1]))
        .toList();
  }

  @Override
  public void restartHistoryIfPartial(int source) throws SQLException {
    sql.run(
        "UPDATE logwake.source_log SET history_from = GREATEST(whole_from, history_from), history_since = ? WHERE source_id = ? AND whole_from > 0",
        OffsetDateTime.now(ZoneOffset.UTC),
        source);
  }

  @Override
  public HistoryStart historyStart(int source) throws SQLException {
    return sql.first(
            "SELECT history_from, history_since FROM logwake.source_log WHERE source_id = ?",
            row -> new HistoryStart(row.getLong(1), row.getObject(2, OffsetDateTime.class)),
            source)
        .orElseThrow();
  }

  @Override
  public String unsealed(StoredSource source) throws SQLException {
    int level = asUser.connection().getTransactionIsolation();
    if (level == Connection.TRANSACTION_READ_UNCOMMITTED
        || level == Connection.TRANSACTION_REPEATABLE_READ) {
      throw SqlState.UNSUPPORTED.error(
          "AS_OF needs a table and its records at one moment, which H2 does not give at this isolation level; use READ COMMITTED or SNAPSHOT");
    }
    return "(SELECT MOD(kind, 2) AS w, p.* FROM logwake.pending_%s p WHERE MOD(kind, 2) <> 0)"
        .formatted(source.id());
  }

  @Override
  public Optional<String> problem(int source) throws SQLException {
    return sql.text("SELECT logwake.lasting_problem(?)", source);
  }

  @Override
  public long seal() throws SQLException {
    transactions.mayCommit();
    return sql.number("SELECT logwake.seal()").orElseThrow();
  }

  @Override
  public long sealIfInstalled() throws SQLException {
    return transactions.catalogCache.installedNow() ? seal() : 0;
  }

  @Override
  public long end(List<Integer> sources, int holder) throws SQLException {
    return new SourceCatalog(sql).end();
  }

  @Override
  public Set<Integer> grownAfter(List<Integer> sources, long position) throws SQLException {
    String last = "(SELECT txn_end FROM logwake.log_%s ORDER BY pos DESC FETCH FIRST ROW ONLY)";
    Set<Integer> grown =
        new HashSet<>(
            sql.list(
                "SELECT DISTINCT source_id FROM logwake.shape_log WHERE pos > ?",
                row -> row.getInt(1),
                position));
    Object[] ends =
        sql.first(
                sources.stream().map(last::formatted).collect(joining(", ", "SELECT ARRAY[", "]")),
                row -> (Object[]) row.getArray(1).getArray())
            .orElseThrow();
    for (int i = 0; i < ends.length; i++) {
      if (ends[i] instanceof Long end && end > position) {
        grown.add(sources.get(i));
      }
    }
    return grown;
  }

  @Override
  public long catchUp(List<Integer> sources) throws SQLException {
    return transactions.quietly(
        () ->
            sql.number("SELECT logwake.catch_up(?)", (Object) sources.toArray(Integer[]::new))
                .orElseThrow());
  }

  @Override
  public Optional<BookmarkState> bookmarkState(String bookmark, @Nullable Name source)
      throws SQLException {
    return sql.first(
            "SELECT logwake.feed_version(id, ?, ?), id, capacity, acknowledged FROM logwake.holder WHERE name = ? AND kind = 'BOOKMARK' AND NOT overflowed",
            H2Log::bookmarkState,
            source == null ? null : source.schema(),
            source == null ? null : source.name(),
            bookmark)
        .flatMap(state -> state);
  }

  /** There is a version only at READ COMMITTED, where each statement sees all that is sealed. */
  private static Optional<BookmarkState> bookmarkState(ResultSet row) throws SQLException {
    String version = row.getString(1);
    return version == null
        ? Optional.empty()
        : Optional.of(
            new BookmarkState(
                version + " " + row.getInt(2) + " " + row.getLong(3),
                row.getLong(4),
                Long.MAX_VALUE));
  }

  @Override
  public boolean bindsPositions() {
    return true;
  }

  @Override
  public long await(long position, int millis) throws SQLException {
    return sql.number("SELECT logwake.await(?, ?)", position, millis).orElseThrow();
  }

  @Override
  public Start snapshot(List<Integer> sources, boolean reset) throws SQLException {
    Object[] start =
        sql.first(
                "SELECT logwake.snapshot(?, ?)",
                row -> (Object[]) row.getArray(1).getArray(),
                sources.toArray(Integer[]::new),
                reset)
            .orElseThrow();
    return new Start((Long) start[0], (Long) start[1]);
  }

  @Override
  public String settings() throws SQLException {
    return asUser.text("SELECT logwake.time_zone()").orElseThrow();
  }

  @Override
  public String session() throws SQLException {
    return asUser.text("SELECT logwake.session_token()").orElseThrow();
  }

  @Override
  public WatchState watch(int holder) throws SQLException {
    long position = sql.number("SELECT logwake.watch_position(?)", holder).orElseThrow();
    return new WatchState(Math.abs(position), position < 0);
  }

  @Override
  public void moveWatch(int holder, long position, boolean revive) throws SQLException {
    sql.run("CALL logwake.move_watch(?, ?, ?)", holder, position, revive);
  }

  @Override
  public String net(int holder, List<Subscription> parts, long after, long through) {
    int source = parts.size() == 1 ? parts.get(0).source().id() : 0;
    return "logwake.net(" + holder + ", " + source + ", " + after + ", " + through + ")";
  }

  /** Under IGNORECASE a cast would give VARCHAR_IGNORECASE, which the PostgreSQL mode forbids. */
  @Override
  public String text(String literal, String like) {
    return literal.equals("NULL")
        ? "NULLIF(" + like + ", " + like + ")"
        : "COALESCE(" + literal + ", " + like + ")";
  }

  @Override
  public String json(List<String> names, List<Dialect.Value> values) {
    return Stream.concat(names.stream().map(Name::literal), values.stream().map(Dialect.Value::sql))
        .collect(joining(", ", "logwake.row_json(", ")"));
  }

  @Override
  public String require(String condition, SqlState state, String message) {
    return "logwake.require(%s, %s, %s)"
        .formatted(condition, Name.literal(state.code()), Name.literal(message));
  }
}
