package io.logwake.internal.rewrite;

import io.logwake.internal.connection.SqlWork;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What this process knows of one database's enabled views, and of the texts that it has matched
 * with them.
 */
public final class RewriteCache {
  /** The characters of all texts together, each counted as at least {@link #LEAST_WEIGHT}. */
  private static final int MOST_WEIGHT = 4_000_000;

  private static final int LEAST_WEIGHT = 2_000;
  private static final AtomicLong EPOCH = new AtomicLong();
  private static final Map<Object, RewriteCache> ALL = new WeakHashMap<>();

  /** The enabled views at some time. While they stay the same, so does {@code views}. */
  record Directory(long tick, long epoch, List<EnabledView> views) {}

  /**
   * What is known about a text, or with an empty one about a view, under a stamp or an empty one.
   */
  record Key(Class<?> kind, int view, String stamp, String text) {
    int weight() {
      return Math.max(LEAST_WEIGHT, text.length());
    }
  }

  private final Map<Key, Object> entries = new LinkedHashMap<>(16, 0.75f, true);
  private int weight;
  private volatile Directory directory = new Directory(0, -1, List.of());

  static RewriteCache of(Object database) {
    synchronized (ALL) {
      return ALL.computeIfAbsent(database, any -> new RewriteCache());
    }
  }

  /** Has every database's views looked up again, after a statement that may have changed some. */
  public static void expireAll() {
    EPOCH.incrementAndGet();
  }

  /** The enabled views, unless they must be looked up. */
  @Nullable List<EnabledView> views(long tick) {
    Directory known = directory;
    return known.tick() == tick && known.epoch() == EPOCH.get() ? known.views() : null;
  }

  List<EnabledView> lookUp(long tick, SqlWork<List<EnabledView>> question) throws SQLException {
    long epoch = EPOCH.get();
    List<EnabledView> found = question.run();
    synchronized (this) {
      boolean same = found.equals(directory.views()) && epoch == directory.epoch();
      if (!same) {
        entries.clear();
        weight = 0;
      }
      directory = new Directory(tick, epoch, same ? directory.views() : found);
      return directory.views();
    }
  }

  /** Works a value out unless it is known. A failure is not remembered. */
  <T> T get(Class<T> kind, int view, String stamp, String text, SqlWork<T> work)
      throws SQLException {
    Key key = new Key(kind, view, stamp, text);
    Object value;
    synchronized (this) {
      value = entries.get(key);
    }
    if (value == null) {
      value = work.run();
      put(key, value);
    }
    return kind.cast(value);
  }

  private synchronized void put(Key key, Object value) {
    weight += entries.put(key, value) == null ? key.weight() : 0;
    while (weight > MOST_WEIGHT) {
      Key oldest = entries.keySet().iterator().next();
      entries.remove(oldest);
      weight -= oldest.weight();
    }
  }
}
