package io.logwake.internal.connectors.webhook;

import static java.util.Objects.requireNonNull;

import io.logwake.api.Change;
import io.logwake.api.ExclusiveSink;
import io.logwake.internal.connectors.db.SqlClient;
import java.io.IOException;
import java.net.http.HttpResponse.ResponseInfo;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Notes, posts and acknowledges one batch after another. */
public final class WebhookSink implements ExclusiveSink {
  private static final int GONE = 410;
  private static final int TOO_LARGE = 413;

  /** The receiver wants no more requests. */
  public static final class Gone extends SQLException {
    private static final long serialVersionUID = 1;

    Gone(String bookmark) {
      super(
          "The receiver answered 410 Gone, so the webhook has stopped; bookmark %s keeps its records until you start a webhook again, or drop it"
              .formatted(bookmark),
          "58030");
    }
  }

  private final WebhookEndpoint endpoint;
  private final int maxBytes;
  private @Nullable String bookmark;
  private @Nullable BatchJournal journal;
  private @Nullable BatchQueue queue;

  /** Whether the last batch was refused for its size, and can be cut smaller. */
  private boolean tooLarge;

  public WebhookSink(WebhookEndpoint endpoint, int maxBytes) {
    this.endpoint = endpoint;
    this.maxBytes = maxBytes;
  }

  /** The bookmark's exact name, once a turn has begun. */
  public Optional<String> bookmark() {
    return Optional.ofNullable(bookmark);
  }

  @Override
  public void open(Connection source, String name) throws SQLException {
    journal = new BatchJournal(new SqlClient(source), name);
    queue = new BatchQueue(name, maxBytes, journal.last().orElse(null));
    bookmark = name;
  }

  @Override
  public void accept(List<Change> changes, Turn turn) throws Exception {
    requireNonNull(queue).add(changes);
    send(turn);
  }

  @Override
  public void caughtUp(Turn turn) throws Exception {
    requireNonNull(queue).endOfLog();
    send(turn);
  }

  private void send(Turn turn) throws Exception {
    BatchQueue batches = requireNonNull(queue);
    for (Optional<Batch> next = batches.next(); next.isPresent(); next = batches.next()) {
      Batch batch = next.get();
      byte[] body = batch.body();
      requireNonNull(journal).begin(batch.range());
      if (!turn.deliver(() -> post(batch, body))) {
        return;
      }
      if (tooLarge) {
        batches.shrinkBelow(body.length);
      } else {
        turn.acknowledge(batch.range().last());
        batches.remove(batch);
      }
    }
  }

  private @Nullable Failure post(Batch batch, byte[] body) throws Gone, InterruptedException {
    ResponseInfo answer;
    try {
      answer = endpoint.post(batch.id(), body);
    } catch (IOException e) {
      return RequestFailures.of(e);
    }
    int status = answer.statusCode();
    if (status == GONE) {
      throw new Gone(batch.bookmark());
    }
    tooLarge =
        status == TOO_LARGE
            && answer.headers().firstValue("Retry-After").isEmpty()
            && batch.isDivisible();
    return tooLarge || status / 100 == 2 ? null : RequestFailures.of(answer);
  }

  @Override
  public void close() {
    journal = null;
    queue = null;
  }
}
