package io.logwake.internal.db.h2.ddl;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.ChangeLog;
import io.logwake.internal.db.h2.capture.H2CaptureStarter;
import io.logwake.internal.db.h2.capture.StorageFitter;
import io.logwake.internal.db.h2.engine.DdlLockWait;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.log.LogWriter;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.log.SnapshotLogger;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.SourceDrift;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.syntax.Command;
import io.logwake.internal.sql.syntax.Selection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.h2.engine.Database;
import org.h2.mvstore.db.MVTable;
import org.h2.table.Table;
import org.jspecify.annotations.Nullable;

/** Adds each new table, with a snapshot of its rows, to the bookmarks that are for ALL TABLES. */
public record AllTablesFollower(
    ObjectLookup objects, CatalogBinder binder, OwnSessions sessions, Sealer sealer) {
  /** Those of Logwake's consumers, and the copies that an ALTER makes. */
  private static final Pattern LEFT_OUT = Pattern.compile("(?is)logwake_.*|.*_COPY_\\d+_\\d+");

  private record Lack(int bookmark, Selection selection, Table table) {}

  /** The ordinary, lasting tables of one schema, or with null of all. */
  public List<Table> tables(@Nullable String schema) throws SQLException {
    Database database = objects.database();
    Set<Table> views = binder.catalog().views().stream().map(BoundView::table).collect(toSet());
    return database.getAllSchemasNoMeta().stream()
        .filter(
            each ->
                schema == null
                    ? !each.equals(objects.schema())
                    : each.equals(database.findSchema(schema)))
        .flatMap(each -> each.getAllTablesAndViews(null).stream())
        .filter(
            table ->
                table instanceof MVTable
                    && !table.isTemporary()
                    && (table.isPersistData() || !database.isPersistent()))
        .filter(
            table ->
                !views.contains(table)
                    && !LEFT_OUT.matcher(table.getName()).matches()
                    && table.getColumns().length > 0)
        .sorted(Comparator.comparing(table -> ObjectLookup.of(table).toString()))
        .toList();
  }

  /** A table that has a source's name is followed as that source. */
  private List<Lack> lacking(SqlRunner sql) throws SQLException {
    List<Lack> lacking = new ArrayList<>();
    for (Map.Entry<Integer, Command.AllTables> bookmark :
        new HolderCatalog(sql).coveringAll().entrySet()) {
      Set<Table> covered = new HashSet<>();
      for (int id :
          sql.list(
              "SELECT source_id FROM logwake.subscription WHERE holder_id = ?",
              row -> row.getInt(1),
              bookmark.getKey())) {
        BoundSource source = binder.catalog().source(id);
        if (source != null) {
          Stream.of(source.table(), source.target(), objects.table(source.source().name()))
              .filter(Objects::nonNull)
              .forEach(covered::add);
        }
      }
      tables(bookmark.getValue().schema()).stream()
          .filter(table -> !covered.contains(table))
          .forEach(
              table ->
                  lacking.add(new Lack(bookmark.getKey(), bookmark.getValue().selection(), table)));
    }
    return lacking;
  }

  boolean isDue() throws SQLException {
    return !sessions.withSql(this::lacking).isEmpty();
  }

  /** For the holder of the schema lock. A table that is being written waits for the next call. */
  void run() throws SQLException {
    for (Lack lack : sessions.withSql(this::lacking)) {
      if (sessions.call(session -> DdlLockWait.tryLock(session, lack.table(), 0))
          && objects.isListed(lack.table())) {
        sessions.run(session -> cover(OwnSessions.sql(session), lack));
      }
    }
  }

  /**
   * A table with the same columns as one that has a list is taken for its copy, and gets that list.
   */
  private static Selection selection(SqlRunner sql, Lack lack, StoredSource source)
      throws SQLException {
    Selection all = lack.selection();
    return new HolderCatalog(sql)
        .stored(lack.bookmark()).stream()
            .filter(
                part ->
                    part.selection().names() != null
                        && Set.copyOf(part.source().columns()).equals(Set.copyOf(source.columns())))
            .map(
                part ->
                    new Selection(
                        part.selection().names(),
                        part.selection().excepts(),
                        all.eachOperation(),
                        all.withUser()))
            .findFirst()
            .orElse(all);
  }

  private void cover(SqlRunner sql, Lack lack) throws SQLException {
    Table table = lack.table();
    List<Relation.Attribute> columns =
        SourceDrift.columns(table).stream()
            .map(name -> new Relation.Attribute(name, new ColumnType("", 0, 0, false, false), true))
            .toList();
    int id =
        new H2CaptureStarter(sql)
            .start(
                new Relation(ObjectLookup.of(table), columns, SourceDrift.key(table), List.of()),
                true,
                false);
    StoredSource source = new SourceCatalog(sql).find(id).orElseThrow();
    Selection selection = selection(sql, lack, source);
    new StorageFitter(sql).fit(id, new Subscription(source, selection, null, 0, 0, 0, 0), false);
    // No reader may get past the snapshot before the subscription is there.
    sealer.paused(
        SqlWork.of(
            () -> {
              ChangeLog.Start start =
                  new SnapshotLogger(objects, binder, sealer)
                      .log(List.of(id), false, LogWriter.Audience.ONE_HOLDER);
              new HolderCatalog(sql)
                  .subscribe(
                      lack.bookmark(),
                      new Subscription(
                          source,
                          selection,
                          null,
                          start.position(),
                          start.position(),
                          start.snapshot(),
                          0));
              sql.run("UPDATE logwake.source_def SET logged = TRUE WHERE id = ?", id);
              sql.connection().commit();
            }));
  }
}
