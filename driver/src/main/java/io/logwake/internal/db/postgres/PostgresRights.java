package io.logwake.internal.db.postgres;

import io.logwake.internal.db.Rights;
import io.logwake.internal.db.Sql;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import java.sql.SQLException;
import java.util.List;

/** Asks for rights first, for the sake of a clear message. The database enforces them by itself. */
record PostgresRights(Sql sql, PostgresTransactions transactions) implements Rights {
  static final String MAY_INSTALL =
      "SELECT COALESCE((SELECT pg_catalog.has_schema_privilege(oid, 'CREATE') FROM pg_catalog.pg_namespace WHERE nspname = 'logwake'),"
          + " pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE'))";
  private static final String IS_ADMIN = "logwake.acts_as(current_user, logwake.owner())";

  @Override
  public String user() throws SQLException {
    return sql.text("SELECT current_user").orElseThrow();
  }

  @Override
  public void requireAdmin(String action) throws SQLException {
    if (!sql.holds(transactions.installed() ? "SELECT " + IS_ADMIN : MAY_INSTALL)) {
      throw State.NO_RIGHT.error(
          "Only an administrator may "
              + action
              + "; that is a member of the role that owns schema logwake, or may create it");
    }
  }

  @Override
  public void requireRead(Name relation) throws SQLException {
    if (!sql.holds(
        "SELECT pg_catalog.has_table_privilege(r, 'SELECT') AND NOT pg_catalog.row_security_active(r) FROM pg_catalog.to_regclass(?) r",
        relation.sql())) {
      throw State.NO_RIGHT.error(
          "User "
              + user()
              + " may not read the changes of "
              + relation
              + "; that needs SELECT on all of its rows");
    }
  }

  @Override
  public void requireOwner(String owner, String what) throws SQLException {
    if (!sql.holds("SELECT logwake.acts_as(current_user, ?) OR " + IS_ADMIN, owner)) {
      throw State.NO_RIGHT.error(
          "Only its owner, " + owner + ", or an administrator may change " + what);
    }
  }

  /** An owner can store any text as a test, since the catalog's rows are theirs to write. */
  @Override
  public void requireTrusted(String owner, List<String> tests, String what) throws SQLException {
    if (!tests.stream().allMatch(PlainCondition::matches)
        && !sql.holds(
            "SELECT logwake.acts_as(?, current_user) OR logwake.acts_as(?, logwake.owner())",
            owner,
            owner)) {
      throw State.NO_RIGHT.error(
          "The condition of "
              + what
              + " would run with this user's rights, and is more than comparisons and common functions; read it as its owner, "
              + owner
              + ", or read by position");
    }
  }
}
