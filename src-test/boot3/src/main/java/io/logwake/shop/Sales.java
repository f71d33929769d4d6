package io.logwake.shop;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

interface Sales extends JpaRepository<Sale, Long> {
  @Query(nativeQuery = true, value = "SELECT SUM(total) FROM revenue")
  long revenue();

  @Query(
      nativeQuery = true,
      value = "SELECT CONCAT(_op, ' ', region, ' ', total) FROM CHANGES('revenue', ?1)")
  List<String> changes(String bookmark);
}
