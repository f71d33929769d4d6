package io.logwake.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.logwake.api.ConnectionSource;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.server.feed.ChangesetFeed;
import io.logwake.internal.server.feed.PullHandler;
import io.logwake.internal.server.http.BlockingHandler;
import io.logwake.internal.server.http.HttpRefusal;
import io.logwake.internal.server.http.SafeHeaders;
import io.logwake.internal.server.live.LiveQueries;
import io.logwake.internal.server.status.LagHistory;
import io.logwake.internal.server.status.LivePage;
import io.logwake.internal.server.status.PrometheusMetrics;
import io.logwake.internal.server.status.StatusPage;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Blocker;

/** Checks who asks, sends each path to its answer, and turns failures into statuses. */
final class RequestRouter extends BlockingHandler {
  private static final String TEXT = "text/plain;charset=utf-8";
  private static final String HTML = "text/html;charset=utf-8";

  private final ConnectionSource database;
  private final WebServer.ServerSettings settings;
  private final PullHandler publisher;
  private final LiveQueries live;
  private final LagHistory history;
  private final Consumer<String> report;
  private final Map<String, Long> pulls = new ConcurrentSkipListMap<>();

  /** Questions about the status take turns, so that they use few connections. */
  private final Semaphore asking = new Semaphore(2);

  RequestRouter(
      ConnectionSource database,
      WebServer.ServerSettings settings,
      Map<String, ChangesetFeed> feeds,
      LiveQueries live,
      LagHistory history,
      Consumer<String> report) {
    this.live = live;
    this.history = history;
    this.database = database;
    this.settings = settings;
    this.report = report;
    publisher =
        new PullHandler(database, feeds, settings.mostProfiles(), settings.advancesOnSend());
  }

  @Override
  protected void respond(Request request, Response response) throws Exception {
    String path = request.getHttpURI().getDecodedPath();
    try {
      route(path, request, response);
    } catch (HttpRefusal e) {
      refuse(response, e);
    } catch (HttpException.RuntimeException
        | HttpException.IllegalArgumentException
        | HttpException.IllegalStateException e) {
      refuse(response, HttpRefusal.malformed());
    } catch (SQLException | IOException | InterruptedException | RuntimeException e) {
      if (!(e instanceof IOException)) {
        report.accept("error: " + path + ": " + e);
      }
      if (response.isCommitted()) {
        throw e;
      } else if (e instanceof SQLException failure) {
        refuse(
            response,
            new HttpRefusal(
                503,
                "The database has failed with SQLSTATE "
                    + failure.getSQLState()
                    + "; see the server's log"));
      } else {
        refuse(response, new HttpRefusal(500, "The server has failed; see its log"));
      }
    }
  }

  private void route(String path, Request request, Response response)
      throws HttpRefusal, SQLException, IOException, InterruptedException {
    SafeHeaders.put(response);
    if (!path.equals("/health")) {
      if (!path.equals("/")) {
        AccessRules.refuseOtherSites(request);
      }
      new AccessRules(settings.login()).admit(request);
    }
    boolean feed = path.startsWith(PullHandler.PATH);
    // HEAD could advance a profile without delivering anything.
    if (!request.getMethod().equals("GET") && (feed || !request.getMethod().equals("HEAD"))) {
      throw new HttpRefusal(405, "Use GET");
    }
    Matcher table = LivePage.PATH.matcher(path);
    if (table.matches()) {
      live.require(table.group(1));
      response.getHeaders().put("Content-Security-Policy", LivePage.POLICY);
      send(response, 200, HTML, LivePage.of(table.group(1)).getBytes(UTF_8));
      return;
    }
    switch (path) {
      case "/health" -> answer(response, TEXT, db -> db.any("SELECT 1") ? "ok\n" : "");
      case "/metrics" ->
          answer(
              response,
              "text/plain; version=0.0.4; charset=utf-8",
              db ->
                  PrometheusMetrics.metrics(db)
                      + pullCounts()
                      + PrometheusMetrics.live(live.counts()));
      case "/" ->
          answer(
              response,
              HTML,
              db -> StatusPage.of(db, settings.feeds().keySet(), live.counts(), history));
      default -> {
        if (!feed) {
          throw new HttpRefusal(
              404,
              "There is nothing at %s; try /, /health, /metrics, /live/NAME or %sNAME?profile=P"
                  .formatted(path, PullHandler.PATH));
        }
        String name = path.substring(PullHandler.PATH.length());
        String type = publisher.pull(name, request, response) ? "snapshot" : "delta";
        pulls.merge("{feed=\"" + name + "\",type=\"" + type + "\"}", 1L, Long::sum);
      }
    }
  }

  private String pullCounts() {
    return PrometheusMetrics.head("feed_pulls_total", "counter", "Changesets that were sent whole.")
        + pulls.entrySet().stream()
            .map(
                count ->
                    "logwake_feed_pulls_total" + count.getKey() + " " + count.getValue() + "\n")
            .collect(joining());
  }

  private void answer(Response response, String type, SqlClient.Call<SqlClient, String> answer)
      throws SQLException, IOException, InterruptedException {
    String body;
    asking.acquire();
    try (Connection connection = database.open()) {
      body = answer.on(new SqlClient(connection));
    } finally {
      asking.release();
    }
    send(response, 200, type, body.getBytes(UTF_8));
  }

  private static void refuse(Response response, HttpRefusal refusal) throws IOException {
    response.reset();
    SafeHeaders.put(response);
    try (Blocker.Callback sent = Blocker.callback()) {
      refusal.send(response, sent);
      sent.block();
    }
  }
}
