package io.logwake.internal.sql.rewrite;

import io.logwake.internal.sql.plan.Block;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Operator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * IN, ANY and ALL as EXISTS. {@code x op ANY (S)} is true if the comparison is true for a row of S,
 * else NULL if it is NULL for one, else false. {@code x op ALL (S)} is the same with true and false
 * exchanged.
 */
public final class Quantifiers {
  private static final String IS_NULL = "%s IS NOT DISTINCT FROM NULL";

  private final Block rows;
  private final int scope;
  private final List<Expr> parameters;

  /** For a subquery with these rows, and these values of its parameters. */
  public Quantifiers(Block rows, int scope, List<Expr> parameters) {
    boolean bare = rows.outputs().stream().allMatch(Expr.Ref.class::isInstance);
    this.rows = bare ? rows : rows.fenced("rows of a subquery");
    this.scope = scope;
    this.parameters = List.copyOf(parameters);
  }

  /**
   * The comparison of some values with the rows.
   *
   * @param onlyTruthCounts whether NULL and false have the same effect, as in WHERE
   */
  public Expr compare(List<Expr> values, String comparison, boolean all, boolean onlyTruthCounts) {
    List<Expr> arguments = new ArrayList<>(parameters);
    List<Expr> left = new ArrayList<>();
    for (Expr value : values) {
      // A literal must stay one, for PostgreSQL gives it the type of what it is compared with.
      left.add(value.isConstant() ? value.enclosed() : new Expr.Outer(scope, arguments.size()));
      arguments.addAll(value.isConstant() ? List.of() : List.of(value));
    }
    Expr test =
        new Expr.Template(
            List.of("", " " + comparison + " ", ""), List.of(row(left), row(rows.outputs())));
    List<Expr> decisive = new ArrayList<>();
    if (!all && comparison.equals("=")) {
      for (int i = 0; i < left.size(); i++) {
        decisive.add(Expr.Template.equality(left.get(i), rows.output(i)));
      }
    } else {
      decisive.add(all ? Expr.format("NOT (%s)", test) : test);
    }
    Expr decided = exists(decisive, arguments);
    if (onlyTruthCounts && !all) {
      return decided;
    }
    Expr unknown =
        values.size() == 1 && comparison.matches("[<>=]|[<>!]=|<>")
            ? Expr.format(
                "%s OR %s AND " + IS_NULL,
                exists(List.of(Expr.format(IS_NULL, rows.output(0))), parameters),
                exists(List.of(), parameters),
                values.get(0).enclosed())
            : exists(List.of(Expr.format(IS_NULL, test.enclosed())), arguments);
    return Expr.format(
        "CASE WHEN %s THEN " + !all + " WHEN %s THEN NULL ELSE " + all + " END", decided, unknown);
  }

  private Expr exists(List<Expr> conditions, List<Expr> arguments) {
    return new Expr.Call(
        new Operator.Subquery(true, rows.where(conditions), scope), List.copyOf(arguments));
  }

  private static Expr row(List<Expr> values) {
    String list = String.join(", ", Collections.nCopies(values.size(), "%s"));
    return values.size() == 1
        ? values.get(0)
        : Expr.format("(" + list + ")", values.toArray(Expr[]::new));
  }
}
