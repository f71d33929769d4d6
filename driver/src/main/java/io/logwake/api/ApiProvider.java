package io.logwake.api;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/**
 * What the driver does behind this package's static methods, whose documentation applies. It is no
 * part of the API: applications neither call nor implement it, and it changes without notice.
 */
public interface ApiProvider {
  ApiProvider DRIVER =
      ServiceLoader.load(ApiProvider.class, ApiProvider.class.getClassLoader())
          .findFirst()
          .orElseThrow();

  /** What runs behind one {@link Follower}. */
  interface Loop {
    void reportTo(Consumer<String> lines);

    void run(ConnectionSource source, boolean once) throws SQLException;

    void drain(Connection connection) throws SQLException;

    void stop();
  }

  ChangeReader bookmark(Connection connection, String bookmark) throws SQLException;

  ChangeReader watch(Connection connection, String source) throws SQLException;

  Loop follow(ChangeSink sink);

  Loop followExclusively(String role, String bookmark, ExclusiveSink sink);

  Listener startListener(ConnectionSource source, String bookmark, Listener.Handler handler)
      throws SQLException;

  Listener startWatch(ConnectionSource source, List<String> sources, Listener.Handler handler)
      throws SQLException;

  ChangeSink checkpoints(String bookmark, CheckpointHandler handler);

  void sync(Connection connection) throws SQLException;

  void listen(Consumer<Alert> listener, boolean on);

  boolean raise(Connection connection, Alert.Kind kind, String subject, String message);
}
