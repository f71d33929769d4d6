package io.logwake.internal.sql.delta;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.plan.WindowReach;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Computes only a range of a touched partition again, where all functions share an order that
 * starts with a number or a time, the <em>key</em>. A range has whole values of that key.
 *
 * <p>A function of a row's neighbours changes only near a changed row. A rank or a running total
 * changes from there on, and is the one within the range added to a <em>carry</em>: its total up to
 * the key before the range, which is stored with each row.
 */
final class WindowRanges {

  private final Input.Windows windows;
  private final List<WindowReach> reaches;
  private final String rows;
  private final ProgramBuilder builder;
  private final Input.Sort key;
  private final int groups;
  private final int width;

  /** The totals that are carried, each as a window over the key alone. */
  private final List<Input.Window> carries = new ArrayList<>();

  private WindowRanges(
      Input.Windows windows, List<WindowReach> reaches, String rows, ProgramBuilder builder) {
    this.windows = windows;
    this.reaches = reaches;
    this.rows = rows;
    this.builder = builder;
    Input.Sort first = reaches.get(0).order().get(0);
    this.key = new Input.Sort(first.column(), first.direction().contains("DESC") ? " DESC" : "");
    this.groups = windows.partitions();
    this.width = builder.types(rows).size();
    JoinBlock.upTo(reaches.size()).stream()
        .flatMap(function -> carry(function).stream())
        .distinct()
        .forEach(carries::add);
  }

  /** For windows over a state table of rows, if they can be kept so. */
  static Optional<WindowRanges> of(Input.Windows windows, String rows, ProgramBuilder builder)
      throws SQLException {
    List<WindowReach> reaches = windows.functions().stream().map(WindowReach::of).toList();
    List<Input.Sort> order = reaches.get(0).order();
    List<ColumnType> types = builder.types(rows);
    if (windows.keep() != null
        || windows.first() != null
        || order.isEmpty()
        || order.get(0).column() < windows.partitions()
        || !isKey(types.get(order.get(0).column()))
        || !types.subList(0, windows.partitions()).stream().allMatch(ColumnType::indexable)) {
      return Optional.empty();
    }
    for (int i = 0; i < reaches.size(); i++) {
      WindowReach reach = reaches.get(i);
      String call = windows.functions().get(i).function().sql(r -> DeltaSql.column(r.column()));
      boolean fits =
          switch (reach.kind()) {
            case WHOLE -> false;
            case NEAR ->
                tieBreakers(windows, rows, builder).stream()
                    .allMatch(c -> types.get(c).indexable());
            case DENSE_RANK -> order.size() == 1;
            case SUM -> isExact(builder.typeOver(rows, call));
            case MIN, MAX ->
                isKey(builder.typeOver(rows, call)) && !builder.typeOver(rows, call).loose();
            default -> true;
          };
      if (!fits || !reach.order().equals(order)) {
        return Optional.empty();
      }
    }
    return Optional.of(new WindowRanges(windows, reaches, rows, builder));
  }

  private static boolean isKey(ColumnType type) {
    return type.isNumber() || type.isTime();
  }

  private static boolean isExact(ColumnType type) {
    return type.isNumber() && !type.isFloating();
  }

  private static List<Integer> tieBreakers(
      Input.Windows windows, String rows, ProgramBuilder builder) {
    return requireNonNullElse(windows.key(), builder.columns(rows));
  }

  /**
   * The functions, and then the carries. Where a row's neighbours count, the order among ties must
   * be the same in each range, so it goes on to columns that tell the rows apart.
   */
  List<Input.Window> functions() {
    List<Input.Sort> order = new ArrayList<>(reaches.get(0).order());
    if (reaches.stream().anyMatch(reach -> reach.kind() == WindowReach.Kind.NEAR)) {
      tieBreakers(windows, rows, builder).stream()
          .filter(c -> c >= groups && order.stream().noneMatch(sort -> sort.column() == c))
          .toList()
          .forEach(column -> order.add(new Input.Sort(column, "")));
    }
    List<Input.Window> all = new ArrayList<>();
    for (int i = 0; i < reaches.size(); i++) {
      Input.Window window = windows.functions().get(i);
      Matcher frame = Pattern.compile("(?i) ROWS .*").matcher(window.frame().sql(ref -> ""));
      all.add(
          reaches.get(i).byRows()
              ? new Input.Window(window.function(), over(order, frame.find() ? frame.group() : ""))
              : window);
    }
    all.addAll(carries);
    return all;
  }

