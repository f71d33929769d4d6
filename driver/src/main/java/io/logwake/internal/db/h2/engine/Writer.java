package io.logwake.internal.db.h2.engine;

import static java.util.Objects.requireNonNull;

import io.logwake.internal.catalog.View;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.delta.Step;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.h2.command.Prepared;
import org.h2.command.query.Query;
import org.h2.engine.SessionLocal;
import org.h2.mvstore.tx.Transaction;
import org.h2.result.Row;
import org.h2.table.Table;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.h2.value.ValueInteger;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/** One session's pending rows in its current transaction, and its prepared upkeep queries. */
final class Writer {
  /** A transaction, its number, and the sources that it has begun to write. */
  private record Open(Transaction transaction, long id, Set<Integer> sources) {}

  final Instance instance;
  final SessionLocal session;
  final StoredForm form = new StoredForm();
  final OpenStatements statements = new OpenStatements(this);

  /**
   * For each source of a view that the transaction wrote, the key of its last APPLIED row, or 0.
   */
  private final Map<Integer, Long> applied = new HashMap<>();

  /** For each of those, how many rows it has removed since. A rollback does not lower the count. */
  private final Map<Integer, Long> removed = new HashMap<>();

  private final Set<Table> writtenViews = new HashSet<>();
  private final IdentityHashMap<Step, Prepared> queries = new IdentityHashMap<>();
  private @Nullable Layout queriesFor;
  private volatile @Nullable Open open;
  private long rows;
  private boolean autoCommits;

  Writer(Instance instance, SessionLocal session) {
    this.instance = instance;
    this.session = session;
  }

  /** The transaction's number if it is still open, else 0. Any thread may ask. */
  long openTransaction() {
    Open current = open;
    return current != null && current.transaction().getStatus() == Transaction.STATUS_OPEN
        ? current.id()
        : 0;
  }

  static boolean haveEnded(List<Transaction> transactions) {
    return transactions.stream()
        .allMatch(transaction -> transaction.getStatus() == Transaction.STATUS_CLOSED);
  }

  /** The latest transaction, if it has written one of these sources. Any thread may ask. */
  Optional<Transaction> transactionOn(Set<Integer> sources) {
    return Optional.ofNullable(open)
        .filter(o -> !Collections.disjoint(o.sources(), sources))
        .map(Open::transaction);
  }

  /**
   * Notes a write to a source. This must precede reading the layout: then whoever publishes a new
   * layout either finds this transaction and waits for it, or is seen by it.
   */
  void touch(int source) {
    sources().add(source);
  }

  /** The sources that the current transaction has begun to write. */
  Set<Integer> sources() {
    join();
    return requireNonNull(open).sources();
  }

  /** Forgets the previous transaction if it has ended, and returns the current one's number. */
  long join() {
    Transaction transaction = session.getTransaction();
    Open current = open;
    if (current == null || !current.transaction().equals(transaction)) {
      current = new Open(transaction, instance.nextTransaction(), ConcurrentHashMap.newKeySet());
      open = current;
      rows = 0;
      autoCommits = false;
      applied.clear();
      removed.clear();
      writtenViews.clear();
      statements.clear();
      instance.sealer.wake();
    }
    return current.id();
  }

  /**
   * Whether H2 will commit this transaction by itself, whatever the driver expects: a deadlock in a
   * batch ends a BEGIN block, and the batch goes on. H2 hides the mode from row triggers, so what a
   * statement trigger saw is remembered.
   */
  boolean autoCommits() {
    join();
    autoCommits |= session.getAutoCommit();
    return autoCommits;
  }

  /** Captures a row image, with the session's origin. */
  void capture(Captured source, int weight, Value[] row) throws SQLException {
    capture(source, weight, row, session.getVariable(instance.names.origin));
  }

  void capture(Captured source, int weight, Value[] row, Value origin) throws SQLException {
    add(source, weight, row, origin.convertTo(TypeInfo.TYPE_VARCHAR));
    if (source.feedsViews()) {
      applied.putIfAbsent(source.id(), 0L);
      if (weight < 0) {
        removed.merge(source.id(), 1L, Long::sum);
      }
    }
  }

  /** Adds a row that is no image, and returns its key. It is undone when the statement is. */
  long mark(Captured source, int kind) throws SQLException {

    long key = add(source, kind, source.nulls(), ValueNull.INSTANCE);
    if (kind == Pending.APPLIED) {
      applied.put(source.id(), key);
      removed.remove(source.id());
    }
    return key;
  }

  private long add(Captured source, int kind, Value[] row, Value origin) throws SQLException {
    long transaction = join();
    if (rows == Pending.MAX_ROWS) {
      throw State.LIMIT.error(
          "A transaction may capture at most "
              + Pending.MAX_ROWS
              + " row images; commit more often");
    }
    long key = Pending.key(transaction, ++rows);
    Value[] head = {
      ValueBigint.get(key), ValueInteger.get(kind), ValueBigint.get(instance.stamp()), origin
    };
    Rows.insert(session, source.pending(), Rows.join(head, row));
    return key;
  }

  /** Whether the current transaction has written a source of a view. */
  boolean hasViewInput() {
    Open current = open;
    return current != null
        && current.transaction().equals(session.getTransaction())
        && !applied.isEmpty();
  }

  /** The images of a source that views have not taken in. A rollback may have brought some back. */
  Stream<Netting.Image> unapplied(Captured source) {
    Long mark = applied.get(source.id());
    if (mark == null) {
      return Stream.empty();
    }
    long start = Pending.key(join(), 0);
    if (mark != 0 && !Pending.exists(source.pending(), mark)) {
      mark =
          Pending.from(session, source.pending(), start)
              .filter(row -> Pending.kind(row) == Pending.APPLIED)
              .mapToLong(Row::getKey)
              .max()
              .orElse(0);
      applied.put(source.id(), mark);
    }
    return Pending.images(Pending.from(session, source.pending(), Math.max(start, mark)));
  }

  /** About how many rows of a source have been updated or deleted since views last took them in. */
  long removedFrom(int source) {
    return removed.getOrDefault(source, 0L);
  }

  /** The views' tables that upkeep has written in this transaction. */
  Set<Table> writtenViews() {
    return writtenViews;
  }

  Query query(Layout layout, View view, Step step) {
    if (step.when() == Step.When.LOAD) {
      // H2 orders this join by the sizes of its tables, which earlier steps have only just filled.
      return (Query) ViewSession.prepare(session, view, step.query());
    }
    if (!layout.equals(queriesFor)) {
      queries.clear();
      queriesFor = layout;
    }
    return (Query)
        queries.computeIfAbsent(step, s -> ViewSession.prepare(session, view, s.query()));
  }
}
