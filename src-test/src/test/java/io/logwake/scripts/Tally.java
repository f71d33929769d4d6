package io.logwake.scripts;

import java.sql.Types;
import org.h2.api.AggregateFunction;

/** A user's aggregate for H2's scripts, which counts its rows. */
public final class Tally implements AggregateFunction {
  private int rows;

  @Override
  public int getType(int[] inputTypes) {
    return Types.INTEGER;
  }

  @Override
  public void add(Object value) {
    rows++;
  }

  @Override
  public Object getResult() {
    return rows;
  }
}
