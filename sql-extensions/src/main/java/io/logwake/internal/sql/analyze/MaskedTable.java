package io.logwake.internal.sql.analyze;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.plan.Block;
import io.logwake.internal.sql.plan.Expr;
import io.logwake.internal.sql.plan.Input;
import io.logwake.internal.sql.plan.Relation;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;

/** A source as Calcite sees it: untyped columns, and no statistics for it to reason from. */
final class MaskedTable extends AbstractTable {
  private final Relation relation;
  private final Naming naming;
  private final List<Integer> columns;

  /** An invisible column is declared only if the query names it, so that {@code *} skips it. */
  MaskedTable(Relation relation, Naming naming, String maskedQuery) {
    this.relation = relation;
    this.naming = naming;
    this.columns =
        IntStream.range(0, relation.columns().size())
            .filter(
                i ->
                    relation.columns().get(i).visible()
                        || maskedQuery.contains(Name.quote(name(i))))
            .boxed()
            .toList();
  }

  private String name(int column) {
    return naming.key(relation.columns().get(column).name());
  }

  Block scan() {
    List<Expr> outputs = columns.stream().<Expr>map(column -> new Expr.Ref(0, column)).toList();
    return new Block(List.of(new Input.Scan(relation)), List.of(), outputs);
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    RelDataTypeFactory.Builder row = types.builder();
    columns.forEach(column -> row.add(name(column), StandIns.any(types)));
    return row.build();
  }
}
