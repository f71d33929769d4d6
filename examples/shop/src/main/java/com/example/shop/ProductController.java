package com.example.shop;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.NOT_FOUND;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class ProductController {
  record NewPrice(int cents) {}

  private final PriceCache cache;
  private final JdbcClient jdbc;

  ProductController(PriceCache cache, JdbcClient jdbc) {
    this.cache = cache;
    this.jdbc = jdbc;
  }

  @GetMapping("/products/{name}")
  PriceCache.Price price(@PathVariable String name) {
    return cache
        .get(name)
        .orElseThrow(() -> new ResponseStatusException(NOT_FOUND, "There is no such product"));
  }

  /** A writer need not know of the cache. */
  @PutMapping("/products/{name}")
  void reprice(@PathVariable String name, @RequestBody NewPrice price) {
    if (price.cents() < 1 || price.cents() > 1_000_000) {
      throw new ResponseStatusException(BAD_REQUEST, "Give a price of 1 to 1,000,000 cents");
    }
    String update = "UPDATE products SET cents = ? WHERE name = ?";
    if (jdbc.sql(update).params(price.cents(), name).update() == 0) {
      throw new ResponseStatusException(NOT_FOUND, "There is no such product");
    }
  }
}
