package com.example.shop;

import java.util.List;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.repository.Repository;

interface RecentSalesRepository extends Repository<RecentSales, String> {
  record Line(String product, long quantity, long cents) {}

  /** Gives values, since an entity that the transaction has loaded before keeps its old ones. */
  @Query("SELECT s.product, s.quantity, s.cents FROM RecentSales s ORDER BY s.product")
  List<Line> lines();
}
