package io.logwake.internal.connectors.replicate;

import io.logwake.internal.sql.SqlState;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The lines for the user. A follower puts any restart down to another transaction, so its line is
 * replaced where replication itself has asked for one.
 */
public final class ProgressReporter implements Consumer<String> {
  private final Consumer<String> report;
  private final AtomicReference<@Nullable String> restart = new AtomicReference<>();
  private final Set<String> said = ConcurrentHashMap.newKeySet();

  public ProgressReporter(Consumer<String> report) {
    this.report = report;
  }

  /** The failure that makes the follower open its connections again. */
  SQLException restart(String reason) {
    restart.set(reason);
    return SqlState.SERIALIZATION.error(reason);
  }

  /** For a line that would otherwise come again with each batch, or each new connection. */
  void once(String line) {
    if (said.add(line)) {
      report.accept(line);
    }
  }

  @Override
  public void accept(String line) {
    String reason =
        line.contains("SQLSTATE " + SqlState.SERIALIZATION.code()) ? restart.getAndSet(null) : null;
    report.accept(reason == null ? line : reason + "; reading again");
  }
}
