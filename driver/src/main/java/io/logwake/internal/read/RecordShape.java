package io.logwake.internal.read;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Lays out the columns of a change record, in the contract's order and under its names. */
record RecordShape(NamingRules naming, boolean withUser) {
  private static final List<String> HEAD = List.of("_position", "_op");
  private static final List<String> TAIL =
      List.of(
          "_changed", "_txn", "_first", "_last", "_time", "_source", "_origin", "_bytes", "_user");

  /** SQL for each column that every record has. */
  record Common(
      String position,
      String op,
      String changed,
      String txn,
      String first,
      String last,
      String time,
      String source,
      String origin,
      String bytes,
      String user) {}

  /** A select list with a source's own columns. */
  String typed(
      Common common, List<String> columns, IntFunction<String> after, IntFunction<String> before) {
    Set<String> taken = new HashSet<>();
    Stream.concat(HEAD.stream(), tail().stream())
        .forEach(name -> taken.add(naming.key(naming.fold(name))));
    // A source column keeps its name unless a fixed column has it, so those are reserved first.
    List<Boolean> free = new ArrayList<>();
    columns.forEach(column -> free.add(taken.add(naming.key(column))));
    List<String> row = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      row.add(
          after.apply(i)
              + " AS "
              + Name.quote(free.get(i) ? columns.get(i) : unique(columns.get(i), taken)));
    }
    for (int i = 0; i < columns.size(); i++) {
      row.add(
          before.apply(i)
              + " AS "
              + Name.quote(unique(naming.fold("_old_") + columns.get(i), taken)));
    }
    return select(common, row);
  }

  /** A select list with JSON text in place of a source's columns. */
  String json(Common common, String after, String before) {
    return select(common, List.of(fixed(after, "_row"), fixed(before, "_old_row")));
  }

  private String select(Common c, List<String> row) {
    StringJoiner select = new StringJoiner(", ", "SELECT ", "");
    select.add(fixed(c.position(), HEAD.get(0))).add(fixed(c.op(), HEAD.get(1)));
    row.forEach(select::add);
    List<String> tail =
        List.of(
            c.changed(),
            c.txn(),
            c.first(),
            c.last(),
            c.time(),
            c.source(),
            c.origin(),
            c.bytes(),
            c.user());
    for (int i = 0; i < tail().size(); i++) {
      select.add(fixed(tail.get(i), TAIL.get(i)));
    }
    return select.toString();
  }

  private List<String> tail() {
    return withUser ? TAIL : TAIL.subList(0, TAIL.size() - 1);
  }

  private String fixed(String expression, String name) {
    return expression + " AS " + Name.quote(naming.fold(name));
  }

  private String unique(String wanted, Set<String> taken) {
    String name = wanted;
    for (int n = 1; !naming.cut(name, 0).equals(name) || !taken.add(naming.key(name)); n++) {
      String suffix = "_" + n;
      name = naming.cut(wanted, suffix.length()) + suffix;
    }
    return name;
  }
}
