package io.logwake.debezium;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.harness.Client;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;

/** Reads a bookmark with the Java API. */
record LogwakeTap(TestDatabase database) implements Tap {
  static Tap on(TestDatabase database) throws SQLException {
    try (Client client = database.connect()) {
      client.run("CREATE BOOKMARK reader FOR events");
    }
    return new LogwakeTap(database);
  }

  @Override
  public AutoCloseable open(LongConsumer consumer) {
    AtomicBoolean closed = new AtomicBoolean();
    Threads threads = new Threads();
    threads.start(
        () -> {
          try (Client client = database.connect();
              ChangeReader reader =
                  ChangeReader.bookmark(client.connection(), "reader").autoAcknowledge()) {
            while (!closed.get()) {
              for (Change change : reader.poll(Duration.ofMillis(200))) {
                consumer.accept(change.row().get("sent", Long.class));
              }
            }
          }
        });
    return () -> {
      try (threads) {
        closed.set(true);
        threads.join();
      }
    };
  }
}
