package io.logwake.internal.connectors.replicate;

import static java.util.Objects.requireNonNull;

import io.logwake.api.Alert;
import io.logwake.api.Alerts;
import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.ChangeSink;
import io.logwake.api.ConnectionSource;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import io.logwake.internal.retry.ConnectionLoss;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Connects to the target for each of a follower's attempts, and raises the alert if it fails. */
public final class Replicator implements ChangeSink {
  private final ConnectionSource source;
  private final ConnectionSource target;
  private final ReplicationSettings settings;
  private final BackgroundWriter writer = new BackgroundWriter();
  private @Nullable TargetSession session;
  private @Nullable LinkTransfer transfer;

  /** Null until the first attempt has got under way. */
  private @Nullable String bookmark;

  public Replicator(
      ConnectionSource source, ConnectionSource target, ReplicationSettings settings) {
    this.source = source;
    this.target = target;
    this.settings = settings;
  }

  @Override
  public ChangeReader open(Connection reading) throws SQLException {
    SqlClient from = new SqlClient(reading);
    Set<TableName> tables = new LinkedHashSet<>();
    for (String table : settings.tables()) {
      tables.add(from.resolve(table));
    }
    Connection writing = target.open();
    TargetSession opened = new TargetSession(writing);
    session = opened;
    try {
      return start(from, opened.prepare(), tables);
    } catch (SQLException e) {
      // The follower could not tell this loss from a wrong URL.
      throw ConnectionLoss.of(writing)
          ? new SQLRecoverableException(e.getMessage(), e.getSQLState(), e)
          : e;
    }
  }

  private ChangeReader start(SqlClient from, SqlClient to, Set<TableName> tables)
      throws SQLException {
    LinkSetup setup = new LinkSetup(from, to, tables, settings);
    ReplicationLink link;
    try {
      link = setup.open(settings.recopy().get());
    } catch (LinkSetup.Gone e) {
      bookmark = e.bookmark;
      throw e;
    }
    bookmark = link.bookmark.name();
    RecopyPolicy recopies =
        new RecopyPolicy(source, link, to, settings.extraRows(), settings.report());
    if (!settings.recopy().getAndSet(false)) {
      recopies.reviewWaiting(tables);
    }
    transfer = new LinkTransfer(from, to, link, settings, recopies);
    return transfer.reader;
  }

  @Override
  public void accept(List<Change> changes) throws Exception {
    LinkTransfer open = requireNonNull(transfer);
    if (changes.stream().anyMatch(Change::isLast)) {
      writer.await();
      open.sequences.readSource();
    }
    writer.start(
        () -> {
          open.accept(changes);
          return true;
        });
  }

  @Override
  public long flush() throws Exception {
    writer.await();
    return requireNonNull(transfer).flush();
  }

  @Override
  public void caughtUp() throws Exception {
    writer.await();
    requireNonNull(transfer).recopies.caughtUp();
  }

  @Override
  public void close() throws Exception {
    LinkTransfer ending = transfer;
    transfer = null;
    try (TargetSession closing = session;
        AutoCloseable unfinished = ending == null ? null : ending::abandon) {
      session = null;
      writer.await();
    }
  }

  /**
   * Gives a lost position replication's remedy. A bookmark that is dropped under a reader is one.
   */
  public static SQLException explained(SQLException e) {
    String message = String.valueOf(e.getMessage());
    if (SqlState.POSITION_LOST.matches(e) && !message.contains(ReplicationLink.REMEDY)) {
      String cause = message.replaceFirst("(?s);[^;]*RESET WITH SNAPSHOT.*", "");
      return new SQLException(cause + "; " + ReplicationLink.REMEDY, e.getSQLState(), e);
    }
    return SqlState.UNKNOWN_BOOKMARK.matches(e)
        ? new SQLException(
            "The replication's bookmark has been dropped or has lost its tables, so changes may be missing; "
                + ReplicationLink.REMEDY,
            SqlState.POSITION_LOST.code(),
            e)
        : e;
  }

  @Override
  public void ended(@Nullable Exception failure) {
    if (failure == null || bookmark == null) {
      return;
    }
    String cause =
        failure instanceof SQLException e
            ? "SQLSTATE " + e.getSQLState()
            : failure.getClass().getSimpleName();
    try (Connection reading = source.open()) {
      Alerts.raise(
          reading,
          Alert.Kind.REPLICATION_FAILED,
          bookmark,
          "Replication by bookmark %s has stopped (%s); its own output says why"
              .formatted(bookmark, cause));
    } catch (SQLException unreachable) {
      failure.addSuppressed(unreachable);
    }
  }
}
