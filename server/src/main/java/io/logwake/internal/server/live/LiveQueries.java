package io.logwake.internal.server.live;

import io.logwake.api.ConnectionSource;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.server.http.HttpRefusal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Fields;

/** All live sources of a server, and the limit on their clients. */
public final class LiveQueries {
  public static final String PATH = "/live/";
  private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** One source's figures. */
  public record Counts(String name, int clients, long snapshots, long cutOff) {}

  private final LiveSettings settings;
  private final Map<String, LiveSource> sources = new TreeMap<>();
  private final Semaphore seats;
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, task -> new Thread(task, "logwake-live-keep-alive"));

  /**
   * Fails if a source cannot be served. The connections of {@code database} must give values as
   * text.
   */
  public LiveQueries(
      SqlClient db, ConnectionSource database, LiveSettings settings, Consumer<String> report)
      throws SQLException {
    this.settings = settings;
    seats = new Semaphore(settings.mostClients());
    for (Map.Entry<String, String> source : settings.sources().entrySet()) {
      sources.put(
          source.getKey(),
          new LiveSource(db, source.getKey(), source.getValue(), database, settings, report));
    }
    if (!sources.isEmpty()) {
      long every = settings.keepAlive().toMillis();
      Future<?> unused =
          timer.scheduleWithFixedDelay(
              () ->
                  sources.values().forEach(source -> source.clients.forEach(LiveClient::keepAlive)),
              every,
              every,
              TimeUnit.MILLISECONDS);
    }
  }

  public Set<String> origins() {
    return settings.origins();
  }

  /** Takes over a request, and completes {@code done} when its stream ends. */
  public void open(String name, Request request, Response response, Callback done)
      throws HttpRefusal {
    LiveSource source = source(name);
    Map<String, String> parameters = new LinkedHashMap<>();
    for (Fields.Field parameter : Request.extractQueryParameters(request)) {
      if (parameter.hasMultipleValues()) {
        throw RowFilter.repeated(parameter.getName());
      }
      parameters.put(parameter.getName(), parameter.getValue());
    }
    if (!seats.tryAcquire()) {
      throw new HttpRefusal(
          503,
          "The server has its %s live clients; try again later, or raise --max-live-clients"
              .formatted(settings.mostClients()));
    }
    LiveClient client =
        new LiveClient(
            parameters,
            response,
            done,
            ended -> {
              source.leave(ended);
              seats.release();
            });
    source.join(client);
  }

  /** Fails unless there is a source of that name. */
  public void require(String name) throws HttpRefusal {
    source(name);
  }

  private LiveSource source(String name) throws HttpRefusal {
    LiveSource source = sources.get(name);
    if (source == null) {
      throw new HttpRefusal(
          404, "There is no live source '" + name + "'; --live has named " + sources.keySet());
    }
    return source;
  }

  public List<Counts> counts() {
    List<Counts> counts = new ArrayList<>();
    sources.forEach(
        (name, source) ->
            counts.add(
                new Counts(
                    name, source.clients.size(), source.snapshots.get(), source.cutOff.get())));
    return counts;
  }

  /** Drops the bookmarks of snapshots that were cut short. It is cheap to call often. */
  public void tidy(SqlClient db) throws SQLException {
    for (LiveSource source : sources.values()) {
      source.bookmarks.dropLeftOver(db);
    }
  }

  /** Closes all clients' connections, and then the database's. */
  public void stop() throws InterruptedException {
    timer.shutdown();
    sources.values().forEach(LiveSource::stop);
    long deadline = System.nanoTime() + GRACE_NANOS;
    for (LiveSource source : sources.values()) {
      source.awaitEnd(deadline);
    }
  }
}
