package io.logwake.connectors;

import io.logwake.api.Alert;
import io.logwake.api.Alerts;
import io.logwake.internal.connectors.snmp.TrapSender;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * Sends a trap for each of this JVM's {@link Alerts}, until it is closed. {@code LOGWAKE-MIB.txt},
 * at the root of this jar, describes them.
 */
public final class SnmpTraps implements Closeable {
  private final TrapSender sender;
  private final Consumer<Alert> listener;

  private SnmpTraps(TrapSender sender) {
    this.sender = sender;
    listener =
        alert -> {
          try {
            sender.send(alert);
          } catch (IOException e) {
            LoggerFactory.getLogger(SnmpTraps.class)
                .warn("An SNMP trap could not be sent: {}", e.getMessage());
          }
        };
    Alerts.addListener(listener);
  }

  /** SNMP v2c, which sends all in the clear. */
  public static SnmpTraps v2c(InetSocketAddress receiver, String community) throws IOException {
    return new SnmpTraps(TrapSender.v2c(receiver, community));
  }

  /**
   * SNMP v3 with SHA-256 and AES-128, from the engine {@code 80001f88046c6f6777616b65}.
   *
   * @throws IllegalArgumentException if a password has fewer than 8 characters
   */
  public static SnmpTraps v3(
      InetSocketAddress receiver,
      String user,
      String authenticationPassword,
      String privacyPassword)
      throws IOException {
    return new SnmpTraps(TrapSender.v3(receiver, user, authenticationPassword, privacyPassword));
  }

  @Override
  public void close() throws IOException {
    Alerts.removeListener(listener);
    sender.close();
  }
}
