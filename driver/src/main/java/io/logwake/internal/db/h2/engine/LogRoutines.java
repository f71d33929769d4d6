package io.logwake.internal.db.h2.engine;

import io.logwake.internal.catalog.Holders;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.db.Log;
import io.logwake.internal.db.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routines for capture and the log. Any H2 user can call a routine, so each checks rights. */
public class LogRoutines extends ViewRoutines {
  protected LogRoutines() {}

  public static void lockSchema(Connection connection) throws SQLException {
    admin(connection).schemaLock.lock(session(connection));
  }

  /** With {@code uninstall}, first removes all of Logwake, this routine included. */
  public static void unlockSchema(Connection connection, boolean uninstall) throws SQLException {
    Instance instance = admin(connection);
    try {
      if (uninstall) {
        instance.schemaLock.lock(session(connection));
        new Attachment(instance).uninstall();
      }
    } finally {
      instance.forgetLayout();
      instance.schemaLock.unlock(session(connection));
    }
  }

  public static void attach(Connection connection, int source) throws SQLException {
    new Attachment(admin(connection)).attach(session(connection), source);
  }

  public static boolean detach(Connection connection, int source) throws SQLException {
    return new Attachment(admin(connection)).detach(source);
  }

  public static long truncateSource(Connection connection, int source, boolean restartIdentity)
      throws SQLException {
    Instance instance = instance(connection);
    Writer writer = instance.writer(session(connection));
    writer.touch(source);
    return Truncation.run(writer, instance.layout().requireSource(source), restartIdentity);
  }

  public static long seal(Connection connection) throws SQLException {
    return instance(connection).sealer.seal();
  }

  /** Starts the background work, which a closed database has none of. */
  public static void start(Connection connection) {
    instance(connection);
  }

  public static long await(Connection connection, long position, int millis) throws SQLException {
    return instance(connection).sealer.await(position, millis);
  }

  public static Long[] snapshot(Connection connection, Integer[] sources, boolean reset)
      throws SQLException {
    Log.Start start = new Snapshots(admin(connection)).log(List.of(sources), reset);
    return new Long[] {start.position(), start.snapshot()};
  }

  public static String sessionToken(Connection connection) {
    return instance(connection).token(session(connection));
  }

  /** A watch's position, negated if it has overflowed. */
  public static long watchPosition(Connection connection, int watch) throws SQLException {
    return admin(connection)
        .apart(
            session ->
                new Holders(Instance.sql(session))
                    .find(watch)
                    .map(w -> w.overflowed() ? -w.position() : w.position())
                    .orElse(0L));
  }

  public static void moveWatch(Connection connection, int watch, long position, boolean revive)
      throws SQLException {
    Instance instance = admin(connection);
    // Reviving moves the watch to records that the purger may already have decided to remove.
    if (revive) {
      instance.schemaLock.lock(session(connection));
    }
    try {
      long target = revive ? instance.sealer.seal() : position;
      instance.apart(
          session ->
              Instance.sql(session)
                  .run(
                      "UPDATE logwake.holder SET acknowledged = GREATEST(acknowledged, ?), overflowed = overflowed AND ? WHERE id = ? AND name = ?",
                      target,
                      !revive,
                      watch,
                      sessionToken(connection)));
    } finally {
      if (revive) {
        instance.schemaLock.unlock(session(connection));
      }
    }
  }

  public static ResultSet net(
      Connection connection, int holder, int source, long after, long through) throws SQLException {
    NetBatch.Range range =
        wantsColumnsOnly(connection) ? null : new NetBatch.Range(holder, source, after, through);
    return NetBatch.of(admin(connection), session(connection), range);
  }

  /** Why a source's capture cannot be trusted, or null. Only {@code thorough} counts its rows. */
  public static @Nullable String sourceProblem(Connection connection, int source, boolean thorough)
      throws SQLException {
    Instance instance = instance(connection);
    Captured captured = instance.layout().source(source);
    return thorough || captured == null
        ? new Snapshots(instance).problem(source)
        : captured.problem();
  }

  /** The number of records in a source's log. */
  public static long logSize(Connection connection, int source) throws SQLException {
    Instance instance = instance(connection);
    Captured captured = instance.layout().source(source);
    return captured == null ? 0 : instance.apart(session -> captured.log().getRowCount(session));
  }

  /**
   * Measures the records that wait for a holder after a position, in one source or with 0 in all.
   *
   * @param measure {@code records}, {@code bytes}, or {@code age} in milliseconds
   */
  public static long backlog(
      Connection connection, int holder, int source, long position, String measure)
      throws SQLException {
    return instance(connection)
        .apart(
            session -> {
              Sql sql = Instance.sql(session);
              long total = 0;
              for (Subscription part : new Holders(sql).subscriptions(holder)) {
                if (source == 0 || source == part.source().id()) {
                  long value = part.atMost(p -> measure(sql, p, position, measure));
                  total = measure.equals("age") ? Math.max(total, value) : total + value;
                }
              }
              return total;
            });
  }

  private static long measure(Sql sql, Subscription part, long position, String measure)
      throws SQLException {
    String range = part.range(position, Long.MAX_VALUE);
    String query =
        switch (measure) {
          case "records" -> "SELECT COUNT(*)" + range;
          case "bytes" -> "SELECT SUM(r.bytes)" + range;
          default ->
              "SELECT DATEDIFF(MILLISECOND, r.written, ?)"
                  + range
                  + " ORDER BY r.pos FETCH FIRST ROW ONLY";
        };
    Object[] now =
        measure.equals("age") ? new Object[] {OffsetDateTime.now(ZoneOffset.UTC)} : new Object[0];
    return sql.number(query, now).orElse(0L);
  }
}
