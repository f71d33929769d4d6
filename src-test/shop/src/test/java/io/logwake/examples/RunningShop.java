package io.logwake.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.logwake.harness.Polling;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.regex.Pattern;

/** A process of {@code examples/shop} on a free port, and its HTTP client. */
final class RunningShop implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern PORT = Pattern.compile("Tomcat started on port (\\d+)");

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path log;
  private final Process process;

  RunningShop(Path folder, ProcessBuilder command) throws IOException {
    log = Files.createTempFile(folder, "shop", ".log");
    command.environment().keySet().removeIf(name -> name.startsWith("SPRING_"));
    command.environment().put("SERVER_PORT", "0");
    command.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    process = command.start();
  }

  String log() {
    return contentOf(log.toFile(), UTF_8);
  }

  /** Waits until the shop has started. */
  URI address() {
    Polling.await(this::log, () -> !process.isAlive() || log().contains("Started ShopApplication"));
    assertThat(process.isAlive()).as(this::log).isTrue();
    String port = PORT.matcher(log()).results().findFirst().orElseThrow().group(1);
    return URI.create("http://127.0.0.1:" + port + "/");
  }

  /** Returns the status. */
  int send(String method, String path, String json) throws Exception {
    HttpRequest request =
        request(path)
            .header("Content-Type", "application/json")
            .method(method, BodyPublishers.ofString(json))
            .build();
    return http.send(request, BodyHandlers.discarding()).statusCode();
  }

  String text(String path) throws Exception {
    HttpResponse<String> response = http.send(request(path).build(), BodyHandlers.ofString());
    assertThat(response.statusCode()).as(this::log).isEqualTo(200);
    return response.body();
  }

  JsonNode json(String path) throws Exception {
    return JSON.readTree(text(path));
  }

  /** Opens the dashboard's stream. The list grows by each event's data. */
  List<String> dashboard() {
    List<String> events = new CopyOnWriteArrayList<>();
    Flow.Subscriber<String> lines =
        new Flow.Subscriber<>() {
          @Override
          public void onSubscribe(Flow.Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
          }

          @Override
          public void onNext(String line) {
            if (line.startsWith("data:")) {
              events.add(line.substring("data:".length()).strip());
            }
          }

          @Override
          public void onError(Throwable failure) {
            events.add(failure.toString());
          }

          @Override
          public void onComplete() {
            events.add("the end of the stream");
          }
        };
    var unused =
        http.sendAsync(request("dashboard").build(), BodyHandlers.fromLineSubscriber(lines));
    return events;
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(address().resolve(path)).timeout(Polling.TIMEOUT);
  }

  /** Kills it, and any build that its script is still running. */
  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
