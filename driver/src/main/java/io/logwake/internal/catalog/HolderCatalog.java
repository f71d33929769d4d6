package io.logwake.internal.catalog;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.Selection;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The catalog's rows for holders and their subscriptions. */
public record HolderCatalog(SqlRunner sql) {
  public List<StoredHolder> all() throws SQLException {
    return where("TRUE");
  }

  public Optional<StoredHolder> find(int id) throws SQLException {
    return where("id = ?", id).stream().findFirst();
  }

  /** The bookmark or change table of that name, or the watches of that connection. */
  public List<StoredHolder> named(StoredHolder.Kind kind, Name name) throws SQLException {
    return where(
        "name = ? AND kind = ? AND schema_name IS NOT DISTINCT FROM CAST(? AS VARCHAR)",
        name.name(),
        kind.name(),
        name.schema());
  }

  public List<StoredHolder> of(StoredSource source) throws SQLException {
    return where(
        "id IN (SELECT holder_id FROM logwake.subscription WHERE source_id = ?)", source.id());
  }

  private List<StoredHolder> where(String condition, @Nullable Object... parameters)
      throws SQLException {
    return sql.list(
        "SELECT id, kind, schema_name, name, acknowledged, capacity, overflowed, logwake.owner_name(owner, owner_id), owner FROM logwake.holder WHERE "
            + condition
            + " ORDER BY id",
        row ->
            new StoredHolder(
                row.getInt(1),
                StoredHolder.Kind.valueOf(row.getString(2)),
                new Name(row.getString(3), row.getString(4)),
                row.getLong(5),
                row.getLong(6),
                row.getBoolean(7),
                owner(row)),
        parameters);
  }

  /** H2's default user has an empty name, which some of its modes store as NULL. */
  private static @Nullable String owner(ResultSet row) throws SQLException {
    return row.getString(8) == null && row.getString(9) == null ? "" : row.getString(8);
  }

  /** Adds a holder that only administrators may change. */
  public void add(StoredHolder holder) throws SQLException {
    add(holder, "NULL");
  }

  /** {@code ownerId} is an expression, from the backend. */
  public void add(StoredHolder holder, String ownerId) throws SQLException {
    sql.run(
        "INSERT INTO logwake.holder(id, kind, schema_name, name, acknowledged, capacity, owner, owner_id) VALUES (?, ?, ?, ?, ?, ?, ?, "
            + ownerId
            + ")",
        holder.id(),
        holder.kind().name(),
        holder.name().schema(),
        holder.name().name(),
        holder.position(),
        holder.capacity(),
        holder.owner());
  }

  public void reassign(int id, String owner, String ownerId) throws SQLException {
    sql.run(
        "UPDATE logwake.holder SET owner = ?, owner_id = " + ownerId + " WHERE id = ?", owner, id);
  }

  /** Has a bookmark take in the tables that are created from now on. */
  public void coverAll(int id, Command.AllTables all) throws SQLException {
    sql.run(
        "UPDATE logwake.holder SET all_tables = TRUE, all_in = ?, all_operations = ?, all_users = ? WHERE id = ?",
        all.schema(),
        all.selection().eachOperation(),
        all.selection().withUser(),
        id);
  }

