package io.logwake.internal.connectors.db.postgres;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.connectors.db.SessionSetup;
import io.logwake.internal.connectors.db.SqlClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** Each of PostgreSQL's settings is made for one transaction, and so passes a pooler. */
final class PostgresSessionSetup implements SessionSetup {
  private static final Map<String, String> FIXED =
      Map.of(
          "extra_float_digits", "3",
          "IntervalStyle", "postgres",
          "DateStyle", "ISO, MDY",
          "TimeZone", "UTC",
          "bytea_output", "hex",
          "xmloption", "content",
          "array_nulls", "on",
          "quote_all_identifiers", "off");

  private static final String FIX =
      FIXED.entrySet().stream()
          .map(one -> "set_config('" + one.getKey() + "', '" + one.getValue() + "', true)")
          .collect(joining(", ", "SELECT ", ", set_config('lc_monetary', ?, true)"));

  /** Records spell money in the locale of whoever installed Logwake. */
  private static final String MONEY =
      "SELECT COALESCE((SELECT substr(s, length('lc_monetary=') + 1) FROM pg_catalog.pg_proc, unnest(proconfig) s"
          + " WHERE oid = to_regproc('logwake.row_json') AND starts_with(s, 'lc_monetary=')), current_setting('lc_monetary'))";

  private static final List<String> SCANNING =
      List.of("enable_hashjoin", "enable_mergejoin", "enable_seqscan", "jit");

  @Override
  public int snapshotIsolation() {
    return Connection.TRANSACTION_REPEATABLE_READ;
  }

  @Override
  public String connectionClass() {
    return "org.postgresql.jdbc.PgConnection";
  }

  @Override
  public boolean fetchesInAutoCommit() {
    return false;
  }

  /** To pgjdbc a statement has ended with its first rows. This module is built without pgjdbc. */
  @Override
  public void cancelFetch(Connection connection) throws SQLException {
    try {
      Class<?> pgjdbc = Class.forName(connectionClass());
      pgjdbc.getMethod("cancelQuery").invoke(connection.unwrap(pgjdbc));
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
    }
  }

  @Override
  public String moneyLocale(SqlClient db) throws SQLException {
    return db.texts(MONEY).get(0);
  }

  @Override
  public void fixFormats(SqlClient db, String moneyLocale) throws SQLException {
    db.run(FIX, moneyLocale);
  }

  @Override
  public <T> T withFixedFormats(SqlClient db, SqlClient.Work<T> read) throws SQLException {
    return db.transaction(
        () -> {
          db.run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
          fixFormats(db, moneyLocale(db));
          return read.run();
        });
  }

  @Override
  public void beginWrites(SqlClient db) throws SQLException {
    db.run("SET CONSTRAINTS ALL DEFERRED");
    db.run(
        "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'");
  }

  /** The planner has no statistics of the new rows, and would scan the large table. */
  @Override
  public void joinByIndex(SqlClient db, SqlClient.Step work) throws SQLException {
    for (String setting : SCANNING) {
      db.run("SET LOCAL " + setting + " = off");
    }
    work.run();
    for (String setting : SCANNING) {
      db.run("SET LOCAL " + setting + " = DEFAULT");
    }
  }

  /** The server warns if there was no {@code BEGIN}. */
  @Override
  public boolean endTransactionOfSql(SqlClient db, String end) throws SQLException {
    try (Statement statement = db.connection().createStatement()) {
      statement.execute(end);
      return statement.getWarnings() == null;
    }
  }
}
