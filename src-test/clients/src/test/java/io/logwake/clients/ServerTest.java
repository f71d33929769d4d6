package io.logwake.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.harness.Client;
import io.logwake.harness.Command;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.Sample;
import io.logwake.harness.TestDatabase;
import java.awt.image.BufferedImage;
import java.io.BufferedReader;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import sqlline.SqlLine;

/** {@code logwake serve} from the unpacked archive, under sqlline and Chromium. */
class ServerTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));
  private static final Pattern REMOTE = Pattern.compile("Remote SQL is at (\\S+)");
  private static final Pattern OWNER = Pattern.compile("user=(\\w+)&password=([^&]+)");
  private static final String HOSTILE = "<img src=x onerror=alert(1)>&amp;";
  private static final int LINE_COLOUR = 0xFF1F66D0;

  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("variants")
  void sqllineWorksRemotelyAndThePageShowsIt(Deployment deployment) throws Exception {
    Command.run(
            folder,
            "tar",
            "xzf",
            ROOT.resolve("cli/target/logwake-cli.tar.gz").toString(),
            "--strip-components=1")
        .result();
    try (TestDatabase database = new TestDatabase(deployment)) {
      Client db = database.connect();
      ProcessBuilder command =
          new ProcessBuilder(
                  folder.resolve("bin/logwake").toString(),
                  "serve",
                  "--url",
                  database.url(),
                  "--port",
                  "0",
                  "--avatica-port",
                  "0")
              .redirectErrorStream(true);
      command.environment().put("JAVA_OPTS", String.join(" ", Jvm.QUICK_START) + " -Xmx256m");
      db.run(
          "CREATE TABLE sale(id INT PRIMARY KEY, region VARCHAR(9), amount INT)",
          "CREATE BOOKMARK \"" + HOSTILE + "\" FOR sale");
      Process server = command.start();
      try (BufferedReader said = server.inputReader(UTF_8)) {
        StringBuilder start = new StringBuilder();
        String line = said.readLine();
        for (; line != null && !line.startsWith("Serving "); line = said.readLine()) {
          start.append(line).append('\n');
        }
        Matcher remote = REMOTE.matcher(start);
        assertThat(remote.find()).as(start.toString()).isTrue();

        assertThat(sqlline(remote.group(1), database).toUpperCase(Locale.ROOT))
            .contains(
                "'PUBLIC','HISTORY','VIEW'",
                "'CALL','UPDATE','NORTH','55','75'",
                "'LEFT','0'",
                "'TABLE','2'",
                "'MISSING','EXTRA'\n'0','0'",
                "STATE=LW002");
        db.await("SELECT COUNT(*) FROM logwake.alerts", "1");
        looksRight(line.substring("Serving ".length()));
      } finally {
        server.destroyForcibly().onExit().join();
      }
    }
  }

  private String sqlline(String url, TestDatabase database) throws Exception {
    Path script =
        Files.writeString(
            folder.resolve("script.sql"),
            """
            CREATE MATERIALIZED VIEW revenue AS SELECT region, SUM(amount) AS total FROM sale GROUP BY region;
            CREATE MATERIALIZED VIEW shares REFRESH DEFERRED EVERY 1 SECONDS AS SELECT id, 100 / amount AS share FROM sale;
            CREATE CHANGE TABLE history FOR revenue;
            INSERT INTO sale VALUES (1, 'north', 50), (2, 'north', 5), (3, 'north', 0);
            CREATE BOOKMARK dashboard FOR revenue;
            UPDATE sale SET amount = 70 WHERE id = 1;
            !tables
            !autocommit off
            LOCK BOOKMARK dashboard;
            SELECT 'call', _op, region, _old_total, total FROM CHANGES('revenue', 'dashboard');
            ACKNOWLEDGE dashboard THROUGH (SELECT MAX(_position) FROM CHANGES('revenue', 'dashboard'));
            !commit
            !autocommit on
            SELECT 'left', COUNT(*) FROM CHANGES('revenue', 'dashboard');
            SELECT 'table', COUNT(*) FROM history;
            CHECK MATERIALIZED VIEW revenue;
            SELECT * FROM CHANGES('revenue', 'nobody');
            """);
    // Neither Logwake nor a database's driver is on the client's class path.
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(
                jar ->
                    jar.matches(
                        ".*/(sqlline|jline|jansi|jna|avatica|jackson|protobuf|http|joou|slf4j)[^/]*\\.jar"))
            .collect(joining(File.pathSeparator));
    Matcher owner = OWNER.matcher(database.url());
    boolean named = owner.find();
    return Command.run(
            folder,
            Jvm.command(
                classPath,
                SqlLine.class.getName(),
                List.of("-Duser.home=" + folder),
                "-u",
                url,
                "-n",
                named ? owner.group(1) : "",
                "-p",
                named ? owner.group(2) : "",
                "--isolation=TRANSACTION_READ_COMMITTED",
                "--outputformat=csv",
                "--silent=true",
                "--run=" + script))
        .output();
  }

  private void looksRight(String url) throws Exception {
    Path picture = folder.resolve("status.png");
    List<String> words = Chromium.command(folder, "--screenshot=" + picture, "--dump-dom", url);
    String page = Command.run(folder, words.toArray(String[]::new)).result();

    assertThat(section(page, "alerts")).containsIgnoringCase("shares").contains("refresh failed");
    assertThat(section(page, "views"))
        .containsIgnoringCase("public.revenue")
        .contains("immediate", "every 1 s", "class=\"bad\"");
    assertThat(section(page, "bookmarks"))
        .contains(
            "<td>&lt;img src=x onerror=alert(1)&gt;&amp;amp;</td><td class=\"number\">4</td>",
            "<polyline",
            "peak 4");
    assertThat(page).doesNotContain("<img");
    BufferedImage image = ImageIO.read(picture.toFile());
    assertThat(
            IntStream.of(
                    image.getRGB(
                        0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()))
                .filter(pixel -> pixel == LINE_COLOUR)
                .count())
        .as("pixels of the charts' lines")
        .isGreaterThan(200);
  }

  private static String section(String page, String id) {
    Matcher section = Pattern.compile("(?s)<section id=\"" + id + "\">.*?</section>").matcher(page);
    assertThat(section.find()).as(page).isTrue();
    return section.group();
  }

  static List<Deployment> variants() {
    return Sample.first(1, List.of(Deployment.POSTGRES, Deployment.TCP));
  }
}
