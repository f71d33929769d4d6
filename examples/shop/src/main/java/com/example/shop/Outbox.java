package com.example.shop;

import io.logwake.api.Change;
import io.logwake.api.Listener;
import io.logwake.api.Operation;
import java.sql.SQLException;
import java.util.UUID;
import javax.sql.DataSource;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * Publishes a message if, and only if, its transaction commits. Of several instances of the shop,
 * one publishes at a time.
 */
@Component
@DependsOnDatabaseInitialization
class Outbox implements AutoCloseable {
  private final JdbcClient jdbc;
  private final Broker broker;
  private final Listener listener;

  Outbox(DataSource database, JdbcClient jdbc, Broker broker) throws SQLException {
    this.jdbc = jdbc;
    this.broker = broker;
    listener = Listener.start(database, "publisher", this::relay);
  }

  /** The table stays empty. Logwake's log keeps the insert until it has been relayed. */
  @Transactional(propagation = Propagation.MANDATORY)
  void add(String topic, String payload) {
    UUID id = UUID.randomUUID();
    jdbc.sql("INSERT INTO outbox VALUES (?, ?, ?)").params(id, topic, payload).update();
    jdbc.sql("DELETE FROM outbox WHERE id = ?").param(id).update();
  }

  /** If this throws, the change comes again. After a crash it may come twice, at one position. */
  private void relay(Change change) {
    if (change.operation() == Operation.INSERT) {
      String topic = String.valueOf(change.row().get("topic"));
      String payload = String.valueOf(change.row().get("payload"));
      broker.send(new Broker.Message(change.position(), topic, payload));
    }
  }

  @Override
  public void close() {
    listener.close();
  }
}
