package io.logwake.internal.cli;

import io.logwake.harness.Polling;
import io.logwake.internal.cli.output.Messages;
import java.util.regex.Pattern;
import io.logwake.internal.cli.process.Stop;
import java.sql.SQLException;
import io.logwake.internal.cli.process.Environment;
import java.util.concurrent.TimeUnit;
import io.logwake.internal.cli.output.Output;
import java.util.Map;
import java.io.InputStream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.concurrent.CompletableFuture;
/** A command of the command line, on a thread of this process. Closing it is SIGTERM. */
public final class Running implements AutoCloseable {
  private static final Pattern SERVING = Pattern.compile("Serving (\\S+)/\\R");

  private final ByteArrayOutputStream said = new ByteArrayOutputStream();
  private final Stop stop = new Stop();
  private final CompletableFuture<Integer> code;

  public Running(Map<String, String> variables, String... arguments) {
    Environment environment = new Environment(InputStream.nullInputStream(), new Output(said), new Messages(said), variables, null, () -> stop);
    code = CompletableFuture.supplyAsync(() -> Main.run(environment, arguments), task -> new Thread(task).start());
  }

  public Running(String... arguments) {
    this(Map.of(), arguments);
  }

  /** Waits for its end. */
  public int code() {
    return code.orTimeout(2, TimeUnit.MINUTES).join();
  }

  /** Its output and its messages so far. */
  public String said() {
    return said.toString(UTF_8);
  }

  /** Waits until a server listens, and returns its URL without the last slash. */
  public String address() throws SQLException {
    Polling.until(() -> code.isDone() || address(said()) != null);
    assertThat(address(said())).as(said()).isNotNull();
    return address(said());
  }

  /** The URL that a server's messages name, or null. */
  public static String address(String messages) {
    return SERVING.matcher(messages).results().map(found -> found.group(1)).findFirst().orElse(null);
  }

  @Override
  public void close() {
    stop.request();
    code();
  }
}
