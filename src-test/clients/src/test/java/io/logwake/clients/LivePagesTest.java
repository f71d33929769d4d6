package io.logwake.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.logwake.harness.Client;
import io.logwake.harness.Command;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.LongRun;
import io.logwake.harness.Manual;
import io.logwake.harness.TestDatabase;
import io.logwake.harness.Wire;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The live table and the recipe's page in Chromium, under {@code logwake serve} from the unpacked
 * archive.
 */
class LivePagesTest {
  private static final String HOSTILE = "<img src=x onerror=alert(1)>&amp;";
  private static final String CELLS =
      "[...document.querySelectorAll('tr')].map(line => [...line.cells].map(cell => cell.textContent)).join(';')";
  private static final String STATE = "document.getElementById('state').textContent";

  @TempDir static Path folder;
  private static Chromium browser;

  @BeforeAll
  static void start() throws Exception {
    browser = new Chromium(folder);
    Path archive = Path.of(System.getProperty("project.root"), "cli/target/logwake-cli.tar.gz");
    Command.run(folder, "tar", "xzf", archive.toString(), "--strip-components=1").result();
  }

  @AfterAll
  static void stop() {
    browser.close();
  }

  /** A line for the shell, in which {@code ./logwake} is the archive's. */
  private static ProcessBuilder shell(String line) {
    ProcessBuilder command =
        new ProcessBuilder("sh", "-c", "exec " + line.replace("./logwake", "bin/logwake"))
            .directory(folder.toFile())
            .redirectErrorStream(true);
    command.environment().put("JAVA_OPTS", String.join(" ", Jvm.QUICK_START) + " -Xmx256m");
    return command;
  }

  private static URI address(Jvm server) {
    return URI.create(
        server
            .answers()
            .filter(line -> line.startsWith("Serving "))
            .findFirst()
            .orElseThrow()
            .substring("Serving ".length()));
  }

  @Test
  @LongRun
  void theStatusPageLeadsToATableThatOutlivesAKilledServer() throws Exception {
    try (TestDatabase database = TestDatabase.installed(Deployment.POSTGRES)) {
      Client db = database.connect();
      db.run(
          "CREATE TABLE notes(n BIGINT, \"<b>\" VARCHAR(50))",
          "INSERT INTO notes VALUES (9007199254740993, '" + HOSTILE + "'), (2, NULL), (2, NULL)");
      String serve = "./logwake serve --url '" + database.url() + "' --live notes=notes --port ";
      String big = "9007199254740993," + HOSTILE;
      URI address;
      try (Jvm server = new Jvm(shell(serve + 0))) {
        address = address(server);
        browser.open(address.toString());
        browser.await("document.querySelector('#live a').textContent", "notes");
        browser.evaluate("document.querySelector('#live a').click()");
        browser.await(CELLS, "n,<b>;2,NULL;2,NULL;" + big);
        assertThat(browser.evaluate("document.querySelectorAll('img, b').length")).isEqualTo("0");

        db.run("DELETE FROM notes WHERE ctid = (SELECT MIN(ctid) FROM notes WHERE n = 2)");
        browser.await(CELLS, "n,<b>;2,NULL;" + big);
        assertThat(browser.evaluate(STATE)).isEqualTo("live · 2 rows");
      }
      browser.await(STATE, "reconnecting");
      db.run("UPDATE notes SET n = 3 WHERE n = 2");
      try (Jvm server = new Jvm(shell(serve + address.getPort()))) {
        address(server);
        browser.await(CELLS, "n,<b>;3,NULL;" + big);
        db.run("ALTER TABLE notes DROP COLUMN \"<b>\"");
        browser.await(CELLS, "n;3;9007199254740993");

        browser.open(address + "live/notes/table?n=3.0");
        browser.await(CELLS, "n;3");
        browser.open(address + "live/notes/table?m=3");
        browser.await(STATE, "There is no column 'm'; the columns are n\n");
      }
    }
  }

  /**
   * Between the browser and the server stands a relay, so that the test can break their connection.
   */
  @Test
  void theRecipesPageFollowsItsViewAndResumes() throws Exception {
    String page = "docs/recipes/live-page";
    List<String> setup = Manual.blocks(page, "sh").get(0).lines().toList();
    HttpServer site =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    String origin = "http://127.0.0.1:" + site.getAddress().getPort();
    site.start();
    for (String line : setup.subList(0, setup.size() - 1)) {
      Command.run(shell(line)).result();
    }
    String serve =
        setup
            .get(setup.size() - 1)
            .replace(" &", " --port 0")
            .replace("http://127.0.0.1:3000", origin);
    try (Jvm server = new Jvm(shell(serve));
        Wire wire = new Wire(address(server).toString())) {
      byte[] html =
          Manual.blocks(page, "html")
              .get(0)
              .replace("http://127.0.0.1:8080/", wire.url())
              .getBytes(UTF_8);
      site.createContext(
          "/",
          exchange -> {
            try (exchange) {
              exchange.sendResponseHeaders(200, html.length);
              exchange.getResponseBody().write(html);
            }
          });
      browser.open(origin);
      browser.await(CELLS, "north,50;south,20");
      browser.evaluate("window.resets = 0; source.addEventListener('reset', () => resets++)");

      wire.cut();
      Command.run(
              shell(
                  Manual.blocks(page, "sh")
                      .get(1)
                      .lines()
                      .reduce((first, second) -> second)
                      .orElseThrow()))
          .result();
      wire.mend();
      browser.await(CELLS, "north,75;south,20");
      assertThat(browser.evaluate("resets")).isEqualTo("0");
    } finally {
      site.stop(0);
    }
  }
}
