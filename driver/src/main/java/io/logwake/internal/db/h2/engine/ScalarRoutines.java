package io.logwake.internal.db.h2.engine;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.Arrays;
import org.h2.api.IntervalQualifier;
import org.h2.util.IntervalUtils;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueDecfloat;
import org.h2.value.ValueInterval;
import org.h2.value.ValueNumeric;

/** The pure functions that Logwake's generated SQL calls. */
public class ScalarRoutines {
  protected ScalarRoutines() {}

  /** The arguments are the columns' names, then their values. */
  public static String rowJson(Value... arguments) {
    int width = arguments.length / 2;
    return Json.object(
        Arrays.stream(arguments, 0, width).map(Value::getString).toList(),
        Arrays.copyOfRange(arguments, width, arguments.length));
  }

  public static boolean require(boolean condition, String state, String message)
      throws SQLException {
    if (!condition) {
      throw new SQLException(message, state);
    }
    return true;
  }

  public static byte[] storedForm(Value value) {
    return new StoredForm().of(value);
  }

  /**
   * Every digit of a binary floating-point number; a cast would give the shortest that identify it.
   */
  public static BigDecimal exactValue(double value) {
    return new BigDecimal(value);
  }

  /** AVG of a NUMERIC, DECFLOAT or INTERVAL, rounded as H2's aggregate rounds it. */
  public static Value mean(Value sum, Value count, String type, int precision, int scale) {
    if (sum.getValueType() == Value.NULL) {
      return sum;
    }
    if (sum instanceof ValueInterval interval) {
      IntervalQualifier qualifier =
          IntervalQualifier.valueOf(type.replace("INTERVAL ", "").replace(' ', '_'));
      return IntervalUtils.intervalFromAbsolute(
          qualifier,
          IntervalUtils.intervalToAbsolute(interval).divide(count.getBigDecimal().toBigInteger()));
    }
    if (type.equals("DECFLOAT")) {
      TypeInfo result = TypeInfo.getTypeInfo(Value.DECFLOAT, precision, 0, null);
      return ValueDecfloat.get(sum.getBigDecimal())
          .divide(ValueDecfloat.get(count.getBigDecimal()), result)
          .castTo(result, null);
    }
    return ValueNumeric.get(
        sum.getBigDecimal().divide(count.getBigDecimal(), scale, RoundingMode.HALF_DOWN));
  }
}
