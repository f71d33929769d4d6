package io.logwake.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Jvm;
import io.logwake.harness.LongRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What only real processes show: signals, pipes, the shared default file, logging and memory. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ProcessTest {
  @TempDir Path folder;
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endProcesses() throws InterruptedException {
    for (Process process : started) {
      process.destroyForcibly().waitFor();
    }
  }

  private Process start(String... args) throws IOException {
    ProcessBuilder builder =
        Jvm.command(Main.class, List.of("-Xmx32m"), args).directory(folder.toFile());
    // The command line must keep H2 to the loopback address by itself.
    builder.command().removeIf(word -> word.startsWith("-Dh2.bindAddress"));
    builder.environment().keySet().removeAll(List.of("LOGWAKE_PASSWORD", "JAVA_TOOL_OPTIONS"));
    Process process = builder.start();
    started.add(process);
    return process;
  }

  private static void send(Process process, String text) throws IOException {
    process.getOutputStream().write(text.getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  @Test
  @LongRun
  void aTailOutlivesTheProcessThatServedTheFileAndEndsOnSigterm() throws Exception {
    Process first = start("sql", "--format", "csv");
    send(
        first,
        """
        CREATE TABLE t(id INT PRIMARY KEY, u INT); CREATE TABLE u(id INT PRIMARY KEY);
        CREATE MATERIALIZED VIEW v AS SELECT t.id FROM t JOIN u ON u.id = t.u;
        CREATE BOOKMARK b FOR t; SELECT 1 AS ready;""");
    assertThat(first.inputReader(UTF_8).readLine()).isEqualTo("READY");
    assertThat(Files.readString(folder.resolve("logwake.lock.db")))
        .containsPattern("server=(127.0.0.1|localhost)");

    Process tail = start("tail", "t", "--bookmark", "b", "--format", "json");
    send(first, "INSERT INTO t VALUES (1, 1);");
    assertThat(tail.inputReader(UTF_8).readLine()).contains("\"ID\":1,");
    first.getOutputStream().close();
    assertThat(first.waitFor()).isZero();
    assertThat(first.errorReader(UTF_8).lines())
        .singleElement()
        .asString()
        .startsWith("warning:")
        .contains("CREATE INDEX");

    assertThat(start("sql", "-c", "INSERT INTO t VALUES (2, 1)").waitFor()).isZero();
    assertThat(
            tail.inputReader(UTF_8).lines().filter(line -> line.contains("\"ID\":2,")).findFirst())
        .isPresent();
    tail.toHandle().destroy();
    assertThat(tail.waitFor()).isZero();
    assertThat(tail.errorReader(UTF_8).lines()).noneMatch(line -> line.contains("error"));
    assertThat(folder.resolve("logwake.lock.db")).doesNotExist();

    assertThat(start("sql", "-c", "INSERT INTO t VALUES (3, 1)").waitFor()).isZero();
    Process unread = start("tail", "t", "--bookmark", "b", "--once");
    unread.getInputStream().close();
    assertThat(unread.waitFor()).isEqualTo(1);
    Process again = start("tail", "t", "--bookmark", "b", "--once", "--format", "json");
    assertThat(again.inputReader(UTF_8).lines()).singleElement().asString().contains("\"ID\":3,");
  }

  @Test
  @LongRun
  void scriptsAndResultsMayBeLargerThanTheHeap() throws Exception {
    Process sql = start("sql", "--url", "jdbc:h2:mem:;LAZY_QUERY_EXECUTION=TRUE");
    String comments = ("-- " + "x".repeat(1020) + "\n").repeat(1024);
    for (int megabytes = 0; megabytes < 40; megabytes++) {
      send(sql, comments);
    }
    send(sql, "SELECT x, REPEAT('y', 1000) || x FROM SYSTEM_RANGE(1, 40000)");
    sql.getOutputStream().close();
    assertThat(sql.inputReader(UTF_8).lines().reduce((before, line) -> line))
        .contains("(40000 rows)");
    assertThat(sql.waitFor()).isZero();
    assertThat(folder).isEmptyDirectory();
  }
}
