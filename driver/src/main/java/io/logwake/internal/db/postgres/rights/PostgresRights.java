package io.logwake.internal.db.postgres.rights;

import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.AccessRights;
import io.logwake.internal.db.postgres.connection.TransactionControl;
import io.logwake.internal.db.postgres.dialect.PostgresSyntax;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks for rights first, for the sake of a clear message. The database enforces them by itself. */
public record PostgresRights(SqlRunner sql, TransactionControl control) implements AccessRights {
  public static final String MAY_INSTALL =
      "SELECT COALESCE((SELECT pg_catalog.has_schema_privilege(oid, 'CREATE') FROM pg_catalog.pg_namespace WHERE nspname = 'logwake'),"
          + " pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE'))";
  private static final String IS_ADMIN = "logwake.acts_as(current_user, logwake.owner())";
  private static final String ACTS_AS_OR_ADMIN =
      "SELECT logwake.acts_as(current_user, ?::text) OR " + IS_ADMIN;

  @Override
  public String user() throws SQLException {
    return sql.text("SELECT current_user").orElseThrow();
  }

  @Override
  public String ownerId(String user) throws SQLException {
    if (!sql.holds("SELECT true FROM pg_catalog.pg_roles WHERE rolname::text = ?", user)) {
      throw SqlState.INVALID_ARGUMENT.error(
          "There is no user " + user + "; check its spelling and letter case");
    }
    return "CAST(" + PostgresSyntax.SYNTAX.literal(Name.quote(user)) + " AS pg_catalog.regrole)";
  }

  /** A test is trusted as far as its owner is, so one that is more than plain may only go down. */
  @Override
  public void requireTransfer(StoredHolder bookmark, String owner, List<String> tests)
      throws SQLException {
    if (!sql.holds(ACTS_AS_OR_ADMIN, owner)) {
      throw SqlState.NO_RIGHT.error(
          "Only an administrator, or a member of %s, may give %s to that user",
          owner, bookmark.describe());
    }
    if (!tests.stream().allMatch(HarmlessFilterMatcher::matches)
        && !isTrusted(bookmark.owner(), owner)) {
      throw SqlState.NO_RIGHT.error(
          "The condition of %s would run with the rights of %s, and is more than comparisons and common functions; have that user create the bookmark again",
          bookmark.describe(), owner);
    }
  }

  private boolean isTrusted(@Nullable String author, String reader) throws SQLException {
    return sql.holds(
        "SELECT logwake.acts_as(?::text, ?) OR logwake.acts_as(?::text, logwake.owner())",
        author,
        reader,
        author);
  }

  @Override
  public Optional<String> withholdDefaults(Name relation) throws SQLException {
    Optional<String> warning =
        sql.text("SELECT logwake.withhold_defaults(?::regclass)", relation.sql());
    // A replaced view passes its new rows on to whatever reads it.
    sql.run("SELECT logwake.secure_views()");
    return warning;
  }

  @Override
  public boolean isAdmin() throws SQLException {
    return sql.holds(control.installed() ? "SELECT " + IS_ADMIN : MAY_INSTALL);
  }

  @Override
  public void requireAdmin(String action) throws SQLException {
    if (!isAdmin()) {
      throw SqlState.NO_RIGHT.error(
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
      throw SqlState.NO_RIGHT.error(
          "User %s may not read the changes of %s; that needs SELECT on all of its rows",
          user(), relation);
    }
  }

  @Override
  public boolean requireRead(Name relation, List<String> columns) throws SQLException {
    String table = "SELECT pg_catalog.has_table_privilege(?, 'SELECT')";
    if (sql.holds(
        table + " OR pg_catalog.row_security_active(?)", relation.sql(), relation.sql())) {
      requireRead(relation);
      return true;
    }
    Optional<String> hidden =
        sql.text(
            "SELECT name FROM pg_catalog.unnest(?::text[]) name WHERE NOT pg_catalog.has_column_privilege(?, name, 'SELECT')",
            columns.toArray(String[]::new),
            relation.sql());
    if (hidden.isPresent()) {
      throw SqlState.NO_RIGHT.error(
          "User %s may not read the changes of %s, for lack of SELECT on its column %s",
          user(), relation, hidden.get());
    }
    return false;
  }

  @Override
  public StoredSource masked(StoredSource source) {
    return source.through("logwake.masked_" + source.id());
  }

  @Override
  public void requireOwner(@Nullable String owner, String what) throws SQLException {
    if (!sql.holds(ACTS_AS_OR_ADMIN, owner)) {
      throw SqlState.NO_RIGHT.error(
          (owner == null ? "Its owner was dropped, so only" : "Only its owner, " + owner + ", or")
              + " an administrator may change "
              + what);
    }
  }

  /** An owner can store any text as a test, since the catalog's rows are theirs to write. */
  @Override
  public void requireTrusted(@Nullable String owner, List<String> tests, String what)
      throws SQLException {
    if (!tests.stream().allMatch(HarmlessFilterMatcher::matches) && !isTrusted(owner, user())) {
      throw SqlState.NO_RIGHT.error(
          "The condition of "
              + what
              + " would run with this user's rights, and is more than comparisons and common functions; read it as its owner, or read by position");
    }
  }
}
