package io.logwake.harness.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A password as PostgreSQL stores it (RFC 5803), hashed in one round. The usual 4,096 would take a
 * third of the time of a JVM that keeps connecting, and add nothing to a random password.
 */
final class ScramSecret {
  private static final int ROUNDS = 1;
  private static final SecureRandom RANDOM = new SecureRandom();

  private ScramSecret() {}

  static String of(String password) {
    byte[] salt = new byte[16];
    RANDOM.nextBytes(salt);
    try {
      byte[] salted =
          SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
              .generateSecret(new PBEKeySpec(password.toCharArray(), salt, ROUNDS, 256))
              .getEncoded();
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(salted, mac.getAlgorithm()));
      byte[] storedKey =
          MessageDigest.getInstance("SHA-256").digest(mac.doFinal("Client Key".getBytes(UTF_8)));
      byte[] serverKey = mac.doFinal("Server Key".getBytes(UTF_8));
      Base64.Encoder base64 = Base64.getEncoder();
      return "SCRAM-SHA-256$%s:%s$%s:%s"
          .formatted(
              ROUNDS,
              base64.encodeToString(salt),
              base64.encodeToString(storedKey),
              base64.encodeToString(serverKey));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
