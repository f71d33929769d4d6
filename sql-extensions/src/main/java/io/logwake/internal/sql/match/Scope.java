package io.logwake.internal.sql.match;

import io.logwake.internal.sql.NamingRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tables and common table expressions that a query's names can mean. */
final class Scope {
  final List<Source> sources = new ArrayList<>();
  final Map<String, Source> commonTables = new HashMap<>();
  private final @Nullable Scope outer;
  private final NamingRules naming;

  /** Whether the columns around it are out of reach, as they are for a derived table. */
  private final boolean closed;

  Scope(@Nullable Scope outer, boolean closed, NamingRules naming) {
    this.outer = outer;
    this.closed = closed;
    this.naming = naming;
  }

  Scope inner(boolean isClosed) {
    return new Scope(this, isClosed, naming);
  }

  Optional<Source> commonTable(String name) {
    Source found = commonTables.get(naming.key(name));
    return found != null || outer == null ? Optional.ofNullable(found) : outer.commonTable(name);
  }

  /** The source of this query that a name, perhaps with a schema before it, stands for. */
  Optional<Source> source(List<String> path) throws Mismatch {
    List<Source> named =
        sources.stream()
            .filter(source -> naming.same(source.alias, path.get(path.size() - 1)))
            .toList();
    if (named.size() > 1
        || (named.size() == 1
            && path.size() > 1
            && !naming.same(
                path.get(path.size() - 2), String.valueOf(named.get(0).table.name().schema())))) {
      throw new Mismatch("two tables have one name");
    }
    return named.stream().findFirst();
  }

  /** The column that a name stands for. It is empty for a lone word that may be a keyword. */
  Optional<Source.Column> column(List<String> path) throws Mismatch {
    String name = path.get(path.size() - 1);
    boolean lone = path.size() == 1;
    List<Source> candidates =
        lone ? sources : source(path.subList(0, path.size() - 1)).stream().toList();
    List<Source.Column> found = new ArrayList<>();
    boolean unnamed = false;
    for (Source source : candidates) {
      for (Source.Column column : source.columns()) {
        unnamed |= column.field().name().isEmpty();
        if (naming.same(column.field().name(), name)
            && !(lone && source.merged.contains(column.index()))) {
          found.add(column);
        }
      }
    }
    if (found.size() == 1) {
      return Optional.of(found.get(0));
    }
    if (!found.isEmpty()
        || (lone ? source(path).isPresent() : !candidates.isEmpty() || outer == null)) {
      throw unclear(name);
    }
    Optional<Source.Column> around = outer == null ? Optional.empty() : outer.column(path);
    if (around.isPresent() && (closed || unnamed)) {
      throw unclear(name);
    }
    return around;
  }

  private static Mismatch unclear(String name) {
    return new Mismatch("the name " + name + " is not plainly one column");
  }
}
