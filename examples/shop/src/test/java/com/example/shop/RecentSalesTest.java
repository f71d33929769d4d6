package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.shop.RecentSalesRepository.Line;
import jakarta.persistence.EntityManager;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

/** Spring Boot gives the test an H2 of its own, and Logwake's driver wraps that too. */
@DataJpaTest
class RecentSalesTest {
  @Autowired EntityManager entities;
  @Autowired RecentSalesRepository sales;

  @Test
  void leavesOutTheOldOrder() {
    assertThat(sales.lines()).containsExactly(new Line("coffee", 1, 900), new Line("tea", 2, 800));
  }

  /** This fails if {@link RecentSales} loses its {@code @Synchronize}. */
  @Test
  void countsAnOrderThatIsNotFlushedYet() {
    assertThat(sales.lines()).contains(new Line("tea", 2, 800));

    entities.persist(new Order("tea", 3, 1200));

    assertThat(sales.lines()).contains(new Line("tea", 5, 2000));
  }
}
