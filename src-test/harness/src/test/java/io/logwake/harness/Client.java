package io.logwake.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A connection with short ways to run SQL and to look at the result. */
public record Client(Connection connection) implements AutoCloseable {
  /** Runs each statement, and returns the last one's update count. */
  public int run(String... statements) throws SQLException {
    int count = -1;
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
        count = statement.getUpdateCount();
      }
    }
    return count;
  }

  /** Runs a prepared statement, and returns its update count. */
  public int update(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      return statement.executeUpdate();
    }
  }

  public List<List<String>> table(String query, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(query, parameters);
        ResultSet rows = statement.executeQuery()) {
      return Cells.rows(rows);
    }
  }

  /** Each row as its values, joined by commas. */
  public List<String> rows(String query, Object... parameters) throws SQLException {
    return table(query, parameters).stream().map(Cells::join).toList();
  }

  public long number(String query, Object... parameters) throws SQLException {
    return Long.parseLong(table(query, parameters).get(0).get(0));
  }

  /** Asks until background work has made the query return these rows. */
  public void await(String query, String... expected) throws SQLException {
    Polling.awaitPassing(() -> assertThat(rows(query)).as(query).containsExactly(expected));
  }

  /** The error with which the statement must fail. */
  public SQLException failure(String sql) {
    SQLException failure = catchThrowableOfType(SQLException.class, () -> run(sql));
    assertThat((Throwable) failure).as("failure of %s", sql).isNotNull();
    return failure;
  }

  public PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  public boolean onPostgres() throws SQLException {
    return connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
  }

  /** A table with the numbers from first to last, in column {@code x}. */
  public String range(int first, int last) throws SQLException {
    return (onPostgres() ? "GENERATE_SERIES(%s, %s) x" : "SYSTEM_RANGE(%s, %s)")
        .formatted(first, last);
  }

  /** Sets the session's isolation level. PostgreSQL's name for SNAPSHOT is REPEATABLE READ. */
  public Client at(String level) throws SQLException {
    String name = level.equals("SNAPSHOT") && onPostgres() ? "REPEATABLE READ" : level;
    run("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL " + name);
    return this;
  }

  /** Turns autocommit off. */
  public Client manual() throws SQLException {
    connection.setAutoCommit(false);
    return this;
  }

  public void commit() throws SQLException {
    connection.commit();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
