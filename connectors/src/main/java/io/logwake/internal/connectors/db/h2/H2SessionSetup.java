package io.logwake.internal.connectors.db.h2;

import io.logwake.internal.connectors.db.SessionSetup;
import io.logwake.internal.connectors.db.SqlClient;
import java.sql.SQLException;

/** Of H2's settings, only the time zone bears on values. */
final class H2SessionSetup implements SessionSetup {
  private static final int TRANSACTION_SNAPSHOT = 6;
  private static final String NO_ADMINISTRATOR = "90040";
  private static final String ZONE =
      "SELECT setting_value FROM information_schema.settings WHERE setting_name = 'TIME ZONE'";

  @Override
  public int snapshotIsolation() {
    return TRANSACTION_SNAPSHOT;
  }

  @Override
  public String connectionClass() {
    return "org.h2.jdbc.JdbcConnection";
  }

  @Override
  public SqlClient.Step streamResults(SqlClient db) throws SQLException {
    db.run("SET LAZY_QUERY_EXECUTION TRUE");
    return () -> db.run("SET LAZY_QUERY_EXECUTION FALSE");
  }

  @Override
  public SqlClient.Step prepareForWrites(SqlClient db) throws SQLException {
    String zone = db.texts(ZONE).get(0);
    db.run("SET TIME ZONE 'UTC'");
    return () -> db.run("SET TIME ZONE " + db.values().literal(zone));
  }

  /** Over TCP, a database without Logwake needs an administrator. */
  @Override
  public boolean refusesSync(SQLException failure) {
    return NO_ADMINISTRATOR.equals(failure.getSQLState());
  }
}
