package io.logwake.internal.sql.match;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.match.MatchCatalog.Call;
import io.logwake.internal.sql.plan.ColumnType;
import io.logwake.internal.sql.syntax.SqlPart;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The view that would answer a query. What the query compares with a parameter, or with the clock,
 * becomes one of the view's columns, and if it has groups, one of those.
 *
 * @param columns a name for each of its query's columns
 * @param added the expressions that have become its groups so
 * @param unindexed the columns that its joins look up, and that lead no index
 */
public record ViewProposal(
    String query, List<String> columns, List<String> added, List<String> unindexed) {
  /**
   * For the whole statement, or else for a query in brackets. Fails with a {@link Mismatch} if
   * there is none.
   */
  public static ViewProposal of(SqlPart statement, MatchCatalog catalog) throws SQLException {
    BlockParser parser = new BlockParser(statement, catalog);
    Mismatch first = null;
    for (int start : parser.queryStarts()) {
      try {
        QueryBlock block = parser.alone(start);
        ViewProposal proposal =
            new Writer(statement.text(), block)
                .write(parser.tokens.text(start, parser.tokens.index()));
        List<ColumnType> types = catalog.lookup().types(proposal.query());
        StatementMatch.of(
            statement,
            RewritableView.of(
                new Name(null, "view"), proposal.query(), proposal.columns(), types, catalog),
            catalog);
        return proposal;
      } catch (Mismatch e) {
        first = requireNonNullElse(first, e);
      }
    }
    throw requireNonNull(first);
  }

  private record Writer(String statement, QueryBlock block) {
    ViewProposal write(String whole) throws Mismatch {
      if (block.deep().noneMatch(Writer::varies)) {
        return new ViewProposal(whole, names(block.values()), List.of(), unindexed());
      }
      List<String> conditions = new ArrayList<>();
      Map<String, Term> values = new LinkedHashMap<>();
      block.groups().forEach(group -> values.put(text(group), group));
      int groups = values.size();
      for (Term condition : block.where()) {
        if (condition.deep().anyMatch(Writer::varies)) {
          addFixedParts(condition, values);
        } else if (!block.from().contains(text(condition))) {
          conditions.add(text(condition));
        }
      }
      List<String> added = values.keySet().stream().skip(groups).toList();
      Map<String, Term> totals = new LinkedHashMap<>();
      for (Term result : block.results().toList()) {
        addResult(result, !added.isEmpty(), values, totals);
      }
      String grouping =
          block.aggregates() && !values.isEmpty()
              ? "\nGROUP BY " + String.join(", ", values.keySet())
              : "";
      values.putAll(totals);
      String query =
          "SELECT "
              + String.join(", ", values.keySet())
              + "\n"
              + block.from()
              + (conditions.isEmpty() ? "" : "\nWHERE " + String.join(" AND ", conditions))
              + grouping;
      if (values.isEmpty()
          || block.sources().stream().anyMatch(Writer::varies)
          || block.where().stream()
              .anyMatch(
                  each -> each.deep().anyMatch(Writer::varies) && block.from().contains(text(each)))
          || values.values().stream().anyMatch(value -> value.deep().anyMatch(Writer::varies))) {
        throw new Mismatch(
            "a parameter or the clock stands in a join, a subquery, a group or an aggregate");
      }
      return new ViewProposal(
          query,
          names(List.copyOf(values.values())),
          block.aggregates() ? added : List.of(),
          unindexed());
    }

    private static boolean varies(Term term) {
      return term.kind() == Term.Kind.PARAMETER || term.call() == Call.CLOCK;
    }

    private static boolean varies(Source source) {
      return Stream.concat(
              source.on.stream().flatMap(Term::deep),
              source.query == null ? Stream.empty() : source.query.deep())
          .anyMatch(Writer::varies);
    }

    private void addFixedParts(Term term, Map<String, Term> values) {
      boolean value = term.kind() != Term.Kind.LIST || term.text().equals("CASE");
      if (term.query() != null
          || (value && term.readsRows() && term.deep().noneMatch(Writer::varies))) {
        values.putIfAbsent(text(term), term);
      } else {
        term.parts().forEach(part -> addFixedParts(part, values));
      }
    }

    /** Groups that are added up again need the parts of an AVG, and each value of a DISTINCT. */
    private void addResult(
        Term term, boolean rollsUp, Map<String, Term> values, Map<String, Term> totals) {
      if (!term.isAggregate()) {
        if (term.column() != null || term.query() != null) {
          values.putIfAbsent(text(term), term);
        } else if (!values.containsKey(text(term))) {
          term.parts().forEach(part -> addResult(part, rollsUp, values, totals));
        }
      } else if (rollsUp && !term.arguments().isEmpty() && term.arguments().get(0).is("DISTINCT")) {
        term.parts().forEach(part -> addFixedParts(part, values));
      } else if (rollsUp && term.text().equals("AVG")) {
        for (String function : List.of("SUM", "COUNT")) {
          totals.putIfAbsent(
              function + text(term).substring(3),
              new Term(term.kind(), function, term.parts(), term.call(), null, null, 0, 0));
        }
      } else {
        totals.putIfAbsent(
            Set.of("SUM", "COUNT").contains(term.text())
                ? term.text() + text(term).substring(term.text().length())
                : text(term),
            term);
      }
    }

    private String text(Term term) {
      Source.Column column = term.column();
      return column != null && term.end() == 0
          ? Name.quote(column.source().alias) + "." + Name.quote(column.field().name())
          : statement.substring(term.start(), term.end());
    }

    /** Each starts with a function's name or a table's, so none is a keyword. */
    private List<String> names(List<Term> values) {
      List<String> names = new ArrayList<>();
      for (Term value : values) {
        String column =
            value
                .all()
                .map(Term::column)
                .filter(Objects::nonNull)
                .findFirst()
                .map(each -> each.field().name())
                .orElse("all");
        String start =
            value.column() != null
                ? value.column().source().alias
                : value.call() != null ? value.text() : "value";
        String name =
            (start + "_" + column)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9_]", "")
                .replaceFirst("^(?=[^a-z])", "c");
        name = name.substring(0, Math.min(name.length(), 50));
        names.add(names.contains(name) ? name + "_" + (names.size() + 1) : name);
      }
      return names;
    }

    private List<String> unindexed() {
      return Stream.concat(
              block.where().stream(),
              block.sources().stream().flatMap(source -> source.on.stream()))
          .filter(
              condition ->
                  condition.text().equals("=")
                      && condition.parts().stream().allMatch(side -> side.column() != null))
          .flatMap(condition -> condition.parts().stream())
          .map(side -> requireNonNull(side.column()))
          .filter(
              column ->
                  column.source().query == null
                      && column.source().table.indexes().stream()
                          .noneMatch(index -> index.indexOf(column.index()) == 0))
          .map(column -> column.source().table.name() + "(" + column.field().name() + ")")
          .distinct()
          .toList();
    }
  }
}
