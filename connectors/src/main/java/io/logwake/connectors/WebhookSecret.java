package io.logwake.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** A symmetric key of the Standard Webhooks specification, for a sender or a receiver. */
public final class WebhookSecret {
  private static final String PREFIX = "whsec_";
  private static final String ALGORITHM = "HmacSHA256";
  private static final int FEWEST_BYTES = 24;
  private static final int MOST_BYTES = 64;
  private static final Duration TOLERANCE = Duration.ofMinutes(5);

  private final SecretKeySpec key;

  private WebhookSecret(byte[] bytes) {
    key = new SecretKeySpec(bytes, ALGORITHM);
  }

  /**
   * Reads {@code whsec_}, which may be left out, and 24 to 64 bytes in Base64.
   *
   * @throws IllegalArgumentException for other text, which the message does not show
   */
  public static WebhookSecret of(String secret) {
    String text = secret.strip();
    byte[] bytes;
    try {
      bytes =
          Base64.getDecoder().decode(text.substring(text.startsWith(PREFIX) ? PREFIX.length() : 0));
    } catch (IllegalArgumentException quotesTheText) {
      bytes = new byte[0];
    }
    if (bytes.length < FEWEST_BYTES || bytes.length > MOST_BYTES) {
      throw new IllegalArgumentException(
          "A webhook's secret is whsec_ and 24 to 64 random bytes in Base64; make one with echo whsec_$(openssl rand -base64 32)");
    }
    return new WebhookSecret(bytes);
  }

  /** A value for the header {@code webhook-signature}. The timestamp is in seconds since 1970. */
  public String sign(String id, long timestamp, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Whether a request was signed with this secret, within five minutes of now.
   *
   * @param headers gives a header's value by its name in lower case, or null
   * @param body the bytes exactly as they came
   */
  public boolean verifies(Function<String, @Nullable String> headers, byte[] body) {
    String id = headers.apply("webhook-id");
    String timestamp = headers.apply("webhook-timestamp");
    String signatures = headers.apply("webhook-signature");
    if (id == null || signatures == null || timestamp == null || !timestamp.matches("\\d{1,18}")) {
      return false;
    }
    long signed = Long.parseLong(timestamp);
    byte[] expected = sign(id, signed, body).getBytes(UTF_8);
    return Math.abs(Instant.now().getEpochSecond() - signed) <= TOLERANCE.toSeconds()
        && Stream.of(signatures.split(" ", -1))
            .anyMatch(signature -> MessageDigest.isEqual(expected, signature.getBytes(UTF_8)));
  }
}
