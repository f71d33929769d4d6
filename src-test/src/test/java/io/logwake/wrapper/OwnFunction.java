package io.logwake.wrapper;

import java.sql.ResultSet;
import java.sql.Types;
import org.h2.tools.SimpleResultSet;

/** An application's table function, which happens to take the arguments of Logwake's. */
public final class OwnFunction {
  private OwnFunction() {}

  public static ResultSet changes(String first, String second) {
    SimpleResultSet rows = new SimpleResultSet();
    rows.addColumn("JOINED", Types.VARCHAR, 50, 0);
    rows.addRow(first + "/" + second);
    return rows;
  }
}
