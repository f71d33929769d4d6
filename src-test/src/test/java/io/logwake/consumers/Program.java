package io.logwake.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** A consumer in a process of its own. Closing it is {@code kill -9}. */
final class Program implements AutoCloseable {
  /** How often a crash test kills its consumer. */
  static final int KILLS = Integer.getInteger("kills", 1);

  static final boolean LONG_RUN = System.getProperty("kills") != null;

  private final Path log = Files.createTempFile("logwake", ".log");
  private final Process process;

  Program(Class<?> main, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m"));
    command.addAll(
        List.of("-Dh2.bindAddress=127.0.0.1", "-cp", System.getProperty("java.class.path")));
    command.add(main.getName());
    command.addAll(List.of(arguments));
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Something that changes while the consumer works. */
  interface Sign {
    Object read() throws Exception;
  }

  /** Starts it, and kills it at a random moment once it shows signs of work, again and again. */
  static void killRepeatedly(Sign sign, Class<?> main, String... arguments) throws Exception {
    for (int kill = 0; kill < KILLS; kill++) {
      Object before = sign.read();
      try (Program program = new Program(main, arguments)) {
        // In long runs, some kills come while it is still starting.
        if (kill % 3 != 2) {
          program.await(() -> !sign.read().equals(before));
        }
        Thread.sleep(ThreadLocalRandom.current().nextInt(kill < 2 ? 300 : 2_000));
        program.await(() -> true);
      }
    }
  }

  /** Fails if the process ends first. */
  void await(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (process.isAlive() && System.nanoTime() < deadline) {
      if (condition.call()) {
        return;
      }
      Thread.sleep(20);
    }
    throw new AssertionError("The process has ended or stalled, after saying: " + output());
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** Sends SIGTERM, and returns the exit code. */
  int terminate() throws InterruptedException {
    process.destroy();
    return process.waitFor();
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    Files.delete(log);
  }

  /** Runs any program to its end, which must be a success, and returns what it has said. */
  static String run(String... command) throws IOException, InterruptedException {
    return run(new ProcessBuilder(command));
  }

  static String run(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.redirectErrorStream(true).start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(said).isZero();
    return said;
  }
}
