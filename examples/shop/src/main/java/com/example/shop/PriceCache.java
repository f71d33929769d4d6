package com.example.shop;

import io.logwake.api.Change;
import io.logwake.api.Listener;
import io.logwake.api.Operation;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Keeps each price in memory until it changes, be that here, in another instance or in psql. */
@Component
@DependsOnDatabaseInitialization
class PriceCache implements AutoCloseable {
  record Price(String product, int cents, Instant loaded) {}

  private final Map<String, Price> prices = new ConcurrentHashMap<>();
  private final JdbcClient jdbc;
  private final Listener listener;

  PriceCache(DataSource database, JdbcClient jdbc) throws SQLException {
    this.jdbc = jdbc;
    listener = Listener.watch(database, "products", this::evict);
  }

  /** Call it outside a transaction, whose view of the prices may be old or uncommitted. */
  Optional<Price> get(String product) {
    // computeIfAbsent makes an eviction wait for a load, so that no old price is stored after it.
    return Optional.ofNullable(
        listener.isActive() ? prices.computeIfAbsent(product, this::load) : load(product));
  }

  private @Nullable Price load(String product) {
    return jdbc.sql("SELECT cents FROM products WHERE name = ?")
        .param(product)
        .query((row, number) -> new Price(product, row.getInt("cents"), Instant.now()))
        .optional()
        .orElse(null);
  }

  private void evict(Change change) {
    if (change.operation() == Operation.RESET) {
      prices.clear();
    } else {
      prices.remove(change.row().get("name", String.class));
    }
  }

  @Override
  public void close() {
    listener.close();
  }
}
