package io.logwake.internal.sql.plan;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A scalar expression over the inputs of a {@link JoinBlock}. A finished plan holds no {@link Call}
 * and no {@link Outer}.
 */
public sealed interface Expr {
  default List<Expr> arguments() {
    return List.of();
  }

  /** This expression with the largest parts replaced for which {@code rule} has a replacement. */
  default Expr replace(Function<Expr, Optional<Expr>> rule) {
    Optional<Expr> replacement = rule.apply(this);
    if (replacement.isPresent() || arguments().isEmpty()) {
      return replacement.orElse(this);
    }
    List<Expr> replaced = arguments().stream().map(argument -> argument.replace(rule)).toList();
    return this instanceof Call call
        ? new Call(call.operator(), replaced)
        : new Template(((Template) this).pieces(), replaced);
  }

  /** This expression with each column replaced. */
  default Expr map(Function<Ref, Expr> replacement) {
    return replace(
        part -> part instanceof Ref ref ? Optional.of(replacement.apply(ref)) : Optional.empty());
  }

  /** This expression with a value for each parameter of one scope. */
  default Expr bind(int scope, List<Expr> values) {
    return replace(
        part ->
            part instanceof Outer outer && outer.scope() == scope
                ? Optional.of(values.get(outer.parameter()))
                : Optional.empty());
  }

  /** This expression and all that it is made of. */
  default Stream<Expr> parts() {
    return Stream.concat(Stream.of(this), arguments().stream().flatMap(Expr::parts));
  }

  /** The largest parts that are not text. */
  default Stream<Expr> operands() {
    return largest(part -> !(part instanceof Template));
  }

  default Stream<Ref> refs() {
    return parts().filter(Ref.class::isInstance).map(Ref.class::cast);
  }

  default Set<Integer> inputs() {
    return refs().map(Ref::input).collect(toSet());
  }

  /** The calls of one kind of operator, at any depth. */
  default Stream<Call> calls(Class<? extends Operator> kind) {
    return parts().filter(part -> part.isCall(kind)).map(Call.class::cast);
  }

  default boolean isCall(Class<? extends Operator> kind) {
    return this instanceof Call call && kind.isInstance(call.operator());
  }

  /** The largest parts that {@code test} accepts. */
  default Stream<Expr> largest(Predicate<Expr> test) {
    return test.test(this)
        ? Stream.of(this)
        : arguments().stream().flatMap(argument -> argument.largest(test));
  }

  default boolean readsClock() {
    return parts().anyMatch(Moment.class::isInstance);
  }

  /** Whether this is nothing but text. */
  default boolean isConstant() {
    return operands().findAny().isEmpty();
  }

  /** Whether this is {@code a = b} and no more, which may be a join's key. */
  default boolean isEquality() {
    return this instanceof Template template && template.pieces().equals(Template.EQUALS);
  }

  /** The SQL text, with each column spelled by {@code columns}. */
  default String sql(Function<Ref, String> columns) {
    if (this instanceof Ref ref) {
      return columns.apply(ref);
    }
    if (this instanceof Moment) {
      return Moment.SQL;
    }
    List<String> pieces = ((Template) this).pieces();
    StringBuilder sql = new StringBuilder(pieces.get(0));
    for (int i = 0; i < arguments().size(); i++) {
      sql.append(arguments().get(i).sql(columns)).append(pieces.get(i + 1));
    }
    return sql.toString();
  }

  /** This expression in a form that is safe to put in place of a column. */
  default Expr enclosed() {
    return this instanceof Template template && !template.pieces().equals(Template.BRACKETS)
        ? new Template(Template.BRACKETS, List.of(this))
        : this;
  }

  /** This expression without any brackets around it. */
  default Expr bare() {
    return this instanceof Template template && template.pieces().equals(Template.BRACKETS)
        ? template.arguments().get(0).bare()
        : this;
  }

  /** The compiler's own SQL, with an argument at each {@code %s}. */
  static Template format(String text, Expr... arguments) {
    return new Template(List.of(text.split("%s", -1)), List.of(arguments));
  }

  /** The same with a list of values in place of its one {@code %s}. */
  static Template list(String text, String separator, List<Expr> values) {
    String list = String.join(separator, Collections.nCopies(values.size(), "%s"));
    return format(text.replace("%s", list), values.toArray(Expr[]::new));
  }

  /** SQL without arguments. */
  static Template text(String sql) {
    return new Template(List.of(sql), List.of());
  }

  /** A column of one input. */
  record Ref(int input, int column) implements Expr {}

  /** The user's own text, with an argument between each two pieces. */
  record Template(List<String> pieces, @Override List<Expr> arguments) implements Expr {
    public static final List<String> EQUALS = List.of("", " = ", "");
    public static final List<String> BRACKETS = List.of("(", ")");

    public static Template equality(Expr left, Expr right) {
      return new Template(EQUALS, List.of(left, right));
    }

    /** This text with the run that spells {@code part} made one argument, if it has such a run. */
    public Optional<Expr> around(Expr part) {
      if (!(part instanceof Template run) || run.arguments.isEmpty() || equals(run)) {
        return Optional.empty();
      }
      int size = run.arguments.size();
      for (int i = 0; i + size <= arguments.size(); i++) {
        String before = pieces.get(i);
        String after = pieces.get(i + size);
        if (arguments.subList(i, i + size).equals(run.arguments)
            && pieces.subList(i + 1, i + size).equals(run.pieces.subList(1, size))
            && before.endsWith(run.pieces.get(0))
            && after.startsWith(run.pieces.get(size))) {
          List<String> text = new ArrayList<>(pieces.subList(0, i));
          text.add(before.substring(0, before.length() - run.pieces.get(0).length()));
          text.add(after.substring(run.pieces.get(size).length()));
          text.addAll(pieces.subList(i + size + 1, pieces.size()));
          List<Expr> values = new ArrayList<>(arguments.subList(0, i));
          values.add(run);
          values.addAll(arguments.subList(i + size, arguments.size()));
          return Optional.of(new Template(text, values));
        }
      }
      return Optional.empty();
    }
  }

  /** An output of a {@link Input.Union}'s branch: NULL, in the type that other branches give. */
  record Padding() implements Expr {}

  /** The moment as of which a view is kept. A finished plan has it only in {@link Input.Timed}. */
  record Moment() implements Expr {

    /** The one column of the clock's delta table, which a step calls {@code k}. */
    public static final String SQL = "k.c0";
  }

  /** A parameter of the enclosing subquery or lateral table that has this {@code scope}. */
  record Outer(int scope, int parameter) implements Expr {}

  /** A value that depends on other rows too. */
  record Call(Operator operator, @Override List<Expr> arguments) implements Expr {}
}
