package io.logwake.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.eclipse.jetty.server.AbstractConnectionFactory.getFactories;

import io.logwake.api.ConnectionSource;
import io.logwake.internal.connectors.Reconnector;
import io.logwake.internal.connectors.db.DatabaseLogin;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.retry.ConnectionLoss;
import io.logwake.internal.server.avatica.AvaticaHandler;
import io.logwake.internal.server.avatica.RemoteSessionRegistry;
import io.logwake.internal.server.feed.ChangesetFeed;
import io.logwake.internal.server.live.LiveQueries;
import io.logwake.internal.server.live.LiveSettings;
import io.logwake.internal.server.status.LagHistory;
import java.io.IOException;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.compression.server.CompressionHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/**
 * Serves HTTP. It holds one connection besides, since Logwake seals, refreshes and purges while a
 * process has the database open.
 */
public final class WebServer {
  private static final int THREADS = 50;
  private static final int GRACE_MS = 3_000;
  private static final int ACCEPT_QUEUE = 2_048;

  /** The credentials that clients must give. It is no record, so that printing it shows none. */
  public static final class HttpLogin {
    private final byte[] expected;

    public HttpLogin(String user, String password) {
      expected = Base64.getEncoder().encode((user + ":" + password).getBytes(UTF_8));
    }

    boolean accepts(@Nullable String header) {
      String scheme = "Basic ";
      return header != null
          && header.regionMatches(true, 0, scheme, 0, scheme.length())
          && MessageDigest.isEqual(
              header.substring(scheme.length()).strip().getBytes(UTF_8), expected);
    }
  }

  /**
   * What to serve, where and to whom.
   *
   * @param port 0 for any that is free
   * @param feeds the sources of each, named as in SQL
   * @param advancesOnSend whether a pull without {@code after} confirms its own response
   * @param tls null for plain HTTP
   */
  public record ServerSettings(
      InetAddress host,
      int port,
      Map<String, List<String>> feeds,
      int mostProfiles,
      boolean advancesOnSend,
      @Nullable HttpLogin login,
      @Nullable SSLContext tls) {
    public ServerSettings {
      if (login == null && !host.isLoopbackAddress()) {
        throw new IllegalArgumentException("An address other than 127.0.0.1 needs credentials");
      }
    }
  }

  private final ServerSettings settings;
  private final Consumer<String> report;
  private final Reconnector reconnector = new Reconnector();
  private final LagHistory history = new LagHistory(InstantSource.system());
  private final Server jetty = new Server(new QueuedThreadPool(THREADS, 2));

  /** Lets the pulls that are under way end. Jetty's own wait would cover idle sockets too. */
  private final GracefulHandler pulls = new GracefulHandler();

  /** Remote SQL has threads of its own, since each of its sessions may wait on one. */
  private final Server avatica =
      new Server(new QueuedThreadPool(THREADS + RemoteSessionRegistry.MOST, 2));

  private @Nullable RemoteSessionRegistry sessions;
  private int avaticaPort;
  private LiveSettings liveSettings =
      new LiveSettings(Map.of(), Set.of(), 0, Duration.ZERO, 0, LiveSettings.KEEP_ALIVE);
  private @Nullable ConnectionSource liveDatabase;
  private @Nullable LiveQueries live;

  public WebServer(ServerSettings settings, Consumer<String> report) {
    this.settings = settings;
    this.report = report;
  }

  /** Serves remote SQL too, on another port of the same address. */
  public void addAvatica(int port, DatabaseLogin database) {
    avaticaPort = port;
    sessions = new RemoteSessionRegistry(database, InstantSource.system());
  }

  /** Serves live queries too, on connections that give values as text. */
  public void addLive(LiveSettings sources, ConnectionSource database) {
    liveSettings = sources;
    liveDatabase = database;
  }

  /** Reports {@code Serving URL} once it listens, and runs until it is stopped. */
  public void run(ConnectionSource database) throws Exception {
    try (AutoCloseable stopping = jetty::stop;
        AutoCloseable ending = () -> pulls.shutdown().get(GRACE_MS, TimeUnit.MILLISECONDS);
        AutoCloseable stoppingLive = this::stopLive;
        AutoCloseable stoppingSql = avatica::stop;
        RemoteSessionRegistry remote = sessions) {
      reconnector.repeat(
          database,
          true,
          report,
          db -> {
            if (!jetty.isStarted()) {
              start(database, db);
            }
            if (remote != null) {
              remote.expire();
            }
            wake(db);
            return true;
          });
    }
  }

  /** A read starts the background work, also if Logwake was installed only after the start. */
  private void wake(SqlClient db) throws SQLException {
    try {
      if (db.hasLogwake() && db.any("SELECT 1 FROM logwake.log")) {
        history.sampleIfDue(db);
        requireNonNull(live).tidy(db);
      }
    } catch (SQLException e) {
      // Otherwise Logwake is being installed or removed, and the next round will see which.
      if (ConnectionLoss.of(db.connection())) {
        throw e;
      }
    }
  }

  private void stopLive() throws InterruptedException {
    if (live != null) {
      live.stop();
    }
  }

  public void stop() {
    reconnector.stop();
  }

  private void start(ConnectionSource database, SqlClient db) throws SQLException, IOException {
    Map<String, ChangesetFeed> feeds = new TreeMap<>();
    for (Map.Entry<String, List<String>> feed : settings.feeds().entrySet()) {
      feeds.put(feed.getKey(), ChangesetFeed.of(db, feed.getKey(), feed.getValue()));
    }
    live = new LiveQueries(db, requireNonNullElse(liveDatabase, database), liveSettings, report);
    pulls.setHandler(
        new CompressionHandler(
            new RequestRouter(database, settings, feeds, live, history, report)));
    jetty.setHandler(new LiveRouter(new AccessRules(settings.login()), live, pulls));
    String url = listen(jetty, settings.port());
    if (sessions != null) {
      HttpLogin login = settings.login();
      avatica.setHandler(
          new AvaticaHandler(sessions, header -> login == null || login.accepts(header), report));
      report.accept(
          "Remote SQL is at jdbc:avatica:remote:url="
              + listen(avatica, avaticaPort)
              + ";serialization=protobuf");
    }
    report.accept("Serving " + url);
  }

  /** Starts a server, and returns its URL. */
  private String listen(Server server, int port) throws IOException {
    server.addConnector(connector(server, port));
    try {
      server.start();
    } catch (Exception e) {
      String address = settings.host().getHostAddress() + " port " + port;
      String cause = requireNonNullElse(e.getCause(), e).getMessage();
      throw new IOException(
          "Cannot listen on "
              + address
              + ": "
              + cause
              + "; stop what is using it, or choose another with --port",
          e);
    }
    return server.getURI().toString();
  }

  private ServerConnector connector(Server server, int port) {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // No path names a file, and a proxy may send one such as "//".
    http.setUriCompliance(UriCompliance.LEGACY);
    SslContextFactory.Server tls = null;
    if (settings.tls() != null) {
      tls = new SslContextFactory.Server();
      tls.setSslContext(settings.tls());
      // The client judges the certificate, which need not name the host that it has asked for.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    ServerConnector connector =
        new ServerConnector(server, 1, 1, getFactories(tls, new HttpConnectionFactory(http)));
    connector.setHost(settings.host().getHostAddress());
    connector.setPort(port);
    // After a restart, all live clients come back in the same second.
    connector.setAcceptQueueSize(ACCEPT_QUEUE);
    return connector;
  }
}
