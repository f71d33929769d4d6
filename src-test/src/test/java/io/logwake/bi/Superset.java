package io.logwake.bi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.logwake.harness.Command;
import io.logwake.harness.Polling;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** An Apache Superset of one test's own, on 127.0.0.1, with its administrator logged in. */
final class Superset implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final Pattern LISTENING =
      Pattern.compile("Running on (http://127\\.0\\.0\\.1:\\d+)");

  /** Its telemetry is an image in its pages, which the policy keeps a browser from loading. */
  private static final String SETTINGS =
      """
      from superset.config import TALISMAN_CONFIG
      TALISMAN_CONFIG["content_security_policy"]["img-src"] = ["'self'", "blob:", "data:"]
      TALISMAN_CONFIG["content_security_policy"]["connect-src"] = ["'self'"]
      SECRET_KEY = "%s"
      WTF_CSRF_ENABLED = False
      RATELIMIT_ENABLED = False
      """;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path program;
  private final Path home;
  private final String password = UUID.randomUUID().toString();
  private final Process server;
  private String address;
  private String token;

  /** Installs its own database in an empty folder, and starts it. */
  Superset(Path program, Path home) throws IOException {
    assertThat(program).as("the program that -Dsuperset names").isExecutable();
    this.program = program.toAbsolutePath();
    this.home = home;
    Files.writeString(home.resolve("superset_config.py"), SETTINGS.formatted(UUID.randomUUID()));
    Command.run(command("db", "upgrade")).result();
    Command.run(
            command(
                "fab",
                "create-admin",
                "--username=admin",
                "--firstname=Ada",
                "--lastname=Admin",
                "--email=admin@example.org",
                "--password=" + password))
        .result();
    Command.run(command("init")).result();
    server =
        command("run", "--host=127.0.0.1", "--port=0")
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("log").toFile())
            .start();
  }

  private ProcessBuilder command(String... arguments) {
    ProcessBuilder builder = new ProcessBuilder(program.toString()).directory(home.toFile());
    builder.command().addAll(List.of(arguments));
    builder.environment().keySet().removeIf(name -> name.matches("(PG|SUPERSET|FLASK).*"));
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME", home.toString(),
                "SUPERSET_HOME", home.toString(),
                "SUPERSET_CONFIG_PATH", home.resolve("superset_config.py").toString(),
                "FLASK_APP", "superset",
                "SCARF_ANALYTICS", "false"));
    return builder;
  }

  void logIn() throws IOException, InterruptedException {
    Polling.await(this::log, () -> listening().isPresent() || !server.isAlive());
    assertThat(listening()).as(log()).isPresent();
    address = listening().orElseThrow();
    Map<String, String> login = Map.of("username", "admin", "password", password, "provider", "db");
    token = post("security/login", login).get("access_token").asText();
  }

  private Optional<String> listening() {
    return LISTENING.matcher(log()).results().map(found -> found.group(1)).findFirst();
  }

  private String log() {
    return contentOf(home.resolve("log").toFile(), UTF_8);
  }

  /** A path of its REST API, which must succeed. */
  JsonNode get(String path) throws IOException, InterruptedException {
    return succeeded(send(path, null));
  }

  JsonNode post(String path, Object body) throws IOException, InterruptedException {
    return succeeded(send(path, body));
  }

  /** The answer to a request that must fail. */
  String refusal(String path, Object body) throws IOException, InterruptedException {
    HttpResponse<String> response = send(path, body);
    assertThat(response.statusCode()).as(response.body()).isGreaterThanOrEqualTo(400);
    return response.body();
  }

  private static JsonNode succeeded(HttpResponse<String> response) throws IOException {
    assertThat(response.statusCode())
        .as("%s: %s", response.uri(), response.body())
        .isBetween(200, 201);
    return JSON.readTree(response.body());
  }

  private HttpResponse<String> send(String path, Object body)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(address + "/api/v1/" + path)).timeout(Polling.TIMEOUT);
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    if (body != null) {
      request
          .header("Content-Type", "application/json")
          .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)));
    }
    return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  @Override
  public void close() {
    server.destroyForcibly().onExit().join();
  }
}
