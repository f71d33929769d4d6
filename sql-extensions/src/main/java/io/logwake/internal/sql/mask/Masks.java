package io.logwake.internal.sql.mask;

import static java.util.stream.Collectors.joining;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.plan.Relation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The stand-ins of one masked query. Calcite sees the n-th relation as table {@code "$Rn"}, and the
 * n-th template as function {@code "$Tn"}, or as {@code "$Cn"} where it must be a condition.
 */
public final class Masks {
  private static final Set<String> NOT_IN_EQUALITY =
      Set.of(
          "NOT", "IS", "IN", "LIKE", "ILIKE", "REGEXP", "BETWEEN", "OR", "ANY", "ALL", "SOME", "<",
          ">", "<=", ">=", "<>", "!=", "~", "!~", "&&", ":=", "ISNULL", "NOTNULL", "SIMILAR");

  private final List<List<String>> templates = new ArrayList<>();
  private final List<Relation> relations = new ArrayList<>();

  public List<Relation> relations() {
    return relations;
  }

  /** The pieces of the template that a stand-in function is named after. */
  public List<String> template(String function) {
    return templates.get(Integer.parseInt(function.substring(2)));
  }

  public static String tableName(int relation) {
    return "$R" + relation;
  }

  String table(Relation relation) {
    return Name.quote(tableName(intern(relations, relation)));
  }

  String value(Term term) {
    if (term instanceof Term.ColumnName name) {
      String column = Name.quote(name.column());
      return name.table() == null ? column : Name.quote(name.table()) + "." + column;
    }
    if (term instanceof Term.AggregateCall call) {
      return call.argument() == null
          ? "COUNT(*)"
          : "\"$" + call.function() + "\"(" + value(call.argument()) + ")";
    }
    return call("$T", (Term.Opaque) term);
  }

  /** Turns an expression into a term. */
  interface Reading {
    Term mask(Span expression) throws SQLException;
  }

  /** A condition, with its ANDs and plain equalities showing, since joins are made of those. */
  String condition(Span written, Reading masker) throws SQLException {
    Span span = written.bare();
    List<Integer> ands = conjunctions(span);
    if (!ands.isEmpty()) {
      StringJoiner all = new StringJoiner(" AND ");
      for (Span conjunct : span.splitAt(ands)) {
        all.add(condition(conjunct, masker));
      }
      return all.toString();
    }
    List<Integer> equals = span.outermost().stream().filter(i -> span.get(i).is("=")).toList();
    if (equals.size() == 1 && span.find(i -> span.get(i).in(NOT_IN_EQUALITY)) == span.size()) {
      List<Span> sides = span.splitAt(equals);
      return value(masker.mask(sides.get(0))) + " = " + value(masker.mask(sides.get(1)));
    }
    return call("$C", new Term.Opaque(List.of("", ""), List.of(masker.mask(span))));
  }

  /** The offsets of the ANDs that split the whole condition. */
  private static List<Integer> conjunctions(Span span) {
    List<Integer> ands = new ArrayList<>();
    int betweens = 0;
    for (int i : span.outermost()) {
      if (span.get(i).is("OR")) {
        return List.of();
      } else if (span.get(i).is("BETWEEN")) {
        betweens++;
      } else if (span.get(i).is("AND") && betweens-- <= 0) {
        ands.add(i);
        betweens = 0;
      }
    }
    return ands;
  }

  private String call(String prefix, Term.Opaque term) {
    return Name.quote(prefix + intern(templates, term.pieces()))
        + term.arguments().stream().map(this::value).collect(joining(", ", "(", ")"));
  }

  private static <T> int intern(List<T> list, T element) {
    if (!list.contains(element)) {
      list.add(element);
    }
    return list.indexOf(element);
  }
}
