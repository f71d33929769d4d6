package io.logwake.harness.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the machine's own PostgreSQL and PgBouncer programs. */
public final class Programs {
  private static final int OLDEST_POSTGRES = 15;
  private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");
  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

  private Programs() {}

  /** Looks on the PATH, and where Debian puts servers, which a user's PATH leaves out. */
  public static Optional<Path> find(String name) {
    return Stream.concat(
            Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** The folder of a server that is new enough: by the PATH, by pg_config, or Debian's newest. */
  static Optional<Path> postgres() throws IOException {
    List<Path> folders = new ArrayList<>();
    Optional<Path> initdb = find("initdb");
    if (initdb.isPresent()) {
      folders.add(initdb.get().toRealPath().getParent());
    }
    Optional<Path> config = find("pg_config");
    if (config.isPresent()) {
      folders.add(Path.of(ask(config.get(), "--bindir")));
    }
    if (Files.isDirectory(DEBIAN)) {
      try (Stream<Path> versions = Files.list(DEBIAN)) {
        versions.sorted(Comparator.reverseOrder()).forEach(one -> folders.add(one.resolve("bin")));
      }
    }
    for (Path folder : folders) {
      if (Files.isExecutable(folder.resolve("initdb"))
          && Files.isExecutable(folder.resolve("postgres"))) {
        Matcher version = VERSION.matcher(ask(folder.resolve("postgres"), "--version"));
        if (version.find() && Integer.parseInt(version.group(1)) >= OLDEST_POSTGRES) {
          return Optional.of(folder);
        }
      }
    }
    return Optional.empty();
  }

  private static String ask(Path program, String option) throws IOException {
    Process process = new ProcessBuilder(program.toString(), option).start();
    return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
  }
}
