package io.logwake.internal.jdbc;

import io.logwake.internal.session.LogwakeSession;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.Statement;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/**
 * The wrapped driver's metadata, with every way back to a connection leading to the wrapper. It is
 * a proxy because that rule, {@link CatalogRows} and {@link ViewKeyMetadata} are all there is to
 * it, over some 180 methods.
 */
final class LogwakeMetaData implements InvocationHandler, LogwakeWrapper {
  private final LogwakeConnection connection;
  private final DatabaseMetaData metaData;

  private LogwakeMetaData(LogwakeConnection connection, DatabaseMetaData metaData) {
    this.connection = connection;
    this.metaData = metaData;
  }

  static DatabaseMetaData wrap(LogwakeConnection connection, DatabaseMetaData metaData) {
    return (DatabaseMetaData)
        Proxy.newProxyInstance(
            LogwakeMetaData.class.getClassLoader(),
            new Class<?>[] {DatabaseMetaData.class},
            new LogwakeMetaData(connection, metaData));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    return switch (method.getName()) {
      case "getConnection" -> connection;
      case "equals" -> proxy == arguments[0];
      case "unwrap" ->
          arguments[0] instanceof Class<?> type && type.isInstance(proxy)
              ? proxy
              : unwrap((Class<?>) arguments[0]);
      default -> {
        ResultSet ownKey =
            method.getName().equals("getPrimaryKeys") && arguments[2] instanceof String table
                ? new ViewKeyMetadata(session()).of((String) arguments[1], table).orElse(null)
                : null;
        Object result =
            ownKey != null ? ownKey : StandInStatement.call(method, metaData, arguments);
        if (result instanceof ResultSet rows) {
          Statement owner = rows.getStatement();
          yield new LogwakeResultSet(
              connection,
              owner == null ? null : new LogwakeStatement(connection, owner),
              CatalogRows.of(method.getName(), rows, session()));
        }
        yield result;
      }
    };
  }

  @Override
  public Wrapper wrapped() {
    return metaData;
  }

  @Override
  public LogwakeSession session() {
    return connection.session();
  }
}
