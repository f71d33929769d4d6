package io.logwake.internal.db.h2.ddl;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.SourceStorage;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.capture.StorageFitter;
import io.logwake.internal.db.h2.dialect.ColumnLineage;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.syntax.Selection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.table.Table;

/** Follows a change of a table's columns in what its readers list, and in what it stores. */
record ColumnSelections(ObjectLookup objects, SessionLocal session, ColumnLineage lineage) {
  /**
   * The lineage with the dropped columns that change tables go on showing, while a record has a
   * value.
   */
  ColumnLineage withLingering(Table log) throws SQLException {
    StoredSource before = lineage.before();
    List<Integer> changeTables =
        holders().of(before).stream()
            .filter(holder -> holder.kind() == StoredHolder.Kind.CHANGE_TABLE)
            .map(StoredHolder::id)
            .toList();
    List<SourceStorage.Lingering> dropped = new ArrayList<>(before.storage().lingering());
    for (int place = 0; place < before.columns().size(); place++) {
      if (!lineage.origins().contains(place) && !changeTables.isEmpty()) {
        dropped.add(
            new SourceStorage.Lingering(
                before.slots().get(place),
                before.columns().get(place),
                Collections.max(changeTables)));
      }
    }
    List<SourceStorage.Lingering> kept = new ArrayList<>();
    for (SourceStorage.Lingering column : dropped) {
      if (changeTables.stream().anyMatch(id -> id <= column.lastHolder())
          && log.findColumn(objects.naming().fold("c" + column.slot())) != null
          && OwnSessions.sql(session)
              .holds(
                  "SELECT TRUE FROM %s WHERE c%s IS DISTINCT FROM NULL OR o%2$s IS DISTINCT FROM NULL FETCH FIRST ROW ONLY"
                      .formatted(before.logTable(), column.slot()))) {
        kept.add(column);
      }
    }
    SourceStorage was = before.storage();
    Set<Integer> withheld =
        slots(
            place ->
                lineage.origins().get(place) >= 0 && !before.stores(lineage.origins().get(place)));
    return new ColumnLineage(
        before,
        lineage
            .after()
            .with(new SourceStorage(withheld, was.operations(), was.users(), was.history(), kept)),
        lineage.origins());
  }

  /** Whether a reader now gets a column that had values before, and that it has not had. */
  boolean revealsColumn() throws SQLException {
    for (StoredHolder holder : holders().of(lineage.before())) {
      Subscription was = holders().stored(holder.id(), lineage.before().id()).orElseThrow();
      Subscription now =
          new Subscription(lineage.after(), renamed(was.selection()), null, 0, 0, 0, 0);
      if (!slots(
              place ->
                  lineage.origins().get(place) >= 0
                      && now.shows(place)
                      && !was.shows(lineage.origins().get(place)))
          .isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Once the new shape is stored: renames what is listed, and stores a new column only if it is
   * wanted.
   */
  void follow() throws SQLException {
    StoredSource source = lineage.after();
    SqlRunner sql = OwnSessions.sql(session);
    for (StoredHolder holder : holders().of(source)) {
      Selection was = holders().stored(holder.id(), source.id()).orElseThrow().selection();
      if (!renamed(was).equals(was)) {
        sql.run(
            "UPDATE logwake.subscription SET column_names = ? WHERE holder_id = ? AND source_id = ?",
            requireNonNull(renamed(was).names()).toArray(String[]::new),
            holder.id(),
            source.id());
      }
    }
    SourceStorage has = source.storage();
    Set<Integer> withheld =
        slots(place -> lineage.origins().get(place) < 0 || !source.stores(place));
    withheld.retainAll(new StorageFitter(sql).wanted(source, null, false).withheld());
    new SourceCatalog(sql)
        .setStorage(
            source.id(),
            new SourceStorage(
                withheld, has.operations(), has.users(), has.history(), has.lingering()));
  }

  /** An EXCEPT keeps the old name too. */
  private Selection renamed(Selection selection) {
    Map<String, String> names = lineage.names();
    return selection.names() == null
        ? selection
        : selection.withNames(
            Stream.concat(
                    selection.names().stream().filter(name -> selection.excepts()),
                    selection.names().stream().map(name -> names.getOrDefault(name, name)))
                .distinct()
                .toList());
  }

  private Set<Integer> slots(IntPredicate place) {
    return IntStream.range(0, lineage.origins().size())
        .filter(place)
        .mapToObj(lineage.after().slots()::get)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private HolderCatalog holders() {
    return new HolderCatalog(OwnSessions.sql(session));
  }
}
