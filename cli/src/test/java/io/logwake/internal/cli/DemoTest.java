package io.logwake.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DemoTest {
  @AutoClose private final Cli cli = new Cli();

  @Test
  void showsItsSqlAndChecksTheView() {
    Cli.Result result = cli.bare("demo");
    assertThat(result.code()).isZero();
    assertThat(result.err()).isEmpty();
    assertThat(result.out())
        .containsSubsequence(
            "CREATE MATERIALIZED VIEW",
            "UPDATE quotes",
            "| UPDATE | Ada",
            "ACKNOWLEDGE",
            "The view equals its query",
            "ENABLE QUERY REWRITE",
            "VOLUMES");
  }

  @Test
  void servesTheViewLiveAndLeavesAUsersDatabaseAsItWasHoweverItEnds() throws Exception {
    cli.execute(
        "CREATE TABLE quotes(n INT PRIMARY KEY); CREATE BOOKMARK ticker FOR quotes; INSERT INTO quotes VALUES (7)");
    String objects =
        "SELECT table_schema || table_name FROM information_schema.tables UNION SELECT schema_name FROM information_schema.schemata UNION SELECT name FROM logwake.bookmarks ORDER BY 1";
    List<String> before = cli.query(objects);

    Lines messages = new Lines();
    CompletableFuture<Integer> demo =
        cli.start(OutputStream.nullOutputStream(), messages, "demo", "--live", "--port", "0");
    String page = messages.await("Open ").replaceFirst(".*Open (\\S+) .*", "$1");
    try (BufferedReader events =
        new BufferedReader(
            new InputStreamReader(
                URI.create(page.replace("/table", "")).toURL().openStream(), UTF_8))) {
      assertThat(
              events
                  .lines()
                  .anyMatch(line -> line.contains("\"op\":\"UPDATE\"") && line.contains("worth")))
          .isTrue();
    }
    cli.stop.request();
    assertThat(demo.join()).isZero();
    assertThat(cli.run("demo").code()).isZero();
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    assertThat(cli.start(closed, new Lines(), "demo").join()).isEqualTo(1);

    assertThat(cli.query(objects)).isEqualTo(before);
    assertThat(cli.query("SELECT n FROM CHANGES('quotes', 'ticker')")).containsExactly("7");
  }
}
