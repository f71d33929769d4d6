package io.logwake.internal.db.h2.view;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.capture.CaptureSession;
import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.NetEffect;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.log.LogWriter;
import io.logwake.internal.db.h2.log.Sealer;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.PendingTable;
import io.logwake.internal.sql.delta.DeltaStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.h2.command.query.Query;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.db.MVTable;
import org.h2.result.Row;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.h2.value.ValueNull;

/**
 * Where a deferred view's steps take their rows from: the log, or for a load the tables themselves.
 */
public record DeferredViewInput(
    CaptureSession writer,
    Sealer sealer,
    OwnSessions sessions,
    BoundCatalog catalog,
    BoundView view,
    BiConsumer<String, Value[]> add) {

  /** Adds each source's rows as of the log's end, and returns that position. */
  long load() throws SQLException {
    List<Table> tables = new ArrayList<>();
    for (DeltaStep step : steps()) {
      tables.add(source(step).intact());
    }
    return sealer.seal(
        tables,
        (snapshot, log) -> {
          for (DeltaStep step : steps()) {
            RowAccess.all(snapshot, source(step).intact())
                .forEach(row -> add(step, 1, RowAccess.pick(row.getValueList(), step.columns())));
          }
          return log.end();
        });
  }

  /**
   * Adds the net change of each source after a position, and returns the one that it has reached.
   *
   * @param tablesAt in a chain of refreshes, the position up to which all read their tables; else
   *     -1. The records of the views upstream come after that.
   */
  long after(long position, long tablesAt) throws SQLException {
    long logEnd = sealer.seal();
    SessionLocal session = writer.session;
    SqlRunner sql = OwnSessions.sql(session);
    boolean chained = tablesAt >= position;
    long reached = chained ? tablesAt : logEnd;
    for (DeltaStep step : steps()) {
      BoundSource source = source(step);
      Optional<BoundView> upstream = catalog.viewOn(source.intact());
      String own = " WHERE holder_id = " + view.id() + " AND source_id = " + source.id();
      long start =
          upstream.isEmpty()
              ? position
              : Math.max(
                  position, sql.number("SELECT since FROM logwake.subscription" + own).orElse(0L));
      boolean follows =
          chained
              && upstream
                  .filter(v -> v.isOnlyRefreshed() || !catalog.deferredUnder(v).isEmpty())
                  .isPresent();
      long end = follows ? logEnd : reached;
      if (follows) {
        sql.run("UPDATE logwake.subscription SET since = ?" + own, end);
      }
      // The image before a record has id 2 × position, and the one after it the next.
      LongFunction<Value[]> image =
          id -> image(source, source.log().getRow(session, id / 2), id % 2 == 0, step);
      Supplier<Stream<NetEffect.Image>> images =
          () -> changes(source, start, end).flatMap(record -> images(source, record, step));
      try (NetEffect net = new NetEffect(session, writer.form, images, null)) {
        net.sendTo(image, (weight, values) -> add(step, weight, values));
      }
    }
    writer.tag(sharedOrigin(position, logEnd));
    return reached;
  }

  private Stream<Row> changes(BoundSource source, long position, long end) {
    return RowAccess.range(writer.session, source.log(), position + 1, end + 1)
        .filter(row -> row.getValue(LogWriter.SNAPSHOT).getLong() == 0);
  }

  private static Stream<NetEffect.Image> images(BoundSource source, Row record, DeltaStep step) {
    String op = record.getValue(LogWriter.OP).getString();
    return Stream.of(true, false)
        .filter(before -> !op.equals(before ? "INSERT" : "DELETE"))
        .map(
            before ->
                new NetEffect.Image(
                    2 * record.getKey() + (before ? 0 : 1),
                    before ? -1 : 1,
                    image(source, record, before, step)));
  }

  /** The writers' tag, if all the records that a refresh takes in have the same. */
  private Value sharedOrigin(long position, long end) throws SQLException {
    Set<Value> tags = new HashSet<>();
    for (DeltaStep step : steps()) {
      changes(source(step), position, end)
          .map(row -> row.getValue(LogWriter.ORIGIN))
          .distinct()
          .limit(2)
          .forEach(tags::add);
    }
    return tags.size() == 1 && !tags.contains(PendingTable.TRUNCATED)
        ? tags.iterator().next()
        : ValueNull.INSTANCE;
  }

  /** Adds the rows of the view's own query, as of one snapshot of all that it reads. */
  void whole(DeltaStep step) throws SQLException {
    Table target = view.stored(step.target());
    Consumer<Value[]> output =
        row ->
            add.accept(
                step.target(),
                ViewQueryRunner.fit(
                    writer.session, target, RowAccess.join(new Value[] {ValueBigint.get(1)}, row)));
    sessions.run(
        session -> {
          Query query = (Query) ViewQueryRunner.prepare(session, view.view(), step.query());
          EngineInternals.freeze(session, tables(query).filter(MVTable.class::isInstance));
          ViewQueryRunner.inZone(session, view.view(), () -> RowAccess.query(query, output));
        });
  }

  /** The tables and ordinary views that a query reads, at any depth. */
  public static Stream<Table> tables(Query query) {
    HashSet<org.h2.engine.DbObject> used = new HashSet<>();
    query.collectDependencies(used);
    return used.stream().filter(Table.class::isInstance).map(Table.class::cast);
  }

  private static Value[] image(BoundSource source, Row record, boolean before, DeltaStep step) {
    return RowAccess.pick(LogWriter.image(source, record, before), step.columns());
  }

  private void add(DeltaStep step, long weight, Value[] values) {
    add.accept(step.target(), RowAccess.join(new Value[] {ValueBigint.get(weight)}, values));
  }

  private List<DeltaStep> steps() {
    return view.steps().stream().filter(step -> step.kind() == DeltaStep.Kind.RECORDS).toList();
  }

  private BoundSource source(DeltaStep step) throws SQLException {
    return catalog.requireSource(Integer.parseInt(step.source()));
  }
}
