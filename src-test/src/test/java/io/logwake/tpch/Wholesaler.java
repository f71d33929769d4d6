package io.logwake.tpch;

import io.trino.tpch.LineItem;
import io.trino.tpch.Order;
import io.trino.tpch.TpchEntity;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** A plain JDBC program that knows only a URL. It loads TPC-H, and then changes its orders. */
final class Wholesaler {
  private static final int ROWS_PER_LOAD = 2_000;
  private static final int ORDERS_PER_TRANSACTION = 20;
  private static final int CUSTOMERS = (int) (150_000 * Table.SCALE);
  // TPC-H uses the first 8 of every 32 order keys, and leaves the rest for new orders.
  private static final int TO_FREE_KEY = 8;

  private final String url;
  private final Iterator<Order> untouched = Table.ORDERS.rows().iterator();
  private final Map<Long, List<LineItem>> lines = new HashMap<>();

  private interface Change {
    void apply(Connection connection, Order order) throws SQLException;
  }

  Wholesaler(String url) {
    this.url = url;
    for (LineItem line : Table.LINEITEM.rows()) {
      lines.computeIfAbsent(line.getOrderKey(), key -> new ArrayList<>()).add(line);
    }
  }

  void createTables() throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      for (Table<?> table : Table.ALL) {
        statement.execute(table.create());
      }
    }
  }

  void load() throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      connection.setAutoCommit(false);
      for (Table<?> table : Table.ALL) {
        load(connection, table);
      }
      try (Statement statement = connection.createStatement()) {
        statement.execute("ANALYZE");
      }
      connection.commit();
    }
  }

  static <E extends TpchEntity> void load(Connection connection, Table<E> table)
      throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(table.insert())) {
      Iterator<E> rows = table.rows().iterator();
      for (int count = 1; rows.hasNext(); count++) {
        table.bind(insert, rows.next());
        insert.addBatch();
        if (count % ROWS_PER_LOAD == 0 || !rows.hasNext()) {
          insert.executeBatch();
          connection.commit();
        }
      }
    }
  }

  /** Places earlier orders again, under new keys. */
  void insertOrders(int count) throws SQLException {
    change(
        count,
        (connection, order) -> {
          long key = order.getOrderKey() + TO_FREE_KEY;
          insert(connection, Table.ORDERS, List.of(order), key);
          insert(connection, Table.LINEITEM, lines.get(order.getOrderKey()), key);
        });
  }

  /** Moves orders to another customer and date, which takes rows into and out of each query. */
  void updateOrders(int count) throws SQLException {
    change(
        count,
        (connection, order) -> {
          run(
              connection,
              "UPDATE orders SET o_orderdate = o_orderdate + INTERVAL '100' DAY,"
                  + (" o_custkey = MOD(o_custkey, " + CUSTOMERS + ") + 1 WHERE o_orderkey = ?"),
              order);
          run(
              connection,
              "UPDATE lineitem SET l_shipdate = l_shipdate + INTERVAL '100' DAY,"
                  + " l_discount = 0.10 - l_discount, l_quantity = l_quantity + 1,"
                  + " l_returnflag = 'R' WHERE l_orderkey = ?",
              order);
        });
  }

  void deleteOrders(int count) throws SQLException {
    change(
        count,
        (connection, order) -> {
          run(connection, "DELETE FROM lineitem WHERE l_orderkey = ?", order);
          run(connection, "DELETE FROM orders WHERE o_orderkey = ?", order);
        });
  }

  private void change(int count, Change change) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      connection.setAutoCommit(false);
      for (int done = 1; done <= count; done++) {
        change.apply(connection, untouched.next());
        if (done % ORDERS_PER_TRANSACTION == 0 || done == count) {
          connection.commit();
        }
      }
    }
  }

  private static <E extends TpchEntity> void insert(
      Connection connection, Table<E> table, List<E> rows, long orderKey) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(table.insert())) {
      for (E row : rows) {
        table.bind(insert, row);
        insert.setLong(1, orderKey);
        insert.executeUpdate();
      }
    }
  }

  private static void run(Connection connection, String sql, Order order) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setLong(1, order.getOrderKey());
      statement.executeUpdate();
    }
  }
}
