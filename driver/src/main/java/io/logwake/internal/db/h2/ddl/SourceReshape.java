package io.logwake.internal.db.h2.ddl;

import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.LosslessRetypes;
import io.logwake.internal.db.h2.dialect.ColumnLineage;
import io.logwake.internal.db.h2.dialect.NameChanges;
import io.logwake.internal.db.h2.engine.CopiedColumnTypes;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.log.SnapshotLogger;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.SourceDrift;
import io.logwake.internal.db.h2.schema.SourceState;
import io.logwake.internal.db.h2.schema.ViewBasis;
import io.logwake.internal.db.h2.view.ViewRenaming;
import io.logwake.internal.sql.Name;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.h2.engine.SessionLocal;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/**
 * Gives a source the name, columns and key of the table that has its triggers, while the sealer is
 * paused. It waits for no writer and no view: H2 changes a table's types only between its writers,
 * and the views notice by their {@link ViewBasis}. H2's DDL commits, so the source is marked as
 * rebuilt until all is done.
 */
public record SourceReshape(
    ObjectLookup objects,
    CatalogBinder binder,
    OwnSessions sessions,
    Sealer sealer,
    SnapshotLogger snapshots) {
  /**
   * Returns why changes were missed, or why readers have got a RESET.
   *
   * @param asked whether the DDL came through Logwake
   */
  Optional<ResetCause> run(BoundSource before, TableCopy copy, boolean asked) throws SQLException {
    int id = before.id();
    sessions.run(session -> SourceState.markRebuilt(OwnSessions.sql(session), id, true));
    sealer.seal();
    sessions.run(
        session -> new OwnRelations(objects, OwnSessions.sql(session)).followChangeTables(before));
    ColumnLineage lineage =
        sessions.call(
            session ->
                new ColumnSelections(objects, session, lineage(before, copy))
                    .withLingering(before.log()));
    boolean retypes =
        !lineage.keepsSlots() || !SourceDrift.hasTypes(before.pending(), copy.table());
    boolean rebuilds =
        retypes
            || lineage.losesNames()
            || !lineage.after().storage().lingering().equals(before.source().storage().lingering());
    Optional<ResetCause> newValues =
        sessions.inZone(
            copy.zone(),
            session -> {
              if (rebuilds
                  && !new LogRebuild(objects, binder, session)
                      .build(lineage, copy.table(), retypes)) {
                return Optional.of(ResetCause.MISFIT);
              }
              if (new ColumnSelections(objects, session, lineage).revealsColumn()) {
                return Optional.of(ResetCause.REVEALED);
              }
              Optional<ResetCause> found = newValues(session, before, lineage, copy.table());
              return found.isPresent() || asked ? found : takenName(session, lineage, copy.table());
            });
    binder.alterTables(
        session -> {
          if (rebuilds) {
            new LogRebuild(objects, binder, session).putInPlace(id);
            objects.guardOwnTables();
          }
          store(OwnSessions.sql(session), lineage, copy, before.state().formerName());
          new ColumnSelections(objects, session, lineage).follow();
          return true;
        });
    BoundSource after = binder.catalog().requireSource(id);
    List<Integer> key = after.source().key();
    if (!Objects.equals(
        before.source().key(),
        key == null ? null : key.stream().map(lineage.origins()::get).toList())) {
      // Records that were netted by another key cannot be undone by this one.
      long end = sealer.seal();
      sessions.run(session -> StorageChange.restartHistory(OwnSessions.sql(session), id, end));
      sessions.run(
          session -> StorageChange.index(OwnSessions.sql(session), after.source(), after.log()));
    }
    if (rebuilds || !before.source().name().equals(after.source().name())) {
      sessions.update("CALL logwake.renew_change_tables(?)", id);
      snapshots.logColumns(id, copy.table());
    }
    boolean resets = after.source().logged() && (copy.changed() || newValues.isPresent());
    if (resets) {
      snapshots.logForAll(after, copy.table());
    } else if (copy.changed()) {
      snapshots.recount(after, copy.table());
    }
    sessions.run(session -> SourceState.markRebuilt(OwnSessions.sql(session), id, false));
    return Optional.ofNullable(copy.cause()).or(() -> resets ? newValues : Optional.empty());
  }

  private ColumnLineage lineage(BoundSource before, TableCopy copy) throws SQLException {
    Table table = copy.table();
    return ColumnLineage.of(
        before.source(),
        ObjectLookup.of(table),
        SourceDrift.columns(table),
        key(before.source(), copy),
        copy.origins(),
        sessions.withSql(sql -> new SourceCatalog(sql).freeSlot(before.id())),
        (old, now) ->
            logged(before, old)
                .filter(type -> CopiedColumnTypes.same(table.getColumn(now), type))
                .isPresent());
  }

  /** A view's key is none of its table's. */
  private @Nullable List<Integer> key(StoredSource source, TableCopy copy) throws SQLException {
    Optional<BoundView> view = binder.catalog().viewOn(copy.table());
    if (view.isEmpty()) {
      return SourceDrift.key(copy.table());
    }
    if (copy.original() == null) {
      return view.get().view().key();
    }
    List<Integer> key = source.key();
    return key == null || !copy.origins().containsAll(key)
        ? null
        : key.stream().map(copy.origins()::indexOf).toList();
  }

  /** The log's copy of a column, which a crash amid an earlier run may have taken. */
  private Optional<Column> logged(BoundSource source, int place) {
    return Optional.ofNullable(
        source.log().findColumn(objects.naming().fold(source.source().after(place))));
  }

  private Optional<ResetCause> newValues(
      SessionLocal session, BoundSource before, ColumnLineage lineage, Table table) {
    for (int place : lineage.retyped()) {
      String type = CopiedColumnTypes.of(table.getColumn(place));
      if (logged(before, lineage.origins().get(place))
          .filter(old -> LosslessRetypes.keepsValues(CopiedColumnTypes.of(old), type))
          .isEmpty()) {
        return Optional.of(ResetCause.retyped(table.getColumn(place).getName()));
      }
    }
    List<Integer> added = lineage.added();
    if (!before.source().logged() || added.isEmpty()) {
      return Optional.empty();
    }
    return RowAccess.all(session, table)
        .flatMap(
            row -> added.stream().filter(place -> !ValueNull.INSTANCE.equals(row.getValue(place))))
        .findFirst()
        .map(place -> ResetCause.filled(table.getColumn(place).getName()));
  }

  /** A reader that keeps a copy by name would show the earlier column's values under it. */
  private Optional<ResetCause> takenName(SessionLocal session, ColumnLineage lineage, Table table)
      throws SQLException {
    return lineage
        .takenName(OwnSessions.sql(session))
        .filter(name -> RowAccess.all(session, table).findAny().isPresent())
        .map(ResetCause::nameTaken);
  }

  private void store(SqlRunner sql, ColumnLineage lineage, TableCopy copy, @Nullable Name former)
      throws SQLException {
    int id = lineage.after().id();
    Name was = lineage.before().name();
    new ViewRenaming(sql, objects).follow(NameChanges.of(lineage));
    lineage.store(sql);
    new FilterRetyping(sql).follow(lineage);
    if (lineage.after().name().equals(former)) {
      SourceState.setFormerName(sql, id, null);
    } else if (!was.equals(lineage.after().name()) && (former == null || copy.original() != null)) {
      SourceState.setFormerName(sql, id, was);
    }
    if (copy.changed()) {
      SourceState.countMiss(sql, id);
    }
  }
}
