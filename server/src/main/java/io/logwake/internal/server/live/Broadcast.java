package io.logwake.internal.server.live;

import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.server.http.HttpRefusal;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Passes one source's records to its streams, from the log's end until the source is reset, changes
 * its shape or fails. The source's thread runs its rounds, and snapshot takers come between them.
 */
final class Broadcast {
  /** A wait for records holds the lock, so it is short while clients are arriving. */
  private static final int IDLE_WAIT_MS = 100;

  private static final int BUSY_WAIT_MS = 5;
  private static final long BUSY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Each filter takes a query to check, during which no event is sent. */
  private static final int FILTERS_IN_A_ROUND = 50;

  /** Two, so that one large snapshot holds up no small one. */
  private static final int MOST_TAKERS = 2;

  /** Work that reads the log, or touches a stream. */
  interface Locked<T> {
    T run() throws SQLException, IOException, SourceShape.Outdated;
  }

  final LiveSource source;
  final LogReader reader;
  private final SqlClient db;
  private final LiveSettings settings;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final Map<RowFilter, FilteredStream> streams = new LinkedHashMap<>();
  private final AtomicInteger takers = new AtomicInteger();
  private long busyAt = System.nanoTime();
  private long restNanos;
  private boolean closed;

  /** Whether some streams have missed a page, because a taker's thread could not write it. */
  private boolean torn;

  /** Whether a taker is on its way to the streams that want a snapshot. */
  private volatile boolean takerComes;

  Broadcast(LiveSource source, SqlClient db, LiveSettings settings)
      throws SQLException, SourceShape.Outdated {
    this.source = source;
    this.db = db;
    this.settings = settings;
    reader = new LogReader(db, source.table);
  }

  <T> T locked(Locked<T> work) throws SQLException, IOException, SourceShape.Outdated {
    lock.lock();
    try {
      if (closed || torn) {
        throw new SourceShape.Outdated();
      }
      return work.run();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Admits clients and passes on one page. Returns whether anyone is still served, or may resume.
   */
  boolean round() throws SQLException, IOException, SourceShape.Outdated {
    long rest =
        locked(
            () -> {
              admit();
              tend();
              if (streams.isEmpty() && source.nextArrival() == null) {
                return -1L;
              }
              restNanos = 0;
              advance(
                  Long.MAX_VALUE,
                  System.nanoTime() - busyAt < BUSY_NANOS ? BUSY_WAIT_MS : IDLE_WAIT_MS,
                  false);
              reader.releaseIfDue();
              return restNanos;
            });
    LockSupport.parkNanos(rest);
    return rest >= 0;
  }

  private void admit() throws SQLException {
    for (int filters = 0; filters < FILTERS_IN_A_ROUND; ) {
      LiveClient client = source.nextArrival();
      if (client == null) {
        return;
      }
      busyAt = System.nanoTime();
      filters += client.parameters.size();
      try {
        streams
            .computeIfAbsent(
                RowFilter.of(db, reader.shape(), client.parameters),
                filter -> new FilteredStream(filter, settings.backlogBytes()))
            .join(client);
      } catch (HttpRefusal e) {
        client.refuse(e);
      }
      source.admitted(client);
    }
  }

  private void tend() throws IOException {
    for (FilteredStream stream : List.copyOf(streams.values())) {
      stream.tend(settings.resume());
      if (stream.isUnusedFor(
          streams.size() > settings.mostClients() ? Duration.ZERO : settings.resume())) {
        streams.remove(stream.filter);
        stream.close();
      }
    }
    if (!takerComes && takers.get() < MOST_TAKERS && !wanting(1).isEmpty()) {
      takerComes = true;
      takers.incrementAndGet();
      source.start("snapshots", new SnapshotTaker(this));
    }
  }

  /** Under the lock, passes on all records up to a position. */
  void advanceThrough(long position, boolean withKeys)
      throws SQLException, IOException, SourceShape.Outdated {
    while (advance(position, 0, withKeys)) {
      if (source.isStopped()) {
        throw new SourceShape.Outdated();
      }
    }
  }

  private boolean advance(long through, int waitMs, boolean withKeys)
      throws SQLException, IOException, SourceShape.Outdated {
    Optional<LogPage> page = reader.next(through, waitMs, streams.keySet(), withKeys);
    if (page.isEmpty()) {
      return false;
    }
    long start = System.nanoTime();
    torn = true;
    for (FilteredStream stream : streams.values()) {
      stream.publish(page.get());
    }
    torn = false;
    // A write to a socket costs as much for one event as for ten, so many clients get them in
    // batches.
    restNanos =
        page.get().unfinished() == 0
            ? Math.min((System.nanoTime() - start) / 2, LONGEST_REST_NANOS)
            : 0;
    limitBacklog();
    return true;
  }

  /**
   * What is kept only for resuming goes first, and then what the slowest clients have yet to read.
   */
  private void limitBacklog() throws IOException {
    if (isOverLimit()) {
      for (FilteredStream stream : streams.values()) {
        stream.tend(Duration.ZERO);
      }
    }
    while (isOverLimit()) {
      source.cutOff.addAndGet(
          Collections.max(streams.values(), Comparator.comparingLong(FilteredStream::backlogBytes))
              .dropOldest());
    }
  }

  private boolean isOverLimit() {
    return streams.values().stream().mapToLong(FilteredStream::backlogBytes).sum()
        > settings.backlogBytes();
  }

  /**
   * Under the lock, some streams that want a snapshot. Those with filters come first, as they are
   * small.
   */
  List<FilteredStream> wanting(int most) {
    return streams.values().stream()
        .filter(FilteredStream::wantsSnapshot)
        .sorted(Comparator.comparing(stream -> stream.filter.conditions().isEmpty()))
        .limit(most)
        .toList();
  }

  /** Tells the clients that wait for a snapshot of a failure, and returns whether there are any. */
  boolean tellWanting(Throwable failure) {
    lock.lock();
    try {
      List<FilteredStream> failed = wanting(Integer.MAX_VALUE);
      if (!failed.isEmpty()) {
        byte[] notice = source.report(failure);
        failed.forEach(stream -> stream.tellWaiting(notice));
      }
      return !failed.isEmpty();
    } finally {
      lock.unlock();
    }
  }

  /** Notes that a taker has its work, so that another may take up what comes next. */
  void takerIsBusy() {
    takerComes = false;
  }

  void takerHasEnded() {
    takers.decrementAndGet();
    takerComes = false;
  }

  /** Returns the clients, who are in no stream afterwards. */
  List<LiveClient> detachClients() {
    lock.lock();
    try {
      closed = true;
      return streams.values().stream().flatMap(stream -> stream.detachClients().stream()).toList();
    } finally {
      lock.unlock();
    }
  }

  /** Frees the streams' files, once the clients are detached. */
  void close() throws IOException {
    for (FilteredStream stream : streams.values()) {
      stream.close();
    }
  }
}
