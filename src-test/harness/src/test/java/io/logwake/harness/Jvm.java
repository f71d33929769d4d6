package io.logwake.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Another Java process, which is told and answers a line at a time. Tests that deal with one in
 * another way start it from {@link #command}.
 */
public final class Jvm implements AutoCloseable {
  public static final String CLASS_PATH = System.getProperty("java.class.path");

  /** Most of these processes spend their lives loading classes. */
  public static final List<String> QUICK_START =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote");

  private final Process process;
  private final BufferedReader answers;
  private final PrintWriter orders;

  public Jvm(Class<?> main, String... options) throws IOException {
    this(command(main, List.of(options)));
  }

  public Jvm(ProcessBuilder command) throws IOException {
    process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    answers = process.inputReader(UTF_8);
    orders = new PrintWriter(process.outputWriter(UTF_8), true);
  }

  /** Runs a class on the tests' class path. */
  public static ProcessBuilder command(Class<?> main, List<String> options, String... arguments) {
    return command(CLASS_PATH, main.getName(), options, arguments);
  }

  /** {@code main} is a class or a source file. */
  public static ProcessBuilder command(
      String classPath, String main, List<String> options, String... arguments) {
    List<String> command = new ArrayList<>(List.of(tool("java")));
    command.addAll(QUICK_START);
    command.add("-Dh2.bindAddress=127.0.0.1");
    command.add("-Dseed=" + Seed.VALUE);
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, main));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  /** The path of one of this JDK's programs. */
  public static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Its answers, which end when it does. */
  public Stream<String> answers() {
    return answers.lines();
  }

  public void tell(String line) {
    orders.println(line);
  }

  public void expect(String line) throws Exception {
    try (Threads reading = new Threads()) {
      reading.start(() -> assertThat(answers.readLine()).isEqualTo(line));
      reading.join();
    }
  }

  /** Kills it, with no chance to tidy up. */
  @Override
  public void close() {
    // Process.destroyForcibly would also drop what it has said last.
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }
}