  private static Expr over(List<Input.Sort> order, String frame) {
    return Expr.format(
        order.stream()
            .map(sort -> "%s" + sort.direction())
            .collect(joining(", ", "ORDER BY ", frame)),
        order.stream().map(sort -> new Expr.Ref(0, sort.column())).toArray(Expr[]::new));
  }

  private Optional<Input.Window> carry(int function) {
    Expr byKey = over(reaches.get(0).order().subList(0, 1), "");
    return switch (reaches.get(function).kind()) {
      case NEAR, WHOLE -> Optional.empty();
      case ROW_NUMBER, RANK -> Optional.of(new Input.Window(Expr.text("COUNT(*)"), byKey));
      default -> Optional.of(new Input.Window(windows.functions().get(function).function(), byKey));
    };
  }

  /**
   * Adds the steps for the touched partitions, and returns a delta table with those that they leave
   * out: a NULL key has no place in a range.
   *
   * @param columns the select list over the rows {@code r}, with the {@link #functions}
   */
  String compile(String change, String state, String both, List<String> columns)
      throws SQLException {
    builder.indexInOrder(rows, groups, List.of(key));
    builder.indexInOrder(state, groups, List.of(key));
    List<String> partition = DeltaSql.columns("g.", groups);
    String k = DeltaSql.column(key.column());
    String list = String.join(", ", DeltaSql.columns("", groups));
    boolean rises = key.direction().isEmpty();
    String spans =
        "(%s FROM %s%s) g"
            .formatted(
                DeltaSql.select(
                    "%2$s(%1$s) AS a, %3$s(%1$s) AS z, COUNT(*) - COUNT(%1$s) AS unkeyed"
                        .formatted(k, rises ? "MIN" : "MAX", rises ? "MAX" : "MIN"),
                    DeltaSql.columns("", groups)),
                DeltaSql.qualified(change),
                groups == 0 ? "" : " GROUP BY " + list);
    String lacksKey =
        "CASE WHEN g.unkeyed > 0 THEN 1 ELSE COALESCE((SELECT 1 %s FETCH FIRST ROW ONLY), 0) END"
            .formatted(inPartition(rows, "m." + k + " IS NULL"));
    String ranges =
        add(
            change,
            ranges(spans + " WHERE " + lacksKey + " = 0", state),
            "find the rows that the change reaches");
    List<String> shown = DeltaSql.named(partition.isEmpty() ? List.of("0") : partition);
    String whole =
        add(
            change,
            DeltaSql.select(DeltaSql.WEIGHT, shown)
                + " FROM "
                + spans
                + " WHERE "
                + lacksKey
                + " = 1",
            "find the touched partitions that have a NULL to sort");
    builder.query(
        DeltaStep.When.UPKEEP,
        ranges,
        both,
        "SELECT -1, r.* " + lookUp(ranges, state, 0),
        "take the old windows of those rows");
    builder.query(
        DeltaStep.When.UPKEEP,
        ranges,
        both,
        newRows(ranges, columns),
        carries.isEmpty()
            ? "read the neighbours of the changed rows"
            : "read the rows from the first changed one to the end of its partition");
    return whole;
  }

  private String add(String source, String query, String strategy) throws SQLException {
    String delta = builder.delta(query);
    builder.query(DeltaStep.When.UPKEEP, source, delta, query, strategy);
    return delta;
  }

  /**
   * For each partition, its columns; the first and last key of the rows to replace; the same of the
   * rows to read for that; and the carries.
   */
  private String ranges(String spans, String state) {
    int before = reaches.stream().mapToInt(WindowReach::before).max().orElseThrow();
    int after = reaches.stream().mapToInt(WindowReach::after).max().orElseThrow();
    List<String> partition = DeltaSql.columns("g.", groups);
    String replaced =
        DeltaSql.select(
                beyond("g.a", after, true) + " AS a, " + beyond("g.z", before, false) + " AS z",
                partition)
            + " FROM "
            + spans;
    String read =
        DeltaSql.select(
                "g.a, g.z, "
                    + beyond("g.a", before, true)
                    + " AS b, "
                    + beyond("g.z", after, false)
                    + " AS y",
                partition)
            + " FROM ("
            + replaced
            + ") g";
    List<String> columns = new ArrayList<>(partition);
    columns.addAll(List.of("g.a", "g.z", "g.b", "g.y"));
    for (int i = 0; i < carries.size(); i++) {
      columns.add(nth(DeltaSql.column(width + reaches.size() + i), state, "g.b", true, true, 0));
    }
    return DeltaSql.select(DeltaSql.WEIGHT, DeltaSql.named(columns)) + " FROM (" + read + ") g";
  }

