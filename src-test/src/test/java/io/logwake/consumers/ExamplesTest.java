package io.logwake.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Deployment;
import io.logwake.harness.Manual;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import io.logwake.internal.cli.Running;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The examples on the consumers' pages run, and give what their closing comments show. */
class ExamplesTest {
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|(\\S+)");

  @TempDir Path dir;

  private static List<String> shown(String example, String sign) {
    return example
        .lines()
        .filter(line -> line.startsWith(sign))
        .map(line -> line.substring(sign.length()))
        .toList();
  }

  /**
   * Commands run in this process, with {@code ./} as a folder of the test's, and on a free port.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {"docs/reference/replication", "docs/reference/spool", "docs/reference/serve"})
  void commands(String page) throws Exception {
    for (String cfg : Manual.blocks(page, "properties")) {
      Files.writeString(
          Files.createDirectories(dir.resolve("out/subscribers/desk")).resolve("prices.cfg"), cfg);
    }
    String example = Manual.block(page, "sh");
    String output = "";
    Running last = null;
    try {
      for (String line : example.lines().filter(text -> !text.startsWith("#")).toList()) {
        List<String> words = words(line.replace("--port 8080", "--port 0"));
        if (line.startsWith("curl")) {
          output = Pull.get(words.get(1).replace("http://127.0.0.1:8080", last.address())).body();
        } else if (line.startsWith("cat")) {
          output = SpoolTest.take(dir, Path.of(words.get(1)).getParent().toString());
        } else {
          last =
              new Running(
                  words.stream().skip(1).filter(word -> !word.equals("&")).toArray(String[]::new));
          assertThat(line.endsWith("&") || last.code() == 0).as(last.said()).isTrue();
          output = last.said();
        }
      }
    } finally {
      last.close();
    }
    assertThat(output.lines()).containsSequence(shown(example, "# "));
  }

  static List<Arguments> pagesWithJava() {
    return Sample.first(
        5,
        List.of(
            Arguments.of("docs/reference/java-api", Deployment.MEMORY),
            Arguments.of("docs/reference/publications", Deployment.MEMORY),
            Arguments.of("docs/recipes/cache", Deployment.MEMORY),
            Arguments.of("docs/recipes/outbox", Deployment.MEMORY),
            Arguments.of("docs/recipes/webhook", Deployment.MEMORY),
            Arguments.of("docs/recipes/cache", Deployment.POSTGRES),
            Arguments.of("docs/recipes/outbox", Deployment.POSTGRES),
            Arguments.of("docs/recipes/webhook", Deployment.POSTGRES)));
  }

  /** The pages show H2's names, which PostgreSQL has in lower case. */
  @ParameterizedTest
  @MethodSource("pagesWithJava")
  void java(String page, Deployment deployment) throws Exception {
    for (String example : Manual.blocks(page, "java")) {
      try (TestDatabase database = TestDatabase.installed(deployment)) {
        database.connect().run(Manual.block(page, "sql"));
        String shown =
            deployment.isPostgres()
                ? example.replace("\"ID\":2,\"PAID\"", "\"id\":2,\"paid\"")
                : example;
        assertThat(run(example, database.url(), 0).lines())
            .isNotEmpty()
            .isEqualTo(shown(shown, "// "));
      }
    }
  }

  @Test
  void webhook() throws Exception {
    try (Receiver receiver = new Receiver(0)) {
      for (String line : Manual.block("docs/reference/webhooks", "sh").lines().toList()) {
        Running command =
            new Running(
                words(line.replace("8080", String.valueOf(receiver.port()))).stream()
                    .skip(1)
                    .toArray(String[]::new));
        assertThat(command.code()).as(command.said()).isZero();
      }
      String clock = "\\d{16}|\\d{4}-[\\d:.T-]+Z";
      assertThat(receiver.requests)
          .map(request -> request.text().replaceAll(clock, "0"))
          .containsExactly(
              Manual.block("docs/reference/webhooks", "json")
                  .replaceAll(clock, "0")
                  .replaceAll("\\s", ""));
    }
  }

  private List<String> words(String line) {
    return WORD.matcher(line)
        .results()
        .map(word -> requireNonNullElse(word.group(1), word.group(2)).replace("./", dir + "/"))
        .toList();
  }

  @Test
  void traps() throws Exception {
    try (TestDatabase database = new TestDatabase();
        DatagramSocket receiver = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      run(Manual.block("docs/reference/snmp", "java"), database.url(), receiver.getLocalPort());
      assertThat(new String(CommandsTest.receive(receiver), UTF_8))
          .contains("importer", "The nightly import has stopped");
    }
  }

  private String run(String example, String url, int port) throws Exception {
    Path source =
        Files.writeString(
            dir.resolve("Example.java"),
            """
        import io.logwake.api.*; import io.logwake.connectors.*; import java.net.*; import java.sql.*; import java.time.*;
        import com.fasterxml.jackson.databind.*; import com.sun.net.httpserver.*; import javax.sql.DataSource;
        import java.util.*; import java.util.concurrent.*; import java.util.concurrent.atomic.*;
        public class Example { public static void run(String url, int port, java.io.PrintStream out) throws Exception {
        var pool = new com.zaxxer.hikari.HikariDataSource(); pool.setJdbcUrl(url); pool.setMinimumIdle(0);
        DataSource dataSource = pool;
        String secretText = "whsec_" + "A".repeat(32);
        try (pool) { %s
        }}}"""
                .formatted(example));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    System.getProperty("java.class.path"),
                    source.toString()))
        .isZero();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {dir.toUri().toURL()}, getClass().getClassLoader())) {
      loader
          .loadClass("Example")
          .getMethod("run", String.class, int.class, PrintStream.class)
          .invoke(null, url, port, new PrintStream(out, true, UTF_8));
    }
    return out.toString(UTF_8);
  }
}
