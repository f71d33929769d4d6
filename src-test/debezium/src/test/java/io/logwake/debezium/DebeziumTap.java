package io.logwake.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.logwake.harness.Client;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import java.net.URI;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.function.LongConsumer;
import org.apache.kafka.connect.data.Struct;

/**
 * Debezium's embedded engine on a replication slot, handing over records without converting them.
 */
record DebeziumTap(Properties settings) implements Tap {
  static Tap on(TestDatabase database) throws SQLException {
    URI url = URI.create(database.plainUrl().substring("jdbc:".length()));
    String name = url.getPath().substring(1);
    try (Client administrator = database.connectAdministrator()) {
      administrator.run(
          "ALTER ROLE app REPLICATION",
          "CREATE PUBLICATION dbz_publication FOR TABLE events",
          "SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
    }
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "name",
            name,
            "topic.prefix",
            name,
            "slot.name",
            name,
            "database.dbname",
            name,
            "database.hostname",
            url.getHost(),
            "database.port",
            Integer.toString(url.getPort()),
            "database.user",
            "app",
            "database.password",
            url.getQuery().replaceFirst(".*password=", "")));
    settings.putAll(
        Map.of(
            "connector.class",
            "io.debezium.connector.postgresql.PostgresConnector",
            "offset.storage",
            "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "plugin.name",
            "pgoutput",
            "snapshot.mode",
            "no_data",
            "slot.drop.on.stop",
            "true",
            "poll.interval.ms",
            "5"));
    return new DebeziumTap(settings);
  }

  @Override
  public AutoCloseable open(LongConsumer consumer) {
    DebeziumEngine<?> engine =
        DebeziumEngine.create(Connect.class)
            .using(settings)
            .notifying(
                event ->
                    consumer.accept(
                        ((Struct) event.value().value()).getStruct("after").getInt64("sent")))
            .build();
    Threads threads = new Threads();
    threads.start(engine::run);
    return () -> {
      try (threads) {
        engine.close();
        threads.join();
      }
    };
  }
}
