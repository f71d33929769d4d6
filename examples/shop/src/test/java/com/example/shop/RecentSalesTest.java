package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.shop.RecentSalesRepository.Line;
import jakarta.persistence.EntityManager;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.jdbc.test.autoconfigure.AutoConfigureTestDatabase;
import org.springframework.boot.jdbc.test.autoconfigure.AutoConfigureTestDatabase.Replace;

/**
 * Without {@code Replace.NONE}, Spring Boot swaps in a plain H2, on which Logwake's migration
 * fails. The URL keeps the test away from the application's own database.
 */
@DataJpaTest(properties = "spring.datasource.url=jdbc:logwake:h2:mem:test;DB_CLOSE_ON_EXIT=FALSE")
@AutoConfigureTestDatabase(replace = Replace.NONE)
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
