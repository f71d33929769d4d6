package io.logwake.internal.connectors.replicate;

import io.logwake.internal.connectors.Spill;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** One table's edits in the open transaction, by their kind. */
final class Lane implements Closeable {
  final Replica table;
  final Constraints constraints;
  private final Map<Edit.Kind, Spill<Edit>> waiting = new EnumMap<>(Edit.Kind.class);

  /** Whether a snapshot replaces the table, so that nothing in it is a conflict. */
  private boolean replaced;

  private boolean sweeps;

  Lane(Replica table) throws SQLException {
    this.table = table;
    constraints = Constraints.of(table);
  }

  Spill<Edit> waiting(Edit.Kind kind) {
    return waiting.computeIfAbsent(kind, k -> new Spill<>());
  }

  void shelve() throws IOException {
    for (Spill<Edit> edits : waiting.values()) {
      edits.shelve();
    }
  }

  boolean isReplaced() {
    return replaced;
  }

  /** Rows that others may refer to cannot go and come back. Their keys are noted instead. */
  void reset() throws SQLException {
    replaced = true;
    sweeps = constraints.referenced() && !table.key().isEmpty();
    if (!sweeps) {
      table.run("DELETE FROM " + table.name().sql(), List.of(List.of()));
      return;
    }
    boolean postgres = table.db().isPostgres();
    String columns = table.each(table.key(), field -> field.sql() + " " + field.type(), ", ");
    table
        .db()
        .run(
            "CREATE LOCAL TEMPORARY TABLE "
                + seen()
                + "("
                + columns
                + ", UNIQUE ("
                + table.each(table.key(), Field::sql, ", ")
                + ")) ON COMMIT DROP"
                + (postgres ? "" : " TRANSACTIONAL"));
  }

  void note(List<Edit> inserts) throws SQLException {
    if (sweeps) {
      table.run(
          "INSERT INTO " + seen() + " VALUES (" + table.each(table.key(), field -> "?", ", ") + ")",
          inserts.stream().map(edit -> Replica.pick(edit.row(), table.key())).toList());
    }
  }

  /** Deletes the rows that the snapshot did not have. */
  void sweep() throws SQLException {
    if (sweeps) {
      String same =
          table.each(table.key(), field -> "s." + field.sql() + " = t." + field.sql(), " AND ");
      table.run(
          "DELETE FROM "
              + table.name().sql()
              + " t WHERE NOT EXISTS (SELECT 1 FROM "
              + seen()
              + " s WHERE "
              + same
              + ")",
          List.of(List.of()));
    }
  }

  private String seen() {
    return "logwake_seen_" + table.id();
  }

  /** Readies it for the next transaction. */
  @Override
  public void close() throws IOException {
    replaced = false;
    sweeps = false;
    for (Spill<Edit> edits : waiting.values()) {
      edits.close();
    }
  }
}
