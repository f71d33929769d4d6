package io.logwake.harness.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.contentOf;

import io.logwake.harness.Polling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A server in a temporary folder. Both end with this JVM, even if that is killed. */
final class Daemon {
  /** Neither PostgreSQL nor PgBouncer runs as root. */
  private static final String UNPRIVILEGED = "nobody";

  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private static final Path MEMORY = Path.of("/dev/shm");
  private static final long AMPLE_BYTES = 6L << 30;

  /**
   * Its input is a pipe from this JVM, which the system closes however the JVM ends. A line starts
   * a server that has died again, with that limit on the size of its files.
   */
  private static final String KEEPER =
      """
      folder=$1 signal=$2
      shift 2
      trap : HUP INT TERM
      "$@" </dev/null &
      while read -r blocks; do
        wait $!
        sleep 0.2
        (ulimit -f "$blocks"; exec "$@") </dev/null &
      done
      kill -s "$signal" $!
      wait
      rm -rf "$folder"
      """;

  private final Path folder;
  private Process keeper;

  /** With {@code inMemory}, the folder is in memory if the system has ample room for it there. */
  Daemon(String name, boolean inMemory) throws IOException {
    String prefix = "logwake-" + name;
    folder =
        own(
            inMemory && MEMORY.toFile().getUsableSpace() > AMPLE_BYTES
                ? Files.createTempDirectory(MEMORY, prefix)
                : Files.createTempDirectory(prefix));
  }

  Path folder() {
    return folder;
  }

  /** Writes a file into the folder, for the server to read. */
  Path write(String name, String text) throws IOException {
    return own(Files.writeString(folder.resolve(name), text));
  }

  /** Runs a program to its end, as the server's user, to whom all in the folder then belongs. */
  void run(String... command) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList()) {
        own(file);
      }
    }
    if (Polling.awaitExit(launch(List.of(command))) != 0) {
      throw new IOException(command[0] + " failed:\n" + log());
    }
  }

  /** Starts the server, and waits until it answers. {@code signal} is the one that ends it fast. */
  void start(String signal, Polling.Condition<SQLException> answers, String... command)
      throws IOException, SQLException {
    List<String> kept = new ArrayList<>(List.of("sh", "-c", KEEPER, "sh", folder + "", signal));
    kept.addAll(List.of(command));
    keeper = launch(kept);
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    Polling.await(() -> command[0] + " to answer:\n" + log(), answers);
  }

  /** Kills each of the server's processes with signal 9, the parent first, and starts it again. */
  void crash(Optional<Long> largestFile, Polling.Condition<SQLException> answers)
      throws IOException, SQLException {
    List<ProcessHandle> processes = keeper.descendants().toList();
    keeper.children().forEach(ProcessHandle::destroyForcibly);
    processes.forEach(ProcessHandle::destroyForcibly);
    String blocks = largestFile.map(bytes -> Long.toString(bytes / 512)).orElse("unlimited");
    keeper.getOutputStream().write((blocks + "\n").getBytes(UTF_8));
    keeper.getOutputStream().flush();
    Polling.await(() -> "the server to answer after a crash:\n" + log(), answers);
  }

  /** Ends the server, if it was started, and deletes its folder. */
  void stop() {
    if (keeper == null) {
      return;
    }
    try {
      keeper.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Polling.awaitExit(keeper);
  }

  private Process launch(List<String> command) throws IOException {
    List<String> whole = new ArrayList<>();
    if (ROOT) {
      // The group of "nobody" has the user's number, but no one name.
      whole.addAll(
          List.of(
              "setpriv",
              "--reuid=" + Files.getAttribute(folder, "unix:uid"),
              "--regid=" + Files.getAttribute(folder, "unix:uid"),
              "--clear-groups"));
    }
    whole.addAll(command);
    ProcessBuilder builder = new ProcessBuilder(whole).directory(folder.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    return builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
        .start();
  }

  private String log() {
    return contentOf(folder.resolve("log").toFile(), UTF_8);
  }

  private static Path own(Path path) throws IOException {
    return ROOT
        ? Files.setOwner(
            path,
            path.getFileSystem()
                .getUserPrincipalLookupService()
                .lookupPrincipalByName(UNPRIVILEGED))
        : path;
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
