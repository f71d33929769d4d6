package io.logwake.postgres;

import java.io.PrintWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import javax.sql.DataSource;

/** The least that is a pool: one connection, a queue without a timeout, and nothing to unwrap. */
final class PoolOfOne implements DataSource, AutoCloseable {
  private final Semaphore free = new Semaphore(1, true);
  private final Connection physical;

  PoolOfOne(String url) throws SQLException {
    physical = DriverManager.getConnection(url);
  }

  @Override
  public Connection getConnection() throws SQLException {
    try {
      free.acquire();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLException(e);
    }
    AtomicBoolean returned = new AtomicBoolean();
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              try {
                return switch (method.getName()) {
                  case "close" -> giveBack(returned);
                  case "isClosed" -> returned.get();
                  default -> method.invoke(physical, arguments);
                };
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private Object giveBack(AtomicBoolean returned) throws SQLException {
    if (!returned.getAndSet(true)) {
      if (!physical.getAutoCommit()) {
        physical.rollback();
        physical.setAutoCommit(true);
      }
      physical.setReadOnly(false);
      free.release();
    }
    return null;
  }

  @Override
  public void close() throws SQLException {
    physical.close();
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    throw new SQLException("The pool has one user");
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    throw new SQLException("The pool wraps nothing");
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return false;
  }

  @Override
  public PrintWriter getLogWriter() {
    return null;
  }

  @Override
  public void setLogWriter(PrintWriter out) {}

  @Override
  public int getLoginTimeout() {
    return 0;
  }

  @Override
  public void setLoginTimeout(int seconds) {}

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }
}
