package io.logwake.internal.sql.plan;

import java.util.List;

/** What an {@link Expr.Call} does. Text is in pieces, with an argument between each two. */
public sealed interface Operator {
  /**
   * An aggregate.
   *
   * @param pieces the whole call if the function is OTHER; else empty, and there is at most one
   *     argument
   */
  record Aggregate(Input.Aggregate function, boolean distinct, List<String> pieces)
      implements Operator {
    public static Aggregate of(Input.Aggregate function) {
      return new Aggregate(function, false, List.of());
    }
  }

  /** A word or a call, spelled so in messages, that gives the {@link Expr.Moment}. */
  record Clock(String written) implements Operator {}

  /**
   * Its first argument, whose value is stored and follows the clock: a comparison with a row's
   * values, or a value of the clock alone. Unless the shape is ANY, the others are the row's one
   * value in the comparison, its <em>key</em>, and the time that this is set against.
   */
  record Timed(Shape shape) implements Operator {

    /** How the key enters. Given fit types, all but ANY hold for the keys on one side of a line. */
    public enum Shape {
      ANY,
      /** {@code key < time}. */
      SEPARATE,
      /** {@code time - key < constant}. */
      DIFFERENCE,
      /** The same with a count of the days or other fields between their local times. */
      FIELD_DIFFERENCE
    }
  }

  /** GROUPING(…): a bit for each argument, set if the row's grouping set leaves it out. */
  record GroupingBits() implements Operator {}

  /** A function that returns a set, whose call is the only argument. */
  record SetCall(QueryPosition position) implements Operator {}

  /** The number of a row among those that the select list's {@link SetCall}s return. */
  record SetPlace() implements Operator {}

  /** One column of a query that reads no table, whose text is the only argument. */
  record TableColumn(int column, int width, QueryPosition position) implements Operator {}

  /**
   * {@code function OVER (PARTITION BY … frame)}. The arguments are the function's, then those of
   * the order and frame, then the partition's expressions.
   */
  record Window(List<String> function, List<String> frame) implements Operator {}

  /**
   * EXISTS, or else a scalar subquery. The arguments are the values of its {@link Expr.Outer
   * parameters}. A plan may be large, so two are equal only if they have the very same one.
   */
  record Subquery(boolean exists, JoinBlock plan, int scope) implements Operator {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(Object other) {
      return other instanceof Subquery that && plan == that.plan && scope == that.scope;
    }

    @Override
    public int hashCode() {
      return scope;
    }
  }
}
