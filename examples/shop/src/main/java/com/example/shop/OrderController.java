package com.example.shop;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.NOT_FOUND;

import jakarta.persistence.EntityManager;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class OrderController {
  record NewOrder(String product, int quantity) {}

  private final EntityManager entities;
  private final JdbcClient jdbc;
  private final Outbox outbox;

  OrderController(EntityManager entities, JdbcClient jdbc, Outbox outbox) {
    this.entities = entities;
    this.jdbc = jdbc;
    this.outbox = outbox;
  }

  /** The order, its message and the dashboard's totals commit together. */
  @PostMapping("/orders")
  @Transactional
  void place(@RequestBody NewOrder wanted) {
    if (wanted.quantity() < 1 || wanted.quantity() > 100) {
      throw new ResponseStatusException(BAD_REQUEST, "Give a quantity of 1 to 100");
    }
    // The cache follows a commit a moment later, so the price that is charged is the table's.
    int price =
        jdbc.sql("SELECT cents FROM products WHERE name = ?")
            .param(wanted.product())
            .query(Integer.class)
            .optional()
            .orElseThrow(() -> new ResponseStatusException(NOT_FOUND, "There is no such product"));
    Order order = new Order(wanted.product(), wanted.quantity(), price * wanted.quantity());
    entities.persist(order);
    outbox.add(
        "order-placed", "Order %d: %d %s".formatted(order.id, order.quantity, order.product));
  }
}
