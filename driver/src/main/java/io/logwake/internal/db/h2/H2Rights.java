package io.logwake.internal.db.h2;

import io.logwake.internal.db.Rights;
import io.logwake.internal.db.Sql;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import java.sql.SQLException;

/** Rights on H2, where only an administrator may use Logwake's statements and CHANGES. */
record H2Rights(Sql sql) implements Rights {
  @Override
  public String user() throws SQLException {
    return sql.text("SELECT CURRENT_USER").orElse("");
  }

  @Override
  public void requireAdmin(String action) throws SQLException {
    // Only an administrator sees other users there.
    if (!sql.holds("SELECT MAX(IS_ADMIN) FROM INFORMATION_SCHEMA.USERS")) {
      throw State.NO_RIGHT.error("Only an administrator may " + action + "; connect as one");
    }
  }

  @Override
  public void requireRead(Name relation) throws SQLException {
    requireAdmin("read the changes of " + relation);
  }

  @Override
  public void requireOwner(String owner, String what) throws SQLException {
    requireAdmin("change " + what);
  }
}
