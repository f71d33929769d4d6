package io.logwake.tpch;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.Customer;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.Nation;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.Order;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.Part;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplier;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.Region;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.Supplier;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One of TPC-H's tables, with its rows at the scale that {@code -Dscale} gives. */
record Table<E extends TpchEntity>(TpchTable<E> shape, String key, Iterable<E> rows) {
  static final double SCALE = Double.parseDouble(System.getProperty("scale", "0.002"));
  private static final Distributions WORDS = Distributions.getDefaultDistributions();
  // The standard pool of 300 MB takes seconds to build, and only feeds the comment columns.
  private static final TextPool TEXT = new TextPool(1 << 20, WORDS);

  static final Table<Region> REGION =
      new Table<>(TpchTable.REGION, "r_regionkey", new RegionGenerator(WORDS, TEXT));
  static final Table<Nation> NATION =
      new Table<>(TpchTable.NATION, "n_nationkey", new NationGenerator(WORDS, TEXT));
  static final Table<Supplier> SUPPLIER =
      new Table<>(TpchTable.SUPPLIER, "s_suppkey", new SupplierGenerator(SCALE, 1, 1, WORDS, TEXT));
  static final Table<Customer> CUSTOMER =
      new Table<>(TpchTable.CUSTOMER, "c_custkey", new CustomerGenerator(SCALE, 1, 1, WORDS, TEXT));
  static final Table<Part> PART =
      new Table<>(TpchTable.PART, "p_partkey", new PartGenerator(SCALE, 1, 1, WORDS, TEXT));
  static final Table<PartSupplier> PARTSUPP =
      new Table<>(
          TpchTable.PART_SUPPLIER,
          "ps_partkey, ps_suppkey",
          withoutRepeats(new PartSupplierGenerator(SCALE, 1, 1, TEXT)));
  static final Table<Order> ORDERS =
      new Table<>(TpchTable.ORDERS, "o_orderkey", new OrderGenerator(SCALE, 1, 1, WORDS, TEXT));
  static final Table<LineItem> LINEITEM =
      new Table<>(
          TpchTable.LINE_ITEM,
          "l_orderkey, l_linenumber",
          new LineItemGenerator(SCALE, 1, 1, WORDS, TEXT));
  static final List<Table<?>> ALL =
      List.of(REGION, NATION, SUPPLIER, CUSTOMER, PART, PARTSUPP, ORDERS, LINEITEM);

  /** All tables at another scale. */
  static List<Table<?>> at(double scale) {
    return List.of(
        REGION,
        NATION,
        SUPPLIER.with(new SupplierGenerator(scale, 1, 1, WORDS, TEXT)),
        CUSTOMER.with(new CustomerGenerator(scale, 1, 1, WORDS, TEXT)),
        PART.with(new PartGenerator(scale, 1, 1, WORDS, TEXT)),
        PARTSUPP.with(withoutRepeats(new PartSupplierGenerator(scale, 1, 1, TEXT))),
        ORDERS.with(new OrderGenerator(scale, 1, 1, WORDS, TEXT)),
        LINEITEM.with(new LineItemGenerator(scale, 1, 1, WORDS, TEXT)));
  }

  private Table<E> with(Iterable<E> otherRows) {
    return new Table<>(shape, key, otherRows);
  }

  /** With few suppliers, the generator gives a part the same one twice. */
  private static List<PartSupplier> withoutRepeats(Iterable<PartSupplier> rows) {
    Map<List<Long>, PartSupplier> byKey = new LinkedHashMap<>();
    rows.forEach(row -> byKey.putIfAbsent(List.of(row.getPartKey(), row.getSupplierKey()), row));
    return List.copyOf(byKey.values());
  }

  String create() {
    String columns =
        shape.getColumns().stream()
            .map(column -> column.getColumnName() + " " + type(column) + " NOT NULL")
            .collect(joining(", "));
    return "CREATE TABLE %s(%s, PRIMARY KEY (%s))".formatted(shape.getTableName(), columns, key);
  }

  String insert() {
    String marks = String.join(", ", Collections.nCopies(shape.getColumns().size(), "?"));
    return "INSERT INTO %s VALUES (%s)".formatted(shape.getTableName(), marks);
  }

  /** Copies the rows of one order, whose key is the parameter and the first column. */
  String copyOfOrder(int keyOffset) {
    List<String> names = shape.getColumns().stream().map(TpchColumn::getColumnName).toList();
    return "INSERT INTO %s SELECT %s + %d, %s FROM %1$s WHERE %2$s = ?"
        .formatted(
            shape.getTableName(),
            names.get(0),
            keyOffset,
            String.join(", ", names.subList(1, names.size())));
  }

  void bind(PreparedStatement insert, E row) throws SQLException {
    int index = 1;
    for (TpchColumn<E> column : shape.getColumns()) {
      insert.setObject(index++, value(column, row));
    }
  }

  private String type(TpchColumn<E> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "BIGINT";
      case INTEGER -> "INTEGER";
      case DATE -> "DATE";
      case DOUBLE -> "DECIMAL(15,2)";
      case VARCHAR -> "VARCHAR(" + column.getType().getPrecision().orElseThrow() + ")";
    };
  }

  private Object value(TpchColumn<E> column, E row) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(row);
      case INTEGER -> column.getInteger(row);
      case DATE -> LocalDate.ofEpochDay(column.getDate(row));
      case DOUBLE -> BigDecimal.valueOf(column.getDouble(row)).setScale(2, RoundingMode.HALF_UP);
      case VARCHAR -> column.getString(row);
    };
  }
}
