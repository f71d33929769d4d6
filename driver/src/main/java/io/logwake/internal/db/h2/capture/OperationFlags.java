package io.logwake.internal.db.h2.capture;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.ExactValueComparer;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.PendingTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.h2.engine.SessionLocal;
import org.h2.index.Cursor;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.table.Table;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** What the two images of a row's change must tell, where each operation gets a record. */
record OperationFlags(int removed, int added) {
  private static final OperationFlags NONE = new OperationFlags(0, 0);

  /**
   * Triggers fire out of order if others run statements, or if an update moves keys. The table then
   * shows whether a later change has come first.
   */
  static OperationFlags of(
      SessionLocal session,
      ExactValueComparer form,
      BoundSource source,
      Value @Nullable [] before,
      Value @Nullable [] after)
      throws SQLException {
    if (!source.source().storage().operations()) {
      return NONE;
    }
    Table table = requireNonNull(source.table());
    List<Integer> key = source.source().key();
    boolean nests = StatementNesting.nests(table);
    if (key == null) {
      return nests ? new OperationFlags(0, PendingTable.OVERTAKEN) : NONE;
    }
    boolean both = before != null && after != null;
    boolean paired =
        before != null
            && after != null
            && form.same(RowAccess.pick(before, key), RowAccess.pick(after, key));
    if (!nests && (paired || !both)) {
      return paired ? new OperationFlags(PendingTable.REPLACED, 0) : NONE;
    }
    boolean refilled =
        before != null
            && !paired
            && present(session, table, before)
                .filter(row -> form.same(RowAccess.pick(row, key), RowAccess.pick(before, key)))
                .isPresent();
    boolean changed =
        after != null
            && present(session, table, after)
                .filter(row -> form.same(source.stored(row), source.stored(after)))
                .isEmpty();
    return new OperationFlags(
        paired ? PendingTable.REPLACED : refilled ? PendingTable.OVERTAKEN : 0,
        changed ? PendingTable.OVERTAKEN : 0);
  }

  /** The row that has an image's key now. */
  private static Optional<Value[]> present(SessionLocal session, Table table, Value[] image)
      throws SQLException {
    Row probe = table.createRow(image, SearchRow.MEMORY_CALCULATE);
    List<Value[]> found = new ArrayList<>(1);
    EngineInternals.onLatest(
        session,
        () -> {
          Cursor rows = requireNonNull(table.findPrimaryKey()).find(session, probe, probe, false);
          if (rows.next()) {
            found.add(rows.get().getValueList());
          }
        });
    return found.stream().findFirst();
  }
}
