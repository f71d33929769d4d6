package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.render.Lookup;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Rewrites a query, which the database has already accepted, so that only its relational structure
 * is left. Every name comes out quoted, and every scalar expression as a call of a stand-in.
 * Constructs that no stage can keep are refused here, where their position is known.
 */
public record QueryMasker(Lookup lookup, Masks masks) {
  /** The most tables that one view may read, counting each use. */
  public static final int MAX_TABLES = 100;

  private static final Set<String> SET_OPERATORS = Set.of("UNION", "EXCEPT", "INTERSECT");

  /** The masked query, and the keys of its columns' names where it gives them any. */
  public record Result(String sql, List<String> columns) {}

  public Result mask(String query) throws SQLException {
    Masked masked = query(Span.of(query, lookup.naming()), Scope.EMPTY);
    return new Result(masked.sql(), masked.columns());
  }

  /** An ordinary view, as a derived table. */
  Masked view(Lookup.Definition view) throws SQLException {
    masks.reads(view);
    try {
      List<String> names = view.columns().stream().map(lookup.naming()::key).toList();
      return query(Span.of(view.query(), lookup.naming()), Scope.EMPTY).renamed(names).bracketed();
    } catch (SQLException e) {
      if (!State.UNSUPPORTED.matches(e)) {
        throw e;
      }
      String construct =
          String.valueOf(e.getMessage()).replaceFirst(",? at line \\d+, column \\d+$", "");
      throw State.UNSUPPORTED.error(construct + ", in the ordinary view " + view.name() + ",");
    }
  }

  Masked query(Span span, Scope scope) throws SQLException {
    if (span.get(0).is("WITH")) {
      return with(span, scope);
    }
    Span body = span.slice(0, Tail.start(span));
    Tail tail = new Tail(span.skip(body.size()));
    List<Integer> operators =
        body.outermost().stream().filter(i -> isSetOperator(body, i)).toList();
    if (operators.isEmpty() && body.get(0).is("SELECT")) {
      return new SelectMasker(this, scope).select(body, tail);
    }
    if (body.isBracketed() && tail.order().isEmpty() && !tail.span().all("WITH").isEmpty()) {
      throw span.unsupported(body.size(), "WITH TIES outside the brackets of its ORDER BY");
    }

    Masked rows;
    if (!operators.isEmpty()) {
      rows = setOperation(body, operators, scope);
    } else if (body.isBracketed()) {
      rows = query(body.inside(0), scope);
    } else if (body.get(0).is("TABLE")) {
      return new SelectMasker(this, scope)
          .all(new FromMasker(this, scope).mask(body.skip(1)), tail);
    } else if (body.get(0).is("VALUES")) {
      return new SelectMasker(this, scope).all(new FunctionMasker(this, scope).values(body), tail);
    } else {
      throw body.unsupported(0, body.get(0).upper());
    }
    return tail.span().size() == 0
        ? rows
        : new SelectMasker(this, scope).all(rows.bracketed(), tail);
  }

  private boolean isSetOperator(Span body, int offset) {
    if (body.get(offset).is("MINUS")) {
      return !lookup.naming().syntax().isPostgres();
    }
    // H2's SELECT * EXCEPT (…) leaves out columns.
    return body.isKeyword(offset, SET_OPERATORS) && !body.get(offset - 1).is("*");
  }

  private Masked setOperation(Span body, List<Integer> operators, Scope scope) throws SQLException {
    List<Span> operands = body.splitAt(operators);
    Masked first = query(operands.get(0), scope).bracketed();
    StringBuilder sql = new StringBuilder(first.sql());
    boolean ordered = first.isOrdered();
    for (int i = 0; i < operators.size(); i++) {
      Span operand = operands.get(i + 1);
      boolean all = operand.get(0).is("ALL");
      Masked next = query(operand.skip(all || operand.get(0).is("DISTINCT") ? 1 : 0), scope);
      String operator = body.get(operators.get(i)).upper().replace("MINUS", "EXCEPT");
      sql.append(' ').append(operator).append(all ? " ALL " : " ").append(next.bracketed().sql());
      ordered |= next.isOrdered();
    }
    // Only UNION ALL hands rows on in the order in which they come.
    boolean concatenates = operands.stream().skip(1).anyMatch(operand -> operand.get(0).is("ALL"));
    return ordered && concatenates
        ? new Masked(sql.toString(), first.columns(), null)
        : new Masked(sql.toString(), first.columns());
  }

  /** A CTE whose last branch may read the CTE itself, as a stand-in table of its own. */
  private Masked recursion(Span cte, Span body, List<String> names, String standIn, Scope scope)
      throws SQLException {
    List<Integer> unions = body.all("UNION");
    int union = unions.isEmpty() ? 0 : unions.get(unions.size() - 1);
    boolean all = body.get(union + 1).is("ALL");
    Span last = body.skip(union + (all || body.get(union + 1).is("DISTINCT") ? 2 : 1));
    if (unions.isEmpty()
        || body.get(0).is("WITH")
        || Tail.start(body) < body.size()
        || last.find(i -> last.get(i).in(Set.of("EXCEPT", "MINUS"))) < last.size()) {
      if (IntStream.range(0, body.size())
          .anyMatch(i -> body.get(i).isIdentifier() && body.key(i).equals(cte.key(0)))) {
        throw cte.unsupported(0, "a recursive CTE that is more than a UNION");
      }
      return query(body, scope).renamed(names);
    }
    Masked base = query(body.slice(0, union), scope).renamed(names);
    String previous =
        masks.table(new Input.Previous(standIn, cte.position(0)), base.columns().size());
    Masked step = query(last, scope.with(cte.key(0), new Masked(previous, base.columns())));
    return new Masked(
        base.bracketed().sql() + (all ? " UNION ALL " : " UNION ") + step.bracketed().sql(),
        base.columns());
  }

  private Masked with(Span span, Scope outer) throws SQLException {
    boolean recursive = span.get(1).is("RECURSIVE");
    Scope scope = outer;
    List<String> definitions = new ArrayList<>();
    Span rest = span.skip(recursive ? 1 : 0);
    do {
      Span cte = rest.skip(1);
      int as = cte.find(i -> cte.get(i).is("AS"));
      int open = cte.find(i -> i > as && cte.get(i).is("("));
      Span inside = cte.inside(open);
      String name = cte.key(0);
      List<String> names = cte.get(1).is("(") ? cte.inside(1).keys() : List.of();
      String fresh = masks.freshName();
      String standIn = Name.quote(fresh);
      Masked body =
          recursive
              ? recursion(cte, inside, names, fresh, scope)
              : query(inside, scope).renamed(names);
      if (cte.get(cte.after(open)).in(Set.of("SEARCH", "CYCLE"))) {
        throw cte.unsupported(
            cte.after(open), cte.get(cte.after(open)).upper() + " in a recursive CTE");
      }
      definitions.add(standIn + body.columnList() + " AS (" + body.table() + ")");
      scope = scope.with(name, body.wrapped(sql -> standIn));
      rest = cte.skip(cte.partner(open) + 1);
    } while (rest.get(0).is(","));
    return query(rest, scope)
        .wrapped(main -> "WITH " + String.join(", ", definitions) + " (" + main + ")");
  }
}
