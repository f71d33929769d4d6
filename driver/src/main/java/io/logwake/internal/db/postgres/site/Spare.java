package io.logwake.internal.db.postgres.site;

import io.logwake.internal.db.Opener;
import io.logwake.internal.db.Sql;
import io.logwake.internal.db.Work;
import io.logwake.internal.sql.State;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.slf4j.LoggerFactory;

/**
 * A second connection, for work that must commit while a caller's transaction stays open. One that
 * Logwake opens is kept; one from the application's pool is given back after each use.
 */
public final class Spare {
  private static final int WAIT_MS = 1_000;
  private static final int POOL_WAIT_MS = 250;
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** The data sources beneath pools, whose connections take nothing from the pool. */
  private static final List<String> UNPOOLED =
      List.of("org.postgresql.ds.common.BaseDataSource", "com.zaxxer.hikari.util.DriverDataSource");

  private final Site site;
  private final ReentrantLock lock = new ReentrantLock(true);
  private volatile @Nullable Connection kept;
  private volatile boolean closed;
  private volatile boolean borrows;
  private volatile boolean hopeless;
  private volatile long retryAt = System.nanoTime();

  /** Work on a connection in autocommit mode. */
  public interface Use<T> {
    T on(Sql sql) throws SQLException;
  }

  Spare(Site site) {
    this.site = site;
  }

  /** Runs work for a caller who is waiting. Empty if no connection is to be had at once. */
  public <T> Optional<T> use(Use<T> work, boolean behindPooler) throws SQLException {
    if (System.nanoTime() - retryAt < 0) {
      return Optional.empty();
    }
    Optional<T> result =
        use(
                sql ->
                    behindPooler && !reachesServer(sql)
                        ? Optional.<T>empty()
                        : Optional.of(work.on(sql)),
                POOL_WAIT_MS)
            .flatMap(r -> r);
    if (result.isEmpty() && !(isBusy() && !behindPooler)) {
      retryAt = System.nanoTime() + RETRY_NANOS;
    }
    return result;
  }

  /** Whether another thread is using the one connection. */
  public boolean isBusy() {
    return lock.isLocked();
  }

  /** Whether it has no connection to offer now, although it should. */
  boolean isCutOff() {
    return !closed && !hopeless && !borrows && kept == null;
  }

  /** Runs the background thread's work, for which it may wait as long as the pool lets it. */
  <T> Optional<T> inBackground(Use<T> work) throws SQLException {
    return use(work, 0);
  }

  private <T> Optional<T> use(Use<T> work, int poolWaitMs) throws SQLException {
    if (closed || hopeless) {
      return Optional.empty();
    }
    try {
      if (!borrows) {
        if (!lock.tryLock(WAIT_MS, TimeUnit.MILLISECONDS)) {
          return Optional.empty();
        }
        try {
          Connection connection = own();
          if (connection != null) {
            return Optional.of(work.on(PostgresSql.on(connection, () -> true)));
          }
        } finally {
          lock.unlock();
          if (closed) {
            release();
          }
        }
      }
      return borrows ? borrowed(work, poolWaitMs) : Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw State.CANCELLED.error("Interrupted while waiting for a second connection");
    }
  }

  private @Nullable Connection own() throws SQLException {
    Connection connection = kept;
    if (connection == null || connection.isClosed()) {
      connection = open();
      kept = connection;
    }
    return connection;
  }

  private @Nullable Connection open() {
    Opener opener = site.opener();
    DataSource source = opener.dataSource();
    Work<Connection> open = source == null ? opener.open() : beneath(source, opener);
    try {
      Connection connection = open == null ? null : open.run();
      if (connection != null && isSame(connection)) {
        connection.setAutoCommit(true);
        return connection;
      }
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException | RuntimeException e) {
      LoggerFactory.getLogger(Spare.class)
          .debug("No second connection could be opened ({})", e.getClass().getSimpleName());
    }
    borrows = source != null && !UNPOOLED.get(0).equals(rootOf(source.getClass()));
    return null;
  }

  private static String rootOf(Class<?> type) {
    Class<?> parent = type.getSuperclass();
    return parent == null || parent == Object.class ? type.getName() : rootOf(parent);
  }

  private static @Nullable Work<Connection> beneath(DataSource source, Opener opener) {
    if (UNPOOLED.get(0).equals(rootOf(source.getClass()))) {
      return opener.open();
    }
    for (String name : UNPOOLED) {
      try {
        Class<?> type = Class.forName(name, false, source.getClass().getClassLoader());
        if (source.isWrapperFor(type) && source.unwrap(type) instanceof DataSource unpooled) {
          return unpooled::getConnection;
        }
      } catch (ClassNotFoundException | SQLException | RuntimeException e) {
        // This is not that kind of pool.
      }
    }
    return null;
  }

  /** A routing data source may lead another thread to another database. */
  private boolean isSame(Connection connection) throws SQLException {
    DatabaseMetaData other = connection.getMetaData();
    for (Link link : site.links()) {
      if (!link.isClosed()) {
        DatabaseMetaData own = link.physical().getMetaData();
        return own.getURL().equals(other.getURL()) && own.getUserName().equals(other.getUserName());
      }
    }
    return false;
  }

  private <T> Optional<T> borrowed(Use<T> work, int waitMs)
      throws SQLException, InterruptedException {
    Connection connection = Borrowing.from(site.opener().open(), waitMs);
    if (connection == null) {
      return Optional.empty();
    }
    Link link = Site.link(connection.unwrap(BaseConnection.class), site.opener());
    if (!link.lend()) {
      // It is a session's own connection, and closing it might end that.
      hopeless = true;
      return Optional.empty();
    }
    try (connection) {
      if (link.site() != site || !link.isIdle()) {
        return Optional.empty();
      }
      boolean autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(true);
      try {
        return Optional.of(work.on(PostgresSql.on(connection, () -> true)));
      } finally {
        connection.setAutoCommit(autoCommit);
      }
    } finally {
      link.leave();
    }
  }

  /**
   * A pooler whose server connections are all in use lets a client wait, perhaps for the caller's.
   */
  private static boolean reachesServer(Sql sql) throws SQLException {
    int timeout = sql.connection().getNetworkTimeout();
    sql.connection().setNetworkTimeout(Runnable::run, WAIT_MS);
    try {
      sql.run("SELECT");
    } catch (SQLException e) {
      return false;
    }
    sql.connection().setNetworkTimeout(Runnable::run, timeout);
    return true;
  }

  void close() {
    closed = true;
    release();
  }

  /** Closes the kept connection, even under a running statement. */
  void release() {
    Connection connection = kept;
    kept = null;
    try {
      if (connection != null && isBusy()) {
        connection.abort(Runnable::run);
      } else if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(Spare.class)
          .debug("Closing failed with SQLSTATE {}", e.getSQLState());
    }
  }
}
