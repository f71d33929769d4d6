package io.logwake.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.h2.api.Trigger;

/** The audit trigger that one would write by hand, to measure capture against. */
public final class AuditTrigger implements Trigger {
  static final List<String> DEFINITION =
      List.of(
          "CREATE TABLE audit(n BIGINT GENERATED ALWAYS AS IDENTITY (CACHE 1000) PRIMARY KEY, id INT, account INT, amount DECIMAL(12, 2), note VARCHAR(40))",
          "CREATE TRIGGER audit AFTER INSERT ON entries FOR EACH ROW CALL '"
              + AuditTrigger.class.getName()
              + "'");

  private PreparedStatement insert;

  /** Its one writer lets it keep its statement. */
  @Override
  public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
    if (insert == null) {
      insert =
          connection.prepareStatement(
              "INSERT INTO audit(id, account, amount, note) VALUES (?, ?, ?, ?)");
    }
    for (int i = 0; i < after.length; i++) {
      insert.setObject(i + 1, after[i]);
    }
    insert.executeUpdate();
  }
}
