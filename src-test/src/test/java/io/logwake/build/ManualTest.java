package io.logwake.build;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Cells;
import io.logwake.harness.Client;
import io.logwake.harness.Command;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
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
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual's examples run, and its tables agree with the code. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));

  private static List<String> matches(String page, String pattern) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(ROOT.resolve(page)))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  /** Runs an example, whose last line is a comment with the result of its last statement. */
  private static void run(Client client, String example) throws SQLException {
    List<SqlPart> statements = SqlPart.split(example, H2Syntax.SYNTAX);
    for (SqlPart statement : statements.subList(0, statements.size() - 1)) {
      client.run(statement.text());
    }
    String shown = example.substring(example.lastIndexOf("-- ") + 3).strip().replace(" | ", ",");
    assertThat(client.rows(statements.get(statements.size() - 1).text())).containsExactly(shown);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "README.md",
        "docs/sql.md",
        "docs/streams.md",
        "docs/history.md",
        "docs/rewrite.md",
        "docs/recipes/audit.md",
        "docs/views.md",
        "docs/schema-changes.md",
        "docs/operations.md"
      })
  void sqlExamplesGiveWhatTheyShow(String page) throws Exception {
    List<String> examples = matches(page, "(?s)```sql\n(.*?)```");
    assertThat(examples).isNotEmpty();
    for (String example : examples) {
      try (TestDatabase database = new TestDatabase()) {
        run(database.connect(), example);
      }
    }
  }

  @Test
  void theAuditRecipeAlsoRunsOnPostgres() throws Exception {
    try (TestDatabase database = TestDatabase.installed(Deployment.POSTGRES)) {
      run(database.connect(), matches("docs/recipes/audit.md", "(?s)```sql\n(.*?)```").get(0));
    }
  }

  @Test
  void theJavaExampleReadsWhatTheSqlExampleWroteExactlyOnce(@TempDir Path folder) throws Exception {
    String url = "jdbc:logwake:h2:" + folder.resolve("logwake");
    try (Client client = new Client(DriverManager.getConnection(url))) {
      run(client, matches("README.md", "(?s)```sql\n(.*?)```").get(0));
    }
    Path source = folder.resolve("Example.java");
    Files.writeString(
        source,
        "import java.sql.*; class Example { public static void main(String[] a) throws Exception {"
            + matches("README.md", "(?s)```java\n(.*?)```").get(0)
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
    assertThat(matches("docs/sql.md", "(?m)^\\| `([0-9A-Z]{5})` \\|"))
        .isEqualTo(Stream.of(SqlState.values()).map(SqlState::code).toList());
    assertThat(matches("docs/sql.md", "(?m)^\\| (`logwake\\.\\w+` \\| [^|]* \\|) [^|]* \\|$"))
        .isEqualTo(
            Stream.of(ConnectionSetting.values())
                .map(s -> "`" + s.key() + "` | `" + String.join("`, `", s.choices()) + "` |")
                .toList());
  }

  @Test
  void statusRelationsHaveTheListedColumns() throws Exception {
    List<String> rows = matches("docs/sql.md", "(?m)^\\| (`logwake\\.\\w+` \\| [^|]*) \\|$");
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
