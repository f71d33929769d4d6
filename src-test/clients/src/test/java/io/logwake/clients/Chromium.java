package io.logwake.clients;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.logwake.harness.Polling;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One tab of a headless Chromium, which is driven through its DevTools protocol. */
public final class Chromium implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Process process;
  private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
  private final Path portFile;
  private WebSocket tab;

  /** The command for a browser that reaches nothing but this machine. */
  static List<String> command(Path folder, String... arguments) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + folder.resolve("profile"),
                "--window-size=1280,900"));
    if (System.getProperty("user.name").equals("root")) {
      words.add("--no-sandbox");
    }
    words.addAll(List.of(arguments));
    return words;
  }

  public Chromium(Path folder) throws IOException {
    process =
        new ProcessBuilder(command(folder, "--remote-debugging-port=0", "about:blank"))
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("chromium.log").toFile())
            .start();
    portFile = folder.resolve("profile/DevToolsActivePort");
  }

  private WebSocket tab() throws Exception {
    if (tab == null) {
      Polling.await(() -> Files.exists(portFile) && Files.readAllLines(portFile).size() > 1);
      HttpClient http = HttpClient.newHttpClient();
      HttpRequest create =
          HttpRequest.newBuilder(
                  URI.create(
                      "http://127.0.0.1:" + Files.readAllLines(portFile).get(0) + "/json/new"))
              .version(HttpClient.Version.HTTP_1_1)
              .PUT(HttpRequest.BodyPublishers.noBody())
              .build();
      JsonNode created =
          JSON.readTree(http.send(create, HttpResponse.BodyHandlers.ofString()).body());
      tab =
          http.newWebSocketBuilder()
              .buildAsync(URI.create(created.get("webSocketDebuggerUrl").asText()), new Listener())
              .get();
    }
    return tab;
  }

  private final class Listener implements WebSocket.Listener {
    private final StringBuilder message = new StringBuilder();

    @Override
    public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
      message.append(part);
      if (last) {
        replies.add(message.toString());
        message.setLength(0);
      }
      socket.request(1);
      return null;
    }
  }

  private JsonNode call(String method, Map<String, String> parameters) throws Exception {
    tab()
        .sendText(
            JSON.writeValueAsString(Map.of("id", 1, "method", method, "params", parameters)), true)
        .get();
    while (true) {
      JsonNode reply =
          JSON.readTree(
              requireNonNull(replies.poll(Polling.TIMEOUT.toSeconds(), TimeUnit.SECONDS), method));
      if (reply.has("id")) {
        return reply;
      }
    }
  }

  public void open(String url) throws Exception {
    call("Page.navigate", Map.of("url", url));
  }

  /** A script's value as text, or its failure. */
  public String evaluate(String script) throws Exception {
    JsonNode reply = call("Runtime.evaluate", Map.of("expression", script));
    return reply.at("/result/result/value").asText(reply.toString());
  }

  public void await(String script, String expected) throws Exception {
    Polling.awaitPassing(() -> assertThat(evaluate(script)).as(script).isEqualTo(expected));
  }

  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
    // One that is still writing would keep its folder from being deleted.
    Polling.await(() -> children.stream().allMatch(child -> child.info().command().isEmpty()));
  }
}
