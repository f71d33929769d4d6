package io.logwake.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
  @AutoClose private final Cli cli = new Cli();

  @ParameterizedTest
  @ValueSource(strings = {"", "nonsense", "sql --format xml", "tail", "tail *", "status extra"})
  void wrongUsageIsOneLineAndExitsWithTwo(String line) {
    Cli.Result result = cli.bare(line.isEmpty() ? new String[0] : line.split(" ", -1));
    assertThat(result.code()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).hasLineCount(1).contains("--help");
  }

  @ParameterizedTest
  @ValueSource(strings = {"demo", "sql", "tail", "status", "check"})
  void everyCommandHasHelpAndVersion(String command) {
    assertThat(cli.bare("--help").out()).contains(command);
    assertThat(cli.bare(command, "--help").out()).contains("--url", "--user");
    assertThat(cli.bare(command, "--version").out()).startsWith("logwake ");
  }

  @Test
  void thePasswordComesFromTheEnvironment() {
    cli.execute("CREATE USER ann PASSWORD 'right one'");
    cli.variables.put("LOGWAKE_PASSWORD", "right one");
    assertThat(cli.run("sql", "--user", "ann", "-c", "SELECT CURRENT_USER").out()).contains("ANN");
    cli.variables.put("LOGWAKE_PASSWORD", "hunter2");
    Cli.Result refused = cli.run("sql", "--user", "ann", "-c", "SELECT 1");
    assertThat(refused.code()).isEqualTo(1);
    assertThat(refused.err()).contains("28000").doesNotContain("hunter2").hasLineCount(1);
  }

  @Test
  void theLogwakePartOfTheUrlIsOptional() {
    cli.execute("CREATE TABLE t AS SELECT 41 + 1 AS n");
    String url = cli.url.replace("jdbc:", "jdbc:logwake:");
    assertThat(cli.bare("sql", "--url", url, "-c", "TABLE t").out()).contains("42");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "status --url jdbc:h2:relative;PASSWORD=hunter2",
        "status --url jdbc:h2:mem:x;PASSWORD=hunter2;broken",
        "status --url jdbc:h2:relative;password=a\"b\\;hunter2",
        "status jdbc:h2:mem:x;PASSWORD=hunter2",
        "status --url=x --url=jdbc:h2:mem:x;PASSWORD=hunter2",
        "status --password hunter2",
        "status --password=hunter2"
      })
  void argumentsWithPasswordsAreNotEchoed(String line) {
    Cli.Result result = cli.bare(line.split(" ", -1));
    assertThat(result.code()).isNotZero();
    assertThat(result.err()).hasLineCount(1).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE USER x PASSWORD 'hunter2' oops",
        "CREATE USER x PASSWROD 'hunter2'",
        "CREATE USER x PASSWORD hunter2",
        "CREATE USER x PASSWORD \"hunter2\"",
        "CREATE USER x PASSWORD 'hunter2",
        "ALTER USER nobody SET PASSWORD 'hunter2'"
      })
  void statementsWithPasswordsAreNotEchoed(String sql) {
    Cli.Result result = cli.run("sql", "-c", sql);
    assertThat(result.code()).isEqualTo(1);
    assertThat(result.err()).contains("SQLSTATE").doesNotContainIgnoringCase("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "check", "tail t", "sql -f missing.sql"})
  void aMistakeCreatesNoDatabase(String command, @TempDir Path folder) {
    List<String> args = new ArrayList<>(List.of(command.split(" ", -1)));
    args.add("--url=jdbc:h2:" + folder.resolve("typo"));
    Cli.Result result = cli.bare(args.toArray(String[]::new));
    assertThat(result.code()).isEqualTo(1);
    assertThat(result.err()).hasLineCount(1).containsAnyOf("not found", "no such file");
    assertThat(folder).isEmptyDirectory();
  }
}
