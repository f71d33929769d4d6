package io.logwake.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import io.logwake.internal.cli.Main;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/**
 * Many clients of {@code logwake serve --live}, which runs in a JVM of its own with a heap of 256
 * MB. A delivery's time runs from just before its transaction is sent until a client has read it
 * from its socket.
 */
final class LiveClients {
  private static final int CLIENTS = Integer.getInteger("clients", 1_000);
  private static final int RATE = Integer.getInteger("rate", 200);
  private static final int SECONDS = Integer.getInteger("seconds", 20);
  private static final int WARM_UP = 10 * RATE;
  private static final int TRANSACTIONS = WARM_UP + SECONDS * RATE;

  /**
   * A client's place in its stream. Each row has a stamp {@code #n;} with the number of the
   * transaction that wrote it.
   */
  private static final class Reader {
    final int step;
    int expected;
    int stamp = -1;
    boolean loaded;
    String tail = "";

    Reader(int first, int step) {
      expected = first;
      this.step = step;
    }
  }

  private final AtomicLongArray sentNanos = new AtomicLongArray(TRANSACTIONS);
  private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
  private final int[] delaysMicros;
  private final long deliveries;
  private int measured;
  private long delivered;
  private int loaded;

  private LiveClients(boolean filtered) {
    deliveries = (long) TRANSACTIONS * (filtered ? 1 : CLIENTS);
    delaysMicros = new int[SECONDS * RATE * (filtered ? 1 : CLIENTS)];
  }

  static void on(Deployment deployment) throws Exception {
    for (boolean filtered : new boolean[] {false, true}) {
      new LiveClients(filtered).run(deployment, filtered);
    }
  }

  private void run(Deployment deployment, boolean filtered) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client setup = database.connect();
      setup.run(
          "CREATE TABLE prices(id INT PRIMARY KEY, symbol VARCHAR(20), price NUMERIC(12, 2), stamp VARCHAR(20))",
          "INSERT INTO prices SELECT x, CONCAT('symbol ', x), 100, '' FROM "
              + setup.range(0, CLIENTS - 1));
      // With AUTO_SERVER, the server's JVM then owns the database too.
      database.disconnect();
      ProcessBuilder command =
          new ProcessBuilder(
              Jvm.tool("java"),
              "-Xmx256m",
              "-XX:+ExitOnOutOfMemoryError",
              "-cp",
              Jvm.CLASS_PATH,
              Main.class.getName(),
              "serve",
              "--url",
              database.url(),
              "--port",
              "0",
              "--live",
              "prices=prices",
              "--max-live-clients",
              Integer.toString(CLIENTS));
      try (Jvm server = new Jvm(command.redirectErrorStream(true));
          Selector selector = Selector.open();
          Threads writer = new Threads()) {
        URI address =
            URI.create(
                server
                    .answers()
                    .filter(line -> line.startsWith("Serving "))
                    .findFirst()
                    .orElseThrow()
                    .substring("Serving ".length()));
        long start = System.nanoTime();
        for (int i = 0; i < CLIENTS; i++) {
          SocketChannel socket =
              SocketChannel.open(new InetSocketAddress(address.getHost(), address.getPort()));
          socket.write(
              UTF_8.encode(
                  "GET /live/prices"
                      + (filtered ? "?id=" + i : "")
                      + " HTTP/1.1\r\nHost: localhost\r\n\r\n"));
          socket
              .configureBlocking(false)
              .register(
                  selector,
                  SelectionKey.OP_READ,
                  filtered ? new Reader(i, CLIENTS) : new Reader(0, 1));
        }
        while (loaded < CLIENTS) {
          read(selector);
        }
        double loading = (System.nanoTime() - start) / 1e9;
        Client db = database.connect();
        writer.start(() -> write(db));
        while (delivered < deliveries) {
          read(selector);
        }
        writer.join();
        Arrays.sort(delaysMicros);
        System.out.printf(
            Locale.ROOT,
            "%s, %,d clients %s: connected in %.1f s; %.0f transactions/s, %,d deliveries, none missed; median %.1f ms, p99 %.1f ms, longest %.1f ms%n",
            deployment,
            CLIENTS,
            filtered ? "with a filter each" : "of all rows",
            loading,
            (SECONDS * RATE - 1) * 1e9 / (sentNanos.get(TRANSACTIONS - 1) - sentNanos.get(WARM_UP)),
            measured,
            millis(0.5),
            millis(0.99),
            millis(1));
        db.close();
        for (SelectionKey key : selector.keys()) {
          key.channel().close();
        }
      }
    }
  }

  private double millis(double share) {
    return delaysMicros[(int) (share * (measured - 1))] / 1e3;
  }

  private void write(Client db) throws SQLException {
    long start = System.nanoTime();
    try (PreparedStatement update =
        db.prepare("UPDATE prices SET price = price + 0.25, stamp = ? WHERE id = ?")) {
      for (int n = 0; n < TRANSACTIONS; n++) {
        LockSupport.parkNanos(start + TimeUnit.SECONDS.toNanos(n) / RATE - System.nanoTime());
        update.setString(1, "#" + n + ";");
        update.setInt(2, n % CLIENTS);
        sentNanos.set(n, System.nanoTime());
        update.executeUpdate();
      }
    }
  }

  private void read(Selector selector) throws IOException {
    if (selector.select(Polling.TIMEOUT.toMillis()) == 0) {
      throw new IllegalStateException("The server has gone silent");
    }
    for (SelectionKey key : selector.selectedKeys()) {
      Reader reader = (Reader) key.attachment();
      int length = ((SocketChannel) key.channel()).read(buffer.clear());
      if (length < 0) {
        throw new EOFException("A client was cut off");
      }
      scan(reader, length, System.nanoTime());
    }
    selector.selectedKeys().clear();
  }

  private void scan(Reader reader, int length, long now) {
    byte[] bytes = buffer.array();
    if (!reader.loaded) {
      reader.tail = reader.tail + new String(bytes, 0, length, UTF_8);
      reader.loaded = reader.tail.contains("\"last\":true");
      loaded += reader.loaded ? 1 : 0;
      reader.tail = reader.tail.substring(Math.max(0, reader.tail.length() - 20));
      return;
    }
    for (int i = 0; i < length; i++) {
      if (reader.stamp < 0) {
        reader.stamp = bytes[i] == '#' ? 0 : -1;
      } else if (bytes[i] != ';') {
        reader.stamp = 10 * reader.stamp + bytes[i] - '0';
      } else {
        // The old row's stamp is that of the transaction before on the same row.
        if (reader.stamp == reader.expected) {
          deliver(reader, now);
        } else if (reader.stamp != reader.expected - CLIENTS) {
          throw new IllegalStateException(
              "A client got " + reader.stamp + " in place of " + reader.expected);
        }
        reader.stamp = -1;
      }
    }
  }

  private void deliver(Reader reader, long now) {
    if (reader.expected >= WARM_UP) {
      delaysMicros[measured++] = (int) ((now - sentNanos.get(reader.expected)) / 1_000);
    }
    delivered++;
    reader.expected += reader.step;
  }
}
