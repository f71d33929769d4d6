package io.logwake.internal.connectors.replicate;

import io.logwake.api.Change;
import io.logwake.api.ChangeReader;
import io.logwake.api.Operation;
import io.logwake.api.Source;
import io.logwake.internal.connectors.db.SqlClient;
import io.logwake.internal.connectors.db.TableName;
import io.logwake.internal.connectors.replicate.ReplicationSettings.ConflictAction;
import io.logwake.internal.connectors.replicate.ReplicationSettings.ExtraRowAction;
import io.logwake.internal.sql.SqlState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Replicates over one pair of connections. Any failure ends it, and the follower opens another. */
final class LinkTransfer {

  private final SqlClient from;
  private final SqlClient to;
  private final ConflictAction policy;
  private final ProgressReporter report;
  private final LinkedTableRegistry linked;
  final ReplicationLink link;
  final ChangeReader reader;
  private final Map<Source, TargetTable> replicas = new HashMap<>();
  private final ExtraRowAction extraRows;
  private final String moneyLocale;
  private final LoopFilter origins;
  private final ChecksumTracker ownRows;
  private final ExactValueCheck exact;
  private @Nullable String origin;

  final RecopyPolicy recopies;
  final SequenceAdvancer sequences;
  private final TransactionApplier applier;
  private boolean open;
  private long conflicts;

  LinkTransfer(
      SqlClient from,
      SqlClient to,
      ReplicationLink link,
      ReplicationSettings settings,
      RecopyPolicy recopies)
      throws SQLException {
    this.from = from;
    this.to = to;
    this.link = link;
    this.recopies = recopies;
    policy = settings.policy();
    report = settings.report();
    extraRows = settings.extraRows();
    linked = new LinkedTableRegistry(to);
    origins = new LoopFilter(from, to, link.bookmark.name());
    reader = link.bookmark.reader();
    List<TargetTable> tables = new ArrayList<>();
    for (Source source : reader.sources()) {
      TargetTable table = align(tables.size(), source, settings.snapshot() && link.isNew);
      tables.add(table);
      replicas.put(source, table);
    }
    if (tables.stream().map(TargetTable::name).distinct().count() < tables.size()) {
      throw SqlState.INVALID_ARGUMENT.error(
          "Two of the tables would have the same name in the target; replicate them to different schemas");
    }
    ownRows = new ChecksumTracker(linked, link.bookmark.name(), tables);
    moneyLocale = new TargetTableSetup(from, to).moneyLocale(tables);
    exact = new ExactValueCheck(tables, from.values());
    applier = new TransactionApplier(tables, new EditWriter(this::overwrites, ownRows));
    sequences = new SequenceAdvancer(from, to, tables, settings);
    sequences.catchUp();
    if (link.position() > 0) {
      reader.resumeAfter(link.position());
    }
  }

  /** Columns that the source has gained since the link's position are filled by its records. */
  private TargetTable align(int id, Source source, boolean copies) throws SQLException {
    TableName table = TableName.of(source);
    TargetTableSetup finder = new TargetTableSetup(from, to);
    SourceColumnList present = SourceColumnList.of(source);
    Optional<SourceColumnList> stored = linked.columns(link.bookmark.name(), finder.nameOf(table));
    SourceColumnList known = stored.orElse(present);
    if (!present.keeps(known)) {
      recopies.reshaped(table);
    }
    TargetTable replica =
        finder.align(
            id,
            source,
            columns -> {
              List<String> old = columns.stream().filter(known.names()::contains).toList();
              if (!copies && (columns.isEmpty() || !old.isEmpty())) {
                recopies.missing(table, old);
              }
            });
    if (stored.isEmpty()) {
      linked.setColumns(link.bookmark.name(), replica.name(), present);
    }
    return replica;
  }

  void accept(List<Change> page) throws SQLException, IOException {
    for (LoopFilter.Run run : origins.split(page)) {
      if (!open && !run.origin().equals(origin)) {
        to.run("SET CHANGE ORIGIN ?", run.origin());
        origin = run.origin();
      }
      applyUntilConflict(run.changes());
    }
  }

