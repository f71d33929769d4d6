package io.logwake.internal.jdbc;

import io.logwake.internal.connection.SqlWork;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives a view's answer the metadata of the application's own query, which is described only if
 * that is asked for.
 */
final class RewrittenResult implements InvocationHandler {
  private static final Set<String> ALIKE =
      Set.of("getColumnCount", "getColumnLabel", "getColumnType", "hashCode", "toString");

  private final ResultSet rows;
  private final SqlWork<ResultSetMetaData> describing;
  private @Nullable ResultSetMetaData original;

  private RewrittenResult(ResultSet rows, SqlWork<ResultSetMetaData> describing) {
    this.rows = rows;
    this.describing = describing;
  }

  static ResultSet of(ResultSet rows, SqlWork<ResultSetMetaData> original) {
    return proxy(ResultSet.class, new RewrittenResult(rows, original));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            RewrittenResult.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // It is equal to itself alone.
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments)
      throws SQLException {
    if (method.getName().equals("equals")) {
      return proxy == arguments[0];
    }
    if (method.getName().equals("getMetaData")) {
      ResultSetMetaData own = rows.getMetaData();
      return proxy(
          ResultSetMetaData.class,
          (self, asked, given) ->
              StandInStatement.call(
                  asked, ALIKE.contains(asked.getName()) ? own : original(), given));
    }
    try {
      return StandInStatement.call(method, rows, arguments);
    } catch (SQLException e) {
      if (!"42S22".equals(e.getSQLState()) || !(arguments[0] instanceof String name)) {
        throw e;
      }
      arguments[0] = labelOf(name).orElseThrow(() -> e);
      return StandInStatement.call(method, rows, arguments);
    }
  }

  /** H2 also finds a column by its own name, with or without its table's. */
  private Optional<String> labelOf(String name) throws SQLException {
    ResultSetMetaData columns = original();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      if (name.equalsIgnoreCase(columns.getColumnName(i))
          || name.equalsIgnoreCase(columns.getTableName(i) + "." + columns.getColumnName(i))) {
        return Optional.of(columns.getColumnLabel(i));
      }
    }
    return Optional.empty();
  }

  private ResultSetMetaData original() throws SQLException {
    if (original == null) {
      original = describing.run();
    }
    return original;
  }
}
