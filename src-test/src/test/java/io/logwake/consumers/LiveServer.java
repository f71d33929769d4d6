package io.logwake.consumers;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import io.logwake.internal.cli.Running;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A database, and {@code logwake serve} on it in this process. */
final class LiveServer implements AutoCloseable {
  final TestDatabase database;
  final Client db;
  private final List<LiveCopy> copies = Collections.synchronizedList(new ArrayList<>());
  private Running server;

  LiveServer(Deployment deployment, String... statements) throws SQLException {
    database = TestDatabase.installed(deployment);
    db = database.connect();
    db.run(statements);
  }

  /** Starts the server, in place of any earlier one. The options are separated by spaces. */
  void serve(String options) {
    serve(Map.of(), database.url(), options);
  }

  void serve(Map<String, String> variables, String url, String options) {
    if (server != null) {
      server.close();
    }
    server =
        new Running(
            variables,
            Stream.concat(
                    Stream.of("serve", "--url", url, "--port", "0"),
                    Stream.of(options.split(" ", -1)))
                .toArray(String[]::new));
  }

  Running running() {
    return server;
  }

  String url(String path) throws SQLException {
    return server.address() + path;
  }

  /** A connected client of a name with any query string. */
  LiveCopy open(String target) throws SQLException, IOException {
    return open(target, "");
  }

  LiveCopy open(String target, String lastId) throws SQLException, IOException {
    LiveCopy copy = new LiveCopy(url("/live/" + target), lastId);
    copies.add(copy);
    return copy.connect();
  }

  /** The value of a line of {@code /metrics}. */
  long metric(String name, String source) throws Exception {
    String start = "logwake_live_%s{name=\"%s\"} ".formatted(name, source);
    return Long.parseLong(
        Pull.get(url("/metrics"))
            .body()
            .lines()
            .filter(line -> line.startsWith(start))
            .findFirst()
            .orElseThrow()
            .substring(start.length()));
  }

  @Override
  public void close() throws SQLException, IOException {
    try (database) {
      for (LiveCopy copy : copies) {
        copy.close();
      }
      if (server != null) {
        server.close();
      }
    }
  }

  /** For the slower tests, which take a database each unless {@code -Dall} is given. */
  static List<Deployment> h2OrAll() {
    return Sample.ALL ? List.of(Deployment.TCP, Deployment.POSTGRES) : List.of(Deployment.TCP);
  }

  static List<Deployment> postgresOrAll() {
    return Sample.ALL ? h2OrAll() : List.of(Deployment.POSTGRES);
  }
}
