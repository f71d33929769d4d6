package io.logwake.fuzz;

import java.util.List;
import java.util.Random;

/** Seeded writes over a few values, so that NULLs, duplicates, cascades and failures are common. */
final class RandomWrites {
  static final List<String> TABLES = List.of("parent", "child", "bag");

  private static final List<String> SCHEMA =
      List.of(
          "CREATE TABLE parent(k INT PRIMARY KEY, x INT, y INT, s VARCHAR(3))",
          "CREATE TABLE child(k INT PRIMARY KEY, x INT REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE, y INT CHECK (y < 6), s CHAR(3))",
          "CREATE TABLE bag(k INT, x INT, y INT REFERENCES child ON DELETE SET NULL ON UPDATE CASCADE, s VARCHAR(3))");

  private static final List<String> PARTITIONED =
      List.of(
          SCHEMA.get(0) + " PARTITION BY RANGE (k)",
          "CREATE TABLE parent_low PARTITION OF parent FOR VALUES FROM (MINVALUE) TO (3)",
          "CREATE TABLE parent_rest PARTITION OF parent DEFAULT",
          SCHEMA.get(1),
          SCHEMA.get(2) + " PARTITION BY LIST (x)",
          "CREATE TABLE bag_odd PARTITION OF bag FOR VALUES IN (1, 3, NULL)",
          "CREATE TABLE bag_rest(s VARCHAR(3), y INT, x INT, k INT)",
          "ALTER TABLE bag ATTACH PARTITION bag_rest DEFAULT");

  private final Random random;
  private final boolean postgres;

  RandomWrites(Random random, boolean postgres) {
    this.random = random;
    this.postgres = postgres;
  }

  List<String> schema() {
    return postgres && random.nextInt(3) == 0 ? PARTITIONED : SCHEMA;
  }

  String write() {
    String table = TABLES.get(random.nextInt(TABLES.size()));
    String column = List.of("k", "x", "y").get(random.nextInt(3));
    return switch (random.nextInt(14)) {
      case 0, 1, 2, 3 -> "INSERT INTO " + table + " VALUES " + row(table);
      case 4 -> "INSERT INTO " + table + " VALUES " + row(table) + ", " + row(table);
      case 5 -> "INSERT INTO bag SELECT * FROM " + table + where() + " ORDER BY 1, 2, 3, 4 LIMIT 2";
      case 6 -> merge(table, withKey(random.nextInt(3)) + ", " + withKey(3 + random.nextInt(3)));
      case 7, 8 -> "UPDATE " + table + " SET " + column + " = " + number() + where();
      case 9 -> "UPDATE " + table + " SET " + column + " = MOD(" + column + " + 1, 7)" + where();
      case 10 -> "UPDATE " + table + " SET s = " + text() + where();
      case 11 -> inQuery("UPDATE " + table + " SET y = MOD(y + 2, 6)" + where());
      default -> "DELETE FROM " + table + " WHERE " + column + " = " + random.nextInt(5);
    };
  }

  String withoutResult() {
    String write = write();
    return write.matches("(SELECT|WITH) .*") ? withoutResult() : write;
  }

  private String merge(String table, String rows) {
    if (!postgres) {
      return "MERGE INTO " + table + " KEY(k) VALUES " + rows;
    }
    if (!table.equals("bag") && random.nextBoolean()) {
      return "INSERT INTO %s VALUES %s ON CONFLICT (k) DO UPDATE SET x = excluded.x, s = excluded.s"
          .formatted(table, rows);
    }
    return """
        MERGE INTO %s t USING (VALUES %s) n(k, x, y, s) ON t.k = n.k \
        WHEN MATCHED AND n.s IS NULL THEN DELETE \
        WHEN MATCHED THEN UPDATE SET x = n.x::INT, s = n.s \
        WHEN NOT MATCHED THEN INSERT VALUES (n.k, n.x::INT, n.y::INT, n.s)"""
        .formatted(table, rows);
  }

  private String inQuery(String update) {
    return postgres
        ? "WITH a AS (%s RETURNING k), b AS (INSERT INTO bag VALUES %s) SELECT COUNT(*) FROM a"
            .formatted(update, row("bag"))
        : "SELECT COUNT(*) FROM FINAL TABLE (" + update + ")";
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
