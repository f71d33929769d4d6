package io.logwake.internal.cli;

import io.logwake.api.ConnectionSource;
import io.logwake.connectors.Webhook;
import io.logwake.connectors.WebhookSecret;
import io.logwake.internal.cli.process.ProcessEnvironment;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code logwake webhook}. */
@Command(
    name = "webhook",
    description = "Post a bookmark's changes to a URL, as JSON.",
    footer = {
      "",
      "LOGWAKE_WEBHOOK_SECRET holds the secret that signs each request, and LOGWAKE_WEBHOOK_AUTHORIZATION any value for the header Authorization."
    })
final class WebhookCommand extends TrapSendingCommand {
  private static final String SECRET = "LOGWAKE_WEBHOOK_SECRET";
  private static final String AUTHORIZATION = "LOGWAKE_WEBHOOK_AUTHORIZATION";
  private static final String TARGET = "LOGWAKE_WEBHOOK_URL";

  @Option(
      names = "--bookmark",
      required = true,
      paramLabel = "B",
      description = "The bookmark, named as in SQL. CREATE BOOKMARK must have made it.")
  String bookmark = "";

  @Option(
      names = "--to",
      paramLabel = "URL",
      description = "The receiver. Put a URL that holds a token in LOGWAKE_WEBHOOK_URL instead.")
  @Nullable String to;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long to wait for an answer (default: 30).")
  @Nullable Integer timeout;

  @Option(
      names = "--max-bytes",
      paramLabel = "N",
      description =
          "The largest body. A larger transaction is posted in parts (default: 16000000).")
  @Nullable Integer maxBytes;

  @Option(names = "--once", description = "Post what is waiting, then exit.")
  boolean once;

  WebhookCommand(ProcessEnvironment environment) {
    super(environment);
  }

  @Override
  public Integer call() throws Exception {
    Webhook webhook = configured(existing(database())).reportTo(messages::say);
    environment.stop().get().then(webhook::stop);
    try (AutoCloseable sending = sendTraps()) {
      if (once) {
        webhook.drain();
      } else {
        webhook.run();
      }
    }
    return 0;
  }

  private Webhook configured(ConnectionSource source) {
    String target = to != null ? to : environment.variables().get(TARGET);
    if (target == null) {
      throw wrong("Name the receiver with --to, or in " + TARGET);
    }
    Webhook webhook =
        checked(to != null ? "--to" : TARGET, () -> Webhook.of(source, bookmark, target));
    Integer seconds = timeout;
    if (seconds != null) {
      checked("--timeout", () -> webhook.timeout(Duration.ofSeconds(seconds)));
    }
    Integer bytes = maxBytes;
    if (bytes != null) {
      checked("--max-bytes", () -> webhook.maxBytes(bytes));
    }
    String authorization = environment.variables().get(AUTHORIZATION);
    if (authorization != null) {
      checked(AUTHORIZATION, () -> webhook.header("Authorization", authorization.strip()));
    }
    String secrets = environment.variables().get(SECRET);
    if (secrets == null) {
      messages.warning("Requests are not signed, since " + SECRET + " is not set");
    } else {
      for (String secret : secrets.strip().split("\\s+", -1)) {
        checked(SECRET, () -> webhook.signWith(WebhookSecret.of(secret)));
      }
    }
    return webhook;
  }

  private Webhook checked(String setting, Supplier<Webhook> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException e) {
      throw wrong(setting + ": " + e.getMessage());
    }
  }
}
