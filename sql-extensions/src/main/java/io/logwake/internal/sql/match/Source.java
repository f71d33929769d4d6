package io.logwake.internal.sql.match;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One item of a FROM clause. Each use of a table is another. */
final class Source {
  /** One of its columns. */
  record Column(Source source, int index) {
    MatchCatalog.Field field() {
      return source.table.fields().get(index);
    }
  }

  /** For a derived table, a name that stands for its query. */
  final MatchCatalog.Table table;

  final @Nullable QueryBlock query;
  final String alias;

  /** Empty for an inner join, whose conditions are in the WHERE clause. */
  String join = "";

  List<Term> on = List.of();

  /** The columns that USING has merged into others. */
  final Set<Integer> merged = new HashSet<>();

  Source(MatchCatalog.Table table, @Nullable QueryBlock query, String alias) {
    this.table = table;
    this.query = query;
    this.alias = alias;
  }

  /** The same for two sources that may stand for each other. */
  String kind() {
    return join + table.name().sql();
  }

  boolean isInner() {
    return join.isEmpty();
  }

  List<Column> columns() {
    return IntStream.range(0, table.fields().size()).mapToObj(i -> new Column(this, i)).toList();
  }
}
