package io.logwake.internal.sql.analyze;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;

/** A table as Calcite sees it: so many untyped columns. The query's alias names them. */
final class MaskedTable extends AbstractTable {
  private final int width;

  MaskedTable(int width) {
    this.width = width;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    RelDataTypeFactory.Builder row = types.builder();
    for (int i = 0; i < width; i++) {
      row.add("$" + i, StandIns.any(types));
    }
    return row.build();
  }
}
