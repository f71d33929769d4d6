package io.logwake.internal.cli;

import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.cli.process.StopRequest;
import io.logwake.internal.connectors.db.DatabaseLogin;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.server.WebServer;
import io.logwake.internal.server.live.LiveSettings;
import java.net.InetAddress;
import java.sql.Connection;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code logwake demo}. It works in a schema of its own, so that it meets nothing of the user's.
 */
@Command(
    name = "demo",
    description = "Show a live view, its changes, and an unchanged query made fast.")
final class DemoCommand extends DatabaseCommand {

  @Option(
      names = "--live",
      description =
          "Then keep the quotes moving, and serve the view as a page that updates itself.")
  boolean live;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The page's port on 127.0.0.1 (default: 8080); 0 takes a free one.")
  int port = 8080;

  DemoCommand(ProcessEnvironment environment) {
    super(environment);
  }

  @Override
  public Integer call() throws Exception {
    requirePort("--port", port);
    String schema = "logwake_demo_" + UUID.randomUUID().toString().substring(0, 8);
    DatabaseLogin database = database(EMBEDDED.memoryUrl(schema));
    StopRequest stop = environment.stop().get();
    // Bookmarks belong to no schema, so in a user's database the name has to be new as well.
    String bookmark = url == null ? "ticker" : schema;
    try (Connection connection = database.open()) {
      SqlClient db = new SqlClient(connection);
      db.run("CREATE SCHEMA " + schema);
      try (SqlClient.Step objects = () -> db.run("DROP SCHEMA " + schema + " CASCADE");
          SqlClient.Step position = () -> db.run("DROP BOOKMARK IF EXISTS " + bookmark)) {
        connection.setSchema(db.names().fold(schema));
        DemoScript script = new DemoScript(connection, bookmark, environment);
        script.run(stop);
        if (live && !stop.isRequested()) {
          db.run("DROP BOOKMARK " + bookmark);
          serve(database, schema + ".portfolios", script, stop);
        }
      }
    }
    return 0;
  }

  private void serve(DatabaseLogin database, String view, DemoScript script, StopRequest stop)
      throws Exception {
    WebServer server =
        new WebServer(
            new WebServer.ServerSettings(
                InetAddress.getByAddress(new byte[] {127, 0, 0, 1}),
                port,
                Map.of(),
                1,
                false,
                null,
                null),
            report ->
                messages.say(
                    report.replaceFirst(
                        "^Serving (.*?)/?$",
                        "Open $1/live/portfolios/table to watch the view change; Ctrl-C ends the demo")));
    server.addLive(
        new LiveSettings(
            Map.of("portfolios", view),
            Set.of(),
            100,
            Duration.ofSeconds(30),
            1 << 20,
            LiveSettings.KEEP_ALIVE),
        database.asText()::open);
    stop.then(server::stop);
    FutureTask<Void> quotes =
        new FutureTask<>(
            () -> {
              try (SqlClient.Step ending = server::stop) {
                script.moveQuotesUntil(stop);
              }
              return null;
            });
    new Thread(quotes, "logwake-demo").start();
    try {
      server.run(database::open);
    } finally {
      stop.request();
      quotes.get();
    }
  }
}