  /** The key of the row that is so many before or after a key, or else of the farthest. */
  private String beyond(String edge, int distance, boolean back) {
    String k = DeltaSql.column(key.column());
    return distance == 0 || (!back && !carries.isEmpty())
        ? edge
        : "COALESCE(%s, %s, %s)"
            .formatted(
                nth(k, rows, edge, back, back, distance - 1),
                nth(k, rows, edge, back, !back, 0),
                edge);
  }

  /**
   * A column of one of the rows before or after a key, counted in the key's order or against it.
   */
  private String nth(
      String column, String table, String edge, boolean before, boolean against, int offset) {
    boolean rises = key.direction().isEmpty();
    Input.Sort sort = new Input.Sort(key.column(), rises == against ? " DESC" : "");
    String side = "m." + DeltaSql.column(key.column()) + (rises == before ? " < " : " > ") + edge;
    return builder
        .dialect()
        .nth(
            "m." + column,
            inPartition(table, side),
            builder.order(table, "m.", groups, List.of(sort)),
            offset);
  }

  private String inPartition(String table, String condition) {
    List<String> conditions = new ArrayList<>(same("m."));
    conditions.add(condition);
    return "FROM " + DeltaSql.qualified(table) + " m WHERE " + String.join(" AND ", conditions);
  }

  private List<String> same(String qualifier) {
    return builder
        .dialect()
        .same(
            builder.values(rows, qualifier, JoinBlock.upTo(groups)),
            DeltaSql.columns("g.", groups));
  }

  /** The rows {@code r} of a table between the two keys of each range that are at this offset. */
  private String lookUp(String ranges, String table, int offset) {
    List<String> conditions = new ArrayList<>(same("r."));
    conditions.addAll(
        within(
            "g." + DeltaSql.column(groups + offset), "g." + DeltaSql.column(groups + offset + 1)));
    return builder.lookUp(DeltaSql.qualified(ranges), "g", table, "r", conditions);
  }

  private List<String> within(String first, String last) {
    String k = "r." + DeltaSql.column(key.column());
    boolean rises = key.direction().isEmpty();
    String from = k + (rises ? " >= " : " <= ") + first;
    return carries.isEmpty() ? List.of(from, k + (rises ? " <= " : " >= ") + last) : List.of(from);
  }

  private String newRows(String ranges, List<String> columns) {
    List<String> local = new ArrayList<>(DeltaSql.named(columns));
    local.add("g." + DeltaSql.column(groups) + " AS a");
    local.add("g." + DeltaSql.column(groups + 1) + " AS z");
    for (int i = 0; i < carries.size(); i++) {
      local.add("g." + DeltaSql.column(groups + 4 + i) + " AS k" + i);
    }
    List<String> values = new ArrayList<>(DeltaSql.columns("r.", columns.size()));
    for (int i = 0; i < reaches.size(); i++) {
      Optional<Input.Window> carry = carry(i);
      if (carry.isPresent()) {
        int number = carries.indexOf(carry.get());
        for (int column : List.of(width + i, width + reaches.size() + number)) {
          values.set(
              column,
              combined(reaches.get(i).kind(), "r.k" + number, "r." + DeltaSql.column(column)));
        }
      }
    }
    return "%s FROM (SELECT %s %s) r WHERE %s"
        .formatted(
            DeltaSql.select("1", values),
            String.join(", ", local),
            lookUp(ranges, rows, 2),
            String.join(" AND ", within("r.a", "r.z")));
  }

  private static String combined(WindowReach.Kind kind, String carry, String local) {
    return switch (kind) {
      case MIN, MAX ->
          "CASE WHEN %1$s IS NULL OR %2$s %3$s %1$s THEN %2$s ELSE %1$s END"
              .formatted(carry, local, kind == WindowReach.Kind.MIN ? "<" : ">");
      default -> "COALESCE(%1$s + %2$s, %1$s, %2$s)".formatted(carry, local);
    };
  }
}
