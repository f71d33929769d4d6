package io.logwake.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Deployment;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import io.logwake.internal.server.WebServer;
import io.logwake.internal.server.live.LiveSettings;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Whom {@code /live} refuses, and how it bounds what a client can cost. */
class LiveGuardsTest {
  private static final String TABLE = "CREATE TABLE t(id INT PRIMARY KEY, note VARCHAR)";

  /** The status and headers of a response, which may be a stream. */
  private static String head(LiveServer live, String request, String... headers) throws Exception {
    URI server = URI.create(live.url(""));
    try (Socket socket = new Socket(server.getHost(), server.getPort())) {
      String lines =
          String.join("\r\n", headers)
              + (headers.length > 0 && headers[0].startsWith("Host") ? "" : "\r\nHost: localhost");
      socket
          .getOutputStream()
          .write((request + " HTTP/1.1\r\n" + lines.strip() + "\r\n\r\n").getBytes(UTF_8));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
          .lines()
          .takeWhile(line -> !line.isEmpty())
          .collect(joining("\n"))
          .substring("HTTP/1.1 ".length());
    }
  }

  @Test
  void onlyNamedOriginsPassAndOnlyForStreams() throws Exception {
    String shop = "Origin: https://shop.example";
    String crossSite = "Sec-Fetch-Site: cross-site";
    try (LiveServer live = new LiveServer(Deployment.MEMORY, TABLE)) {
      live.serve("--live t=t");
      assertThat(head(live, "GET /live/t"))
          .startsWith("200")
          .contains("no-store")
          .doesNotContain("Access-Control");
      assertThat(head(live, "GET /live/t", shop, crossSite))
          .startsWith("403")
          .doesNotContain("Access-Control");
      assertThat(head(live, "GET /live/t", crossSite)).startsWith("403");
      assertThat(head(live, "GET /live/t", "Host: shop.example")).startsWith("403");
      assertThat(head(live, "POST /live/t")).startsWith("405");
      assertThat(head(live, "GET /live/u")).startsWith("404");
      assertThat(head(live, "GET /live/u/table")).startsWith("404");

      live.serve(
          Map.of("LOGWAKE_HTTP_PASSWORD", "pw"),
          live.database.url(),
          "--live t=t --http-user me --allow-origin HTTPS://Shop.example:443/");
      String login = "Authorization: Basic bWU6cHc=";
      String allowed = "Access-Control-Allow-Origin: https://shop.example";
      assertThat(head(live, "GET /live/t", shop, crossSite, login))
          .startsWith("200")
          .contains(allowed, "Vary: Origin");
      assertThat(head(live, "GET /live/t?x=1", shop, crossSite, login))
          .startsWith("400")
          .contains(allowed);
      assertThat(head(live, "OPTIONS /live/t", shop, crossSite))
          .startsWith("204")
          .contains(allowed, "Last-Event-ID");
      assertThat(head(live, "GET /live/t", shop, crossSite)).startsWith("401");
      assertThat(head(live, "GET /live/t/table")).startsWith("401");
      assertThat(head(live, "GET /live/t", shop + ":8443", "Sec-Fetch-Site: same-site", login))
          .startsWith("403")
          .doesNotContain("Access-Control");
      assertThat(head(live, "GET /metrics", shop, crossSite, login)).startsWith("403");
    }
  }

  @Test
  void badOptionsAreRefusedAtTheStart() throws Exception {
    try (LiveServer live =
        new LiveServer(Deployment.MEMORY, TABLE, "CREATE VIEW plain AS SELECT * FROM t")) {
      for (Map.Entry<String, String> bad :
          Map.of(
                  "--live t", "must be NAME=SOURCE",
                  "--live t=t,t", "one source",
                  "--live t=t --live t=t", "a name of its own",
                  "--live a/b=t", "up to 32 letters",
                  "--live t=missing", "no table or view missing",
                  "--live t=plain", "a source is a table or a Logwake view",
                  "--allow-origin *", "must be a scheme, a host",
                  "--allow-origin https://shop.example/page", "must be a scheme, a host",
                  "--max-live-clients 0", "from 1 to",
                  "--live-backlog 0", "at least 1")
              .entrySet()) {
        live.serve(bad.getKey());
        assertThat(live.running().code()).isNotZero();
        assertThat(live.running().said()).contains(bad.getValue());
      }
    }
  }

  @Test
  void aClientThatLeavesFreesItsSeat() throws Exception {
    try (LiveServer live = new LiveServer(Deployment.MEMORY, TABLE)) {
      live.serve("--live t=t --max-live-clients 2");
      assertThat(Pull.get(live.url("/live/t?x=1")).status()).isEqualTo(400);
      LiveCopy first = live.open("t").loaded();
      live.open("t?id=1").loaded();
      Pull third = Pull.get(live.url("/live/t"));
      assertThat(third.status() + third.body()).startsWith("503").contains("--max-live-clients");
      first.close();
      Polling.await(() -> live.metric("clients", "t") == 1);
      assertThat(live.open("t").next().name()).isEqualTo("reset");
    }
  }

  @Test
  void aSlowClientIsCutOffAndHoldsUpNobody() throws Exception {
    try (LiveServer live =
        new LiveServer(Deployment.MEMORY, TABLE, "INSERT INTO t VALUES (1, '')")) {
      live.serve("--live t=t --live-backlog 1");
      LiveCopy slow = live.open("t").loaded();
      LiveCopy quick = live.open("t").loaded();
      for (int i = 0; live.metric("cut_off_total", "t") == 0; i++) {
        assertThat(i).as("transactions of 400 kB").isLessThan(200);
        live.db.update("UPDATE t SET note = ?", i + "x".repeat(200_000));
        quick.through("transaction");
      }
      assertThat(live.metric("clients", "t")).isOne();
      slow.reach(live.db, "SELECT * FROM t");
      assertThat(List.of(slow.resets, quick.resets)).containsExactly(2, 1);
    }
  }

  @Test
  void theStartDropsABookmarkThatAKilledServerLeft() throws Exception {
    try (LiveServer live =
        new LiveServer(
            Deployment.MEMORY,
            TABLE,
            "CREATE BOOKMARK \"live:t:0123456789ab\" FOR t WITH SNAPSHOT",
            "CREATE BOOKMARK \"live:t:mine\" FOR t")) {
      live.serve("--live t=t");
      live.db.await("SELECT name FROM logwake.bookmarks", "live:t:mine");
    }
  }

  @Test
  void aQuietStreamGetsComments() throws Exception {
    try (TestDatabase database = new TestDatabase();
        Threads threads = new Threads()) {
      database.connect().run(TABLE);
      CompletableFuture<String> said = new CompletableFuture<>();
      WebServer server =
          new WebServer(
              new WebServer.ServerSettings(
                  InetAddress.getLoopbackAddress(), 0, Map.of(), 1, false, null, null),
              said::complete);
      server.addLive(
          new LiveSettings(
              Map.of("t", "t"), Set.of(), 1, Duration.ZERO, 1 << 20, Duration.ofMillis(20)),
          database::open);
      threads.start(() -> server.run(database::open));
      try (LiveCopy copy = new LiveCopy(said.get().replace("Serving ", "") + "live/t").loaded()) {
        assertThat(List.of(copy.next().name(), copy.next().name())).containsOnly(":");
      } finally {
        server.stop();
        threads.join();
      }
    }
  }
}
