package io.logwake.fuzz;

import java.util.List;
import java.util.Random;

/** Seeded writes over a few values, so that NULLs, duplicates, cascades and failures are common. */
final class RandomWrites {
  static final List<String> TABLES = List.of("parent", "child", "bag");

  static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE parent(k INT PRIMARY KEY, x INT, y INT, s VARCHAR(3))",
          "CREATE TABLE child(k INT PRIMARY KEY, x INT REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE, y INT CHECK (y < 6), s CHAR(3))",
          "CREATE TABLE bag(k INT, x INT, y INT REFERENCES child ON DELETE SET NULL ON UPDATE CASCADE, s VARCHAR(3))");

  private final Random random;

  RandomWrites(Random random) {
    this.random = random;
  }

  String write() {
    String table = TABLES.get(random.nextInt(TABLES.size()));
    String column = List.of("k", "x", "y").get(random.nextInt(3));
    return switch (random.nextInt(14)) {
      case 0, 1, 2, 3 -> "INSERT INTO " + table + " VALUES " + row(table);
      case 4 -> "INSERT INTO " + table + " VALUES " + row(table) + ", " + row(table);
      case 5 -> "INSERT INTO bag SELECT * FROM " + table + where() + " ORDER BY 1, 2, 3, 4 LIMIT 2";
      case 6 ->
          "MERGE INTO "
              + table
              + " KEY(k) VALUES "
              + withKey(random.nextInt(3))
              + ", "
              + withKey(3 + random.nextInt(3));
      case 7, 8 -> "UPDATE " + table + " SET " + column + " = " + number() + where();
      case 9 -> "UPDATE " + table + " SET " + column + " = MOD(" + column + " + 1, 7)" + where();
      case 10 -> "UPDATE " + table + " SET s = " + text() + where();
      case 11 ->
          "SELECT COUNT(*) FROM FINAL TABLE (UPDATE "
              + table
              + " SET y = MOD(y + 2, 6)"
              + where()
              + ")";
      default -> "DELETE FROM " + table + " WHERE " + column + " = " + random.nextInt(5);
    };
  }

  private String row(String table) {
    return withKey(table.equals("bag") ? number() : random.nextInt(6));
  }

  private String withKey(Object key) {
    return "(" + key + ", " + number() + ", " + number() + ", " + text() + ")";
  }

  private String where() {
    return List.of(
            "",
            " WHERE k < 3",
            " WHERE x IS NULL",
            " WHERE k = " + random.nextInt(6),
            " WHERE s = 'a'")
        .get(random.nextInt(5));
  }

  private String number() {
    return random.nextInt(5) == 0 ? "NULL" : Integer.toString(random.nextInt(4));
  }

  private String text() {
    return List.of("NULL", "'a'", "'a'", "'A'", "'b'").get(random.nextInt(5));
  }
}
