package io.logwake.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whom and what the two servers refuse, and that they go on serving. */
class RemoteGuardsTest {
  private static final String BASIC =
      "protobuf;authentication=BASIC;avatica_user=ann;avatica_password=";

  private final HttpClient http = HttpClient.newHttpClient();

  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void aClientBringsItsOwnLoginAndNothingElse(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client db = database.connect();
      db.run("CREATE TABLE secrets(id INT PRIMARY KEY)", "CREATE BOOKMARK b FOR secrets");
      database.createUser("guest");
      try (RemoteServer server = new RemoteServer(database, Map.of())) {
        assertThatThrownBy(
                () -> server.connect("json", Map.of("user", "guest", "password", "mistaken")))
            .hasMessageContaining(
                database.isPostgres()
                    ? "password authentication failed"
                    : "Wrong user name or password")
            .hasMessageNotContaining("mistaken");
        assertThatThrownBy(
                () -> server.connect("json", Map.of("user", "guest\0x", "password", "guest")))
            .hasMessageContaining("NUL");
        if (database.isPostgres()) {
          // The server's own URL holds the owner's login.
          assertThatThrownBy(() -> server.connect("json", Map.of()))
              .hasMessageContaining("Give the database's user and password");
        }
        Client guest =
            server.connect(
                "protobuf",
                Map.of(
                    "user",
                    "guest",
                    "password",
                    "guest",
                    "INIT",
                    "SET SCHEMA information_schema",
                    "currentSchema",
                    "information_schema",
                    "PGDBNAME",
                    "postgres",
                    "logwake.unknown",
                    "x"));
        String where = "SELECT LOWER(CURRENT_SCHEMA), CURRENT_CATALOG";
        assertThat(guest.rows(where)).isEqualTo(db.rows(where));
        assertThat(guest.rows("SELECT LOWER(CURRENT_USER)")).containsExactly("guest");
        assertThat(guest.failure("SELECT * FROM CHANGES('secrets', 'b')").getSQLState())
            .isEqualTo("42501");

        Client owner = server.connect("protobuf", "").manual();
        owner.run("INSERT INTO secrets VALUES (1)");
        owner.connection().rollback();
        owner.run("INSERT INTO secrets VALUES (2)");
        owner.commit();
        owner.run("INSERT INTO secrets VALUES (3)");
        owner.close();
        assertThat(db.rows("SELECT id FROM CHANGES('secrets', 'b')")).containsExactly("2");
        assertThat(server.running().said()).doesNotContain("mistaken");
      }
    }
  }

  @Test
  void badRequestsAreRefusedAndBothServersGoOn() throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      database.connect();
      try (RemoteServer server =
          new RemoteServer(database, Map.of("LOGWAKE_HTTP_PASSWORD", "pw"), "--http-user", "ann")) {
        String web = server.running().address() + "/";
        String login =
            "Authorization: Basic "
                + Base64.getEncoder().encodeToString("ann:pw".getBytes(UTF_8))
                + "\r\n";
        for (String address : List.of(web, server.address())) {
          assertThat(raw(address, "GET / HTTP/1.0\r\nAuthorization: Basic YW5uOm5v\r\n\r\n"))
              .startsWith("HTTP/1.1 401")
              .contains("user and password");
          assertThat(raw(address, "GET / HTTP/1.0\r\nX: " + "x".repeat(9_000) + "\r\n\r\n"))
              .startsWith("HTTP/1.1 431");
          assertThat(raw(address, "GET /" + "x".repeat(9_000) + " HTTP/1.0\r\n\r\n"))
              .startsWith("HTTP/1.1 414");
          assertThat(raw(address, "\1\2 nonsense\r\n\r\n")).startsWith("HTTP/1.1 400");
          // The server names the address that its socket reports.
          assertThat(URI.create(address).getHost()).isEqualTo("127.0.0.1");
        }
        assertThat(raw(server.address(), "GET / HTTP/1.0\r\n" + login + "\r\n"))
            .startsWith("HTTP/1.1 405")
            .contains("by POST");
        assertThat(raw(server.address(), "POST / HTTP/1.0\r\nOrigin: null\r\n" + login + "\r\n"))
            .startsWith("HTTP/1.1 403");
        for (String body :
            List.of("", "null", "{", "{\"request\":\"dance\"}", "\n\7org.bad", "[".repeat(5_000))) {
          assertThat(
                  raw(
                      server.address(),
                      "POST / HTTP/1.0\r\n"
                          + login
                          + "Content-Length: "
                          + body.length()
                          + "\r\n\r\n"
                          + body))
              .as(body)
              .startsWith("HTTP/1.1 400")
              .contains("not an Avatica request");
        }
        assertThatThrownBy(() -> server.connect(BASIC + "no", "")).hasMessageContaining("401");

        Client remote = server.connect(BASIC + "pw", "");
        assertThatThrownBy(() -> remote.rows("SELECT LENGTH(?)", "x".repeat(9 << 20)))
            .hasMessageContainingAll("54000", "at most 8 MiB");
        assertThat(remote.number("SELECT LENGTH(CAST(? AS VARCHAR))", "x".repeat(7 << 20)))
            .isEqualTo(7 << 20);
        assertThat(raw(web, "GET /health HTTP/1.0\r\n\r\n")).startsWith("HTTP/1.1 200");
      }
    }
  }

  @Test
  void aStatementBelongsToItsConnectionAndAStopEndsAWait() throws Exception {
    try (TestDatabase database = new TestDatabase()) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE t(id INT PRIMARY KEY)",
          "CREATE BOOKMARK b FOR t",
          "CREATE TABLE marks(id INT)");
      try (RemoteServer server = new RemoteServer(database, Map.of())) {
        assertThat(server.running().said())
            .contains("warning: The database's user has no password");
        assertThat(post(server, "openConnection", "one", "").join()).doesNotContain("error");
        assertThat(post(server, "openConnection", "one", "").join()).contains("id is in use");
        assertThat(post(server, "openConnection", "two", "").join()).doesNotContain("error");
        assertThat(post(server, "createStatement", "one", "").join()).contains("\"statementId\":1");
        String run = ",\"statementId\":1,\"sql\":\"%s\"";
        assertThat(post(server, "prepareAndExecute", "two", run.formatted("SELECT 1")).join())
            .contains("is not open on this connection");
        assertThat(
                post(
                        server,
                        "prepareAndExecute",
                        "one",
                        run.formatted("SELECT * FROM SYSTEM_RANGE(1, 500)"))
                    .join())
            .contains("\"done\":false");
        assertThat(post(server, "fetch", "one", ",\"statementId\":1,\"offset\":0").join())
            .contains("stands at row 100, not at 0");

        CompletableFuture<String> waiting =
            post(
                server,
                "prepareAndExecute",
                "one",
                run.formatted(
                    "INSERT INTO marks VALUES (1); SELECT * FROM CHANGES('t', 'b', wait_ms => 3600000)"));
        db.await("SELECT COUNT(*) FROM marks", "1");
        server.running().close();
        assertThat(server.running().code()).isZero();
        assertThat(
                waiting
                    .handle((answer, cutOff) -> cutOff != null || answer.contains("57014"))
                    .join())
            .isTrue();
      }
    }
  }

  private CompletableFuture<String> post(RemoteServer server, String kind, String id, String rest) {
    String body = "{\"request\":\"" + kind + "\",\"connectionId\":\"" + id + "\"" + rest + "}";
    return http.sendAsync(
            HttpRequest.newBuilder(URI.create(server.address()))
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString())
        .thenApply(HttpResponse::body);
  }

  private static String raw(String address, String request) throws IOException {
    try (Socket client =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(address).getPort())) {
      client.getOutputStream().write(request.getBytes(ISO_8859_1));
      return new String(client.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
