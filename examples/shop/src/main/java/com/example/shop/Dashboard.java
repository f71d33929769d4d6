package com.example.shop;

import com.example.shop.RecentSalesRepository.Line;
import io.logwake.api.Change;
import io.logwake.api.Listener;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.boot.context.event.ApplicationStartedEvent;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.event.EventListener;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/**
 * Pushes the last 30 days' sales to browsers. Each instance of the shop has a watch of its own, so
 * it hears every change, whoever makes it.
 */
@RestController
@DependsOnDatabaseInitialization
class Dashboard implements AutoCloseable {
  /** A subscriber gets the latest lines and then the later ones, with no gap between them. */
  private final Sinks.Many<List<Line>> lines = Sinks.many().replay().latest();

  private final RecentSalesRepository sales;
  private final Listener listener;

  Dashboard(DataSource database, RecentSalesRepository sales) throws SQLException {
    this.sales = sales;
    listener = Listener.watch(database, "recent_sales", this::changed);
  }

  private void changed(Change change) {
    if (change.isLast()) {
      publish();
    }
  }

  /** The first read follows the start of the watch. The lock keeps old lines from coming last. */
  @EventListener(ApplicationStartedEvent.class)
  synchronized void publish() {
    lines.tryEmitNext(sales.lines()).orThrow();
  }

  /** The time limit frees the streams of closed pages. An open page connects again by itself. */
  @GetMapping(path = "/dashboard", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
  Flux<List<Line>> stream() {
    return lines.asFlux().onBackpressureLatest().take(Duration.ofMinutes(10));
  }

  @Override
  public void close() {
    listener.close();
  }
}
