package io.logwake.internal.connectors.webhook;

import io.logwake.api.ExclusiveSink.Failure;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpResponse.ResponseInfo;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import javax.net.ssl.SSLException;

/** Words and pauses for failed requests. They quote nothing that a receiver has sent. */
final class RequestFailures {
  private static final Duration LONGEST_RETRY_AFTER = Duration.ofDays(1);

  private RequestFailures() {}

  /** A status that blames the request will not pass by itself, so it is urgent. */
  static Failure of(ResponseInfo answer) {
    int status = answer.statusCode();
    String remedy =
        switch (status) {
          case 301, 302, 303, 307, 308 ->
              " (no redirect is followed, so give the webhook the new URL)";
          case 401, 403 -> " (check the secret and the Authorization header)";
          case 413 -> " (raise its limit, or lower the webhook's --max-bytes)";
          default -> "";
        };
    return new Failure(
        "the receiver answered " + status + remedy,
        answer
            .headers()
            .firstValue("Retry-After")
            .map(RequestFailures::pause)
            .orElse(Duration.ZERO),
        status < 500 && status != 408 && status != 429);
  }

  static Failure of(IOException failure) {
    String cause;
    if (failure instanceof HttpTimeoutException) {
      cause = "the receiver did not answer in time";
    } else if (failure instanceof ConnectException) {
      cause = "the receiver cannot be reached (check its address, and that it is running)";
    } else if (failure instanceof SSLException) {
      cause = "TLS failed (check the receiver's certificate, and Java's trust store)";
    } else {
      cause = "the connection ended without a valid answer";
    }
    return new Failure(cause, Duration.ZERO, false);
  }

  /** Seconds, or a date. A malformed value asks for nothing. */
  private static Duration pause(String retryAfter) {
    Duration pause;
    if (retryAfter.matches("\\d+")) {
      pause = Duration.ofSeconds((long) Double.parseDouble(retryAfter));
    } else {
      try {
        Instant then = DateTimeFormatter.RFC_1123_DATE_TIME.parse(retryAfter, Instant::from);
        pause = Duration.between(Instant.now(), then);
      } catch (DateTimeParseException malformed) {
        return Duration.ZERO;
      }
    }
    return pause.compareTo(LONGEST_RETRY_AFTER) > 0 ? LONGEST_RETRY_AFTER : pause;
  }
}
