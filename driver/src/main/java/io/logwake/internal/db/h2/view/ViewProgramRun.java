package io.logwake.internal.db.h2.view;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.db.h2.capture.CaptureSession;
import io.logwake.internal.db.h2.capture.UnappliedImages;
import io.logwake.internal.db.h2.engine.NetEffect;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.engine.WeightedRowSink;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.DeltaTable;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.PendingTable;
import io.logwake.internal.db.h2.schema.StoredTally;
import io.logwake.internal.sql.delta.DeltaStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.h2.api.ErrorCode;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueBigint;

/** One run of a view's program, under the view's lock. */
final class ViewProgramRun {
  static final Set<Integer> NOT_THE_VIEWS_FAULT =
      Set.of(
          ErrorCode.DEADLOCK_1,
          ErrorCode.LOCK_TIMEOUT_1,
          ErrorCode.STATEMENT_WAS_CANCELED,
          ErrorCode.OUT_OF_MEMORY,
          ErrorCode.DATABASE_IS_CLOSED,
          ErrorCode.IO_EXCEPTION_1,
          ErrorCode.IO_EXCEPTION_2);

  private final CaptureSession writer;
  private final ObjectLookup objects;
  private final PreparedSteps prepared;
  private final Sealer sealer;
  private final OwnSessions sessions;
  private final BoundCatalog catalog;
  private final BoundView view;
  private final Map<Integer, UnappliedImages> inputs;
  private final SessionLocal session;
  private final Set<String> filled = new HashSet<>();

  /** {@code inputs} has the changed sources, by id. */
  ViewProgramRun(
      CaptureSession writer,
      ObjectLookup objects,
      PreparedSteps prepared,
      Sealer sealer,
      OwnSessions sessions,
      BoundCatalog catalog,
      BoundView view,
      Map<Integer, UnappliedImages> inputs) {
    this.writer = writer;
    this.objects = objects;
    this.prepared = prepared;
    this.sealer = sealer;
    this.sessions = sessions;
    this.catalog = catalog;
    this.view = view;
    this.inputs = inputs;
    this.session = writer.session;
  }

  static boolean isViewsFault(DbException e) {
    return !NOT_THE_VIEWS_FAULT.contains(e.getErrorCode());
  }

  /**
   * Takes in the change, or with {@code load} computes the view from nothing. See {@link
   * DeferredViewInput#after} for {@code tablesAt}.
   */
  void run(boolean load, long tablesAt) throws SQLException {
    try {
      if (load) {
        forgetState();
      }
      if (view.view().mode().deferred() && !view.view().mode().full()) {
        takeRecords(load, tablesAt);
      }
      for (DeltaStep step : view.steps()) {
        if (step.runs(load, filled)) {
          run(step);
        }
      }
    } finally {
      clear();
    }
  }

  /**
   * The same for a view of running totals, which it keeps in place. It trusts the state even with
   * {@code load}. If it returns false, it has written nothing.
   */
  boolean tally(StoredTally tally, boolean load) throws SQLException {
    TallyUpdater updater =
        new TallyUpdater(writer, view, tally, prepared.formulas(catalog, view.view(), tally));
    Table rows = view.stored(tally.rows());
    try {
      for (DeltaStep step : view.steps()) {
        if (step.source().equals(tally.rows())) {
          break;
        } else if (!step.runs(load, filled)) {
          continue;
        }
        if (step.target().equals(tally.rows())) {
          produce(step, rows, updater::add, true);
        } else {
          fill(step, true);
        }
      }
      if (load) {
        updater.subtractState();
      }
    } catch (TallyUpdater.TooManyGroups e) {
      return false;
    } catch (DbException e) {
      // The query may have met a row that exact netting cancels.
      if (isViewsFault(e) && !load) {
        return false;
      }
      throw e;
    } finally {
      clear();
    }
    updater.apply(rowWriter(view.last()));
    return true;
  }

  /** Makes the view's table, which was another view's, equal to {@code built}. */
  void copy(Table built) throws SQLException {
    DeltaStep last = view.last();
    try {
      DeltaTable delta = delta(last.source());
      RowAccess.all(session, view.table()).forEach(row -> delta.add(-1, row.getValueList()));
      RowAccess.all(session, built).forEach(row -> delta.add(1, row.getValueList()));
      apply(last);
    } finally {
      clear();
    }
  }

  private void clear() {
    for (String delta : filled) {
      view.delta(delta).clear();
    }
    filled.clear();
  }

  /** Runs all RECORDS steps at once, so that they end at one position. */
  private void takeRecords(boolean load, long tablesAt) throws SQLException {
    DeferredViewInput records = deferredInput();
    HolderCatalog holders = new HolderCatalog(OwnSessions.sql(session));
    long position = holders.find(view.id()).orElseThrow().position();
    long end = load ? records.load() : records.after(position, tablesAt);
    filled.forEach(delta -> view.delta(delta).publish());
    if (end != position) {
      holders.move(view.id(), end);
    }
  }

