package io.logwake.consumers;

import static io.logwake.consumers.Receiver.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.logwake.connectors.Webhook;
import io.logwake.connectors.WebhookSecret;
import io.logwake.consumers.Receiver.Request;
import io.logwake.harness.Client;
import io.logwake.harness.LongRun;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Threads;
import io.logwake.internal.cli.Running;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A webhook's side of HTTP, and its command. Neither depends on the database. */
class WebhookRequestsTest {
  private static final String SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
  private static final String OLD_SECRET = "whsec_" + "A".repeat(32);
  private static final String LAG = "SELECT lag_records FROM logwake.bookmarks";

  @AutoClose private final TestDatabase database = new TestDatabase();
  @AutoClose private final Receiver receiver = new Receiver(0);
  private final Client db = database.connect();
  private final List<String> said = new CopyOnWriteArrayList<>();
  private final Webhook webhook =
      Webhook.of(database::open, "b", receiver.url() + "?token=hidden").reportTo(said::add);

  WebhookRequestsTest() throws SQLException, IOException {
    db.run("CREATE TABLE t(id INT PRIMARY KEY)", "CREATE BOOKMARK b FOR t");
    db.run("INSERT INTO t VALUES (1)");
  }

  /** The vector is that of the specification's reference libraries. */
  @Test
  void signsAsTheSpecificationDoes() {
    WebhookSecret secret = WebhookSecret.of(SECRET);
    String id = "msg_p5jXN8AQM9LWM0D4loKWxJek";
    byte[] body = "{\"test\": 2432232314}".getBytes(UTF_8);
    String signature = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
    assertThat(secret.sign(id, 1614265330, body)).isEqualTo(signature);
    Map<String, String> old =
        Map.of("webhook-id", id, "webhook-timestamp", "1614265330", "webhook-signature", signature);
    assertThat(secret.verifies(old::get, body)).as("a replay").isFalse();
    assertThat(secret.verifies(header -> null, body)).isFalse();
  }

  @Test
  void repeatsABatchThroughEveryFailureAndFollowsNoRedirect() throws Exception {
    receiver.answerNext(
        status(307, "Location", receiver.url() + "/elsewhere"),
        (request, exchange) -> {
          throw new IOException("The connection ends without an answer");
        },
        status(500, "Retry-After", "soon"));
    webhook.drain();
    assertThat(receiver.requests).hasSize(4).allMatch(r -> r.path().equals("/hook?token=hidden"));
    assertThat(receiver.requests.stream().map(r -> r.id() + r.text()).distinct()).hasSize(1);
    assertThat(db.number(LAG)).isZero();
    List<String> alerts = db.rows("SELECT kind, subject, occurrences, message FROM logwake.alerts");
    assertThat(alerts).singleElement().asString().startsWith("worker died,webhook B,2,");
    assertThat(said + " " + alerts).contains("307", "500").doesNotContain("hidden");
  }

  @Test
  void outlastsAReceiverThatHangsOrNeverEndsItsAnswer() throws Exception {
    CountDownLatch cutOff = new CountDownLatch(1);
    receiver.answerNext(
        (request, exchange) -> new CountDownLatch(1).await(),
        (request, exchange) -> {
          exchange.sendResponseHeaders(200, 0);
          try {
            while (true) {
              exchange.getResponseBody().write(new byte[8192]);
            }
          } finally {
            cutOff.countDown();
          }
        });
    webhook.timeout(Duration.ofMillis(500)).drain();
    assertThat(said.get(0)).contains("did not answer in time");
    assertThat(db.number(LAG)).isZero();
    Polling.await(() -> cutOff.getCount() == 0);
  }

  @Test
  void waitsAsLongAsRetryAfterSaysUnlessTheBookmarkMoves() throws Exception {
    String inAnHour =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(
            Instant.now().plusSeconds(3_600).atOffset(ZoneOffset.UTC));
    receiver.answerNext(status(429, "Retry-After", "1"), status(503, "Retry-After", inAnHour));
    try (Threads threads = new Threads()) {
      threads.start(webhook::run);
      Polling.await(() -> said.size() == 2);
      assertThat(receiver.requests.get(1).nanos() - receiver.requests.get(0).nanos())
          .isGreaterThanOrEqualTo(Duration.ofSeconds(1).toNanos());
      Matcher pause = Pattern.compile("in (\\d+) ms").matcher(said.get(1));
      assertThat(pause.find()).isTrue();
      assertThat(Long.parseLong(pause.group(1))).isBetween(3_400_000L, 3_600_000L);
      db.run("ALTER BOOKMARK b RESET", "INSERT INTO t VALUES (2)");
      db.await(LAG, "0");
      webhook.stop();
      threads.join();
    }
    assertThat(receiver.requests)
        .map(request -> request.records().get(0).at("/_row/ID").asInt())
        .containsExactly(1, 1, 2);
  }

