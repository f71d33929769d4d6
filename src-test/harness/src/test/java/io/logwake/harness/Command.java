package io.logwake.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A program that has run to its end, with its output and its messages. */
public record Command(int exitCode, String output) {
  public static Command run(Path folder, String... words) throws IOException {
    return run(folder, new ProcessBuilder(words));
  }

  public static Command run(Path folder, ProcessBuilder program) throws IOException {
    return run(program.directory(folder.toFile()));
  }

  public static Command run(ProcessBuilder program) throws IOException {
    Path log = Files.createTempFile("logwake", ".log");
    Process process = program.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      process.getOutputStream().close();
      int exitCode = Polling.awaitExit(process);
      return new Command(exitCode, new String(Files.readAllBytes(log), UTF_8));
    } finally {
      process.destroyForcibly();
      Files.delete(log);
    }
  }

  /** Its output, if it succeeded. */
  public String result() {
    assertThat(exitCode).as(output).isZero();
    return output;
  }
}
