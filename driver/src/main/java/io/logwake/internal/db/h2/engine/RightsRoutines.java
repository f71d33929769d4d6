package io.logwake.internal.db.h2.engine;

import io.logwake.api.Alert;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The routines through which a user who is no administrator uses Logwake. */
public class RightsRoutines extends ShapeRoutines {
  protected RightsRoutines() {}

  public static boolean mayRead(Connection connection, String schema, String name) {
    return LogAccess.mayRead(
        user(connection), instance(connection).names.table(new Name(schema, name)));
  }

  /** Whether the caller has this name. Some modes store an empty one as NULL. */
  public static boolean isUser(Connection connection, @Nullable String name) {
    return instance(connection)
        .access
        .isUser(user(connection), Objects.requireNonNullElse(name, ""));
  }

  /** Lets the caller read the log of each source, for as long as they may read that source. */
  public static void admit(Connection connection) throws SQLException {
    instance(connection).access.admit(user(connection));
  }

  public static String harmless(Connection connection, String test) throws SQLException {
    return new HarmlessCondition(session(connection), instance(connection).names.naming()).of(test);
  }

  public static void runForUser(Connection connection, String statement, @Nullable Long position)
      throws SQLException {
    new Deputy(instance(connection), session(connection)).run(statement, position);
  }

  /** Any user's process can run a consumer or a background thread. Returns whether it is stored. */
  public static boolean raiseAlert(
      Connection connection, String kind, String subject, String message) throws SQLException {
    Alert.Kind known =
        Arrays.stream(Alert.Kind.values())
            .filter(one -> one.text().equals(kind))
            .findFirst()
            .orElseThrow(() -> State.INVALID_ARGUMENT.error("There is no such kind of alert"));
    if (known != Alert.Kind.REPLICATION_FAILED && known != Alert.Kind.WORKER_DIED) {
      user(connection).checkAdmin();
    }
    return instance(connection)
        .alerts
        .raise(
            known,
            Objects.requireNonNullElse(subject, ""),
            Objects.requireNonNullElse(message, ""));
  }
}
