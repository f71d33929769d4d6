package io.logwake.internal.db.h2.view;

import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.ExactValueComparer;
import io.logwake.internal.db.h2.engine.LongJobs;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundView;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.h2.api.ErrorCode;
import org.h2.command.query.Query;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.result.ResultInterface;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueInteger;
import org.h2.value.ValueNull;
import org.h2.value.ValueVarbinary;
import org.jspecify.annotations.Nullable;

/** Compares a view with its query, in one snapshot of what is committed and in bounded memory. */
public final class ViewComparison {
  /** A sum of REALs depends on the order of its terms, so its last digits are not compared. */
  private static final java.math.MathContext FLOAT_DIGITS = new java.math.MathContext(12);

  /**
   * What the comparison of a new view allows for.
   *
   * @param ignored the numbers of the columns to leave out
   * @param probes queries for ties in the view's tables; a row in one voids the comparison
   * @param time how long the query may run, if not for ever. After that, only the rows that it has
   *     given are looked for in the view.
   */
  public record Leeway(List<Integer> ignored, List<String> probes, @Nullable Duration time) {
    public static final Leeway NONE = new Leeway(List.of(), List.of(), null);
  }

  private final SessionLocal session;
  private final BoundView view;
  private final Leeway leeway;
  private final ExactValueComparer form = new ExactValueComparer();
  private Value @Nullable [] previous;
  private long balance;
  private long missing;
  private long extra;
  private boolean voided;

  private ViewComparison(SessionLocal session, BoundView view, Leeway leeway) {
    this.session = session;
    this.view = view;
    this.leeway = leeway;
  }

  /** The numbers of rows that the view lacks, and that it has too many; none if that is void. */
  public static Optional<List<Long>> run(
      ObjectLookup objects,
      BoundCatalog catalog,
      OwnSessions sessions,
      SessionLocal caller,
      int id,
      Leeway leeway)
      throws SQLException {

    BoundView view = catalog.requireView(id);
    List<Table> tables =
        new ArrayList<>(List.of(view.table(), objects.get(ObjectLookup.VIEW_LOCK)));
    if (!leeway.probes().isEmpty()) {
      tables.addAll(view.storage().values());
    }
    for (int input : view.inputs()) {
      tables.add(catalog.requireSource(input).intact());
    }
    return sessions.call(
        session -> {
          ViewComparison comparison = new ViewComparison(session, view, leeway);
          EngineInternals.freeze(session, tables.stream());
          // The query is the user's own text, so it is read with the user's keywords and path.
          session.setNonKeywords(caller.getNonKeywords());
          session.setSchemaSearchPath(caller.getSchemaSearchPath());

          // A deferred view's lag counts, except while it is new.
          Optional<Instant> moment =
              ViewClock.moment(session, objects, id)
                  .filter(kept -> !view.isOnlyRefreshed() || leeway.time() != null);
          ViewQueryRunner.inZone(
              session,
              view.view(),
              () -> {
                EngineInternals.setClock(session, moment.orElseGet(Instant::now));
                comparison.compare();
              });
          EngineInternals.setClock(session, null);

          session.setNonKeywords(null);
          session.setSchemaSearchPath(null);
          return Optional.of(List.of(comparison.missing, comparison.extra))
              .filter(counts -> !comparison.voided);
        });
  }

  private void compare() {
    List<TypeInfo> types = new ArrayList<>();
    if (view.view().grouped()) {
      Arrays.stream(view.table().getColumns()).map(Column::getType).forEach(types::add);
    } else {
      types.add(TypeInfo.TYPE_VARBINARY);
    }
    types.add(TypeInfo.TYPE_INTEGER);
    try (RowSorter rows = new RowSorter(session, types)) {
      boolean complete = addQuery(rows);
      RowAccess.all(session, view.table()).forEach(row -> rows.add(entry(row.getValueList(), -1)));
      rows.sorted().forEach(this::count);
      settle();
      extra = complete ? extra : 0;
    }
    voided = missing + extra > 0 && leeway.probes().stream().anyMatch(this::hasRow);
  }

  /** Adds the query's rows, and returns whether it gave them all in time. */
  private boolean addQuery(RowSorter rows) {
    Duration time = leeway.time();
    boolean isJob = LongJobs.isRunning();
    try {
      if (time != null) {
        EngineInternals.cancelAfter(session, time);
      }
      RowAccess.query(prepare(view.view().query()), row -> rows.add(entry(row, 1)));
      return true;
    } catch (DbException e) {
      // The caller's cancel has the same code, and ends the job.
      if (time == null
          || e.getErrorCode() != ErrorCode.STATEMENT_WAS_CANCELED
          || (isJob && !LongJobs.isRunning())) {
        throw e;
      }
      return false;
    } finally {
      session.setQueryTimeout(0);
    }
  }

  private boolean hasRow(String probe) {
    try (ResultInterface rows = prepare(probe).query(0)) {
      return rows.hasNext();
    }
  }

  private Query prepare(String query) {
    return (Query) ViewQueryRunner.prepare(session, view.view(), query);
  }

  /** A group may show any of its spellings, so grouped rows are compared as SQL compares them. */
  private Value[] entry(Value[] row, int weight) {
    Value[] values = ViewQueryRunner.fit(session, view.table(), row);
    leeway.ignored().forEach(column -> values[column] = ValueNull.INSTANCE);
    if (!view.view().grouped()) {
      return new Value[] {ValueVarbinary.get(form.of(values)), ValueInteger.get(weight)};
    }
    for (int i = 0; i < values.length; i++) {
      if (values[i].getValueType() == Value.DOUBLE && Double.isFinite(values[i].getDouble())) {
        values[i] =
            org.h2.value.ValueDouble.get(
                values[i].getBigDecimal().round(FLOAT_DIGITS).doubleValue());
      }
    }
    return RowAccess.join(values, new Value[] {ValueInteger.get(weight)});
  }

  private void count(Value[] entry) {
    Value[] last = previous;
    int width = entry.length - 1;
    if (last != null
        && !IntStream.range(0, width).allMatch(i -> session.areEqual(last[i], entry[i]))) {
      settle();
    }
    previous = entry;
    balance += entry[width].getInt();
  }

  private void settle() {
    missing += Math.max(balance, 0);
    extra += Math.max(-balance, 0);
    balance = 0;
  }
}
