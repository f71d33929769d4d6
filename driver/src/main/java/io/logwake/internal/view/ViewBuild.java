package io.logwake.internal.view;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.capture.SourceCapture;
import io.logwake.internal.catalog.CreationPhase;
import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.catalog.ViewCatalog;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.Backend;
import io.logwake.internal.db.ColumnMentions;
import io.logwake.internal.db.ViewStore;
import io.logwake.internal.read.ChangeTableStatements;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.analyze.QueryAnalyzer;
import io.logwake.internal.sql.delta.DeltaCompiler;
import io.logwake.internal.sql.delta.DeltaProgram;
import io.logwake.internal.sql.delta.FullRefreshCompiler;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.KeyFinder;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.plan.RiskyExpressions;
import io.logwake.internal.sql.render.SchemaLookup;
import io.logwake.internal.sql.syntax.Command;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds a view whose query has been checked, perhaps in place of another. It runs within {@link
 * Backend#define}.
 *
 * @param rewrites whether it is ENABLE QUERY REWRITE; null to leave that as it is
 * @param analysis null only for REFRESH DEFERRED FULL, which needs no plan
 */
record ViewBuild(
    Backend backend,
    Name name,
    String query,
    List<String> columns,
    Command.Mode mode,
    @Nullable Boolean rewrites,
    QueryAnalyzer.@Nullable Analysis analysis) {

  /** It names no mode or table, since those may change. */
  private static final String COMMENT =
      "A materialized view that Logwake keeps. It is read-only; logwake.views has its query and says how current it is.";

  private List<Relation> relations() {
    return analysis == null || mode.full() ? List.of() : analysis.plan().sources();
  }

  /** The first step. Another view may take the name meanwhile. */
  List<StoredSource> capture() throws SQLException {
    backend.noteProgress("VIEW", name.toString(), "capturing");
    return relations().isEmpty()
        ? List.of()
        : new SourceCapture(backend).start(relations(), mode.deferred(), Set.of());
  }

  DeltaProgram run(List<StoredSource> captured, boolean replaces) throws SQLException {
    JoinBlock plan = analysis == null ? null : analysis.plan();
    List<Relation> relations = relations();
    backend.noteProgress("VIEW", name.toString(), "compiling");
    ViewCatalog views = backend.views();
    StoredView old =
        replaces ? views.find(name).orElseThrow(() -> ViewStatements.unknown(name)) : null;
    ViewReplacementRules replacement = old == null ? null : new ViewReplacementRules(backend, old);
    int id = backend.nextId();
    ViewStore store = backend.viewStore();
    StoredView view =
        new StoredView(
            id,
            name,
            query,
            store.defaultSchema(),
            store.timeZone(),
            plan == null ? null : KeyFinder.of(plan),
            plan == null || plan.isGrouped(),
            CreationPhase.STARTING,
            mode,
            replacement == null
                ? id
                : replacement.turn(id, relations.stream().map(Relation::name).toList()),
            id);
    views.add(view);
    if (rewrites == null ? old != null && views.isRewriting(old.id()) : rewrites) {
      views.setRewriting(id, true);
    }
    backend.publish();
    DeltaProgram program =
        ViewCreation.compiling(
            name,
            () ->
                plan == null || mode.full()
                    ? FullRefreshCompiler.compile(
                        query,
                        columns.size(),
                        view.key(),
                        StoredView.prefix(id),
                        backend.metadata(),
                        store::createTable)
                    : DeltaCompiler.compile(
                        plan,
                        StoredView.prefix(id),
                        relation -> captured.get(relations.indexOf(relation)).id(),
                        mode.deferred(),
                        backend.metadata(),
                        store::createTable));
    boolean reshapes =
        replacement != null && replacement.changesColumns(columns, query, view.key());
    store.create(view, columns, program, old);
    views.store(id, program);
    if (plan != null) {
      views.noteRisks(id, RiskyExpressions.of(plan));
      new ViewNullability(backend).note(id, plan, relations, captured);
    }
    views.set(id, CreationPhase.STARTING);
    for (StoredSource source : captured) {
      if (!source.storage().withheld().isEmpty()) {
        backend.log().fitStorage(source, null, false);
      }
    }
    if (mode.deferred() && !mode.full()) {
      hold(view, captured);
    }
    backend.publish();
    views.resolve(id, store.resolved(id));
    if (mode.full()
        && store.resolvesByName()
        && new ColumnMentions(query, name, backend.metadata().naming()).isOpen()) {
      // Nothing tells of a column that a table gains, unless that is a source.
      views.spellOut(id);
    }
    noteReads(view, replacement);
    SqlWork.Action comparison =
        mode.full()
            ? () -> {}
            : new CreationCheck(backend, view, requireNonNull(analysis), program);
    backend.noteProgress("VIEW", name.toString(), "loading");
    store.activate(
        view,
        program,
        () -> {
          backend.noteProgress("VIEW", name.toString(), "checking");
          requireUnchanged(captured);
          comparison.run();
        },
        old);
    views.set(id, CreationPhase.ACTIVE);
    if (old == null) {
      backend.sql().run("COMMENT ON TABLE " + name.sql() + " IS '" + COMMENT + "'");
    }
    if (reshapes) {
      new ChangeTableStatements(backend).renew(name);
    }
    return program;
  }

  /** Where DDL commits, others' may have come between compiling the view and publishing it. */
  private void requireUnchanged(List<StoredSource> sources) throws SQLException {
    List<Name> changed = new ArrayList<>();
    for (StoredSource source : sources) {
      if (!backend
          .sources()
          .find(source.id())
          .map(now -> now.with(source.storage()))
          .equals(Optional.of(source))) {
        changed.add(source.name());
      }
    }
    for (SchemaLookup.Definition ordinary :
        analysis == null ? List.<SchemaLookup.Definition>of() : analysis.views()) {
      if (backend
          .metadata()
          .definition(ordinary.name())
          .filter(now -> now.query().equals(ordinary.query()))
          .isEmpty()) {
        changed.add(ordinary.name());
      }
    }
    if (!changed.isEmpty()) {
      throw SqlState.SERIALIZATION.error(
          "%s was altered while view %s was built; try again", changed.get(0), name);
    }
  }

  /** A deferred view follows its sources' logs as a bookmark would. Its holder has its id. */
  private void hold(StoredView view, List<StoredSource> sources) throws SQLException {
    HolderCatalog holders = backend.holders();
    holders.add(
        new StoredHolder(
            view.id(),
            StoredHolder.Kind.VIEW,
            name,
            backend.log().seal(),
            0,
            false,
            backend.rights().user()));
    for (StoredSource source : sources) {
      holders.subscribe(view.id(), Subscription.whole(source));
    }
  }

  /**
   * Notes the relations that the view reads without capturing them, so that DDL on those is
   * refused.
   */
  private void noteReads(StoredView view, @Nullable ViewReplacementRules replacement)
      throws SQLException {
    List<SchemaLookup.Definition> read =
        mode.full()
            ? backend.viewStore().reads(view.id()).stream()
                .map(relation -> new SchemaLookup.Definition(relation, List.of(), "-"))
                .toList()
            : requireNonNull(analysis).views();
    if (replacement != null) {
      replacement.turn(view.id(), read.stream().map(SchemaLookup.Definition::name).toList());
    }
    for (SchemaLookup.Definition relation : read) {
      backend.views().inline(view.id(), relation);
    }
  }
}
