package io.logwake.internal.sql.plan;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A scalar expression over the inputs of a {@link Block}. */
public sealed interface Expr {
  /** The SQL text, with each column spelled by {@code columns}. */
  String sql(Function<Ref, String> columns);

  /** This expression with each column replaced. */
  Expr map(Function<Ref, Expr> replacement);

  Stream<Ref> refs();

  default Set<Integer> inputs() {
    return refs().map(Ref::input).collect(toSet());
  }

  /** This expression in a form that is safe to put in place of a column. */
  default Expr enclosed() {
    return this instanceof Ref ? this : new Template(List.of("(", ")"), List.of(this));
  }

  /** A column of one input. */
  record Ref(int input, int column) implements Expr {
    @Override
    public String sql(Function<Ref, String> columns) {
      return columns.apply(this);
    }

    @Override
    public Expr map(Function<Ref, Expr> replacement) {
      return replacement.apply(this);
    }

    @Override
    public Stream<Ref> refs() {
      return Stream.of(this);
    }
  }

  /** The user's own text, with an argument between each two pieces. */
  record Template(List<String> pieces, List<Expr> arguments) implements Expr {
    private static final List<String> EQUALS = List.of("", " = ", "");

    public static Template equality(Expr left, Expr right) {
      return new Template(EQUALS, List.of(left, right));
    }

    public boolean isEquality() {
      return pieces.equals(EQUALS);
    }

    @Override
    public String sql(Function<Ref, String> columns) {
      StringBuilder sql = new StringBuilder(pieces.get(0));
      for (int i = 0; i < arguments.size(); i++) {
        sql.append(arguments.get(i).sql(columns)).append(pieces.get(i + 1));
      }
      return sql.toString();
    }

    @Override
    public Expr map(Function<Ref, Expr> replacement) {
      return new Template(pieces, arguments.stream().map(a -> a.map(replacement)).toList());
    }

    @Override
    public Stream<Ref> refs() {
      return arguments.stream().flatMap(Expr::refs);
    }
  }
}
