package io.logwake.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import org.jspecify.annotations.Nullable;

/** A row of the table that the view reads. */
@Entity
public class Sale {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  @Nullable Long id;

  String region;
  int amount;

  /** For JPA. */
  protected Sale() {
    this("", 0);
  }

  Sale(String region, int amount) {
    this.region = region;
    this.amount = amount;
  }
}
