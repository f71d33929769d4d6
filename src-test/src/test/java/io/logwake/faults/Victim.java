package io.logwake.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.harness.Threads;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** {@link Traffic} in a JVM that is killed. */
final class Victim {
  private static final int LONGEST_MS = 1_200;

  private Victim() {}

  /** Kills it with signal 9, at a random moment after it has got to work. */
  static void run(String url, Witness witness) throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx64m",
                "-Dslf4j.internal.verbosity=ERROR",
                "-cp",
                System.getProperty("java.class.path"),
                Traffic.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (Threads reading = new Threads()) {
      try {
        process.getOutputStream().write((url + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        reading.start(() -> process.inputReader(UTF_8).lines().forEach(witness));
        witness.awaitWork(5);
        pause();
      } finally {
        // Process.destroyForcibly would also drop what it has said last.
        process.toHandle().destroyForcibly();
        process.waitFor();
      }
      reading.join();
    }
  }

  /** Lets a random time pass, which covers more than one of H2's periods between writes. */
  static void pause() throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextInt(LONGEST_MS));
  }
}
