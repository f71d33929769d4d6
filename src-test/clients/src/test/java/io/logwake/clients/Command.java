package io.logwake.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;

/** A program that has run to its end. */
record Command(int exitCode, String output) {
  static final Path ROOT = Path.of(System.getProperty("project.root"));
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  static Command run(Path folder, String... words) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(words).directory(folder.toFile()).redirectErrorStream(true).start();
    try {
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Command(process.waitFor(), output);
    } finally {
      process.destroyForcibly();
    }
  }

  /** Its output, if it succeeded. */
  String result() {
    assertThat(exitCode).as(output).isZero();
    return output;
  }
}
