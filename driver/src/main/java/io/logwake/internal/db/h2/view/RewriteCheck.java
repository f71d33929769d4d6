package io.logwake.internal.db.h2.view;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.db.RewriteSupport;
import io.logwake.internal.db.h2.capture.WriterRegistry;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.sql.Name;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.h2.engine.IsolationLevel;
import org.h2.engine.Right;
import org.h2.engine.SessionLocal;
import org.h2.schema.Schema;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.table.TableView;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a view may answer a session's query in place of its tables, and counts how often
 * each has.
 */
public final class RewriteCheck {
  private final ObjectLookup objects;
  private final CatalogBinder binder;
  private final WriterRegistry writers;
  private final Map<Integer, LongAdder> answers = new ConcurrentHashMap<>();

  public RewriteCheck(ObjectLookup objects, CatalogBinder binder, WriterRegistry writers) {
    this.objects = objects;
    this.binder = binder;
    this.writers = writers;
  }

  /**
   * The text of a {@link RewriteSupport.State}.
   *
   * @param names for each name that has no schema, the one in which it must be found, or null if in
   *     none, and then the name
   */
  public String state(
      SessionLocal session,
      int id,
      List<@Nullable String> names,
      boolean sessionFree,
      boolean inTransaction)
      throws SQLException {
    String stamp = stamp(session, id);
    BoundCatalog catalog = binder.catalog();
    BoundView view = active(catalog, id).orElse(null);
    if (view == null || !value(session, "view_def", id, "rewrites").isTrue()) {
      return "it has been dropped, replaced or disabled";
    }
    IsolationLevel level = session.getIsolationLevel();
    if (level == IsolationLevel.READ_UNCOMMITTED
        || (inTransaction && level != IsolationLevel.READ_COMMITTED)) {
      return "the transaction is not READ COMMITTED";
    }
    if (writers.isInTheWayOf(
        session, OnReadBasis.of(catalog, Set.of(view.table()), false).sources())) {
      return "the transaction has written its tables";
    }
    if (ViewSettings.mayBeStale(objects.get(ObjectLookup.VIEW_SETTINGS), view, catalog)
        || objects.get("view_repair").getRowCountApproximation(null) > 0) {
      return "it is broken, or is being computed anew";
    }
    if (!value(session, ObjectLookup.VIEW_LOCK, id, "moment").equals(ValueNull.INSTANCE)) {
      return "it reads the clock, so it may be a moment behind its query";
    }
    if (!ParserSettings.ofCreator(session, id)
            .orElse(ParserSettings.of(session))
            .equals(ParserSettings.of(session))
        || !(sessionFree
            || (view.view().timeZone().equals(session.currentTimeZone().getId())
                && view.view().defaultSchema().equals(session.getCurrentSchemaName())))) {
      return "the session's time zone, schema or parser settings are not those of the view";
    }
    for (int i = 0; i < names.size(); i += 2) {
      Name name = new Name(names.get(i), requireNonNull(names.get(i + 1)));
      Table found = ComputedReads.resolve(session, new Name(null, name.name())).orElse(null);
      if (found == null
          ? name.schema() != null
          : found.isTemporary() || !ObjectLookup.of(found).equals(name)) {
        return "the name " + name.name() + " means another table in this session";
      }
    }
    return obstacleInTables(session, view, catalog).orElse(stamp);
  }

  /** The query's own rights are checked when it is prepared, which a plain statement's never is. */
  private Optional<String> obstacleInTables(
      SessionLocal session, BoundView view, BoundCatalog catalog) throws SQLException {
    for (BoundSource source : OnReadBasis.sourcesOf(view, catalog)) {
      if (!source.isSettledOn(source.intact())) {
        return Optional.of("it has yet to follow a change to its tables");
      }
      if (catalog.viewOn(source.intact()).isEmpty() && source.intact().hasSelectTrigger()) {
        return Optional.of(source.source().name() + " has a trigger on SELECT");
      }
    }
    return tables(session, view, catalog).stream()
        .filter(table -> !session.getUser().hasTableRight(table, Right.SELECT))
        .findFirst()
        .map(table -> "the user lacks SELECT on " + ObjectLookup.of(table));
  }

  private Value value(SessionLocal session, String name, int id, String column)
      throws SQLException {
    Table table = objects.get(name);
    int place = table.getColumn(objects.naming().fold(column)).getColumnId();
    return RowAccess.find(session, table, id)
        .map(row -> row.getValue(place))
        .orElse(ValueNull.INSTANCE);
  }

  private static Optional<BoundView> active(BoundCatalog catalog, int id) {
    return catalog.views().stream()
        .filter(view -> view.id() == id && view.view().phase() == CreationPhase.ACTIVE)
        .findFirst();
  }

  /**
   * All that a match rests on. H2's own version of its catalog would not do, since each SET changes
   * that.
   */
  private String stamp(SessionLocal session, int id) throws SQLException {
    BoundCatalog catalog = binder.catalog();
    List<Object> facts =
        new ArrayList<>(List.of(session.getCurrentSchemaName(), catalog.settings()));
    for (BoundView view : active(catalog, id).stream().toList()) {
      facts.add(view.view().query());
      for (Table table : tables(session, view, catalog)) {
        facts.add(
            table instanceof TableView ordinary
                ? ordinary.getQuerySQL()
                : String.valueOf(table.findPrimaryKey()));
        for (Column column : table.getColumns()) {
          facts.addAll(
              List.of(
                  column.getName(), column.getType(), column.isNullable(), column.getVisible()));
        }
      }
    }
    for (Schema schema : objects.database().getAllSchemasNoMeta()) {
      if (!schema.equals(objects.schema())) {
        schema
            .getAllFunctionsAndAggregates()
            .forEach(function -> facts.add(function.getCreateSQL()));
      }
    }
    return "=" + UUID.nameUUIDFromBytes(facts.toString().getBytes(StandardCharsets.UTF_8));
  }

  /** The view's own table, and the tables and ordinary views that it reads. */
  private List<Table> tables(SessionLocal session, BoundView view, BoundCatalog catalog)
      throws SQLException {
    List<Table> tables = new ArrayList<>(List.of(view.table()));
    for (BoundSource source : OnReadBasis.sourcesOf(view, catalog)) {
      tables.add(source.intact());
    }
    RowAccess.all(session, objects.get("view_inlined"))
        .filter(row -> row.getValue(0).getInt() == view.id())
        .map(
            row ->
                objects.table(new Name(row.getValue(1).getString(), row.getValue(2).getString())))
        .filter(Objects::nonNull)
        .forEach(tables::add);
    return tables;
  }

  /** See {@link RewriteSupport#answered}. */
  public boolean answered(SessionLocal session, int view, String stamp) throws SQLException {
    boolean stands = stamp(session, view).equals(stamp);
    if (stands) {
      answers.computeIfAbsent(view, id -> new LongAdder()).increment();
    }
    return stands;
  }

  /** How many queries a view has answered since the database was opened. */
  public long answers(int view) {
    LongAdder count = answers.get(view);
    return count == null ? 0 : count.sum();
  }
}
