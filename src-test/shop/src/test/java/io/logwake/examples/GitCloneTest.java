package io.logwake.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Command;
import io.logwake.harness.LongRun;
import io.logwake.harness.Manual;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a new user does with a clone of the last commit, from another folder. Each test builds it
 * anew, against a Maven repository that has nothing of Logwake's.
 */
@LongRun
class GitCloneTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));

  @TempDir Path folder;
  private Path clone;
  private Path elsewhere;
  private Path repository;

  @BeforeEach
  void cloneTheCheckout() throws IOException {
    clone = folder.resolve("the clone");
    elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
    Command.run(folder, "git", "clone", "file://" + ROOT, clone.toString()).result();

    Path downloads = Path.of(System.getProperty("localRepository"));
    repository = folder.resolve("repository");
    linkAllBut("io", downloads, repository);
    linkAllBut("logwake", downloads.resolve("io"), repository.resolve("io"));
  }

  @Test
  void theLauncherRunsTheMainJob() throws Exception {
    String logwake = clone.resolve("logwake").toString();

    String examples = String.join("\n", Manual.blocks("README", "sql"));

    assertThat(
            Command.run(elsewhere, command(logwake, "sql", "--format", "csv", "-c", examples))
                .result())
        .contains("UPDATE,north,55,75");
    assertThat(elsewhere.resolve("logwake.mv.db")).exists();
  }

  @Test
  void theShopStartsWithOneCommand() throws Exception {
    assertSells(clone.resolve("examples/shop/run"));

    assertThat(repository.resolve("io/logwake")).doesNotExist();
  }

  @Test
  void aCopyOfTheShopRunsOnTheInstalledDriver() throws Exception {
    Command.run(clone, command("mvn", "-B", "install", "-DskipTests", "-pl", "driver", "-am"))
        .result();
    Path copy = Files.move(clone.resolve("examples/shop"), elsewhere.resolve("shop"));

    assertSells(copy.resolve("run"));
  }

  private void assertSells(Path script) throws Exception {
    try (RunningShop shop = new RunningShop(elsewhere, command(script.toString()))) {
      ShopTest.sells(shop);
    }
  }

  private ProcessBuilder command(String... words) {
    ProcessBuilder command = new ProcessBuilder(words);
    command
        .environment()
        .merge("MAVEN_OPTS", "-Dmaven.repo.local=" + repository, (old, own) -> old + " " + own);
    return command;
  }

  /** Maven before 3.9 cannot chain one local repository to another. */
  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectory(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(path -> !path.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }
}
