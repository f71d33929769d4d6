package io.logwake.internal.cli.script;

import io.logwake.internal.cli.output.ResultCell;
import io.logwake.internal.cli.output.RowPrinter;
import io.logwake.internal.connectors.SpillingQueue;
import io.logwake.internal.sql.SqlState;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes a result's rows to its printer, but none that the end of a {@link CursorTransaction} could
 * take back. Once the statement has written, they wait in a file for its commit. So that depends on
 * no reader of the output, and a slow one holds no row's lock.
 */
final class HeldRows implements Closeable {
  /** A smaller result is printed only once its statement has succeeded. */
  private static final int BYTES = 1 << 20;

  private final SpillingQueue<ResultCell[]> rows = new SpillingQueue<>();
  private final RowPrinter printer;
  private final List<String> labels;
  private final @Nullable CursorTransaction transaction;
  private final BooleanSupplier cancelled;
  private long bytes;

  /** Without a transaction, no row is held. */
  HeldRows(
      RowPrinter printer,
      List<String> labels,
      @Nullable CursorTransaction transaction,
      BooleanSupplier cancelled)
      throws IOException {
    this.printer = printer;
    this.labels = labels;
    this.transaction = transaction;
    this.cancelled = cancelled;
    if (transaction == null) {
      printer.columns(labels);
    }
  }

  void add(List<ResultCell> row) throws SQLException, IOException {
    if (transaction == null) {
      printer.row(row);
      return;
    }
    long size = ResultCell.bytes(row);
    rows.add(row.toArray(ResultCell[]::new), (int) Math.min(size, Integer.MAX_VALUE));
    bytes += size;
    if (bytes >= BYTES && !transaction.hasWritten()) {
      print();
    }
  }

  /** Prints those that are held. */
  void print() throws SQLException, IOException {
    printer.columns(labels);
    bytes = 0;
    rows.drain(
        chunk -> {
          for (ResultCell[] row : chunk) {
            if (cancelled.getAsBoolean()) {
              throw SqlState.CANCELLED.error(
                  transaction != null && transaction.isCommitted()
                      ? "The statement has run to its end; only the printing of its rows was cancelled"
                      : "The statement was cancelled while its rows were printed");
            }
            printer.row(Arrays.asList(row));
          }
        });
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
