package io.logwake.build;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Command;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.Manual;
import io.logwake.harness.TestDatabase;
import io.logwake.internal.db.h2.dialect.H2Syntax;
import io.logwake.internal.session.ConnectionSetting;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.syntax.SqlPart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's examples run, its links lead somewhere, and its tables agree with the code. */
class ManualTest {
  /** Runs a page's examples in turn. Comments at the end of one are its last statement's rows. */
  private static void runExamples(Client client, String page) throws Exception {
    for (String example : Manual.blocks(page, "sql")) {
      List<String> statements =
          SqlPart.split(example, H2Syntax.SYNTAX).stream().map(SqlPart::text).toList();
      List<String> shown =
          example
              .lines()
              .filter(line -> line.startsWith("-- "))
              .map(line -> line.substring(3).replace(" | ", ","))
              .toList();
      for (String statement :
          statements.subList(0, statements.size() - (shown.isEmpty() ? 0 : 1))) {
        client.run(statement);
      }
      if (!shown.isEmpty()) {
        assertThat(client.rows(statements.get(statements.size() - 1))).as(example).isEqualTo(shown);
      }
    }
  }

  /** What a new user tries first runs on both databases. */
  static List<Arguments> pagesWithSql() throws IOException {
    List<Arguments> runs = new ArrayList<>();
    for (String page : Manual.pages()) {
      if (!Manual.matches(page, "(?s)(```sql\n[^`]*\n-- )").isEmpty()) {
        runs.add(Arguments.of(page, Deployment.MEMORY));
        if (!page.startsWith("docs/reference")) {
          runs.add(Arguments.of(page, Deployment.POSTGRES));
        }
      }
    }
    return runs;
  }

  @ParameterizedTest
  @MethodSource("pagesWithSql")
  void sqlExamplesGiveWhatTheyShow(String page, Deployment deployment) throws Exception {
    try (TestDatabase database = TestDatabase.installed(deployment)) {
      runExamples(database.connect(), page);
    }
  }

  @Test
  void eachLinkHasItsTargetAndTheReadmeListsEachPage() throws IOException {
    List<String> broken = new ArrayList<>();
    for (String page : Manual.pages()) {
      Path file = Manual.ROOT.resolve(page + ".md");
      for (String link : Manual.matches(page, "\\]\\(((?!http)[^)\\s]+)\\)")) {
        String[] parts = link.split("#", -1);
        Path target = parts[0].isEmpty() ? file : file.resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length > 1 && !anchors(target).contains(parts[1]))) {
          broken.add(page + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
    assertThat(Manual.matches("README", "\\]\\(([\\w/-]+)\\.md\\)"))
        .containsAll(Manual.pages().stream().filter(page -> !page.equals("README")).toList());
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.matches("#+ .*"))
        .map(
            line ->
                line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip().replace(' ', '-'))
        .toList();
  }

  @Test
  void theJavaExampleReadsWhatTheSqlExampleWroteExactlyOnce(@TempDir Path folder) throws Exception {
    String url = "jdbc:logwake:h2:" + folder.resolve("logwake");
    try (Client client = new Client(DriverManager.getConnection(url))) {
      runExamples(client, "README");
    }
    Path source = folder.resolve("Example.java");
    Files.writeString(
        source,
        "import java.sql.*; class Example { public static void main(String[] a) throws Exception {"
            + Manual.block("README", "java")
            + "}}");
    assertThat(
            Command.run(folder, Jvm.command(Jvm.CLASS_PATH, source.toString(), List.of()))
                .result()
                .lines())
        .contains("north 75");
    try (Client client = new Client(DriverManager.getConnection(url))) {
      assertThat(client.rows("SELECT * FROM CHANGES('revenue', 'dashboard')")).isEmpty();
    }
  }

  @Test
  void everyStateAndSettingIsListed() throws IOException {
    assertThat(Manual.matches("docs/reference/errors", "(?m)^\\| `([0-9A-Z]{5})` \\|"))
        .isEqualTo(Stream.of(SqlState.values()).map(SqlState::code).toList());
    assertThat(
            Manual.matches(
                "docs/reference/connecting",
                "(?m)^\\| (`logwake\\.\\w+` \\| [^|]* \\|) [^|]* \\|$"))
        .isEqualTo(
            Stream.of(ConnectionSetting.values())
                .map(s -> "`" + s.key() + "` | `" + String.join("`, `", s.choices()) + "` |")
                .toList());
  }

  @Test
  void statusRelationsHaveTheListedColumns() throws Exception {
    List<String> rows =
        Manual.matches("docs/reference/operations", "(?m)^\\| (`logwake\\.\\w+` \\| [^|]*) \\|$");
    assertThat(rows).hasSize(9);
    try (TestDatabase database = new TestDatabase()) {
      Client client = database.connect();
      client.run("CREATE TABLE t(id INT)", "WATCH t");
      for (String row : rows) {
        String[] cells = row.replace("`", "").split(" \\| ", -1);
        try (PreparedStatement query = client.prepare("SELECT * FROM " + cells[0])) {
          assertThat(
                  Cells.columns(query.getMetaData()).stream()
                      .map(column -> column.substring(0, column.indexOf(' ')))
                      .collect(joining(", ")))
              .isEqualToIgnoringCase(cells[1]);
        }
      }
    }
  }
}
