package io.logwake.internal.db.h2.engine;

import io.logwake.internal.catalog.Phase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.h2.api.ErrorCode;
import org.h2.command.query.Query;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueInteger;
import org.h2.value.ValueVarbinary;
import org.jspecify.annotations.Nullable;

/** Compares a view with its query, in one snapshot of what is committed and in bounded memory. */
final class Comparison {
  /** A sum of REALs depends on the order of its terms, so its last digits are not compared. */
  private static final java.math.MathContext FLOAT_DIGITS = new java.math.MathContext(12);

  /**
   * H2 can take hours over a query whose view loads in seconds, as where it misses a join's key.
   */
  private static final Duration PATIENCE_AT_CREATE = Duration.ofSeconds(5);

  private final SessionLocal session;
  private final Kept view;
  private final StoredForm form = new StoredForm();
  private Value @Nullable [] previous;
  private long balance;
  private long missing;
  private long extra;

  private Comparison(SessionLocal session, Kept view) {
    this.session = session;
    this.view = view;
  }

  /**
   * The numbers of rows that the view lacks, and that it has too many; none if a new view's query
   * is too slow.
   */
  static Optional<List<Long>> run(Instance instance, SessionLocal caller, int id)
      throws SQLException {
    Layout layout = instance.layout();
    Kept view = layout.requireView(id);
    try {
      return Optional.of(run(instance, caller, layout, view));
    } catch (DbException e) {
      if (e.getErrorCode() == ErrorCode.STATEMENT_WAS_CANCELED
          && view.view().phase() == Phase.STARTING) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static List<Long> run(Instance instance, SessionLocal caller, Layout layout, Kept view)
      throws SQLException {
    List<Table> tables = new ArrayList<>(List.of(view.table()));
    for (int input : view.inputs()) {
      tables.add(layout.requireSource(input).intact());
    }
    return instance.apart(
        session -> {
          Comparison comparison = new Comparison(session, view);
          Instance.freeze(session, tables.stream());
          // The query is the user's own text, so it is read with the user's keywords and path.
          session.setNonKeywords(caller.getNonKeywords());
          session.setSchemaSearchPath(caller.getSchemaSearchPath());
          if (view.view().phase() == Phase.STARTING) {
            Internals.cancelAfter(session, PATIENCE_AT_CREATE);
          }
          ViewSession.inZone(session, view.view(), comparison::compare);
          session.setQueryTimeout(0);
          session.setNonKeywords(null);
          session.setSchemaSearchPath(null);
          return List.of(comparison.missing, comparison.extra);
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
    try (Sorter rows = new Sorter(session, types)) {
      ViewSession.stream(
          (Query) ViewSession.prepare(session, view.view(), view.view().query()),
          row -> rows.add(entry(row, 1)));
      Rows.all(session, view.table()).forEach(row -> rows.add(entry(row.getValueList(), -1)));
      rows.sorted().forEach(this::count);
      settle();
    }
  }

  /** A group may show any of its spellings, so grouped rows are compared as SQL compares them. */
  private Value[] entry(Value[] row, int weight) {
    Value[] values = ViewSession.fit(session, view.table(), row);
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
    return Rows.join(values, new Value[] {ValueInteger.get(weight)});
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
