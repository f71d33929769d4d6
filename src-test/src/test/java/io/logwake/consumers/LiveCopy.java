package io.logwake.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.logwake.harness.Client;
import io.logwake.harness.Polling;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * A client of a live stream, which reads only when it is asked to. Like a browser it connects again
 * with its last id. It is stricter than one: a change to a row that it lacks, or a second row of a
 * key, fails the test.
 */
final class LiveCopy implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A comment is an event named {@code :}. */
  record Event(String name, JsonNode data) {
    boolean ends(String kind) {
      return name.equals(kind) && data.get("last").asBoolean();
    }
  }

  /** Something that holds for the rows at every commit. */
  Consumer<List<JsonNode>> invariant;

  String lastId;
  int resets;
  int connections;

  private final URI address;
  private final Map<String, List<JsonNode>> rows = new HashMap<>();
  private final List<String> key = new ArrayList<>();
  private boolean whole;
  private Socket socket;
  private BufferedReader lines;

  LiveCopy(String url) {
    this(url, "");
  }

  LiveCopy(String url, String lastId) {
    address = URI.create(url);
    this.lastId = lastId;
  }

  /**
   * Returns once it has the headers. The window is small, so that a client that does not read soon
   * is behind.
   */
  LiveCopy connect() throws IOException {
    socket = new Socket();
    socket.setReceiveBufferSize(64 << 10);
    socket.setSoTimeout((int) Polling.TIMEOUT.toMillis());
    socket.connect(new InetSocketAddress(address.getHost(), address.getPort()));
    String target =
        address.getRawPath() + (address.getRawQuery() == null ? "" : "?" + address.getRawQuery());
    String resume = lastId.isEmpty() ? "" : "Last-Event-ID: " + lastId + "\r\n";
    socket
        .getOutputStream()
        .write(
            ("GET "
                    + target
                    + " HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept-Encoding: gzip\r\n"
                    + resume
                    + "\r\n")
                .getBytes(UTF_8));
    lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    List<String> head = new ArrayList<>();
    for (String line = line(); !line.isEmpty(); line = line()) {
      head.add(line);
    }
    assertThat(head).contains("HTTP/1.1 200 OK", "Content-Type: text/event-stream");
    connections++;
    return this;
  }

  private String line() throws IOException {
    String line = lines.readLine();
    if (line == null) {
      throw new EOFException();
    }
    return line;
  }

  /** Applies the next event. */
  Event next() throws IOException {
    long start = System.nanoTime();
    while (true) {
      try {
        if (socket == null) {
          connect();
        }
        return apply(read());
      } catch (EOFException | SocketException broken) {
        close();
        assertThat(Duration.ofNanos(System.nanoTime() - start))
            .as("time without a server")
            .isLessThan(Polling.TIMEOUT);
        LockSupport.parkNanos(20_000_000);
      }
    }
  }

  private Event read() throws IOException {
    Map<String, String> fields = new HashMap<>();
    for (String line = line(); !line.isEmpty() || !fields.containsKey("data"); line = line()) {
      if (line.startsWith(":")) {
        return new Event(":", null);
      }
      String[] field = line.split(": ", 2);
      fields.put(field[0], field[field.length - 1]);
    }
    lastId = fields.getOrDefault("id", lastId);
    return new Event(fields.get("event"), JSON.readTree(fields.get("data")));
  }

  private Event apply(Event event) {
    switch (event.name()) {
      case "reset" -> {
        resets++;
        whole = false;
        rows.clear();
        key.clear();
        event.data().get("key").forEach(name -> key.add(name.asText()));
      }
      case "rows" -> event.data().get("rows").forEach(this::add);
      case "transaction" -> {
        for (JsonNode change : event.data().get("changes")) {
          assertThat(change.get("op").asText())
              .isEqualTo(!change.has("old") ? "INSERT" : change.has("row") ? "UPDATE" : "DELETE");
          if (change.has("old")) {
            assertThat(
                    rows.getOrDefault(id(change.get("old")), new ArrayList<>())
                        .remove(change.get("old")))
                .as("has the old row of %s", change)
                .isTrue();
          }
          if (change.has("row")) {
            add(change.get("row"));
          }
        }
      }
      default -> {}
    }
    if (event.data() != null && event.data().has("last")) {
      whole = event.data().get("last").asBoolean();
      if (whole && invariant != null) {
        invariant.accept(rows());
      }
    }
    return event;
  }

  private void add(JsonNode row) {
    List<JsonNode> same = rows.computeIfAbsent(id(row), id -> new ArrayList<>());
    assertThat(key.isEmpty() || same.isEmpty()).as("lacks the key of %s", row).isTrue();
    same.add(row);
  }

  private String id(JsonNode row) {
    return key.isEmpty() ? row.toString() : key.stream().map(row::get).toList().toString();
  }

  /** Reads through the next event of a name, or its last part. */
  Event through(String name) throws IOException {
    long start = System.nanoTime();
    Event event = next();
    while (!event.name().equals(name)
        || (event.data() != null && event.data().has("last") && !event.ends(name))) {
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as("time without event %s", name)
          .isLessThan(Polling.TIMEOUT);
      event = next();
    }
    return event;
  }

  LiveCopy loaded() throws IOException {
    through("rows");
    return this;
  }

  List<JsonNode> rows() {
    return rows.values().stream().flatMap(List::stream).toList();
  }

  /** Each row as its values, joined by commas, in the order of that text. */
  List<String> texts() {
    return rows().stream().map(LiveCopy::text).sorted().toList();
  }

  private static String text(JsonNode row) {
    StringJoiner values = new StringJoiner(",");
    row.forEach(value -> values.add(value.isNull() ? "NULL" : value.asText()));
    return values.toString();
  }

  /** Reads until it has a query's rows. */
  void reach(Client db, String query) throws IOException, SQLException {
    List<String> expected = db.rows(query).stream().sorted().toList();
    long start = System.nanoTime();
    while (!whole || rows().size() != expected.size() || !texts().equals(expected)) {
      if (System.nanoTime() - start > Polling.TIMEOUT.toNanos()) {
        assertThat(texts()).as(query).isEqualTo(expected);
      }
      next();
    }
  }

  /** Hangs up. The next read connects again. */
  @Override
  public void close() throws IOException {
    if (socket != null) {
      socket.close();
      socket = null;
    }
  }
}
