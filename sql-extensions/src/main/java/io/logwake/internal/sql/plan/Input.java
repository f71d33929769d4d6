package io.logwake.internal.sql.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operator whose rows a {@link JoinBlock} reads. Several blocks may read the same one, so a plan
 * is a graph, and all inputs but scans are told apart by identity.
 */
public sealed interface Input {
  /** The columns that identify a row; null if none do. */
  default @Nullable List<Integer> key() {
    return null;
  }

  /** The blocks that this operator reads. */
  default List<JoinBlock> feeds() {
    return List.of();
  }

  /** This operator over other {@link #feeds}, which have the same rows. */
  default Input withFeeds(List<JoinBlock> feeds) {
    if (this instanceof Expansion e) {
      return new Expansion(feeds.get(0), e.query(), e.width(), e.position());
    } else if (this instanceof Union u) {
      return new Union(feeds, u.converts(), u.key(), u.label());
    } else if (this instanceof Grouping g) {
      return new Grouping(feeds.get(0), g.groups(), g.key(), g.calls(), g.present());
    } else if (this instanceof Windows w) {
      return new Windows(feeds.get(0), w.partitions(), w.functions(), w.keep(), w.first(), w.key());
    } else if (this instanceof Top t) {
      return new Top(feeds.get(0), t.order(), t.limit(), t.key());
    } else if (this instanceof Recursion r) {
      return new Recursion(feeds.get(0), feeds.get(1), r.previous(), r.all());
    } else if (this instanceof Timed t) {
      return new Timed(feeds.get(0), t.values(), t.key());
    }
    return this;
  }

  /** An operator that reads one block. */
  sealed interface Unary extends Input {
    JoinBlock rows();

    @Override
    default List<JoinBlock> feeds() {
      return List.of(rows());
    }
  }

  /** A source. */
  record Scan(Relation relation) implements Input {
    @Override
    public @Nullable List<Integer> key() {
      return relation.key();
    }
  }

  /** The rows of {@code VALUES} or of another query that reads no table. They never change. */
  record Constant(String values, int width, @Override @Nullable List<Integer> key)
      implements Input {
    /** What a SELECT without FROM reads. */
    public static final Constant ONE_ROW = new Constant("VALUES (0)", 1, List.of());
  }

  /**
   * Each of some rows, joined with those that a function returns for it. Its columns are the
   * outputs of the rows, then the {@code width} columns of the query.
   *
   * @param query one that reads no table, where input 0 is the outputs of the rows
   */
  record Expansion(JoinBlock rows, Expr query, int width, QueryPosition position)
      implements Unary {}

  /**
   * The rows of all branches. With one branch, it makes that block's outputs columns that can be
   * stored, indexed and shared.
   *
   * @param converts whether this is the user's own set operation, whose two branches the database
   *     brings to common types
   * @param label what its rows are, for EXPLAIN
   */
  record Union(
      List<JoinBlock> branches,
      boolean converts,
      @Override @Nullable List<Integer> key,
      String label)
      implements Input {
    @Override
    public List<JoinBlock> feeds() {
      return branches;
    }
  }

  /**
   * GROUP BY or DISTINCT. Its columns are the grouping columns, then the calls.
   *
   * @param rows the rows to group; its first {@code groups} outputs are the grouping columns
   * @param key the grouping columns that the others depend on
   * @param present an output that is NULL in the rows which COUNT(*) must not count, or -1. Such
   *     rows keep an empty group alive, or carry the values of a DISTINCT aggregate.
   */
  record Grouping(
      JoinBlock rows, int groups, @Override List<Integer> key, List<Call> calls, int present)
      implements Unary {}

  /**
   * Window functions with one PARTITION BY. Its columns are the outputs of the rows, of which the
   * first {@code partitions} are the partition, then the functions.
   *
   * @param keep a condition on those columns that its rows meet, or null
   * @param first if only so many first rows of each partition can count, and they depend on no
   *     other
   */
  record Windows(
      JoinBlock rows,
      int partitions,
      List<Window> functions,
      @Nullable Expr keep,
      @Nullable Limit first,
      @Override @Nullable List<Integer> key)
      implements Unary {
    public Windows(JoinBlock rows, int partitions, List<Window> functions, @Nullable Expr keep) {
      this(rows, partitions, functions, keep, null, KeyFinder.of(rows));
    }

    /** The same, where no more than these rows of each partition count. */
    public Windows limitedTo(@Nullable Limit limit) {
      return new Windows(rows, partitions, functions, keep, limit, key);
    }
  }

  /** ORDER BY with a limit. Its columns are the outputs of the rows. */
  record Top(JoinBlock rows, List<Sort> order, Limit limit, @Override @Nullable List<Integer> key)
      implements Unary {
    public Top(JoinBlock rows, List<Sort> order, Limit limit) {
      this(rows, order, limit, KeyFinder.of(rows));
    }
  }

  /**
   * A recursive CTE: the base, and what the step gives for each of the CTE's own rows.
   *
   * @param previous the one of the step's inputs that stands for those rows
   * @param all whether duplicates are kept
   */
  record Recursion(JoinBlock base, JoinBlock step, Previous previous, boolean all)
      implements Input {
    @Override
    public @Nullable List<Integer> key() {
      return all ? null : JoinBlock.upTo(base.width());
    }

    @Override
    public List<JoinBlock> feeds() {
      return List.of(base, step);
    }
  }

  /**
   * Rows with values that depend on the clock. Its columns are the outputs of the rows, then the
   * values, which are calls of {@link Operator.Timed} over those outputs as input 0.
   */
  record Timed(JoinBlock rows, List<Expr.Call> values, @Override @Nullable List<Integer> key)
      implements Unary {}

  /** A recursive CTE, by a name that no other has, as its own step reads it. */
  record Previous(String name, QueryPosition position) implements Input {}

  /** An output to sort by; {@code direction} is empty, or such as " DESC NULLS LAST". */
  record Sort(int column, String direction) {}

  /** {@code function OVER (PARTITION BY … frame)}, where input 0 is the outputs of the rows. */
  record Window(Expr function, Expr frame) {}

  /**
   * An aggregate of one output of the grouped rows, or of whole rows if {@code argument} is -1.
   *
   * @param text for OTHER, the call, where input 0 is the outputs of the rows
   */
  record Call(Aggregate function, int argument, @Nullable Expr text) {
    public Call(Aggregate function, int argument) {
      this(function, argument, null);
    }
  }

  /** The aggregates, by how they are kept. */
  enum Aggregate {
    COUNT,
    SUM,
    AVG,
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP,
    MIN,
    MAX,
    /** MIN where the database takes the value from an index, and so does not convert it. */
    INDEXED_MIN,
    INDEXED_MAX,
    /** A column selected without being grouped, which must have one value in each group. */
    ONLY,
    /** Whether the group has a row. */
    EXISTS,
    /** The value in one of the group's rows. */
    FIRST,
    /** A value that is known to have the same stored form in all of the group's rows. */
    SAME,
    /** Any other aggregate that the database knows. */
    OTHER;

    /** Whether it is a variance or a standard deviation. */
    public boolean isSpread() {
      return compareTo(VAR_POP) >= 0 && compareTo(STDDEV_SAMP) <= 0;
    }
  }
}
