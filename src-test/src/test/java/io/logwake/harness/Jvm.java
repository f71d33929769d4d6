package io.logwake.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another Java process on the tests' class path, which is told and answers a line at a time. */
public final class Jvm implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;
  private final PrintWriter orders;

  public Jvm(Class<?> main) throws IOException {
    this(main, List.of());
  }

  public Jvm(Class<?> main, String classPath) throws IOException {
    this(main, classPath, List.of());
  }

  public Jvm(Class<?> main, List<String> options) throws IOException {
    this(main, System.getProperty("java.class.path"), options);
  }

  private Jvm(Class<?> main, String classPath, List<String> options) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:TieredStopAtLevel=1");
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, main.getName()));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    answers = process.inputReader(UTF_8);
    orders = new PrintWriter(process.outputWriter(UTF_8), true);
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
    process.destroyForcibly().onExit().join();
  }
}
