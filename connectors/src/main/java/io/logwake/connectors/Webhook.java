package io.logwake.connectors;

import static java.util.Objects.requireNonNull;

import io.logwake.api.Alert;
import io.logwake.api.Alerts;
import io.logwake.api.ConnectionSource;
import io.logwake.api.Follower;
import io.logwake.internal.connectors.webhook.WebhookEndpoint;
import io.logwake.internal.connectors.webhook.WebhookSink;
import io.logwake.internal.sql.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Posts a bookmark's records to a URL as JSON, in batches of whole transactions, in order and at
 * least once. Of several webhooks of one bookmark, one sends, and the others stand by. It takes one
 * connection, through Logwake. Set it up before it runs.
 *
 * <pre>{@code
 * Webhook.of(shop::getConnection, "billing", "https://billing.example/hook").signWith(secret).run();
 * }</pre>
 */
public final class Webhook {
  private static final int DEFAULT_MAX_BYTES = 16_000_000;
  private static final int LEAST_MAX_BYTES = 1_000;
  private static final int MOST_MAX_BYTES = 1_000_000_000;

  private final ConnectionSource source;
  private final String bookmark;
  private final WebhookEndpoint endpoint;
  private int maxBytes = DEFAULT_MAX_BYTES;
  private @Nullable Consumer<String> report;
  private @Nullable Follower follower;
  private boolean stopped;

  private Webhook(ConnectionSource source, String bookmark, WebhookEndpoint endpoint) {
    this.source = source;
    this.bookmark = bookmark;
    this.endpoint = endpoint;
  }

  /**
   * The bookmark is named as in SQL. No message shows the URL, since that may hold a token.
   *
   * @throws IllegalArgumentException unless the URL is of HTTP or HTTPS, and has no login
   */
  public static Webhook of(ConnectionSource source, String bookmark, String url) {
    return new Webhook(requireNonNull(source), requireNonNull(bookmark), new WebhookEndpoint(url));
  }

  /** Signs each request. To change secrets without a gap, call this with both for a while. */
  public Webhook signWith(WebhookSecret secret) {
    endpoint.addSigner(secret::sign);
    return this;
  }

  /**
   * Adds a header to each request, such as {@code Authorization}.
   *
   * @throws IllegalArgumentException if it is malformed, or one that the webhook sets itself
   */
  public Webhook header(String name, String value) {
    endpoint.addHeader(requireNonNull(name), requireNonNull(value));
    return this;
  }

  /** How long an attempt may take until the answer's status has come. The default is 30 seconds. */
  public Webhook timeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("The timeout must be above 0, and at most a day");
    }
    endpoint.setTimeout(timeout);
    return this;
  }

  /**
   * The largest body, which is 16,000,000 bytes by default. A transaction that does not fit is
   * posted in parts, and a single record that does not fit is posted all the same.
   */
  public Webhook maxBytes(int bytes) {
    if (bytes < LEAST_MAX_BYTES || bytes > MOST_MAX_BYTES) {
      throw new IllegalArgumentException(
          "The largest body must be from 1,000 to 1,000,000,000 bytes");
    }
    maxBytes = bytes;
    return this;
  }

  /** Sends lines about progress and retries there, instead of to SLF4J. */
  public Webhook reportTo(Consumer<String> lines) {
    report = requireNonNull(lines);
    return this;
  }

  /**
   * Posts until {@link #stop} or an interrupt, and outlasts lost connections and failed requests.
   *
   * @throws SQLException with state {@code 58030} if the receiver answers 410 Gone
   */
  public void run() throws SQLException {
    follow(false);
  }

  /** Posts what is committed by now, and returns. It gives up after six failures in a row. */
  public void drain() throws SQLException {
    follow(true);
  }

  /**
   * Ends this and any later run. A request under way gets three seconds. Any thread may call it.
   */
  public synchronized void stop() {
    stopped = true;
    if (follower != null) {
      follower.stop();
    }
    endpoint.stop();
  }

  private void follow(boolean once) throws SQLException {
    WebhookSink sink = new WebhookSink(endpoint, maxBytes);
    Follower started = start(sink);
    try {
      if (once) {
        started.drain(source);
      } else {
        started.run(source);
      }
    } catch (SQLException e) {
      if (!SqlState.IN_USE.matches(e)) {
        sink.bookmark().ifPresent(name -> alert(name, e));
      }
      throw e;
    }
  }

  private synchronized Follower start(WebhookSink sink) {
    Follower started = Follower.exclusive("webhook", bookmark, sink);
    if (report != null) {
      started.reportTo(report);
    }
    follower = started;
    if (stopped) {
      started.stop();
    }
    return started;
  }

  private void alert(String name, SQLException failure) {
    String cause =
        failure instanceof WebhookSink.Gone ? "410 Gone" : "SQLSTATE " + failure.getSQLState();
    try (Connection connection = source.open()) {
      Alerts.raise(
          connection,
          Alert.Kind.REPLICATION_FAILED,
          "webhook " + name,
          "The webhook %s has stopped (%s); its own output says why".formatted(name, cause));
    } catch (SQLException unreachable) {
      failure.addSuppressed(unreachable);
    }
  }
}
