package io.logwake.internal.db.h2.runtime;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.db.OnReadViews;
import io.logwake.internal.sql.Name;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks the JVM that owns the database whether views are current, and has them refreshed. */
public final class H2OnReadViews implements OnReadViews {
  /** For a database in this JVM, tells without a statement that there is nothing to do. */
  public interface Shortcut {
    boolean isPlainlyCurrent(Set<String> names, boolean inTransaction) throws SQLException;
  }

  private final SqlRunner sql;
  private final H2Transactions transactions;
  private final CatalogCache catalogCache;
  private final @Nullable Shortcut shortcut;

  public H2OnReadViews(H2Transactions transactions, @Nullable Shortcut shortcut) {
    this.sql = transactions.sql;
    this.transactions = transactions;
    this.catalogCache = transactions.catalogCache;
    this.shortcut = shortcut;
  }

  @Override
  public boolean areReachedBy(Supplier<Set<String>> names) throws SQLException {
    if (catalogCache.mayHideOnRead(names, transactions)
        || (catalogCache.isStale() && !names.get().isEmpty())) {
      transactions.quietly(SqlWork.of(catalogCache::refresh));
    }
    Set<String> readers = catalogCache.onReadReaders();
    return !readers.isEmpty()
        && catalogCache.installed()
        && !Collections.disjoint(readers, names.get());
  }

  @Override
  public Freshness refresh(Set<String> named, boolean readsMore) throws SQLException {
    Set<String> names = readsMore ? withMore(named) : named;
    transactions.beforeStatement();
    if (shortcut != null && shortcut.isPlainlyCurrent(names, !transactions.commitsAtOnce())) {
      return Freshness.CURRENT;
    }
    OnReadAnswer first = ask(names, true);
    if (first.equals(OnReadAnswer.ASK_IN_SNAPSHOT)) {
      transactions.join();
      return call(names, false).equals(OnReadAnswer.CURRENT) ? Freshness.CURRENT : Freshness.BEHIND;
    }
    if (first.equals(OnReadAnswer.BEHIND)) {
      return Freshness.BEHIND;
    }
    return first.equals(OnReadAnswer.CURRENT)
        ? Freshness.CURRENT
        : new Freshness(true, () -> ask(names, false).equals(first));
  }

  private static Set<String> withMore(Set<String> names) {
    Set<String> more = new HashSet<>(names);
    more.add(OnReadAnswer.MORE_TABLES);
    return more;
  }

  private OnReadAnswer ask(Set<String> names, boolean refreshes) throws SQLException {
    return transactions.quietly(() -> call(names, refreshes));
  }

  private OnReadAnswer call(Set<String> names, boolean refreshes) throws SQLException {
    String[] array = names.toArray(String[]::new);
    return new OnReadAnswer(
        sql.number(
                "SELECT logwake.prepare_read(?, ?, ?)",
                array,
                !transactions.commitsAtOnce(),
                refreshes)
            .orElseThrow());
  }

  @Override
  public void takeIn(Set<String> names) throws SQLException {
    Object array = names.toArray(String[]::new);
    transactions.quietly(() -> sql.run("CALL logwake.take_in(?)", array));
  }

  @Override
  public Optional<String> computed(Name relation) throws SQLException {
    return transactions.quietly(
        () -> sql.text("SELECT logwake.computed(?, ?)", relation.schema(), relation.name()));
  }

  @Override
  public void release() throws SQLException {
    if (!sql.connection().isClosed()) {
      sql.run("CALL logwake.release_computed()");
    }
  }
}
