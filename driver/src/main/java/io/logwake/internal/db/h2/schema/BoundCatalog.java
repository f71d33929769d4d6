package io.logwake.internal.db.h2.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.SourceCatalog;
import io.logwake.internal.catalog.StoredFormat;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.delta.DeltaStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.h2.engine.Database;
import org.h2.mvstore.tx.Transaction;
import org.h2.schema.FunctionAlias;
import org.h2.schema.Schema;
import org.h2.schema.UserDefinedFunction;
import org.h2.table.Table;
import org.jspecify.annotations.Nullable;

/** The committed catalog, joined to H2's tables. It is replaced whenever either changes. */
public final class BoundCatalog {
  private final Database database;
  private final long metaVersion;
  private final List<Table> definitions = new ArrayList<>();
  private final long catalogVersion;

  /**
   * The transactions that were changing the catalog. H2 counts a change only after its commit has
   * released its locks, by when the next holder of a view's lock must already see it.
   */
  private final List<Transaction> editors = new ArrayList<>();

  private final Map<Integer, BoundSource> sources = new LinkedHashMap<>();
  private final Map<Table, BoundSource> byTable = new HashMap<>();
  private final Set<Integer> dormant = new HashSet<>();
  private final Set<Integer> known = new HashSet<>();
  private final Map<Integer, ViewBasis> bases = new HashMap<>();
  private final Map<Integer, BoundView> views = new LinkedHashMap<>();
  private final Map<Integer, String> unloaded = new HashMap<>();
  private final boolean hasProcedures;
  private final DatabaseSettings settings;
  private final String settingsText;

  /** Versions are read before the catalog, so that a change meanwhile makes this catalog stale. */
  BoundCatalog(ObjectLookup objects, SqlRunner sql) throws SQLException {
    this.database = objects.database();
    this.metaVersion = EngineInternals.schemaVersion(database);
    if (objects.installed()) {
      definitions.add(objects.get("source_def"));
      definitions.add(objects.get("view_def"));
    }
    // Until H2 has counted a change, it would also answer the queries below as it did before.
    definitions.forEach(EngineInternals::touch);
    this.catalogVersion = catalogVersion();
    definitions.forEach(table -> editors.addAll(EngineInternals.writersOf(table)));
    this.settings = DatabaseSettings.of(database);
    this.settingsText = settings.text();
    this.hasProcedures = anyProcedure(objects);
    if (definitions.isEmpty()) {
      return;
    }
    StoredFormat.check(sql);
    for (StoredView view : new ViewCatalog(sql).all()) {
      addView(view, sql, objects);
    }
    Map<Integer, SourceState> states = SourceState.all(sql);
    List<StoredSource> live = new ArrayList<>();
    for (StoredSource source : new SourceCatalog(sql).all()) {
      if (source.phase() == CreationPhase.STOPPING || !states.containsKey(source.id())) {
        dormant.add(source.id());
      } else {
        live.add(source);
      }
    }
    Set<Table> viewTables = views.values().stream().map(BoundView::table).collect(toSet());
    Map<Integer, Table> targets = SourceTargets.of(objects, live, states, viewTables);
    for (StoredSource source : live) {
      addSource(source, targets.get(source.id()), requireNonNull(states.get(source.id())), objects);
    }
    for (BoundView view : views.values()) {
      bases.put(view.id(), ViewBasis.of(objects, view, sql, this));
    }
  }

  private void addView(StoredView view, SqlRunner sql, ObjectLookup objects) throws SQLException {
    List<DeltaStep> steps = new ViewCatalog(sql).steps(view.id());
    Table table = objects.tableOf(TriggerKind.GUARD, view.table());
    if (view.phase() == CreationPhase.STOPPING || steps.isEmpty()) {
      return;
    }
    if (table == null) {
      if (objects.unloaded().has(TriggerKind.GUARD, view.table())) {
        unloaded.put(view.id(), "The table of view " + view.name() + UnloadedTables.REASON);
      }
      return;
    }
    Map<String, Table> storage = new HashMap<>();
    List<Integer> inputs = new ArrayList<>();
    for (DeltaStep step : steps) {
      if (!step.target().isEmpty() && objects.unloaded().has(step.target())) {
        unloaded.put(view.id(), "A table behind view " + view.name() + UnloadedTables.REASON);
      } else if (!step.target().isEmpty()) {
        storage.put(step.target(), objects.get(step.target()));
      }
      if (step.kind() == DeltaStep.Kind.INPUT) {
        inputs.add(Integer.valueOf(step.source()));
      }
    }
    StoredTally tally = view.mode().deferred() ? null : StoredTally.read(sql, view.id(), steps);
    views.put(
        view.id(),
        new BoundView(view, table, steps, storage, inputs, tally, new BoundView.Scratch()));
  }

  private void addSource(
      StoredSource source, @Nullable Table target, SourceState state, ObjectLookup objects) {
    int id = source.id();
    known.add(id);
    Table pending = objects.find("pending_" + id);
    Table log = objects.find("log_" + id);
    if (pending != null && log != null) {
      Table table = objects.tableOf(TriggerKind.ROW, id);
      boolean hasViews = views.values().stream().anyMatch(view -> view.inputs().contains(id));
      SourceDrift drift =
          SourceDrift.of(
              objects, source, target, pending, target != null && viewOn(target).isPresent());
      List<String> jsonNames = source.columns().stream().map(Name::json).toList();
      BoundSource captured =
          new BoundSource(source, table, pending, log, target, drift, state, hasViews, jsonNames);
      sources.put(id, captured);
      if (table != null) {
        byTable.putIfAbsent(table, captured);
      }
    } else if (source.phase() == CreationPhase.STARTING) {
      dormant.add(id);
    }
  }

