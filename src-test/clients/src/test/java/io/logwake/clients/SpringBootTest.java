package io.logwake.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Command;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * JPA, Hibernate, HikariCP, Flyway and Liquibase under Spring Boot, with nothing changed but the
 * URL.
 */
class SpringBootTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));
  private static final String SEEN = "75 [INSERT north 50, UPDATE north 75] 75 by 1 rewrite";

  /** A quick run leaves Boot 4 to the tests of the example shop. */
  static Stream<Arguments> applications() {
    return Stream.of(
            Arguments.of("boot3", Deployment.POSTGRES),
            Arguments.of("boot4", Deployment.POSTGRES),
            Arguments.of("boot3", Deployment.FILE),
            Arguments.of("boot4", Deployment.FILE))
        .limit(Sample.ALL ? 4 : 1);
  }

  @ParameterizedTest
  @MethodSource("applications")
  void migratesSellsCleansAndDrops(String application, Deployment deployment) throws Exception {
    Path target = ROOT.resolve("src-test").resolve(application).resolve("target");
    String classPath =
        target.resolve("classes")
            + File.pathSeparator
            + Files.readString(target.resolve("classpath"));
    try (TestDatabase database = new TestDatabase(deployment)) {
      String output =
          Command.run(
                  target,
                  Jvm.command(
                      classPath, "io.logwake.shop.Shop", List.of("-Xms256m"), database.url()))
              .result();

      assertThat(output.lines())
          .containsExactly(
              "migrated: " + SEEN,
              "cleaned and migrated: " + SEEN,
              "by their own URLs: [north, tea]",
              "created: " + SEEN,
              "created: " + SEEN);
      assertThat(
              database
                  .connect()
                  .rows(
                      "SELECT table_name FROM information_schema.tables WHERE LOWER(table_schema) = 'public'"))
          .isEmpty();
    }
  }
}
