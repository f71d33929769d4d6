package io.logwake.internal.db.h2.runtime;

import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.OnReadLease;
import io.logwake.internal.db.TransactionTracker;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.NamingRules;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.TableReference;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.h2.api.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * What a connection remembers about the catalog, so that ordinary statements cost no query. It
 * looks again after DDL in this JVM, and after a second for other clients' sake. With stale
 * knowledge, a change table is as current as it is without Logwake's driver. For the views that are
 * REFRESH ON READ it has an {@link OnReadLease}.
 */
public final class CatalogCache {
  private static final long LIFETIME = TimeUnit.SECONDS.toNanos(1);
  private static final int MOST_NAMES = 10_000;
  private static final AtomicLong EPOCH = new AtomicLong();

  private final SqlRunner sql;
  private final NamingRules naming;
  private final @Nullable EmbeddedShortcuts embedded;
  private final OnReadLease lease = new OnReadLease();

  /** The names that statements have had, while a view was refreshed on read. */
  private final Set<String> met = new HashSet<>();

  private String onRead = "";
  private long epoch = -1;
  private long version = -1;
  private long readAt;
  private boolean installed;
  private Set<String> logReaders = Set.of();
  private Set<String> onReadReaders = Set.of();
  private Set<String> ordinaryNames = Set.of();

  public CatalogCache(SqlRunner sql, NamingRules naming, @Nullable EmbeddedShortcuts embedded) {
    this.sql = sql;
    this.naming = naming;
    this.embedded = embedded;
  }

  public static void expire() {
    EPOCH.incrementAndGet();
  }

  public boolean installedNow() throws SQLException {
    return embedded != null
        ? embedded.installed()
        : sql.holds(
            "SELECT TRUE FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
            naming.fold("logwake"),
            naming.fold("format"));
  }

  /**
   * Whether {@link #refresh} is due. An embedded database without Logwake's schema has nothing to
   * know.
   */
  boolean isStale() {
    boolean mayDiffer = embedded == null || version != embedded.schemaVersion();
    // Anyone's DDL may put an ordinary view over one that is refreshed on read.
    boolean atOnce = embedded != null && !onReadReaders.isEmpty();
    return (epoch != EPOCH.get()
            || (mayDiffer && (atOnce || System.nanoTime() - readAt > LIFETIME)))
        && (embedded == null || embedded.installed());
  }

  /** Whether another client may just have given one of these names to such a view, or over one. */
  boolean mayHideOnRead(Supplier<Set<String>> names, TransactionTracker transactions)
      throws SQLException {
    if (!installed()
        || (embedded != null && version == embedded.schemaVersion())
        || names.get().isEmpty()) {
      return false;
    }
    String now =
        lease.version(
            () -> new OnReadLease.Answer(transactions.quietly(this::onReadViews).toString(), true));
    if (!now.equals(onRead)) {
      onRead = now;
      return true;
    }
    if (onReadReaders.isEmpty()) {
      return false;
    }
    if (met.size() > MOST_NAMES) {
      met.clear();
    }
    return met.addAll(names.get())
        || names.get().stream()
            .anyMatch(name -> ordinaryNames.contains(name) && !onReadReaders.contains(name));
  }

  void refresh() throws SQLException {
    long current = EPOCH.get();
    long schema = embedded == null ? 0 : embedded.schemaVersion();
    installed = installedNow();
    List<Map.Entry<String, Set<String>>> views = installed ? ordinaryViews() : List.of();
    logReaders = installed ? readersOf(List.of(naming.fold("logwake")), views) : Set.of();
    onReadReaders = installed ? readersOf(onReadViews(), views) : Set.of();
    ordinaryNames = Set.copyOf(views.stream().map(Map.Entry::getKey).toList());
    epoch = current;
    version = schema;
    readAt = System.nanoTime();
  }

  boolean installed() {
    return embedded != null ? embedded.installed() : installed;
  }

  /** Whether a statement reads {@code logwake.progress} and nothing else. */
  boolean isProgressAlone(SqlPart statement) {
    Name progress = new Name(naming.fold("logwake"), naming.fold("progress"));
    List<TableReference> read = TableReference.in(statement.text(), naming);
    return !read.isEmpty() && read.stream().allMatch(table -> table.name().equals(progress));
  }

  /** The names through which a statement can read the log: change tables, and views over them. */
  Set<String> logReaders() {
    return logReaders;
  }

  /** The same for views that are REFRESH ON READ. */
  Set<String> onReadReaders() {
    return onReadReaders;
  }

  /**
   * A database that has yet to be migrated, or has just lost Logwake, has neither such views nor
   * the routine.
   */
  private List<String> onReadViews() throws SQLException {
    try {
      return sql.list("SELECT * FROM UNNEST(logwake.on_read_names())", row -> row.getString(1));
    } catch (SQLException e) {
      if (e.getErrorCode() == ErrorCode.FUNCTION_NOT_FOUND_1
          || e.getErrorCode() == ErrorCode.SCHEMA_NOT_FOUND_1) {
        return List.of();
      }
      throw e;
    }
  }

  /** The name of each ordinary view and synonym, with those in its definition. */
  private List<Map.Entry<String, Set<String>>> ordinaryViews() throws SQLException {
    return sql.list(
        "SELECT TABLE_NAME, VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA <> ? AND VIEW_DEFINITION IS NOT NULL"
            + " UNION ALL SELECT SYNONYM_NAME, QUOTE_IDENT(SYNONYM_FOR) FROM INFORMATION_SCHEMA.SYNONYMS",
        row -> Map.entry(naming.key(row.getString(1)), SqlPart.namesIn(row.getString(2), naming)),
        naming.fold("logwake"));
  }

  private Set<String> readersOf(List<String> read, List<Map.Entry<String, Set<String>>> views) {
    Set<String> names = new HashSet<>(read.stream().map(naming::key).toList());
    for (boolean grew = true; grew; ) {
      grew = false;
      for (Map.Entry<String, Set<String>> view : views) {
        grew |= !Collections.disjoint(view.getValue(), names) && names.add(view.getKey());
      }
    }
    return names;
  }
}
