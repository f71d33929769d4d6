package io.logwake.internal.consume;

import io.logwake.api.Alert;
import io.logwake.api.ApiProvider;
import io.logwake.api.ChangeReader;
import io.logwake.api.ChangeSink;
import io.logwake.api.CheckpointHandler;
import io.logwake.api.ConnectionSource;
import io.logwake.api.ExclusiveSink;
import io.logwake.api.Listener;
import io.logwake.internal.alert.AlertAnnouncer;
import io.logwake.internal.alert.AlertListeners;
import io.logwake.internal.jdbc.LogwakeConnection;
import io.logwake.internal.session.LogwakeSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** Connects the static methods of {@code io.logwake.api} to the classes that do their work. */
public final class DriverApiProvider implements ApiProvider {
  @Override
  public ChangeReader bookmark(Connection connection, String bookmark) throws SQLException {
    return new BookmarkReader(connection, bookmark);
  }

  @Override
  public ChangeReader watch(Connection connection, String source) throws SQLException {
    return new WatchReader(connection, source);
  }

  @Override
  public Loop follow(ChangeSink sink) {
    return new FollowerLoop(sink, new FollowerControl());
  }

  @Override
  public Loop followExclusively(String role, String bookmark, ExclusiveSink sink) {
    FollowerControl control = new FollowerControl();
    return new FollowerLoop(
        new LeasedBookmarkSink(role, bookmark, sink, control, () -> {}), control);
  }

  @Override
  public Listener startListener(ConnectionSource source, String bookmark, Listener.Handler handler)
      throws SQLException {
    return BackgroundListener.ofBookmark(source, bookmark, handler);
  }

  @Override
  public Listener startWatch(
      ConnectionSource source, List<String> sources, Listener.Handler handler) throws SQLException {
    return BackgroundListener.ofWatches(source, sources, handler);
  }

  @Override
  public ChangeSink checkpoints(String bookmark, CheckpointHandler handler) {
    return new CheckpointSink(bookmark, handler);
  }

  @Override
  public void sync(Connection connection) throws SQLException {
    DiskSyncBeforeDelivery.now(connection);
  }

  @Override
  public void listen(Consumer<Alert> listener, boolean on) {
    if (on) {
      AlertListeners.add(listener);
    } else {
      AlertListeners.remove(listener);
    }
  }

  @Override
  public boolean raise(Connection connection, Alert.Kind kind, String subject, String message) {
    boolean stored;
    try {
      LogwakeSession session = connection.unwrap(LogwakeConnection.class).session();
      stored = session.alone(() -> session.backend().alerts().raise(kind, subject, message));
    } catch (SQLException unreachable) {
      stored = AlertAnnouncer.of("").raise(kind, subject, message, (k, s, m) -> false);
    }
    AlertListeners.awaitDelivery();
    return stored;
  }
}
