package io.logwake.internal.connectors.webhook;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.ResponseInfo;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A receiver's URL, and the signed requests to it. Its errors show neither the URL nor a header.
 */
public final class WebhookEndpoint {
  /** Reading an answer's body lets its connection be used again. Nothing else depends on it. */
  private static final long BODY_WAIT_MS = 100;

  private static final long LOOK_EVERY_MS = 100;
  private static final long STOP_GRACE_MS = 3_000;

  /** Gives one signature of a request. */
  public interface Signer {
    String sign(String id, long timestamp, byte[] body);
  }

  private final HttpRequest.Builder template;
  private final List<Signer> signers = new ArrayList<>();
  private Duration timeout = Duration.ofSeconds(30);
  private @Nullable HttpClient client;
  private volatile boolean stopped;

  public WebhookEndpoint(String url) {
    URI address;
    try {
      address = URI.create(url);
      template = HttpRequest.newBuilder(address);
    } catch (IllegalArgumentException quotesTheUrl) {
      throw malformedUrl();
    }
    if (address.getPort() == 0 || address.getPort() > 0xFFFF) {
      throw malformedUrl();
    }
    if (address.getRawUserInfo() != null) {
      throw new IllegalArgumentException(
          "A webhook's URL cannot hold a login; send that in an Authorization header");
    }
    template.header("Content-Type", "application/json").header("User-Agent", "Logwake");
  }

  private static IllegalArgumentException malformedUrl() {
    return new IllegalArgumentException(
        "A webhook needs a URL of HTTP or HTTPS, such as https://billing.example/hook");
  }

  public void addSigner(Signer signer) {
    signers.add(signer);
  }

  public void addHeader(String name, String value) {
    if (name.matches("(?i)content-type|webhook-(id|timestamp|signature)")) {
      throw new IllegalArgumentException("A webhook sets the header " + name + " itself");
    }
    try {
      template.setHeader(name, value);
    } catch (IllegalArgumentException quotesTheValue) {
      throw new IllegalArgumentException(
          "A webhook's header is restricted, or has a character that HTTP does not allow there");
    }
  }

  public void setTimeout(Duration timeout) {
    this.timeout = timeout;
  }

  /** Makes a request that is under way give up soon. */
  public void stop() {
    stopped = true;
  }

  /** Makes one attempt. The status decides it, whatever then becomes of the answer's body. */
  ResponseInfo post(String id, byte[] body) throws IOException, InterruptedException {
    CompletableFuture<ResponseInfo> head = new CompletableFuture<>();
    CompletableFuture<?> exchange =
        client()
            .sendAsync(
                request(id, body),
                answer -> {
                  head.complete(answer);
                  return HttpResponse.BodySubscribers.discarding();
                });
    CompletableFuture<?> ended =
        exchange.handle(
            (answer, failure) -> failure != null && head.completeExceptionally(failure));
    try {
      awaitStatus(head);
      endsWithin(ended, BODY_WAIT_MS);
      return head.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } finally {
      exchange.cancel(true);
    }
  }

  private void awaitStatus(CompletableFuture<?> head)
      throws HttpTimeoutException, ExecutionException, InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (!endsWithin(head, LOOK_EVERY_MS)) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        throw new HttpTimeoutException("no answer");
      }
      if (stopped) {
        deadline -= Math.max(0, left - MILLISECONDS.toNanos(STOP_GRACE_MS));
      }
    }
  }

  private static boolean endsWithin(CompletableFuture<?> work, long millis)
      throws ExecutionException, InterruptedException {
    try {
      work.get(millis, MILLISECONDS);
      return true;
    } catch (TimeoutException notYet) {
      return false;
    }
  }

  private HttpRequest request(String id, byte[] body) {
    long now = Instant.now().getEpochSecond();
    HttpRequest.Builder request =
        template
            .copy()
            .header("webhook-id", id)
            .header("webhook-timestamp", Long.toString(now))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    if (!signers.isEmpty()) {
      request.header(
          "webhook-signature",
          signers.stream().map(signer -> signer.sign(id, now, body)).collect(joining(" ")));
    }
    return request.build();
  }

  /** One request at a time gains nothing from HTTP/2, whose upgrade some servers mishandle. */
  private HttpClient client() {
    if (client == null) {
      client =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .followRedirects(HttpClient.Redirect.NEVER)
              .connectTimeout(timeout)
              .build();
    }
    return client;
  }
}
