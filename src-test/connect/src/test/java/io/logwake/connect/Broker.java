package io.logwake.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A Kafka broker with its KRaft controller, in this process and on 127.0.0.1. */
final class Broker implements AutoCloseable {
  final String address = "127.0.0.1:" + freePort();

  private final KafkaRaftServer server;

  Broker(Path folder) throws IOException {
    String controller = "127.0.0.1:" + freePort();
    String text =
        """
        process.roles=broker,controller
        node.id=1
        listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
        advertised.listeners=PLAINTEXT://%1$s
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@%2$s
        log.dirs=%3$s
        broker.session.timeout.ms=120000
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        transaction.state.log.num.partitions=1
        group.initial.rebalance.delay.ms=0
        log.cleaner.dedupe.buffer.size=2097152
        log.cleaner.min.compaction.lag.ms=3600000
        log.cleanup.policy=compact
        """
            .formatted(address, controller, folder.resolve("kafka"));
    Path file = Files.writeString(folder.resolve("broker.properties"), text);
    String[] format = {"format", "-t", Uuid.randomUuid().toString(), "-c", file.toString()};
    assertThat(
            StorageTool.execute(
                format, new PrintStream(OutputStream.nullOutputStream(), false, UTF_8)))
        .isZero();
    Properties settings = new Properties();
    settings.load(new StringReader(text));
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
    server.startup();
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
