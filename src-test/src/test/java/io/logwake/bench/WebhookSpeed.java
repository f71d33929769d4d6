package io.logwake.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.logwake.connectors.Webhook;
import io.logwake.connectors.WebhookSecret;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Posting a backlog to a receiver in this JVM, which verifies each signature, parses each body and
 * counts the records that come in order. The time includes sealing what is not sealed yet.
 */
final class WebhookSpeed {
  private static final int ROWS = 100_000;
  private static final int ROUNDS = 3;
  private static final WebhookSecret SECRET = WebhookSecret.of("whsec_" + "A".repeat(32));
  private static final JsonFactory JSON = new JsonFactory();

  private final AtomicLong received = new AtomicLong();
  private final AtomicLong position = new AtomicLong();
  private int written;

  private WebhookSpeed() {}

  static void on(Deployment deployment) throws Exception {
    WebhookSpeed speed = new WebhookSpeed();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", speed::receive);
    server.start();
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE orders(id INT PRIMARY KEY, amount DECIMAL(12,2), placed DATE, note VARCHAR(100))",
          "CREATE BOOKMARK hook FOR orders");
      String url = "http://127.0.0.1:" + server.getAddress().getPort();
      Webhook webhook = Webhook.of(database::open, "hook", url).signWith(SECRET);
      System.out.printf(
          "A webhook on %s in a heap of %d MiB, 1,000 records/s%n",
          deployment, Runtime.getRuntime().maxMemory() >> 20);
      speed.post(db, webhook, ROWS, 1_000);
      List<Integer> sizes = List.of(10, 1_000);
      double[][] rates = Rounds.run(sizes, ROUNDS, size -> speed.post(db, webhook, ROWS, size));
      Rounds.print("100,000 inserts, 10 in a transaction", rates[0]);
      Rounds.print("100,000 inserts, 1,000 in a transaction", rates[1]);
      int huge = Integer.getInteger("rows", 1_000_000);
      Rounds.print(
          "one transaction of %,d".formatted(huge),
          new double[] {speed.post(db, webhook, huge, huge)});
    } finally {
      server.stop(0);
    }
  }

  private double post(Client db, Webhook webhook, int rows, int perTransaction) throws Exception {
    for (int done = 0; done < rows; done += perTransaction) {
      insert(db, perTransaction);
    }
    double rate = Rounds.rate(rows, webhook::drain) / 1_000;
    assertThat(received).hasValue(written);
    return rate;
  }

  private void insert(Client db, int rows) throws SQLException {
    db.update(
        "INSERT INTO orders SELECT x + ?, x * 0.07, DATE '2020-01-01', CONCAT('order ', x, ' on its way to another service') FROM "
            + db.range(1, rows),
        written);
    written += rows;
  }

  private void receive(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      assertThat(SECRET.verifies(exchange.getRequestHeaders()::getFirst, body)).isTrue();
      try (JsonParser parser = JSON.createParser(body)) {
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
          if (token == JsonToken.FIELD_NAME && parser.currentName().equals("_position")) {
            long next = parser.nextLongValue(0);
            received.addAndGet(position.getAndSet(next) < next ? 1 : 0);
          }
        }
      }
      exchange.sendResponseHeaders(204, -1);
    }
  }
}
