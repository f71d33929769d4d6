package io.logwake.internal.connectors.db;

import io.logwake.api.Column;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a consumer's own SQL on one connection, and knows the kind of its database. */
public final class SqlClient {
  /** A function that may run SQL, or read the current row of a result. */
  public interface Call<A, T> {
    T on(A argument) throws SQLException;
  }

  /** Statements that stand or fall together. */
  public interface Work<T> {
    T run() throws SQLException;
  }

  /** Work without a result. As the resource of a {@code try}, it runs however that ends. */
  public interface Step extends AutoCloseable {
    void run() throws SQLException;

    @Override
    default void close() throws SQLException {
      run();
    }
  }

  private final Connection connection;
  private final DatabaseAdapter adapter;
  private final NameFolding names;

  public SqlClient(Connection connection) throws SQLException {
    this.connection = connection;
    DatabaseMetaData database = connection.getMetaData();
    adapter = DatabaseAdapter.of(database.getDatabaseProductName());
    names =
        new NameFolding(
            database.storesUpperCaseIdentifiers(), database.storesLowerCaseIdentifiers());
  }

  /** For a connection that may have come from a pool in another mode. */
  public static SqlClient inAutoCommit(Connection connection) throws SQLException {
    connection.setAutoCommit(true);
    return new SqlClient(connection);
  }

  public Connection connection() {
    return connection;
  }

  /**
   * The same session through the database's own driver, which reads a view's table as it is stored.
   */
  public SqlClient beneathLogwake() throws SQLException {
    try {
      return new SqlClient(
          connection.unwrap(
              Class.forName(session().connectionClass()).asSubclass(Connection.class)));
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  public ValueSpelling values() {
    return adapter.values();
  }

  public TypeRules types() {
    return adapter.types();
  }

  public TableAccess tables() {
    return adapter.tables();
  }

  public SequenceAccess sequences() {
    return adapter.sequences();
  }

  public SessionSetup session() {
    return adapter.session();
  }

  public NameFolding names() {
    return names;
  }

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Returns the update count. */
  public int run(String sql, @Nullable Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      statement.execute();
      return statement.getUpdateCount();
    }
  }

  public <T> List<T> list(String sql, Call<ResultSet, T> reader, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters);
        ResultSet rows = statement.executeQuery()) {
      List<T> list = new ArrayList<>();
      while (rows.next()) {
        list.add(reader.on(rows));
      }
      return list;
    }
  }

  /** The first row of a query that returns few. */
  public <T> Optional<T> first(
      String sql, Call<ResultSet, T> reader, @Nullable Object... parameters) throws SQLException {
    return list(sql, reader, parameters).stream().findFirst();
  }

  public List<String> texts(String sql, @Nullable Object... parameters) throws SQLException {
    return list(sql, row -> row.getString(1), parameters);
  }

  /** The first value of a query that returns few rows; 0 for none. */
  public long number(String sql, @Nullable Object... parameters) throws SQLException {
    return first(sql, row -> row.getLong(1), parameters).orElse(0L);
  }

  public boolean any(String sql, @Nullable Object... parameters) throws SQLException {
    return !list(sql + " FETCH FIRST ROW ONLY", row -> true, parameters).isEmpty();
  }

  public PreparedStatement prepare(String sql, @Nullable Object... parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    try {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      return statement;
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
  }

  /** Runs work in a transaction, on a connection in autocommit mode. */
  public <T> T transaction(Work<T> work) throws SQLException {
    connection.setAutoCommit(false);
    try (Step unlessCommitted = this::abandon) {
      T result = work.run();
      connection.commit();
      return result;
    }
  }

  /** Rolls back what is open, and returns to autocommit mode. */
  public void abandon() throws SQLException {
    if (!connection.isClosed() && !connection.getAutoCommit()) {
      connection.rollback();
      connection.setAutoCommit(true);
    }
  }

  /** A table or view of the current schema, or of another one, by its exact name. */
  public boolean has(TableName table) throws SQLException {
    return tables().exists(this, table);
  }

  /** Whether the status relations exist. On H2 the schema does before them. */
  public boolean hasLogwake() throws SQLException {
    return has(new TableName(names.fold("logwake"), names.fold("log")));
  }

  /** Whether the current schema has a consumer's table, whose name needs no quotes. */
  public boolean hasOwn(String table) throws SQLException {
    return has(new TableName(connection.getSchema(), names.fold(table)));
  }

  /** Creates a table of a consumer's own. A user may have it, and no right to create one. */
  public void ensure(String table, String columns) throws SQLException {
    if (!hasOwn(table)) {
      run("CREATE TABLE IF NOT EXISTS " + table + "(" + columns + ")");
    }
  }

  /** The table that a user has named as in SQL. */
  public TableName resolve(String written) throws SQLException {
    String missing = "There is no table or view " + written.strip() + "; check its name and schema";
    return tables()
        .resolve(this, names.parse(written))
        .orElseThrow(() -> SqlState.UNKNOWN_SOURCE.error(missing));
  }

  /** The exact parts of a name, with the current schema if they have none. */
  public TableName inCurrentSchema(List<String> parts) throws SQLException {
    String schema = parts.size() > 1 ? parts.get(0) : String.valueOf(connection.getSchema());
    return new TableName(schema, parts.get(parts.size() - 1));
  }

  /** The columns of a query. Those of the key are named in SQL. */
  public List<Column> describe(String select, List<String> key) throws SQLException {
    // In pgjdbc's simple mode, a statement can be described only by running it.
    try (PreparedStatement statement = prepare("SELECT * FROM (" + select + "\n) q WHERE 1 = 0");
        ResultSet none = statement.executeQuery()) {
      ResultSetMetaData result = none.getMetaData();
      List<Column> columns = new ArrayList<>();
      for (int i = 1; i <= result.getColumnCount(); i++) {
        String name = result.getColumnLabel(i);
        columns.add(new Column(name, result.getColumnTypeName(i), key.contains(quote(name))));
      }
      return columns;
    }
  }
}
