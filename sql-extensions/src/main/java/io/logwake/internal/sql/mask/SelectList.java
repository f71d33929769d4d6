package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.plan.Operator;
import io.logwake.internal.sql.render.Dialect;
import io.logwake.internal.sql.syntax.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The select list of one query, and the clauses that may refer to its items. */
final class SelectList {
  private final From from;
  private final ScalarMasker columns;
  private final Dialect dialect;
  private final List<From.Column> items = new ArrayList<>();
  private final Map<String, Term> aliases = new HashMap<>();

  SelectList(From from, ScalarMasker columns) {
    this.from = from;
    this.columns = columns;
    this.dialect = columns.lookup().dialect();
  }

  void add(Span list) throws SQLException {
    if (list.size() == 0) {
      // PostgreSQL allows that where only the number of rows counts.
      items.add(new From.Column("", Term.text(List.of("0"))));
    }
    for (Span written : list.items()) {
      int except = written.find(i -> written.get(i).is("EXCEPT") && written.get(i - 1).is("*"));
      SelectItem item = SelectItem.of(written.slice(0, except));
      if (item.isStar()) {
        addStar(
            item.expression(),
            except < written.size() ? written.inside(except + 1).items() : List.of());
      } else {
        Term value = columns.mask(item.expression()).enclosed();
        items.add(new From.Column(item.name().orElse(""), value));
        if (item.alias() != null) {
          aliases.putIfAbsent(item.alias(), value);
        }
      }
    }
  }

  void addAll() {
    items.addAll(from.star());
  }

  private void addStar(Span star, List<Span> excepted) throws SQLException {
    Optional<List<From.Column>> all =
        star.size() == 1
            ? Optional.of(from.star())
            : star.get(star.size() - 3).isIdentifier()
                ? from.star(star.key(star.size() - 3))
                : Optional.empty();
    for (From.Column column :
        all.orElseThrow(() -> star.unsupported(0, "a * of anything but this query's tables"))) {
      if (excepted.stream().noneMatch(name -> names(name, column))) {
        items.add(column);
      }
    }
  }

  private boolean names(Span name, From.Column column) {
    String last = name.key(name.size() - 1);
    return name.size() == 1
        ? column.name().equals(last)
        : columns
            .scope()
            .own(new Term.ColumnName(name.key(name.size() - 3), last))
            .equals(Optional.of(column.value()));
  }

  /** For HAVING, QUALIFY and ORDER BY, where a name that is no column may be an alias. */
  ScalarMasker withAliases() {
    return columns.lookup().naming().syntax().isPostgres() ? columns : columns.with(aliases);
  }

  boolean hasAggregate(Span span) {
    return IntStream.range(0, span.size())
        .anyMatch(i -> span.get(i + 1).is("(") && dialect.isAggregate(span.get(i).upper()));
  }

  List<Term> values() {
    return items.stream().map(From.Column::value).toList();
  }

  boolean calls(Class<? extends Operator> kind) {
    return values().stream().anyMatch(value -> value.calls(kind));
  }

  List<String> names() {
    return items.stream().map(From.Column::name).toList();
  }

  /** What the items of an ORDER BY stand for. */
  Order order(List<Span> clause) throws SQLException {
    List<Order.Key> keys = new ArrayList<>();
    for (Span item : clause) {
      int end = Tail.directionAt(item);
      keys.add(new Order.Key(sortKey(item.slice(0, end)), Tail.direction(item.skip(end))));
    }
    return new Order(keys, true);
  }

  /** What an item of ORDER BY or DISTINCT ON stands for. */
  Term sortKey(Span written) throws SQLException {
    Span key = written.bare();
    Optional<Term> item =
        numbered(key).or(() -> dialect.prefersAlias() ? namedForH2(key) : named(key));
    return item.isPresent() ? item.get() : withAliases().mask(key).enclosed();
  }

  /** What an item of GROUP BY stands for. */
  Term group(Span written) throws SQLException {
    Span key = written.bare();
    Optional<Term> item = dialect.groupsByOrdinal() ? numbered(key) : Optional.empty();
    if (item.isEmpty() && isName(key)) {
      Term.ColumnName name = new Term.ColumnName(null, key.key(0));
      boolean isColumn = columns.scope().own(name).isPresent();
      boolean selected = items.stream().anyMatch(i -> i.value().equals(name));
      if (!isColumn) {
        item = named(key);
      } else if (dialect.prefersAlias() && !selected) {
        item = Optional.ofNullable(aliases.get(name.column()));
      }
    }
    return item.isPresent() ? item.get().bare() : columns.mask(key);
  }

  private Optional<Term> numbered(Span key) {
    Token token = key.get(0);
    return key.size() == 1 && token.text().matches("[1-9]\\d{0,4}")
        ? items.stream()
            .skip(Integer.parseInt(token.text()) - 1)
            .findFirst()
            .map(From.Column::value)
        : Optional.empty();
  }

  private Optional<Term> named(Span key) {
    return items.stream()
        .filter(item -> isName(key) && item.name().equals(key.key(0)))
        .findFirst()
        .map(From.Column::value);
  }

  /** H2 takes the first item that has the name as its alias, or is that column under any alias. */
  private Optional<Term> namedForH2(Span key) {
    return items.stream()
        .filter(
            item ->
                isName(key)
                    && (item.name().equals(key.key(0))
                        || item.value().equals(new Term.ColumnName(null, key.key(0)))))
        .findFirst()
        .map(From.Column::value);
  }

  private static boolean isName(Span key) {
    return key.size() == 1 && key.get(0).isIdentifier();
  }
}
