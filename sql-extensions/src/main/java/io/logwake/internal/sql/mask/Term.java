package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.plan.Input;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A scalar expression, parsed only as far as its column names and aggregates. */
sealed interface Term {
  /** This term in a form that keeps its meaning when Calcite puts it in place of a column. */
  default Term enclosed() {
    return this instanceof Opaque ? new Opaque(List.of("(", ")"), List.of(this)) : this;
  }

  default boolean hasAggregate() {
    return this instanceof AggregateCall
        || (this instanceof Opaque opaque
            && opaque.arguments().stream().anyMatch(Term::hasAggregate));
  }

  /**
   * This term as a value of a group: each largest part without an aggregate is marked as one that
   * the group's rows must agree on. Those that follow from the grouping columns are found later.
   */
  default Term perGroup() {
    if (!hasAggregate()) {
      return new AggregateCall(Input.Aggregate.ONLY, this);
    }
    return this instanceof Opaque opaque
        ? new Opaque(opaque.pieces(), opaque.arguments().stream().map(Term::perGroup).toList())
        : this;
  }

  /** A column, by its table's alias if one is given. Both are {@link Naming#key keys}. */
  record ColumnName(@Nullable String table, String column) implements Term {}

  /** Text with a term between each two pieces. */
  record Opaque(List<String> pieces, List<Term> arguments) implements Term {}

  /** An aggregate; the argument is null for {@code COUNT(*)}. */
  record AggregateCall(Input.Aggregate function, @Nullable Term argument) implements Term {}
}
