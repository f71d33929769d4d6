package io.logwake.internal.server.live;

import io.logwake.api.ChangeReader;
import io.logwake.api.ConnectionSource;
import io.logwake.internal.connectors.db.IsolationScope;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import io.logwake.internal.retry.BackOff;
import io.logwake.internal.sql.SqlState;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source that is served live. It has a thread, a connection and a watch only while it has
 * clients, and keeps those through any failure, since a browser would not ask again after an
 * error's status.
 */
final class LiveSource {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,31}");
  private static final BackOff RETRY = new BackOff(100, 2_000);

  final TableName table;
  final ConnectionSource database;
  final CopyBookmarks bookmarks;
  final AtomicLong snapshots = new AtomicLong();
  final AtomicLong cutOff = new AtomicLong();
  final Set<LiveClient> clients = ConcurrentHashMap.newKeySet();

  private final String name;
  private final LiveSettings settings;
  private final Consumer<String> log;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  /** The clients that are in no stream. */
  private final Set<LiveClient> arrivals = new LinkedHashSet<>();

  private boolean running;

  /** What clients are told while the source cannot be read. */
  private volatile byte @Nullable [] outage;

  private volatile String reported = "";

  /** Fails unless the source can be watched. It is named as in SQL. */
  LiveSource(
      SqlClient db,
      String name,
      String written,
      ConnectionSource database,
      LiveSettings settings,
      Consumer<String> log)
      throws SQLException {
    if (!NAME.matcher(name).matches()) {
      throw SqlState.INVALID_ARGUMENT.error(
          "Live source '"
              + name
              + "' needs a name of up to 32 letters, digits, dots, hyphens and underscores");
    }
    this.name = name;
    this.database = database;
    this.settings = settings;
    this.log = log;
    table = db.resolve(written);
    bookmarks = new CopyBookmarks(name);
    ChangeReader.watch(db.connection(), table.sql()).close();
  }

  void join(LiveClient client) {
    synchronized (this) {
      clients.add(client);
      arrivals.add(client);
      if (!running) {
        running = true;
        start("reader", this::run);
      }
    }
    byte[] notice = outage;
    if (isStopped()) {
      client.cut();
    } else if (notice != null) {
      client.tell(notice);
    }
  }

  synchronized void leave(LiveClient client) {
    clients.remove(client);
    arrivals.remove(client);
  }

  /**
   * It stays an arrival until it is {@link #admitted}, so that a failure in between does not lose
   * it.
   */
  synchronized @Nullable LiveClient nextArrival() {
    return arrivals.isEmpty() ? null : arrivals.iterator().next();
  }

  synchronized void admitted(LiveClient client) {
    arrivals.remove(client);
  }

  private synchronized boolean goesOn() {
    running = !arrivals.isEmpty() && !isStopped();
    outage = running ? outage : null;
    return running;
  }

  private void run() {
    for (int failures = 0; goesOn(); ) {
      boolean served = false;
      try (Connection connection = database.open();
          IsolationScope isolation = IsolationScope.readCommitted(connection)) {
        SqlClient db = new SqlClient(connection);
        LogReader.watch(db, table);
        served = outage == null;
        while (isOutdated(db)) {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
      } catch (SQLException | IOException | RuntimeException | OutOfMemoryError e) {
        failures = outage == null ? 0 : failures + 1;
        // H2 can replace a session in silence, without its watch. The next attempt tells if the
        // source is gone.
        byte[] notice =
            served && e instanceof SQLException lost && SqlState.UNKNOWN_SOURCE.matches(lost)
                ? EventWriter.notice("unavailable", "The source is being looked up again")
                : report(e);
        if (!Arrays.equals(outage, notice)) {
          outage = notice;
          clients.forEach(client -> client.tell(notice));
        }
        pause(failures);
      }
    }
  }

  /** Runs one broadcast, and returns whether its clients need another. */
  private boolean isOutdated(SqlClient db) throws SQLException, IOException {
    try {
      Broadcast broadcast = new Broadcast(this, db, settings);
      outage = null;
      try {
        for (boolean serves = true; serves && !isStopped(); ) {
          serves = round(broadcast);
        }
        return false;
      } finally {
        takeBack(broadcast.detachClients());
        broadcast.close();
      }
    } catch (SourceShape.Outdated e) {
      return !isStopped();
    }
  }

  private boolean round(Broadcast broadcast)
      throws SQLException, IOException, SourceShape.Outdated {
    try {
      return broadcast.round();
    } catch (SQLException e) {
      // DDL has overtaken the read, and the next one will see what it did.
      if (!SqlState.SERIALIZATION.matches(e)) {
        throw e;
      }
      pause(0);
      return true;
    }
  }

  private synchronized void takeBack(List<LiveClient> detached) {
    detached.stream().filter(clients::contains).forEach(arrivals::add);
  }

  /** Logs a failure unless it repeats the last, and returns the event for clients. */
  byte[] report(Throwable failure) {
    String cause = withoutValues(failure);
    if (!cause.equals(reported) && !isStopped()) {
      reported = cause;
      log.accept("error: /live/" + name + ": " + cause + "; trying again");
    }
    if (!(failure instanceof SQLException e)) {
      return EventWriter.notice("unavailable", "The server has failed; see its log");
    }
    return EventWriter.notice(
        "unavailable",
        SqlState.UNKNOWN_SOURCE.matches(e)
            ? "The source has been dropped or renamed"
            : "The database has failed with SQLSTATE "
                + e.getSQLState()
                + "; see the server's log");
  }

  /**
   * Of the database's messages, only Logwake's own and those on rights are sure to quote no row.
   */
  private static String withoutValues(Throwable failure) {
    if (failure instanceof SQLException e) {
      boolean safe =
          String.valueOf(e.getSQLState()).startsWith("LW") || SqlState.NO_RIGHT.matches(e);
      return (safe ? e.getMessage() : "The database has failed")
          + " (SQLSTATE "
          + e.getSQLState()
          + ")";
    }
    return failure instanceof RuntimeException
        ? failure.getClass().getName() + " " + Stream.of(failure.getStackTrace()).limit(3).toList()
        : failure.toString();
  }

  /** Notes that clients are served, so that the next failure is news. */
  void hasRecovered() {
    reported = "";
  }

  /** Waits before the next attempt. */
  void pause(int earlierFailures) {
    try {
      boolean unused = stopped.await(RETRY.pause(earlierFailures), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      stop();
    }
  }

  void start(String job, Runnable work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } finally {
                threads.remove(Thread.currentThread());
              }
            },
            "logwake-live-" + name + "-" + job);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }

  boolean isStopped() {
    return stopped.getCount() == 0;
  }

  void stop() {
    stopped.countDown();
    clients.forEach(LiveClient::cut);
  }

  /** Waits for its connections to be closed, but not past a time of {@link System#nanoTime}. */
  void awaitEnd(long deadline) throws InterruptedException {
    for (Thread thread : threads) {
      TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
    }
  }
}
