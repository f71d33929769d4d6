package io.logwake.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.logwake.api.Alert;
import io.logwake.api.Alerts;
import io.logwake.connectors.SnmpTraps;
import io.logwake.harness.Client;
import io.logwake.harness.Command;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.Manual;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.server.Programs;
import io.logwake.internal.cli.Main;
import io.logwake.internal.cli.Running;
import java.io.InputStream;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Programs that are not ours accept the feed and the traps, and type into a command. */
class OutsideToolsTest {
  @TempDir Path dir;

  private static String program(String name) {
    return Programs.find(name)
        .orElseThrow(() -> new AssertionError(name + " is not installed"))
        .toString();
  }

  /** util-linux's {@code script} gives the command a terminal. */
  @Tag("terminal")
  @Test
  void uninstallAsksOnATerminal() throws Exception {
    try (TestDatabase database = new TestDatabase(Deployment.POSTGRES)) {
      Client db = database.connect();
      db.run("CREATE TABLE t(id INT)", "CREATE BOOKMARK b FOR t", "INSERT INTO t VALUES (1)");
      for (String answer : List.of("", "yes")) {
        List<String> uninstall =
            Jvm.command(Main.class, List.of(), "uninstall", "--url", database.url()).command();
        ProcessBuilder command =
            new ProcessBuilder(
                program("script"),
                "--quiet",
                "--command",
                uninstall.stream()
                        .map(word -> "'" + word.replace("'", "'\\''") + "'")
                        .collect(joining(" "))
                    + "; echo exit $?",
                dir.resolve("typescript").toString());
        command.environment().put("SHELL", "/bin/sh");
        command.redirectInput(Files.writeString(dir.resolve("keys"), answer + "\n").toFile());
        assertThat(Command.run(command).result())
            .containsSubsequence(
                "1 unread record", "[y/N]", answer.isEmpty() ? "exit 1" : "exit 0");
        assertThat(db.number("SELECT COUNT(*) FROM pg_namespace WHERE nspname = 'logwake'"))
            .isEqualTo(answer.isEmpty() ? 1 : 0);
      }
    }
  }

  @Tag("curl")
  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void curlAndXmllintAcceptTheFeed(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client db = database.connect();
      db.run("CREATE TABLE t(id VARCHAR PRIMARY KEY, \"<a&b>\" VARCHAR)");
      String text =
          IntStream.range(1, 0x100).mapToObj(Character::toString).collect(joining())
              + "\uFFFE😀]]>";
      db.update("INSERT INTO t VALUES (?, ?), ('plain', 'Тромсё')", text, text);
      try (Running server =
          new Running("serve", "--url", database.url(), "--port", "0", "--feed", "t=t")) {
        String file = dir.resolve("feed.xml").toString();
        String headers =
            Command.run(
                    dir,
                    program("curl"),
                    "--silent",
                    "--show-error",
                    "--fail",
                    "--noproxy",
                    "*",
                    "--compressed",
                    "--dump-header",
                    "-",
                    "--output",
                    file,
                    server.address() + "/ws/publisher/t?profile=p")
                .result();
        assertThat(headers).contains("X-t11e-type: snapshot", "Content-Encoding: gzip");
        assertThat(
                Command.run(
                        dir,
                        program("xmllint"),
                        "--xpath",
                        "concat(count(/changeset/set-item), //set-item[@id='plain']//string)",
                        file)
                    .result()
                    .strip())
            .isEqualTo("2Тромсё");
      }
    }
  }

  @Tag("snmptrapd")
  @ParameterizedTest
  @EnumSource(names = {"MEMORY", "POSTGRES"})
  void snmptrapdDecodesEachKindWithTheMib(Deployment deployment) throws Exception {
    InetSocketAddress address;
    try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      address = (InetSocketAddress) free.getLocalSocketAddress();
    }
    try (InputStream mib = SnmpTraps.class.getResourceAsStream("/LOGWAKE-MIB.txt")) {
      Files.copy(mib, dir.resolve("LOGWAKE-MIB.txt"));
    }
    Path settings =
        Files.writeString(dir.resolve("trapd.conf"), Manual.block("docs/reference/snmp", "conf"));
    Path log = Files.createFile(dir.resolve("log"));
    ProcessBuilder builder =
        new ProcessBuilder(
            program("snmptrapd"),
            "-f",
            "-Lo",
            "-n",
            "-X",
            "-C",
            "-c",
            settings.toString(),
            "-M",
            dir.toString(),
            "-m",
            "LOGWAKE-MIB",
            "udp:127.0.0.1:" + address.getPort());
    builder.environment().put("SNMP_PERSISTENT_DIR", dir.resolve("kept").toString());
    Process daemon = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client db = database.connect();
      db.run("CREATE TABLE t(n INT)", "CREATE BOOKMARK b FOR t");
      awaitText(log, "NET-SNMP version");
      try (SnmpTraps traps = SnmpTraps.v2c(address, "public")) {
        for (Alert.Kind kind : Alert.Kind.values()) {
          Alerts.raise(
              db.connection(),
              kind,
              "about " + kind,
              "line\nbreak " + "x".repeat(kind == Alert.Kind.CHECK_FAILED ? 1_000 : 1));
          String name = kind.name().replace("_", "");
          awaitText(
              log,
              "(?i)OID: LOGWAKE-MIB::logwake"
                  + name
                  + "\t.*logwakeSubject.0 = STRING: \"?about "
                  + kind
                  + ".*line break x+.*logwakeOccurrences.0 = Gauge32: 1");
        }
      }
      // A second sender stands for a restart, after which the receiver must not take traps for old.
      for (String subject : List.of("first", "second")) {
        try (SnmpTraps traps = SnmpTraps.v3(address, "logwake", "auth-password", "priv-password")) {
          Alerts.raise(db.connection(), Alert.Kind.WORKER_DIED, subject, "secured");
          awaitText(log, "logwakeWorkerDied\t.*STRING: \"?" + subject);
        }
      }
    } finally {
      daemon.destroyForcibly().onExit().join();
    }
  }

  private static void awaitText(Path log, String pattern) throws Exception {
    Polling.awaitPassing(() -> assertThat(contentOf(log.toFile(), UTF_8)).containsPattern(pattern));
  }
}
