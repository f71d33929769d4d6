package io.logwake.shop;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.repository.query.Param;

interface Sales extends JpaRepository<Sale, Long> {
  @Query(nativeQuery = true, value = "SELECT SUM(total) FROM revenue")
  long revenue();

  @Query(
      "SELECT s.region, SUM(s.amount) FROM Sale s WHERE s.region <> :except GROUP BY s.region ORDER BY SUM(s.amount) DESC")
  List<Object[]> totals(@Param("except") String except);

  @Query(nativeQuery = true, value = "SELECT SUM(rewrites) FROM logwake.views")
  long rewrites();

  @Query(
      nativeQuery = true,
      value = "SELECT CONCAT(_op, ' ', region, ' ', total) FROM CHANGES('revenue', ?1)")
  List<String> changes(String bookmark);
}
