package io.logwake.internal.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class RewriteCacheTest {
  @Test
  void forgetsTheTextsThatWereUsedLongestAgo() throws SQLException {
    RewriteCache cache = new RewriteCache();
    for (int i = 0; i < 5_000; i++) {
      cache.get(String.class, 1, "", "SELECT " + i, () -> "first");
      cache.get(String.class, 1, "", "SELECT 0", () -> "again");
    }
    assertThat(cache.get(String.class, 1, "", "SELECT 0", () -> "again")).isEqualTo("first");
    assertThat(cache.get(String.class, 1, "", "SELECT 4999", () -> "again")).isEqualTo("first");
    assertThat(cache.get(String.class, 1, "", "SELECT 1", () -> "again")).isEqualTo("again");
  }
}
