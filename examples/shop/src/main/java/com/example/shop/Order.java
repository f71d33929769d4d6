package com.example.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.jspecify.annotations.Nullable;

/** An ordinary entity. The database fills in the day on which it was placed. */
@Entity
@Table(name = "orders")
class Order {
  @Id @GeneratedValue @Nullable Long id;
  String product = "";
  int quantity;
  int cents;

  /** For JPA. */
  Order() {}

  Order(String product, int quantity, int cents) {
    this.product = product;
    this.quantity = quantity;
    this.cents = cents;
  }
}
