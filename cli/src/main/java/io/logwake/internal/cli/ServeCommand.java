package io.logwake.internal.cli;

import static java.util.stream.Collectors.toSet;

import io.logwake.internal.cli.output.PasswordFilter;
import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.connectors.db.DatabaseLogin;
import io.logwake.internal.connectors.db.NameFolding;
import io.logwake.internal.server.WebServer;
import io.logwake.internal.server.live.LiveSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code logwake serve}. */
@Command(
    name = "serve",
    description =
        "Serve live queries, changeset feeds, health and metrics over HTTP, and keep the background work going.")
final class ServeCommand extends TrapSendingCommand {
  private static final Pattern ORIGIN =
      Pattern.compile("[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\\[[0-9a-f:]+])(:\\d{1,5})?");

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port (default: 8080); 0 takes a free one.")
  int port = 8080;

  @Option(
      names = "--avatica-port",
      paramLabel = "N",
      description = "Serve remote SQL on this port too, to those who have a login of the database.")
  @Nullable Integer avaticaPort;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "The address to listen on (default: 127.0.0.1). Any other needs --http-user.")
  String host = "127.0.0.1";

  @Option(
      names = "--feed",
      paramLabel = "NAME=SOURCE[,SOURCE]",
      description = "Serve these tables or views at /ws/publisher/NAME. It may be repeated.")
  List<String> feeds = new ArrayList<>();

  @Option(
      names = "--max-profiles",
      paramLabel = "N",
      description = "The profiles that each feed may have (default: 100).")
  int mostProfiles = 100;

  @Option(
      names = "--advance-on-send",
      description =
          "Advance a profile once a pull without after= has been sent. A response that is then lost is lost for good.")
  boolean advanceOnSend;

  @Option(
      names = "--live",
      paramLabel = "NAME=SOURCE",
      description = "Stream this table or view at /live/NAME. It may be repeated.")
  List<String> live = new ArrayList<>();

  @Option(
      names = "--allow-origin",
      paramLabel = "ORIGIN",
      description =
          "Let pages of this origin, such as https://shop.example, read /live. It may be repeated.")
  List<String> origins = new ArrayList<>();

  @Option(
      names = "--max-live-clients",
      paramLabel = "N",
      description = "The clients that all live sources may have together (default: 2000).")
  int mostLiveClients = 2_000;

  @Option(
      names = "--live-resume",
      paramLabel = "SECONDS",
      description = "How long a live client may be away, and still resume (default: 30).")
  int resumeSeconds = 30;

  @Option(
      names = "--live-backlog",
      paramLabel = "MB",
      description = "The events of one live source that may wait on disk (default: 256).")
  int backlogMegabytes = 256;

  @Option(
      names = "--http-user",
      paramLabel = "USER",
      description = "Require this user, with the password in LOGWAKE_HTTP_PASSWORD.")
  @Nullable String httpUser;

  @Option(
      names = "--keystore",
      paramLabel = "FILE",
      description =
          "Serve HTTPS with this PKCS #12 file, whose password is in LOGWAKE_KEYSTORE_PASSWORD.")
  @Nullable Path keystore;

  ServeCommand(ProcessEnvironment environment) {
    super(environment);
  }

  @Override
  public Integer call() throws Exception {
    requirePort("--port", port);
    if (avaticaPort != null) {
      requirePort("--avatica-port", avaticaPort);
    }
    if (mostProfiles < 1) {
      throw wrong("--max-profiles must be at least 1");
    }
    WebServer.ServerSettings settings =
        new WebServer.ServerSettings(
            address(), port, feeds(), mostProfiles, advanceOnSend, login(), tls());
    LiveSettings liveSettings = liveSettings();
    DatabaseLogin database = database();
    WebServer server = new WebServer(settings, messages::say);
    server.addLive(liveSettings, existing(database.asText()));
    if (avaticaPort != null) {
      server.addAvatica(avaticaPort, database);
      if (httpUser == null && lacksPassword(database)) {
        messages.warning(
            "The database's user has no password, so any program on this machine can run SQL as that user");
      }
    }
    if (keystore == null && !settings.host().isLoopbackAddress()) {
      messages.warning(
          "Without --keystore, the password and the rows cross the network in the clear");
    }
    environment.stop().get().then(server::stop);
    try (AutoCloseable sending = sendTraps()) {
      server.run(existing(database));
    }
    return 0;
  }

  private boolean lacksPassword(DatabaseLogin database) {
    return !database.rules().requiresRemotePassword()
        && !database.hasPassword()
        && (url == null || !PasswordFilter.inUrl(url));
  }

  private InetAddress address() {
    try {
      InetAddress address = InetAddress.getByName(host);
      if (httpUser == null && !address.isLoopbackAddress()) {
        throw wrong(
            "--host " + host + " needs --http-user, and a password in LOGWAKE_HTTP_PASSWORD");
      }
      return address;
    } catch (UnknownHostException e) {
      throw wrong("--host " + host + " is unknown");
    }
  }

  private Map<String, List<String>> feeds() {
    Map<String, List<String>> named = new TreeMap<>();
    for (String feed : feeds) {
      int sign = feed.indexOf('=');
      if (sign < 0
          || named.put(feed.substring(0, sign).strip(), NameFolding.split(feed.substring(sign + 1)))
              != null) {
        throw wrong("--feed " + feed + " must be NAME=SOURCE[,SOURCE], with a name of its own");
      }
    }
    return named;
  }

  private LiveSettings liveSettings() {
    if (mostLiveClients < 1 || mostLiveClients > LiveSettings.MOST_CLIENTS) {
      throw wrong("--max-live-clients must be from 1 to " + LiveSettings.MOST_CLIENTS);
    }
    if (resumeSeconds < 0) {
      throw wrong("--live-resume must be at least 0");
    }
    if (backlogMegabytes < 1) {
      throw wrong("--live-backlog must be at least 1");
    }
    Map<String, String> named = new TreeMap<>();
    for (String source : live) {
      int sign = source.indexOf('=');
      if (sign < 0
          || NameFolding.split(source.substring(sign + 1)).size() != 1
          || named.put(source.substring(0, sign).strip(), source.substring(sign + 1)) != null) {
        throw wrong(
            "--live " + source + " must be NAME=SOURCE, with one source and a name of its own");
      }
    }
    return new LiveSettings(
        named,
        origins.stream().map(this::origin).collect(toSet()),
        mostLiveClients,
        Duration.ofSeconds(resumeSeconds),
        (long) backlogMegabytes << 20,
        LiveSettings.KEEP_ALIVE);
  }

  /** As a browser spells it in its header. */
  private String origin(String given) {
    String origin = given.toLowerCase(Locale.ROOT).replaceFirst("/$", "");
    if (!ORIGIN.matcher(origin).matches()) {
      throw wrong(
          "--allow-origin "
              + given
              + " must be a scheme, a host and any port, such as https://shop.example or http://localhost:3000");
    }
    return origin.replaceFirst("^(http:.*):80$|^(https:.*):443$", "$1$2");
  }

  private WebServer.@Nullable HttpLogin login() {
    if (httpUser == null) {
      return null;
    }
    String password = environment.variables().getOrDefault("LOGWAKE_HTTP_PASSWORD", "");
    if (password.isEmpty() || httpUser.contains(":")) {
      throw wrong(
          "--http-user needs a name without a colon, and a password in LOGWAKE_HTTP_PASSWORD");
    }
    return new WebServer.HttpLogin(httpUser, password);
  }

  private @Nullable SSLContext tls() throws IOException {
    if (keystore == null) {
      return null;
    }
    char[] password =
        environment.variables().getOrDefault("LOGWAKE_KEYSTORE_PASSWORD", "").toCharArray();
    try {
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(KeyStore.getInstance(keystore.toFile(), password), password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException(
          "Cannot use --keystore %s (%s); check it and LOGWAKE_KEYSTORE_PASSWORD"
              .formatted(keystore, e.getMessage()),
          e);
    }
  }
}