  private void run(DeltaStep step) throws SQLException {
    switch (step.kind()) {
      case INPUT, QUERY, NET -> fill(step, false);
      case APPLY -> apply(step);
      case WHOLE -> deferredInput().whole(step);
      case CLOCK -> {
        delta(step.target()).add(1, new Value[] {ViewClock.advance(session, objects, view.id())});
        view.delta(step.target()).publish();
      }
      case CLAIM, RECORDS -> {}
    }
  }

  private void fill(DeltaStep step, boolean roughly) throws SQLException {
    DeltaTable target = view.delta(step.target());
    try {
      produce(step, target.table, target::add, roughly);
    } finally {
      if (target.isFilled()) {
        filled.add(step.target());
        target.publish();
      }
    }
  }

  /** Hands on the rows of an INPUT, QUERY or NET step, each led by its weight. */
  private void produce(DeltaStep step, Table target, Consumer<Value[]> output, boolean roughly)
      throws SQLException {
    if (step.kind() == DeltaStep.Kind.QUERY) {
      RowAccess.query(
          prepared.query(catalog, view.view(), step),
          row -> output.accept(ViewQueryRunner.fit(session, target, row)));
      return;
    }
    WeightedRowSink weighted =
        (weight, values) ->
            output.accept(RowAccess.join(new Value[] {ValueBigint.get(weight)}, values));
    if (step.kind() == DeltaStep.Kind.NET) {
      DeltaTable source = view.delta(step.source());
      try (NetEffect net = source.net(session, writer.form)) {
        net.sendTo(id -> source.values(session, id), weighted);
      }
      return;
    }
    int source = Integer.parseInt(step.source());
    catalog.requireSource(source).intact();
    UnappliedImages input = inputs.get(source);
    if (input != null && roughly) {
      input.netRoughly(writer.form, step.columns(), weighted);
    } else if (input != null) {
      input.net(writer.form, step.columns(), weighted);
    }
  }

  /** Empties the state tables, and starts the view's delta with the removal of all its rows. */
  private void forgetState() {
    for (DeltaStep step : view.steps()) {
      if (step.kind() == DeltaStep.Kind.APPLY && step.target().isEmpty()) {
        DeltaTable delta = delta(step.source());
        RowAccess.all(session, view.table()).forEach(row -> delta.add(-1, row.getValueList()));
      } else if (step.kind() == DeltaStep.Kind.APPLY) {
        Table state = view.stored(step.target());
        RowAccess.all(session, state).forEach(row -> RowAccess.delete(session, state, row));
      }
    }
  }

  /** Removals come first, so that a unique index of the user's sees no passing duplicate. */
  private void apply(DeltaStep step) throws SQLException {
    DeltaTable delta = view.delta(step.source());
    ViewRowWriter rows = rowWriter(step);
    try (NetEffect net = delta.net(session, writer.form)) {
      Function<NetEffect.Change, Value[]> values =
          change ->
              ViewQueryRunner.fit(session, rows.table(), delta.values(session, change.image()));
      List<NetEffect.Change> first = new ArrayList<>();
      for (Iterator<NetEffect.Change> all = net.changes().iterator();
          all.hasNext() && first.size() < 3; ) {
        first.add(all.next());
      }
      if (first.size() == 2 && first.get(0).weight() * first.get(1).weight() == -1) {
        int removal = first.get(0).weight() < 0 ? 0 : 1;
        Value[] before = values.apply(first.get(removal));
        Value[] after = values.apply(first.get(1 - removal));
        if (rows.keepsIndexes(before, after)) {
          rows.replace(rows.find(before), after);
          return;
        }
      }
      for (int weight : new int[] {PendingTable.REMOVED, PendingTable.ADDED}) {
        for (NetEffect.Change change : net.changes()) {
          if (Long.signum(change.weight()) == weight) {
            rows.write(weight, change.copies(), values.apply(change));
          }
        }
      }
    }
  }

  private ViewRowWriter rowWriter(DeltaStep apply) {
    boolean visible = apply.target().isEmpty();
    return new ViewRowWriter(
        writer,
        view.view(),
        visible ? view.table() : view.stored(apply.target()),
        view.lookup(apply),
        visible ? catalog.sourceOn(view.table()) : null);
  }

  /** A delta table that is about to get rows. */
  private DeltaTable delta(String name) {
    filled.add(name);
    return view.delta(name);
  }

  private DeferredViewInput deferredInput() {
    return new DeferredViewInput(
        writer, sealer, sessions, catalog, view, (name, row) -> delta(name).add(row));
  }
}
