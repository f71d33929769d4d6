package io.logwake.internal.db.h2.engine;

import io.logwake.internal.catalog.Holders;
import io.logwake.internal.sql.delta.Step;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.jspecify.annotations.Nullable;

/** One run of a view's program, under the view's lock. */
final class Steps {
  private final Writer writer;
  private final SessionLocal session;
  private final Layout layout;
  private final Kept view;
  private final Set<String> filled = new HashSet<>();

  Steps(Writer writer, Layout layout, Kept view) {
    this.writer = writer;
    this.session = writer.session;
    this.layout = layout;
    this.view = view;
  }

  void run(boolean load) throws SQLException {
    try {
      if (load) {
        forgetState();
      }
      if (view.view().mode().deferred() && !view.view().mode().full()) {
        takeRecords(load);
      }
      for (Step step : view.steps()) {
        if (step.runs(load, filled)) {
          run(step);
        }
      }
    } finally {
      // Deleted rows would linger until the commit and slow each later run of a long transaction.
      // Truncation is safe because only the lock's holder has rows here, and only inserted ones.
      filled.forEach(delta -> view.stored(delta).truncate(session));
    }
  }

  /** Makes the view's table, which was another view's, equal to {@code built}. */
  void copy(Table built) throws SQLException {
    Step last = view.last();
    try {
      Rows.all(session, view.table()).forEach(row -> add(last.source(), -1, row.getValueList()));
      Rows.all(session, built).forEach(row -> add(last.source(), 1, row.getValueList()));
      apply(last);
    } finally {
      view.stored(last.source()).truncate(session);
    }
  }

  /** Runs all RECORDS steps at once, so that they end at one position. */
  private void takeRecords(boolean load) throws SQLException {
    Records records = new Records(writer, layout, view, this::add);
    Holders holders = new Holders(Instance.sql(session));
    long position = holders.find(view.id()).orElseThrow().position();
    long end = load ? records.load() : records.after(position);
    if (end != position) {
      holders.move(view.id(), end);
    }
  }

  private void run(Step step) throws SQLException {
    switch (step.kind()) {
      case INPUT -> {
        Captured source = layout.requireSource(Integer.parseInt(step.source()));
        source.intact();
        copyNet(
            () ->
                writer
                    .unapplied(source)
                    .map(
                        i ->
                            new Netting.Image(
                                i.id(), i.weight(), Rows.pick(i.values(), step.columns()))),
            id ->
                Rows.pick(
                    Rows.tail(source.pending().getRow(session, id), Pending.WIDTH), step.columns()),
            step.target());
      }
      case QUERY -> {
        Table target = view.stored(step.target());
        ViewSession.stream(
            writer.query(layout, view.view(), step),
            row -> add(step.target(), ViewSession.fit(session, target, row)));
      }
      case NET -> copyNet(() -> images(step.source()), id -> row(step.source(), id), step.target());
      case APPLY -> apply(step);
      case WHOLE -> new Records(writer, layout, view, this::add).whole(step);
      case CLAIM, RECORDS -> {}
    }
  }

  /** Empties the state tables, and starts the view's delta with the removal of all its rows. */
  private void forgetState() {
    for (Step step : view.steps()) {
      if (step.kind() == Step.Kind.APPLY && step.target().isEmpty()) {
        Rows.all(session, view.table()).forEach(row -> add(step.source(), -1, row.getValueList()));
      } else if (step.kind() == Step.Kind.APPLY) {
        Table state = view.stored(step.target());
        Rows.all(session, state).forEach(row -> Rows.delete(session, state, row));
      }
    }
  }

  private void copyNet(
      Supplier<Stream<Netting.Image>> images,
      java.util.function.LongFunction<Value[]> rows,
      String target) {
    try (Netting net = new Netting(session, writer.form, images, null)) {
      net.changes()
          .forEach(change -> add(target, change.weight(), net.values(change.image(), rows)));
    }
  }

  /** Removals come first, so that a unique index of the user's sees no passing duplicate. */
  private void apply(Step step) throws SQLException {
    boolean visible = step.target().isEmpty();
    Table table = visible ? view.table() : view.stored(step.target());
    Captured captured = visible ? capturedView() : null;
    Index index = index(table, step.columns());
    try (Netting net = new Netting(session, writer.form, () -> images(step.source()), null)) {
      Function<Netting.Change, Value[]> values =
          change ->
              ViewSession.fit(
                  session, table, net.values(change.image(), id -> row(step.source(), id)));
      List<Netting.Change> first = net.changes().limit(3).toList();
      RowWriter rows = new RowWriter(writer, view.view(), table, index, captured);
      if (first.size() == 2 && first.get(0).weight() * first.get(1).weight() == -1) {
        int removal = first.get(0).weight() < 0 ? 0 : 1;
        rows.replace(values.apply(first.get(removal)), values.apply(first.get(1 - removal)));
        return;
      }
      for (int weight : new int[] {Pending.REMOVED, Pending.ADDED}) {
        for (Iterator<Netting.Change> changes = net.changes().iterator(); changes.hasNext(); ) {
          Netting.Change change = changes.next();
          if (Long.signum(change.weight()) == weight) {
            rows.write(weight, change.copies(), values.apply(change));
          }
        }
      }
    }
  }

  private Index index(Table table, List<Integer> columns) {
    return Internals.indexes(table).stream()
        .filter(index -> !index.getIndexType().isScan() && !index.getIndexType().isSpatial())
        .filter(
            index ->
                Arrays.stream(index.getColumns()).map(Column::getColumnId).toList().equals(columns))
        .findFirst()
        .orElse(table.getScanIndex(session));
  }

  private @Nullable Captured capturedView() {
    return layout.sources().stream()
        .filter(source -> view.table().equals(source.table()))
        .findFirst()
        .orElse(null);
  }

  private Stream<Netting.Image> images(String delta) {
    return Rows.all(session, view.stored(delta))
        .map(row -> new Netting.Image(row.getKey(), row.getValue(0).getLong(), Rows.tail(row, 1)));
  }

  private Value[] row(String delta, long id) {
    return Rows.tail(view.stored(delta).getRow(session, id), 1);
  }

  private void add(String delta, long weight, Value[] values) {
    add(delta, Rows.join(new Value[] {ValueBigint.get(weight)}, values));
  }

  private void add(String delta, Value[] row) {
    filled.add(delta);
    Rows.insert(session, view.stored(delta), row);
  }
}