  @Test
  @LongRun
  void aDrainGivesUpAndSkipsNothing() throws Exception {
    receiver.answerAll(status(413));
    assertThatThrownBy(webhook::drain).hasMessageContainingAll("413", "--max-bytes", "6 attempts");
    assertThat(receiver.requests).hasSize(6);
    assertThat(db.number(LAG)).isOne();
  }

  @Test
  @LongRun
  void stoppingDoesNotWaitForAReceiverThatHangs() throws Exception {
    receiver.answerAll((request, exchange) -> new CountDownLatch(1).await());
    try (Threads threads = new Threads()) {
      threads.start(webhook.timeout(Duration.ofHours(1))::run);
      Polling.await(() -> !receiver.requests.isEmpty());
      webhook.stop();
      threads.join();
    }
    assertThat(db.number(LAG)).isOne();
  }

  @Test
  @LongRun
  void aDrainLeavesTheWorkToASenderThatLives() throws Exception {
    try (Threads threads = new Threads()) {
      threads.start(webhook::run);
      db.await(LAG, "0");
      assertThatThrownBy(Webhook.of(database::open, "b", receiver.url())::drain)
          .hasFieldOrPropertyWithValue("SQLState", "55006");
      webhook.stop();
      threads.join();
    }
  }

  private Running command(Map<String, String> variables, String... options) {
    return new Running(
        variables,
        Stream.concat(
                Stream.of("webhook", "--url", database.url(), "--bookmark", "b", "--once"),
                Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void theCommandTakesItsSecretsFromTheEnvironment() throws Exception {
    Running command =
        command(
            Map.of(
                "LOGWAKE_WEBHOOK_URL",
                receiver.url(),
                "LOGWAKE_WEBHOOK_SECRET",
                OLD_SECRET + " " + SECRET,
                "LOGWAKE_WEBHOOK_AUTHORIZATION",
                "Bearer hidden"));
    assertThat(command.code()).as(command.said()).isZero();
    assertThat(command.said()).isEmpty();
    Request request = receiver.requests.get(0);
    assertThat(request.headers().getFirst("Authorization")).isEqualTo("Bearer hidden");
    assertThat(request.headers().getFirst("Content-Type")).isEqualTo("application/json");
    assertThat(request.id()).matches("msg_[0-9a-f]{32}");
    byte[] body = request.text().getBytes(UTF_8);
    for (String secret : List.of(SECRET, OLD_SECRET)) {
      assertThat(WebhookSecret.of(secret).verifies(request.headers()::getFirst, body)).isTrue();
    }
    assertThat(WebhookSecret.of("B".repeat(32)).verifies(request.headers()::getFirst, body))
        .isFalse();
    body[body.length / 2]++;
    assertThat(WebhookSecret.of(SECRET).verifies(request.headers()::getFirst, body)).isFalse();
  }

  @Test
  void theCommandNamesWhatIsWrongAndQuotesNoSecret() {
    String url = receiver.url();
    Map<String, String> none = Map.of();
    Map.of(
            "--to, or in LOGWAKE_WEBHOOK_URL", command(none),
            "--to: A webhook needs a URL", command(none, "--to", "127.0.0.1/hidden"),
            "cannot hold a login", command(none, "--to", url.replace("//", "//hidden@")),
            "--timeout: ", command(none, "--to", url, "--timeout", "0"),
            "--max-bytes: ", command(none, "--to", url, "--max-bytes", "5"),
            "24 to 64", command(Map.of("LOGWAKE_WEBHOOK_SECRET", "whsec_hidden"), "--to", url),
            "LOGWAKE_WEBHOOK_SECRET: ", command(Map.of("LOGWAKE_WEBHOOK_SECRET", ""), "--to", url),
            "AUTHORIZATION: ",
                command(Map.of("LOGWAKE_WEBHOOK_AUTHORIZATION", "a\nhidden"), "--to", url))
        .forEach(
            (message, command) -> {
              assertThat(command.code()).as(command.said()).isEqualTo(2);
              assertThat(command.said()).contains(message).doesNotContain("hidden");
            });
    assertThat(receiver.requests).isEmpty();
  }

  @Test
  void aUserWhoCannotCreateItsTableIsToldHow() throws Exception {
    database.createUser("guest");
    db.run("GRANT SELECT ON t TO guest", "ALTER BOOKMARK b OWNER TO guest");
    Webhook guests =
        Webhook.of(
            () -> database.connect(database.url(), "guest", "guest").connection(),
            "b",
            receiver.url());
    assertThatThrownBy(guests::drain)
        .satisfies(
            refusal -> db.run(refusal.getMessage().replaceAll(".*run (CREATE.*\\)), and.*", "$1")));
    db.run("GRANT SELECT, INSERT, UPDATE ON logwake_webhooks TO guest");
    guests.drain();
    assertThat(db.number(LAG)).isZero();
  }
}
