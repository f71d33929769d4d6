package io.logwake.internal.db.h2.capture;

import io.logwake.internal.db.h2.engine.EngineInternals;
import io.logwake.internal.db.h2.engine.RowAccess;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.BoundSource;
import io.logwake.internal.db.h2.schema.ImageBundle;
import io.logwake.internal.db.h2.schema.PendingTable;
import io.logwake.internal.db.h2.schema.TriggerKind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.WriteBuffer;
import org.h2.mvstore.db.MVTable;
import org.h2.mvstore.tx.Transaction;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.table.Table;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * The images of one JDBC batch, kept in memory until it ends and then stored in {@link
 * ImageBundle}s.
 *
 * <p>That is safe because the batch's one statement runs nothing but H2's own code on one table, so
 * it cannot commit. It can fail, and H2 then goes on with the next. So each image notes the length
 * of the transaction's undo log, which the next statement finds shorter if the image was undone.
 */
public final class BatchImageBuffer {
  /** The first statements are captured as usual, since a short batch would gain nothing. */
  private static final int USUAL_STATEMENTS = 8;

  /** So are all images after these. */
  private static final int MOST_BYTES = 4 << 20;

  private record Image(Row row, long bytes, long undoLength) {}

  /**
   * Where the images belong. Whoever alters the source or gives it a view waits for the
   * transaction.
   *
   * @param start is above the key of each earlier pending row
   */
  private record Place(Transaction transaction, BoundSource source, Table table, long start) {}

  private final CaptureSession writer;
  private final SessionLocal session;
  private final List<Image> images = new ArrayList<>();
  private @Nullable Place place;
  private boolean takesMore = true;
  private int statements;
  private long bytes;

  public BatchImageBuffer(CaptureSession writer) {
    this.writer = writer;
    this.session = writer.session;
  }

  /** Does a trigger's work, or returns false if that must take its usual way. */
  public boolean fire(
      TriggerKind.Named trigger, Value @Nullable [] before, Value @Nullable [] after)
      throws SQLException {
    if (place == null) {
      return false;
    }
    if (trigger.kind() == TriggerKind.OPEN) {
      unwind(place);
      // CREATE TRIGGER waits for no writer.
      takesMore &= place.table().getTriggers().size() == TriggerKind.CAPTURE.size();
    }
    takesMore &= trigger.id() == place.source().id();
    if (takesMore && trigger.kind() == TriggerKind.ROW) {
      writer.captureChange(place.source(), before, after);
      return true;
    }
    return takesMore;
  }

  /** Forgets the images that were undone. It must run before the undo log grows again. */
  private void unwind(Place at) {
    Transaction transaction = session.getTransaction();
    // A deadlock rolls the whole transaction back.
    boolean ended = !transaction.equals(at.transaction());
    takesMore &= !ended;
    long length = ended ? -1 : transaction.setSavepoint();
    while (!images.isEmpty() && images.get(images.size() - 1).undoLength() > length) {
      bytes -= images.remove(images.size() - 1).bytes();
    }
  }

  /** Notes that a statement on a source has ended in the usual way. Holding may begin after it. */
  public void closed(BoundSource source, Table table, BoundCatalog catalog) {
    if (++statements == USUAL_STATEMENTS
        && writer.defers()
        // AS_OF reads the pending rows with SQL, and a login's row would come between those that
        // wait.
        && !source.source().storage().history()
        && !source.source().storage().users()
        && !catalog.hasProcedures()
        && !StatementNesting.nests(table)
        // A large object is copied when a row with it is stored.
        && source.pending() instanceof MVTable pending
        && !pending.getContainsLargeObject()
        && StatementNesting.depth() == 1) {
      pending.lock(session, Table.WRITE_LOCK);
      place = new Place(session.getTransaction(), source, table, writer.nextKey());
    }
  }

  /** Returns false if the caller must store the row, which has no key or stamp yet. */
  boolean take(Value[] values) {
    if (place == null || !takesMore) {
      return false;
    }
    long size = RowAccess.memory(values);
    takesMore = bytes + size <= MOST_BYTES;
    if (takesMore) {
      bytes += size;
      Row row = place.source().pending().createRow(values, SearchRow.MEMORY_CALCULATE);
      images.add(new Image(row, size, place.transaction().setSavepoint()));
    }
    return takesMore;
  }

  /** Ends the batch. Within one of its statements, a failure would undo the others' images. */
  public void store() {
    if (place == null) {
      return;
    }
    unwind(place);
    Table pending = place.source().pending();
    Value stamp = writer.stamp();
    WriteBuffer buffer = new WriteBuffer(2 * (int) Math.min(bytes, ImageBundle.MOST_BYTES));
    List<Row> earlier = new ArrayList<>();
    long size = 0;
    for (int i = 0; i < images.size(); i++) {
      Image image = images.get(i);
      size += image.bytes();
      if (i + 1 < images.size()
          && earlier.size() < ImageBundle.MOST_IMAGES
          && size < ImageBundle.MOST_BYTES) {
        earlier.add(image.row());
        continue;
      }
      Value[] values = image.row().getValueList();
      values[PendingTable.KEY] = EngineInternals.number(place.start() + i);
      values[PendingTable.STAMP] = stamp;
      if (!earlier.isEmpty()) {
        values[PendingTable.EARLIER] = ImageBundle.pack(pending, earlier, buffer);
      }
      RowAccess.insertUnseen(session, pending, values);
      earlier.clear();
      size = 0;
    }
  }
}
