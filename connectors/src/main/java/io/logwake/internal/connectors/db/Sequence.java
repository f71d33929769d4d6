package io.logwake.internal.connectors.db;

import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a sequence. Its values run from {@link #first} towards {@link #last}, upwards
 * or downwards, and "after" means in that direction.
 *
 * @param name its own, or for one that has none, its table's
 * @param column null unless it has no name, and is known by its identity column
 * @param cache how many values a session reserves for itself at a time
 * @param owned whether it was made for one column, and goes with that
 */
public record Sequence(
    TableName name,
    @Nullable String column,
    long start,
    long increment,
    long min,
    long max,
    boolean cycles,
    long cache,
    boolean owned) {
  /** From the first ten columns of a result, which begin with the schema and the name. */
  public static Sequence read(ResultSet row) throws SQLException {
    return new Sequence(
        TableName.read(row),
        row.getString(3),
        row.getLong(4),
        row.getLong(5),
        row.getLong(6),
        row.getLong(7),
        row.getBoolean(8),
        row.getLong(9),
        row.getBoolean(10));
  }

  public int direction() {
    return Long.signum(increment);
  }

  public long first() {
    return increment > 0 ? min : max;
  }

  public long last() {
    return increment > 0 ? max : min;
  }

  public boolean isAfter(long value, long other) {
    return increment > 0 ? value > other : value < other;
  }

  /** The value that follows one; empty if that would pass its limit. */
  public OptionalLong after(long value) {
    BigInteger next = BigInteger.valueOf(value).add(BigInteger.valueOf(increment));
    return next.bitLength() < Long.SIZE && !isAfter(next.longValue(), last())
        ? OptionalLong.of(next.longValue())
        : OptionalLong.empty();
  }

  /** How many whole increments lie between two values. */
  public BigInteger steps(long from, long to) {
    return BigInteger.valueOf(to)
        .subtract(BigInteger.valueOf(from))
        .divide(BigInteger.valueOf(increment));
  }

  /** The last value that it would give from {@code next} on, without passing {@code bound}. */
  public long lastUpTo(long next, long bound) {
    // The product may overflow, but the sum is within the range again.
    return next + steps(next, bound).longValue() * increment;
  }

  @Override
  public String toString() {
    return column == null ? "sequence " + name : "the identity of " + name + "." + column;
  }
}
