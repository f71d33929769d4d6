package io.logwake.internal.sql.delta;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.Operator;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Rows with values that depend on the clock, as of the moment of the last run. Each run first gives
 * the stored rows their values at its own moment, and then takes in the change at that moment too.
 *
 * <p>A comparison with a key holds on one side of a line. So among the rows that are stored as
 * true, or as false, those that have crossed are at one end of an index, and a probe of each end
 * finds them.
 */
final class ClockDelta {

  private static final String LABEL = "rows that are compared with the clock";

  private final Input.Timed timed;
  private final String rows;
  private final ProgramBuilder builder;
  private final int width;

  /** Each row's columns: its own, the values, and then the keys. */
  private final List<Expr> columns;

  /** For rows that change as the delta table {@code rows} says. */
  ClockDelta(Input.Timed timed, String rows, ProgramBuilder builder) {
    this.timed = timed;
    this.rows = rows;
    this.builder = builder;
    this.width = timed.rows().width();
    this.columns = new ArrayList<>(JoinBlock.columns(width));
    timed.values().forEach(value -> columns.add(value.arguments().get(0)));
  }

  Stage compile() throws SQLException {
    String clock = builder.clock();
    String from = " FROM " + DeltaSql.qualified(rows) + " r, " + DeltaSql.qualified(clock) + " k";
    List<Integer> keys = new ArrayList<>();
    for (Expr.Call value : timed.values()) {
      keys.add(key(value, from));
    }
    String changed = DeltaSql.select("r.w", DeltaSql.named(DeltaSql.sql(columns, of("r")))) + from;
    String both = builder.delta(changed);
    String state = builder.stateFor(both);
    for (int i = 0; i < keys.size(); i++) {
      builder.query(
          DeltaStep.When.UPKEEP,
          clock,
          both,
          crossed(i, keys.get(i), clock, state),
          keys.get(i) >= 0
              ? "look up the rows that have crossed the line"
              : List.of().equals(timed.key())
                  ? "see whether the clock has changed a value"
                  : DeltaStep.SCANS_FOR_CLOCK);
    }
    builder.query(
        DeltaStep.When.ALWAYS, rows, both, changed, "compare the changed rows with the clock");
    String delta = builder.net(DeltaStep.When.ALWAYS, both, "the " + LABEL);
    builder.keep(delta, state, timed.key(), LABEL);
    return Stage.of(LABEL, delta, state, builder.columns(delta));
  }

  /** The column by which a value's rows are in order, or -1 if its types promise no such order. */
  private int key(Expr.Call value, String from) throws SQLException {
    Operator.Timed.Shape shape = ((Operator.Timed) value.operator()).shape();
    if (shape == Operator.Timed.Shape.ANY) {
      return -1;
    }
    List<Expr> sides = value.arguments().subList(1, 3);
    List<ColumnType> types =
        builder.typesOf(
            "SELECT " + String.join(", ", DeltaSql.named(DeltaSql.sql(sides, of("r")))) + from);
    ColumnType own = types.get(0);
    boolean times = own.isTime() && types.get(1).isTime();
    boolean ordered =
        switch (shape) {
          case SEPARATE -> times || (own.isNumber() && types.get(1).isNumber());
          case FIELD_DIFFERENCE -> times && !own.hasTimeZone();
          default -> times;
        };
    if (!ordered) {
      return -1;
    }
    // A local time that summer time skips is compared as a later one than those just after it.
    Expr key =
        types.get(1).hasTimeZone() && !own.hasTimeZone() && !own.name().equalsIgnoreCase("date")
            ? Expr.format(
                "CAST(%s AS TIMESTAMP(" + Math.max(6, own.scale()) + ") WITH TIME ZONE)",
                sides.get(0))
            : sides.get(0);
    if (!columns.contains(key)) {
      columns.add(key);
    }
    return columns.indexOf(key);
  }

