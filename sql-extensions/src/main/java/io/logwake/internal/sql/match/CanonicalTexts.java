package io.logwake.internal.sql.match;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.sql.match.Term.Kind;
import io.logwake.internal.sql.plan.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Gives texts that are equal for two expressions only if those mean the same. Aliases, needless
 * brackets, and the order of tables and of conditions leave no trace in them.
 */
final class CanonicalTexts {
  private final Map<Source, String> labels = new HashMap<>();

  /** For columns that are equal in every row, another of them. */
  private final Map<String, String> equal = new HashMap<>();

  private int depth;

  /** Labels a query's sources. Those of one kind are told apart by their order in the list. */
  void label(List<Source> sources) {
    Map<String, Integer> counts = new HashMap<>();
    for (Source source : sources) {
      labels.put(source, depth + source.kind() + counts.merge(source.kind(), 1, Integer::sum));
    }
  }

  /** Whether a term is a column of a table whose whole key is among the groups. */
  boolean followsFromKey(Term term, Set<String> groups) throws Mismatch {
    Source.Column column = term.column();
    if (column == null) {
      return false;
    }
    for (int part : column.source().table.key()) {
      if (!groups.contains(of(new Source.Column(column.source(), part)))) {
        return false;
      }
    }
    return !column.source().table.key().isEmpty();
  }

  /** Whether a condition makes two columns interchangeable. */
  static boolean equates(Term condition) {
    if (condition.kind() != Kind.COMPARISON || !condition.text().equals("=")) {
      return false;
    }
    Source.Column left = condition.parts().get(0).column();
    Source.Column right = condition.parts().get(1).column();
    ColumnType type = condition.parts().get(0).type();
    return left != null
        && right != null
        && !left.equals(right)
        && left.source().isInner()
        && right.source().isInner()
        && type != null
        && !type.loose()
        && (type.isNumber() || type.name().equalsIgnoreCase("uuid"))
        && type.equals(right.field().type());
  }

  /** From now on, takes the two sides of such a condition for one column. */
  void unify(Term condition) throws Mismatch {
    String left = of(condition.parts().get(0));
    String right = of(condition.parts().get(1));
    if (!left.equals(right)) {
      equal.put(left, right);
    }
  }

  /** Whether such a condition follows from those that were unified. */
  boolean implies(Term condition) throws Mismatch {
    return equates(condition) && of(condition.parts().get(0)).equals(of(condition.parts().get(1)));
  }

  String of(Source.Column column) throws Mismatch {
    String label = labels.get(column.source());
    if (label == null) {
      throw new Mismatch("a set operation uses a column of the query around it");
    }
    String key = label + "." + column.index();
    for (String next = key; next != null; next = equal.get(key)) {
      key = next;
    }
    return key;
  }

  String of(Term term) throws Mismatch {
    if (countsRows(term)) {
      return "COUNT(*)" + all(term.parts().subList(1, term.parts().size()));
    }
    if (term.kind() == Kind.COMPARISON
        && term.text().equals("=")
        && term.parts().get(1).text().equals("TRUE")
        && Optional.ofNullable(term.parts().get(0).type())
            .filter(type -> type.name().equalsIgnoreCase("boolean"))
            .isPresent()) {
      return of(term.parts().get(0));
    }
    return switch (term.kind()) {
      case WORD, LITERAL -> term.text();
      case UNKNOWN -> "~" + term.text();
      case PARAMETER -> "?" + term.text();
      case COLUMN -> of(requireNonNull(term.column()));
      case QUERY -> of(requireNonNull(term.query()));
      case AND, OR -> term.text() + set(term.parts());
      case COMPARISON ->
          term.text()
              + (term.text().equals("=") || term.text().equals("<>")
                  ? all(term.parts()).stream().sorted().toList()
                  : all(term.parts()));
      case CALL, LIST, OPERATION -> term.kind().name().charAt(0) + term.text() + all(term.parts());
    };
  }

  /** Whether it is a COUNT of something that is never NULL. */
  static boolean countsRows(Term term) {
    return term.isAggregate()
        && term.text().equals("COUNT")
        && term.arguments().size() == 1
        && isNeverNull(term.arguments().get(0));
  }

  static boolean isNeverNull(Term value) {
    Source.Column column = value.column();
    return column == null
        ? value.is("*") || (value.kind() == Kind.LITERAL && value.text().equals("1"))
        : column.field().neverNull() && column.source().isInner();
  }

  List<String> all(List<Term> terms) throws Mismatch {
    List<String> keys = new ArrayList<>();
    for (Term term : terms) {
      keys.add(of(term));
    }
    return keys;
  }

  Set<String> set(List<Term> terms) throws Mismatch {
    return new TreeSet<>(all(terms));
  }

  /** Its tables, with the conditions of its outer joins. */
  Set<String> tables(QueryBlock block) throws Mismatch {
    Set<String> tables = new TreeSet<>();
    for (Source source : block.sources()) {
      tables.add(labels.get(source) + set(source.on));
    }
    return tables;
  }

  List<String> order(QueryBlock block) throws Mismatch {
    List<String> order = new ArrayList<>();
    for (QueryBlock.Sort sort : block.order()) {
      order.add(of(sort.value()) + sort.direction());
    }
    return order;
  }

  String limit(QueryBlock block) throws Mismatch {
    return String.join(" ", all(block.limit()))
        .replaceFirst("^FETCH (?:FIRST|NEXT) (\\S+) ROWS? ONLY$", "LIMIT $1");
  }

  String of(QueryBlock block) throws Mismatch {
    depth++;
    label(block.sources());
    String key =
        List.of(
                tables(block),
                all(block.values()),
                block.distinct(),
                all(block.distinctOn()),
                set(block.where()),
                set(block.groups()),
                set(block.having()),
                order(block),
                limit(block))
            .toString();
    depth--;
    return key;
  }
}