  /** After a conflict, the transactions before it are still applied. */
  private void applyUntilConflict(List<Change> page) throws SQLException, IOException {
    boolean whole = !open;
    try {
      apply(page);
    } catch (SQLException e) {
      if (!whole
          || !SqlState.isViolation(e)
          || page.get(0).transaction() == page.get(page.size() - 1).transaction()) {
        throw e;
      }
      abandon();
      for (int start = 0, end = 0; end < page.size(); end++) {
        if (page.get(end).isLast()) {
          apply(page.subList(start, end + 1));
          start = end + 1;
        }
      }
    }
  }

  private void apply(List<Change> page) throws SQLException, IOException {
    if (!open) {
      link.begin(moneyLocale);
      open = true;
    }
    Change last = page.get(page.size() - 1);
    boolean single = page.get(0).transaction() == last.transaction();
    NetEditSet netting = new NetEditSet();
    List<RowEdit> edits = new ArrayList<>();
    TargetTable table = null;
    Source source = null;
    for (Change change : page) {
      if (table == null || !change.source().equals(source)) {
        source = change.source();
        table = replicas.get(source);
      }
      if (table == null) {
        throw report.restart(source + " has been altered");
      }
      if (change.operation() == Operation.DDL) {
        altered(table, change.position());
      } else if (change.operation() == Operation.RESET) {
        reset(table);
      } else if (!origins.isEcho(change.origin())) {
        exact.check(table, change);
        RowEdit edit = edit(table, change);
        if (single && !table.key().isEmpty()) {
          edits.add(edit);
        } else {
          netting.add(change.key(), !table.key().isEmpty(), edit);
        }
      }
    }
    edits.addAll(netting.edits());
    edits.forEach(ownRows::add);
    sequences.note(edits);
    applier.add(edits);
    if (last.isLast()) {
      applier.finish();
      ownRows.write();
      sequences.advance();
      link.commit(last.position());
      ownRows.committed();
      open = false;
    } else if ("snapshot".equals(last.origin())) {
      applier.advance();
    }
  }

  private void altered(TargetTable table, long position) throws SQLException {
    String name = link.bookmark.name();
    SourceColumnList before =
        linked.columns(name, table.name()).orElse(SourceColumnList.of(table.source()));
    linked.setColumns(name, table.name(), recopies.altered(table, before, position));
  }

  private void reset(TargetTable table) throws SQLException {
    recopies.reached(TableName.of(table.source()));
    linked.setColumns(link.bookmark.name(), table.name(), SourceColumnList.of(table.source()));
    boolean careful = extraRows == ExtraRowAction.STOP;
    applier.reset(table, extraRows, careful ? ownRows.countIfAll(table) : OptionalLong.empty());
    ownRows.startOver(table);
  }

  private RowEdit edit(TargetTable table, Change change) {
    Operation operation = change.operation();
    return new RowEdit(
        table.id(),
        operation == Operation.INSERT ? null : table.values(change.oldRow(), from.values()),
        operation == Operation.DELETE ? null : table.values(change.row(), from.values()),
        change.position(),
        change.bytes(),
        false);
  }

  private boolean overwrites(TargetTable table, RowEdit edit) throws SQLException {
    if (policy == ConflictAction.STOP && !recopies.isSuperseded(TableName.of(table.source()))) {
      throw SqlState.CONFLICT.error(
          """
          Conflict in %s: the target's row is not as the %s at position %s of bookmark %s \
          expects; mend the row, or choose to overwrite or skip with --on-conflict"""
              .formatted(table.name(), edit.kind(), edit.position(), link.bookmark.sql()));
    }
    if (policy == ConflictAction.SKIP) {
      ownRows.doubt(table);
    }
    conflicts += policy == ConflictAction.STOP ? 0 : 1;
    return policy != ConflictAction.SKIP;
  }

  /** H2's sync would commit, so it waits for the end of a large transaction. */
  long flush() throws SQLException {
    if (open) {
      return 0;
    }
    if (link.bookmark.sources().size() < replicas.size()) {
      throw report.restart("Bookmark " + link.bookmark.sql() + " has lost a table");
    }
    if (conflicts > 0) {
      report.accept(
          "Conflicts "
              + (policy == ConflictAction.SKIP ? "skipped: " : "overwritten: ")
              + conflicts);
      conflicts = 0;
    }
    return link.durable();
  }

  void abandon() throws SQLException, IOException {
    open = false;
    ownRows.rolledBack();
    conflicts = 0;
    try (applier) {
      to.abandon();
    }
  }
}
