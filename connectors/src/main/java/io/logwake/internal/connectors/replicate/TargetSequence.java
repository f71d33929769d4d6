package io.logwake.internal.connectors.replicate;

import io.logwake.internal.connectors.db.Sequence;
import io.logwake.internal.connectors.db.SqlClient;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of the target, and the furthest of its values that replicated rows, or the source's
 * counterpart, have used. It moves only forwards and by whole increments, so odd keys stay odd.
 */
final class TargetSequence {
  /**
   * So many values are drawn, which cannot undo another session's draw as setting a value can. No
   * session draws more between a look at the sequence and the next statement.
   */
  private static final BigInteger MOST_DRAWN = BigInteger.valueOf(10_000);

  /** A counterpart that starts so many values further on, as at 100,000, has its own range. */
  private static final BigInteger RANGE = BigInteger.valueOf(99_999);

  /** A number column that holds its values, by its place among the table's fields. */
  record Field(TargetTable table, int place) {}

  final Sequence sequence;
  final List<Field> fields = new ArrayList<>();

  /** The tables whose rows it may number. */
  final List<TargetTable> tables = new ArrayList<>();

  /** The source's sequence for the same column, or else of the same name. */
  @Nullable Sequence counterpart;

  private final Consumer<String> report;

  /** The last value that is its own to give. */
  private long end;

  /** Null until a value has been used, and again once the sequence has been moved past it. */
  private @Nullable Long used;

  /** It has been seen to be past this value. */
  private @Nullable Long passed;

  TargetSequence(Sequence sequence, Consumer<String> report) {
    this.sequence = sequence;
    this.report = report;
    end = sequence.last();
  }

  /** Runs in autocommit. Of several counterparts, the first counts. */
  void pairWith(Sequence other, SqlClient to) throws SQLException {
    if (counterpart != null
        || other.direction() != sequence.direction()
        || sequence.isAfter(other.start(), end)) {
      return;
    }
    if (sequence.steps(sequence.start(), other.start()).compareTo(RANGE) < 0
        || hasReached(other.start(), to)) {
      counterpart = other;
      return;
    }
    end = other.start() - sequence.direction();
    report.accept(
        "In the target, %s starts far before the source's, so it is kept to its own range; to have it follow the source's, restart it with %s and start again"
            .formatted(sequence, other.start()));
  }

  private boolean hasReached(long value, SqlClient to) throws SQLException {
    try {
      return next(to).stream().anyMatch(next -> !sequence.isAfter(value, next));
    } catch (SQLException e) {
      if (!to.sequences().isRefusal(e)) {
        throw e;
      }
      return false;
    }
  }

  /** Takes note of what the target's tables hold already. */
  void noteStoredRows(SqlClient to) throws SQLException {
    for (Field field : fields) {
      String query =
          "SELECT %1$s(%2$s) FROM %3$s WHERE %2$s BETWEEN %4$s AND %5$s"
              .formatted(
                  sequence.direction() > 0 ? "MAX" : "MIN",
                  field.table().fields().get(field.place()).sql(),
                  field.table().name().sql(),
                  Math.min(sequence.first(), end),
                  Math.max(sequence.first(), end));
      to.<@Nullable Object>list(query, row -> row.getBigDecimal(1)).forEach(this::note);
    }
  }

  /** Takes note of a column's value, which the target would round to a whole number. */
  void note(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer) {
      use(((Number) value).longValue());
    } else if (value != null) {
      try {
        use(
            new BigDecimal(value.toString().strip())
                .setScale(0, RoundingMode.HALF_UP)
                .longValueExact());
      } catch (NumberFormatException | ArithmeticException noSequenceGivesIt) {
        // NaN, for one, is in nobody's way.
      }
    }
  }

  /** Takes note of the counterpart's next value, which is empty if that has reached its limit. */
  void noteCounterpart(Sequence other, OptionalLong next) {
    if (next.isEmpty()) {
      use(other.last());
    } else if (next.getAsLong() != other.start() && next.getAsLong() != other.first()) {
      use(next.getAsLong() - other.direction());
    }
  }

  private void use(long value) {
    if (!sequence.isAfter(value, end)
        && (used == null || sequence.isAfter(value, used))
        && (passed == null || sequence.isAfter(value, passed))) {
      used = value;
    }
  }

  boolean mayBeBehind() {
    return used != null;
  }

  /** Moves it past all that was used, or if it must stay, says what may come of that. */
  void advance(SqlClient to, boolean stays) throws SQLException {
    if (used == null) {
      return;
    }
    long value = used;
    OptionalLong found = next(to);
    if (found.isPresent() && !sequence.isAfter(found.getAsLong(), value)) {
      long next = found.getAsLong();
      long last = sequence.lastUpTo(next, value);
      if (!stays) {
        move(to, next, last);
      } else if (last == value && !fields.isEmpty()) {
        report.accept(
            "In the target, %s is not advanced, since its rows are replicated both ways, and it may come to a key of the source's; give each side keys of its own, by INCREMENT BY or by MINVALUE and MAXVALUE"
                .formatted(sequence));
      }
    }
    passed = value;
    used = null;
  }

  private OptionalLong next(SqlClient to) throws SQLException {
    return to.sequences().next(to, List.of(sequence)).getOrDefault(sequence, OptionalLong.empty());
  }

  private void move(SqlClient to, long next, long last) throws SQLException {
    boolean exhausts = sequence.after(last).isEmpty();
    if (exhausts && sequence.cycles()) {
      return;
    }
    BigInteger steps = sequence.steps(next, last);
    if (sequence.column() == null && steps.compareTo(MOST_DRAWN) < 0) {
      to.sequences().draw(to, sequence, steps.intValue() + 1);
    } else {
      to.sequences().setLast(to, sequence, last);
    }
    if (exhausts) {
      report.accept(
          "In the target, %s has no value left after the source's; widen its range before the target takes over"
              .formatted(sequence));
    }
  }
}