  /** The bookmarks that are for ALL TABLES, by their ids. */
  public Map<Integer, Command.AllTables> coveringAll() throws SQLException {
    return sql
        .list(
            "SELECT id, all_in, all_operations, all_users FROM logwake.holder WHERE all_tables",
            row ->
                Map.entry(
                    row.getInt(1),
                    new Command.AllTables(
                        row.getString(2),
                        new Selection(null, false, row.getBoolean(3), row.getBoolean(4)))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Gives a holder a new start, which ends its expiry. */
  public void move(int id, long position) throws SQLException {
    sql.run(
        "UPDATE logwake.holder SET acknowledged = ?, overflowed = FALSE WHERE id = ?",
        position,
        id);
  }

  public void limit(int id, long capacity) throws SQLException {
    sql.run("UPDATE logwake.holder SET capacity = ? WHERE id = ?", capacity, id);
  }

  /** Removes a holder, and the relation if it is a change table. */
  public void remove(StoredHolder holder) throws SQLException {
    if (holder.kind() == StoredHolder.Kind.CHANGE_TABLE) {
      sql.run("DROP VIEW IF EXISTS " + holder.name().sql() + " CASCADE");
    }
    sql.run("DELETE FROM logwake.holder WHERE id = ?", holder.id());
    sql.run("DELETE FROM logwake.subscription WHERE holder_id = ?", holder.id());
  }

  /** Whether each of a bookmark's tables has been dropped since it was last moved. */
  public boolean hasOutlivedItsSources(int holder) throws SQLException {
    return !sql.holds(
        "SELECT TRUE FROM logwake.holder h JOIN logwake.subscription p ON p.holder_id = h.id JOIN logwake.source_def s ON s.id = p.source_id"
            + " WHERE h.id = ? AND s.phase <> 'DROPPED' AND GREATEST(h.acknowledged, p.since) > COALESCE(s.dropped_at, -1)",
        holder);
  }

  /** Whether any of a bookmark's records may have been acknowledged. */
  public boolean hasBeenRead(int holder) throws SQLException {
    return sql.holds(
        "SELECT TRUE FROM logwake.holder h JOIN logwake.subscription p ON p.holder_id = h.id WHERE h.id = ? AND h.acknowledged > p.since",
        holder);
  }

  /** Those to sources whose tables exist. */
  public List<Subscription> subscriptions(int holder) throws SQLException {
    return stored(holder).stream()
        .filter(part -> part.source().phase() != CreationPhase.DROPPED)
        .toList();
  }

  /** The same with those whose tables are gone. */
  public List<Subscription> stored(int holder) throws SQLException {
    return subscriptions(holder, "TRUE");
  }

  /** The one of those to a source. */
  public Optional<Subscription> stored(int holder, int source) throws SQLException {
    return subscriptions(holder, "source_id = " + source).stream().findFirst();
  }

  private List<Subscription> subscriptions(int holder, String condition) throws SQLException {
    return sql
        .list(
            "SELECT source_id, subset, test_after, test_before, since, snapshot_id, snapshot_purged, settings,"
                + " logwake.bound_test(source_id, test_after, settings), logwake.bound_test(source_id, test_before, settings), column_names, excepts, each_operation, with_user, earliest"
                + " FROM logwake.subscription WHERE holder_id = ? AND "
                + condition
                + " ORDER BY source_id",
            row -> subscription(holder, row),
            holder)
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Two sources come to share a table if one follows its name to the other's. */
  public Optional<Subscription> subscription(int holder, StoredSource source) throws SQLException {
    return subscriptions(holder).stream()
        .filter(s -> s.source().name().equals(source.name()))
        .findFirst();
  }

  /** Empty if the source was dropped since the row was read. */
  private Optional<Subscription> subscription(int holder, ResultSet row) throws SQLException {
    Optional<StoredSource> source = new SourceCatalog(sql).find(row.getInt(1));
    if (source.isPresent() && !source.get().storage().lingering().isEmpty()) {
      boolean changeTable =
          find(holder).filter(found -> found.kind() == StoredHolder.Kind.CHANGE_TABLE).isPresent();
      source
          .get()
          .storage()
          .lingering()
          .removeIf(column -> !changeTable || column.lastHolder() < holder);
    }
    Array names = row.getArray(11);
    Selection selection =
        new Selection(
            names == null
                ? null
                : Arrays.stream((Object[]) names.getArray()).map(String::valueOf).toList(),
            row.getBoolean(12),
            row.getBoolean(13),
            row.getBoolean(14));
    String condition = row.getString(2);
    Subscription.Filter filter =
        condition == null
            ? null
            : new Subscription.Filter(
                condition,
                new Subscription.Tests(row.getString(3), row.getString(4)),
                row.getString(8),
                new Subscription.Tests(row.getString(9), row.getString(10)));
    return source.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Subscription(
                source.get(),
                selection,
                filter,
                row.getLong(15),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7)));
  }

  /** Adds the subscription, in place of any to the same source. */
  public void subscribe(int holder, Subscription subscription) throws SQLException {
    unsubscribe(holder, subscription.source());
    Subscription.Filter filter = subscription.filter();
    Selection selection = subscription.selection();
    sql.run(
        "INSERT INTO logwake.subscription(holder_id, source_id, subset, test_after, test_before,"
            + " since, snapshot_id, snapshot_purged, settings, column_names, excepts, each_operation, with_user, earliest) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        holder,
        subscription.source().id(),
        filter == null ? null : filter.text(),
        filter == null ? null : filter.tests().after(),
        filter == null ? null : filter.tests().before(),
        subscription.since(),
        subscription.snapshot(),
        subscription.snapshotPurged(),
        filter == null ? null : filter.settings(),
        selection.names() == null ? null : selection.names().toArray(String[]::new),
        selection.excepts(),
        selection.eachOperation(),
        selection.withUser(),
        subscription.earliest());
  }

  public void unsubscribe(int holder, StoredSource source) throws SQLException {
    sql.run(
        "DELETE FROM logwake.subscription WHERE holder_id = ? AND source_id = ?",
        holder,
        source.id());
  }
}
