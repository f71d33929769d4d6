package io.logwake.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Command;
import io.logwake.harness.Jvm;
import io.logwake.harness.Manual;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the build leaves for users, used away from the checkout. */
class PackagesTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));
  private static final String VERSION = System.getProperty("project.version");

  @TempDir Path folder;

  private static String example(String language) throws IOException {
    return String.join("\n", Manual.blocks("README", language));
  }

  @Test
  void theArchiveRunsTheReadmesExample() throws Exception {
    Command.run(folder, "tar", "xzf", ROOT.resolve("cli/target/logwake-cli.tar.gz").toString())
        .result();
    String logwake =
        Files.createSymbolicLink(
                folder.resolve("lw"), Path.of("logwake-" + VERSION, "bin", "logwake"))
            .toString();

    assertThat(launch(logwake, "sql", "--format", "csv", "-c", example("sql")).result())
        .contains("UPDATE,north,55,75");
    assertThat(launch(logwake, "--version").result()).isEqualTo("logwake " + VERSION + "\n");
    assertThat(launch(logwake, "--help").result()).contains("uninstall");
    assertThat(launch(logwake, "sql", "-c", "SELECT nothing").exitCode()).isEqualTo(1);
    assertThat(launch(logwake, "nonsense").exitCode()).isEqualTo(2);
  }

  /** The class path is what the installed POMs ask for: no Calcite, and nothing optional. */
  @Test
  void theThinJarsRunTheReadmesExample() throws Exception {
    assertThat(Files.readString(ROOT.resolve("sql-extensions/target/reduced-pom.xml")))
        .doesNotContain("<artifactId>calcite-core");
    String classPath =
        String.join(
            File.pathSeparator,
            jar("driver", "").toString(),
            jar("sql-extensions", "").toString(),
            jarOf(org.slf4j.Logger.class),
            jarOf(org.h2.Driver.class));
    Files.writeString(folder.resolve("example.sql"), example("sql"));
    Files.writeString(
        folder.resolve("Example.java"),
        """
        import java.sql.*;
        class Example {
          public static void main(String[] arguments) throws Exception {
            try (Connection setup = DriverManager.getConnection("jdbc:logwake:h2:./logwake")) {
              setup.createStatement().execute(java.nio.file.Files.readString(java.nio.file.Path.of("example.sql")));
            }
            %s
            DriverManager.drivers().forEach(driver -> System.out.println("driver " + driver.getClass().getName()));
          }
        }"""
            .formatted(example("java")));

    assertThat(
            Command.run(
                    folder,
                    Jvm.command(
                        classPath, "Example.java", List.of("-XX:+BytecodeVerificationRemote")))
                .result()
                .lines()
                .filter(line -> !line.startsWith("SLF4J")))
        .containsExactlyInAnyOrder(
            "north 75", "driver io.logwake.jdbc.LogwakeDriver", "driver org.h2.Driver");
  }

  @Test
  void theDriverHasAModuleNameSourcesAndJavadoc() throws Exception {
    try (JarFile classes = new JarFile(jar("driver", "").toFile());
        JarFile sources = new JarFile(jar("driver", "-sources").toFile());
        JarFile javadoc = new JarFile(jar("driver", "-javadoc").toFile())) {
      assertThat(classes.getManifest().getMainAttributes().getValue("Automatic-Module-Name"))
          .isEqualTo("io.logwake");
      assertThat(sources.getEntry("io/logwake/jdbc/LogwakeDriver.java")).isNotNull();
      assertThat(javadoc.stream().map(ZipEntry::getName))
          .contains("io.logwake/io/logwake/api/ChangeReader.html")
          .noneMatch(name -> name.contains("/internal/"));
    }
  }

  /** These runs are too short for the optimizing compiler to pay off. */
  private Command launch(String... words) throws IOException {
    ProcessBuilder launcher = new ProcessBuilder(words);
    launcher.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    return Command.run(folder, launcher);
  }

  private static Path jar(String module, String kind) {
    return ROOT.resolve(module + "/target/logwake-" + module + "-" + VERSION + kind + ".jar");
  }

  private static String jarOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation().getPath();
  }
}