  /** The old and the new form of each stored row in which this is the first value to change. */
  private String crossed(int value, int key, String clock, String state) {
    List<String> conditions = new ArrayList<>();
    String moments = DeltaSql.qualified(clock);
    if (key >= 0) {
      List<Input.Sort> order = List.of(new Input.Sort(width + value, ""), new Input.Sort(key, ""));
      builder.indexInOrder(state, 0, order);
      moments = ranges(width + value, key, clock, state);
      conditions.add("s." + DeltaSql.column(width + value) + " = k.truth");
      conditions.add("s.%1$s >= k.low AND s.%1$s <= k.high".formatted(DeltaSql.column(key)));
    }
    for (int i = 0; i <= value; i++) {
      conditions.add((i < value ? "NOT " : "") + hasChanged(width + i, "s"));
    }
    List<String> row = new ArrayList<>(DeltaSql.columns("s.", columns.size()));
    for (int column = width; column < width + timed.values().size(); column++) {
      row.set(
          column,
          "CASE WHEN v.w < 0 THEN %s ELSE %s END"
              .formatted(row.get(column), columns.get(column).sql(of("s"))));
    }
    return DeltaSql.select("v.w", row)
        + " "
        + builder
            .dialect()
            .join(
                List.of(
                    new Dialect.Joined(moments, "k", true, List.of(), List.of()),
                    new Dialect.Joined(
                        DeltaSql.qualified(state), "s", false, List.of(), conditions),
                    new Dialect.Joined(
                        "(SELECT w FROM (VALUES (-1), (1)) v(w))",
                        "v",
                        true,
                        List.of(),
                        List.of())));
  }

  /**
   * The moment, and for the true rows and the false ones a range of keys with all that have
   * crossed.
   */
  private String ranges(int column, int key, String clock, String state) {
    String k = "m." + DeltaSql.column(key);
    String from =
        "FROM %s m WHERE m.%s = k.truth"
            .formatted(DeltaSql.qualified(state), DeltaSql.column(column));
    Function<String, Dialect.Order> order =
        direction ->
            builder.order(
                state,
                "m.",
                0,
                List.of(new Input.Sort(column, direction), new Input.Sort(key, direction)));
    String ifCrossed = "CASE WHEN " + hasChanged(column, "m") + " THEN " + k + " END";
    String stays = from + " AND NOT " + hasChanged(column, "m");
    Dialect dialect = builder.dialect();
    return ("(SELECT k.c0, k.truth, COALESCE(k.low, %s) AS low, COALESCE(k.high, %s) AS high FROM"
            + " (SELECT k.c0, k.truth, %s AS low, %s AS high FROM"
            + " (SELECT k.c0, b.truth FROM %s k, (VALUES (FALSE), (TRUE)) b(truth)) k OFFSET 0 ROWS) k"
            + " WHERE COALESCE(k.low, k.high) IS NOT NULL OFFSET 0 ROWS)")
        .formatted(
            dialect.nth(k, stays, order.apply(" DESC"), 0),
            dialect.nth(k, stays, order.apply(""), 0),
            dialect.nth(ifCrossed, from, order.apply(""), 0),
            dialect.nth(ifCrossed, from, order.apply(" DESC"), 0),
            DeltaSql.qualified(clock));
  }

  /** A condition that a stored row's value is not the one of this moment. */
  private String hasChanged(int column, String alias) {
    String stored = alias + "." + DeltaSql.column(column);
    String now = columns.get(column).enclosed().sql(of(alias));
    return columns.get(column).inputs().isEmpty()
        ? "(%s <> %s)"
            .formatted(builder.dialect().storedForm(stored), builder.dialect().storedForm(now))
        : "(%s IS DISTINCT FROM %s)".formatted(stored, now);
  }

  private static Function<Expr.Ref, String> of(String alias) {
    return ref -> alias + "." + DeltaSql.column(ref.column());
  }
}
