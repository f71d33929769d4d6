package io.logwake.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.logwake.harness.Jvm;
import io.logwake.harness.Polling;
import io.logwake.harness.Seed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** A consumer in a process of its own. Closing it is {@code kill -9}. */
final class Program implements AutoCloseable {
  /** How often a crash test kills its consumer. */
  static final int KILLS = Integer.getInteger("kills", 1);

  static final boolean LONG_RUN = System.getProperty("kills") != null;

  private final Path log = Files.createTempFile("logwake", ".log");
  private final Process process;

  Program(Class<?> main, String... arguments) throws IOException {
    // With a short lease, a killed process is soon succeeded.
    process =
        Jvm.command(main, List.of("-Xmx256m", "-Dlogwake.leaseSeconds=1"), arguments)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  /** Something that changes while the consumer works. */
  interface Sign {
    Object read() throws Exception;
  }

  /** Starts it, and kills it at a random moment once it shows signs of work, again and again. */
  static void killRepeatedly(Sign sign, Class<?> main, String... arguments) throws Exception {
    Random random = Seed.random("kills of " + main.getName());
    for (int kill = 0; kill < KILLS; kill++) {
      Object before = sign.read();
      try (Program program = new Program(main, arguments)) {
        // In long runs, some kills come while it is still starting.
        if (kill % 3 != 2) {
          program.await(() -> !sign.read().equals(before));
        }
        Thread.sleep(random.nextInt(kill < 2 ? 300 : 2_000));
        program.await(() -> true);
      }
    }
  }

  /** Fails if the process ends first. */
  void await(Polling.Condition<Exception> condition) throws Exception {
    Polling.await(
        () -> "a process that has said: " + output(),
        () -> {
          assertThat(process.isAlive()).as(() -> "alive after saying: " + output()).isTrue();
          return condition.holds();
        });
  }

  String output() {
    return contentOf(log.toFile(), UTF_8);
  }

  /** Sends SIGTERM, and returns the exit code. */
  int terminate() {
    process.destroy();
    return Polling.awaitExit(process);
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(log);
  }
}