  private long catalogVersion() {
    long version = 0;
    for (Table table : definitions) {
      version += table.getMaxDataModificationId();
    }
    return version;
  }

  public boolean isCurrent() {
    for (Transaction editor : editors) {
      if (editor.getStatus() != Transaction.STATUS_OPEN) {
        return false;
      }
    }
    return metaVersion == EngineInternals.schemaVersion(database)
        && catalogVersion == catalogVersion();
  }

  /** Differs from that of any other catalog of the open database. */
  public String version() {
    return metaVersion + " " + catalogVersion;
  }

  /** The {@link DatabaseSettings}, as text. */
  public String settings() {
    return settingsText;
  }

  /**
   * H2 counts a SET as a change to the schema only after it has taken effect, and a new locale
   * never.
   */
  public boolean settingsHold() {
    return settings.equals(DatabaseSettings.of(database));
  }

  public boolean installed() {
    return !definitions.isEmpty();
  }

  public Collection<BoundSource> sources() {
    return sources.values();
  }

  public @Nullable BoundSource source(int id) {
    return sources.get(id);
  }

  public @Nullable BoundSource sourceOn(Table table) {
    return byTable.get(table);
  }

  public BoundSource requireSource(int id) throws SQLException {
    BoundSource source = sources.get(id);
    if (source == null) {
      throw SqlState.UNKNOWN_SOURCE.error(
          "Source " + id + " is no longer captured; logwake.sources lists those that are");
    }
    return source;
  }

  /** Whether the source is in use, even if one of its tables is missing. */
  public boolean isKnown(int source) {
    return known.contains(source);
  }

  /** Whether the source's triggers may exist, but have nothing to do. */
  public boolean isDormant(int id) {
    return dormant.contains(id);
  }

  /** The views, each after those that it reads. */
  public Collection<BoundView> views() {
    return views.values();
  }

  public boolean isView(BoundSource source) {
    return views.values().stream().anyMatch(view -> view.table().equals(source.table()));
  }

  public Optional<BoundView> viewOn(Table table) {
    return views.values().stream().filter(view -> view.table().equals(table)).findFirst();
  }

  /** Null if the view is gone. */
  public @Nullable ViewBasis basis(int view) {
    return bases.get(view);
  }

  public @Nullable BoundView view(int id) {
    return views.get(id);
  }

  public BoundView requireView(int id) throws SQLException {
    BoundView view = views.get(id);
    if (view == null) {
      requireLoaded(id);
      throw SqlState.UNKNOWN_SOURCE.error(
          "The table of view " + id + " has been dropped; create the view again");
    }
    return view;
  }

  /** Adds the ids of a view's sources, and of those of the views that it reads, at any depth. */
  public void addSources(BoundView view, Set<Integer> ids) {
    for (int input : view.inputs()) {
      ids.add(input);
      BoundSource source = sources.get(input);
      for (BoundView upstream : views.values()) {
        if (source != null && upstream.table().equals(source.table())) {
          addSources(upstream, ids);
        }
      }
    }
  }

  /** The ids of the views that lack some {@link UnloadedTables}, each with its error. */
  public Map<Integer, String> unloadedViews() {
    return unloaded;
  }

  public void requireLoaded(int view) throws SQLException {
    String error = unloaded.get(view);
    if (error != null) {
      throw SqlState.WOULD_BREAK.error(error);
    }
  }

  /** Whether any of the user's functions can run SQL, and so commit. */
  public boolean hasProcedures() {
    return hasProcedures;
  }

  private static boolean anyProcedure(ObjectLookup objects) {
    for (Schema schema : objects.database().getAllSchemasNoMeta()) {
      for (UserDefinedFunction function : schema.getAllFunctionsAndAggregates()) {
        if (!schema.equals(objects.schema()) && isProcedure(function)) {
          return true;
        }
      }
    }
    return false;
  }

  /** A function is asked no more than this, since looking at its methods would compile it. */
  public static boolean isProcedure(@Nullable UserDefinedFunction function) {
    return function instanceof FunctionAlias alias && !alias.isDeterministic();
  }

  /** The deferred views that a view reads through its sources at any depth, upstream ones first. */
  public List<BoundView> deferredUnder(BoundView view) {
    Set<Integer> under = new HashSet<>(Set.of(view.id()));
    List<BoundView> all = List.copyOf(views());
    for (int i = all.size() - 1; i >= 0; i--) {
      for (DeltaStep step :
          under.contains(all.get(i).id()) ? all.get(i).steps() : List.<DeltaStep>of()) {
        Optional.ofNullable(step.readsSource() ? source(Integer.parseInt(step.source())) : null)
            .map(BoundSource::table)
            .flatMap(this::viewOn)
            .ifPresent(upstream -> under.add(upstream.id()));
      }
    }
    return all.stream()
        .filter(
            each -> under.contains(each.id()) && each.id() != view.id() && each.isOnlyRefreshed())
        .toList();
  }
}
