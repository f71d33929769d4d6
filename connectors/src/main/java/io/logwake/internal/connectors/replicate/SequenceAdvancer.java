package io.logwake.internal.connectors.replicate;

import io.logwake.internal.connectors.db.Sequence;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Keeps the target's sequences past the replicated rows, so that the target can take over. They are
 * moved before the rows commit, and no rollback moves them back, so a kill leaves none behind.
 *
 * <p>Where both sides write, each must have keys of its own. Following the other side's would bring
 * two ranges together, so those sequences stay.
 */
final class SequenceAdvancer {
  private final SqlClient from;
  private final SqlClient to;
  private final ProgressReporter report;
  private final TwoWayGuard guard;
  private final List<TargetSequence> sequences;
  private final Set<Integer> twoWayTables = new HashSet<>();

  SequenceAdvancer(
      SqlClient from, SqlClient to, List<TargetTable> tables, ReplicationSettings settings)
      throws SQLException {
    this.from = from;
    this.to = to;
    report = settings.report();
    guard = new TwoWayGuard(from, to, settings.extraRows());
    sequences = new TargetSequenceSetup(from, to, report::once).find(tables);
  }

  /** Makes up for rows that came in another way, or before a sequence or the right to it did. */
  void catchUp() throws SQLException {
    if (sequences.isEmpty()) {
      return;
    }
    readSource();
    for (TargetSequence target : sequences) {
      target.noteStoredRows(to);
    }
    to.transaction(
        () -> {
          advance();
          return true;
        });
  }

  /**
   * Runs after a page has been read and before it is applied, while both connections are free. The
   * other direction may have been started since the last page.
   */
  void readSource() throws SQLException {
    if (sequences.isEmpty()) {
      return;
    }
    if (from.hasOwn(ReplicationLink.TABLE)) {
      Set<Integer> asked = new HashSet<>(twoWayTables);
      for (TargetSequence target : sequences) {
        for (TargetTable table : target.tables) {
          if (asked.add(table.id()) && guard.covers(TableName.of(table.source()))) {
            twoWayTables.add(table.id());
          }
        }
      }
    }
    List<TargetSequence> paired =
        sequences.stream().filter(one -> one.counterpart != null && !stays(one)).toList();
    if (!paired.isEmpty() && !readCounterparts(paired)) {
      for (TargetSequence target : paired) {
        if (!readCounterparts(List.of(target))) {
          unpair(target);
        }
      }
    }
  }

  /** Returns false if the source refuses any of them. */
  private boolean readCounterparts(List<TargetSequence> paired) throws SQLException {
    List<Sequence> originals =
        paired.stream().map(one -> Objects.requireNonNull(one.counterpart)).toList();
    try {
      Map<Sequence, OptionalLong> next = from.sequences().next(from, originals);
      for (int i = 0; i < paired.size(); i++) {
        OptionalLong value = next.get(originals.get(i));
        if (value != null) {
          paired.get(i).noteCounterpart(originals.get(i), value);
        }
      }
      return true;
    } catch (SQLException e) {
      if (!from.sequences().isRefusal(e)) {
        throw e;
      }
      return false;
    }
  }

  /** One that fills a column is still kept past that column's values. */
  private void unpair(TargetSequence target) {
    if (target.fields.isEmpty()) {
      report.once(
          "In the target, %s is not advanced, since the source's cannot be read; grant the source's user SELECT on it, and start again"
              .formatted(target.sequence));
    }
    target.counterpart = null;
  }

  private boolean stays(TargetSequence target) {
    return target.tables.stream().anyMatch(table -> twoWayTables.contains(table.id()));
  }

  void note(List<RowEdit> edits) {
    for (TargetSequence target : sequences) {
      for (TargetSequence.Field field : target.fields) {
        for (RowEdit edit : edits) {
          if (edit.table() == field.table().id()) {
            target.note(edit.row()[field.place()]);
          }
        }
      }
    }
  }

  /** Runs in the open transaction. A sequence that the user may not move is given up. */
  void advance() throws SQLException {
    for (TargetSequence target : sequences.stream().filter(TargetSequence::mayBeBehind).toList()) {
      Savepoint before = to.connection().setSavepoint("logwake_sequence");
      try {
        target.advance(to, stays(target));
      } catch (SQLException e) {
        if (!to.sequences().isRefusal(e)) {
          throw e;
        }
        to.connection().rollback(before);
        sequences.remove(target);
        if (!stays(target)) {
          report.once(
              "In the target, %s cannot be advanced (SQLSTATE %s), so an insert there may take a replicated key; give the target's user %s, and start again"
                  .formatted(target.sequence, e.getSQLState(), to.sequences().rightToMove()));
        }
      }
      to.connection().releaseSavepoint(before);
    }
  }
}
