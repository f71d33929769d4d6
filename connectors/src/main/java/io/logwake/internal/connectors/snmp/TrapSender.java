package io.logwake.internal.connectors.snmp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.api.Alert;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.snmp4j.CommunityTarget;
import org.snmp4j.MessageDispatcherImpl;
import org.snmp4j.PDU;
import org.snmp4j.ScopedPDU;
import org.snmp4j.Snmp;
import org.snmp4j.Target;
import org.snmp4j.UserTarget;
import org.snmp4j.mp.MPv2c;
import org.snmp4j.mp.MPv3;
import org.snmp4j.mp.SnmpConstants;
import org.snmp4j.security.AuthHMAC192SHA256;
import org.snmp4j.security.PrivAES128;
import org.snmp4j.security.SecurityLevel;
import org.snmp4j.security.SecurityProtocols;
import org.snmp4j.security.USM;
import org.snmp4j.security.UsmTimeEntry;
import org.snmp4j.security.UsmUser;
import org.snmp4j.smi.Gauge32;
import org.snmp4j.smi.OID;
import org.snmp4j.smi.OctetString;
import org.snmp4j.smi.TimeTicks;
import org.snmp4j.smi.UdpAddress;
import org.snmp4j.smi.VariableBinding;
import org.snmp4j.transport.DefaultUdpTransportMapping;

/**
 * Sends the notifications of {@code LOGWAKE-MIB} to one receiver. It reads nothing that comes back.
 */
public final class TrapSender implements Closeable {
  private static final String ROOT = "1.3.6.1.4.1.8072.9999.9999.5649";

  /** Net-SNMP's enterprise number, the code for text, and "logwake". */
  private static final String ENGINE_ID = "80001f88046c6f6777616b65";

  private static final int NAME_BYTES = 255;
  private static final int MESSAGE_BYTES = 600;
  private static final int SHORTEST_PASSWORD = 8;
  private static final int LONGEST_USER = 32;

  /** A receiver drops what seems older than the last trap, so all senders claim this one start. */
  private static final long BOOT = Instant.parse("2025-01-01T00:00:00Z").getEpochSecond();

  private final Snmp snmp;
  private final Target<UdpAddress> target;
  private final @Nullable USM usm;

  private TrapSender(Target<UdpAddress> target, @Nullable USM usm) throws IOException {
    this.target = target;
    this.usm = usm;
    MessageDispatcherImpl dispatcher = new MessageDispatcherImpl();
    if (usm == null) {
      dispatcher.addMessageProcessingModel(new MPv2c());
    } else {
      dispatcher.addMessageProcessingModel(new MPv3(usm));
    }
    InetAddress to = target.getAddress().getInetAddress();
    UdpAddress from =
        to.isLoopbackAddress()
            ? new UdpAddress(to, 0)
            : new UdpAddress(new InetSocketAddress(0).getAddress(), 0);
    snmp = new Snmp(dispatcher, new DefaultUdpTransportMapping(from));
  }

  public static TrapSender v2c(InetSocketAddress receiver, String community) throws IOException {
    CommunityTarget<UdpAddress> target =
        new CommunityTarget<>(address(receiver), octets(community));
    target.setVersion(SnmpConstants.version2c);
    return new TrapSender(target, null);
  }

  public static TrapSender v3(
      InetSocketAddress receiver, String user, String authentication, String privacy)
      throws IOException {
    if (authentication.length() < SHORTEST_PASSWORD || privacy.length() < SHORTEST_PASSWORD) {
      throw new IllegalArgumentException("An SNMP password needs at least 8 characters");
    }
    if (user.isEmpty() || user.getBytes(UTF_8).length > LONGEST_USER) {
      throw new IllegalArgumentException("An SNMP user's name needs 1 to 32 bytes");
    }
    SecurityProtocols protocols = new SecurityProtocols(SecurityProtocols.SecurityProtocolSet.none);
    protocols.addAuthenticationProtocol(new AuthHMAC192SHA256());
    protocols.addPrivacyProtocol(new PrivAES128());
    USM usm = new USM(protocols, new OctetString(HexFormat.of().parseHex(ENGINE_ID)), 1);
    usm.addUser(
        new UsmUser(
            octets(user),
            AuthHMAC192SHA256.ID,
            octets(authentication),
            PrivAES128.ID,
            octets(privacy)));
    UserTarget<UdpAddress> target = new UserTarget<>();
    target.setAddress(address(receiver));
    target.setVersion(SnmpConstants.version3);
    target.setSecurityLevel(SecurityLevel.AUTH_PRIV);
    target.setSecurityName(octets(user));
    return new TrapSender(target, usm);
  }

  private static UdpAddress address(InetSocketAddress receiver) throws IOException {
    if (receiver.isUnresolved()) {
      throw new IOException(
          "The SNMP receiver " + receiver.getHostString() + " is unknown; check its name");
    }
    return new UdpAddress(receiver.getAddress(), receiver.getPort());
  }

  public synchronized void send(Alert alert) throws IOException {
    PDU trap = usm == null ? new PDU() : new ScopedPDU();

    if (usm != null) {
      int seconds = (int) Math.max(0, Instant.now().getEpochSecond() - BOOT);
      usm.getTimeTable().setLocalTime(new UsmTimeEntry(usm.getLocalEngineID(), 1, seconds));
    }
    trap.setType(PDU.TRAP);
    long ticks = ManagementFactory.getRuntimeMXBean().getUptime() / 10;
    trap.add(new VariableBinding(SnmpConstants.sysUpTime, new TimeTicks(ticks & 0xFFFF_FFFFL)));
    trap.add(
        new VariableBinding(
            SnmpConstants.snmpTrapOID, new OID(ROOT + ".0." + number(alert.kind()))));
    trap.add(new VariableBinding(object(1), cut(alert.database(), NAME_BYTES)));
    trap.add(new VariableBinding(object(2), cut(alert.subject(), NAME_BYTES)));
    trap.add(new VariableBinding(object(3), cut(alert.message(), MESSAGE_BYTES)));
    trap.add(
        new VariableBinding(object(4), new Gauge32(Math.min(alert.occurrences(), 0xFFFF_FFFFL))));
    snmp.send(trap, target);
  }

  private static int number(Alert.Kind kind) {
    return switch (kind) {
      case REFRESH_FAILED -> 1;
      case LOG_NEAR_LIMIT -> 2;
      case DISK_NEAR_LIMIT -> 3;
      case BOOKMARK_LAGGING -> 4;
      case BOOKMARK_EXPIRED -> 5;
      case REPLICATION_FAILED -> 6;
      case WORKER_DIED -> 7;
      case CAPTURE_INVALID -> 8;
      case UNCLEAN_SHUTDOWN -> 9;
      case CHECK_FAILED -> 10;
    };
  }

  private static OID object(int number) {
    return new OID(ROOT + ".1." + number + ".0");
  }

  private static OctetString octets(String text) {
    return new OctetString(text.getBytes(UTF_8));
  }

  /** Whole characters, and no line break that could forge a line in the receiver's log. */
  private static OctetString cut(String text, int bytes) {
    ByteBuffer out = ByteBuffer.allocate(bytes);
    UTF_8.newEncoder().encode(CharBuffer.wrap(text.replaceAll("[\\p{Cc}\\p{Cs}]", " ")), out, true);
    return new OctetString(Arrays.copyOf(out.array(), out.position()));
  }

  @Override
  public synchronized void close() throws IOException {
    snmp.close();
  }
}
