package com.example.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Immutable;
import org.hibernate.annotations.Synchronize;

/**
 * A row of the materialized view {@code recent_sales}.
 *
 * <p>Before a JPQL query, Hibernate flushes only if it has changes to a table that the query names.
 * {@code @Synchronize} tells it that this one also depends on {@code orders}.
 */
@Entity
@Immutable
@Synchronize("orders")
class RecentSales {
  @Id String product = "";
  long quantity;
  long cents;
}
