package io.logwake.internal.db;

import io.logwake.internal.catalog.StoredSource;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.plan.Relation;
import io.logwake.internal.sql.render.Dialect;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Capture and the log. Each source has a table {@code logwake.log_<id>}; its columns are listed in
 * docs/internals/stored-format.md.
 */
public interface ChangeLog {
  /** Where a holder starts: after {@code position}, with the id of its snapshot or 0. */
  record Start(long position, long snapshot) {}

  /** A watch's position, as last moved by any transaction. */
  record WatchState(long position, boolean overflowed) {}

  /**
   * Captures the relations if nothing does yet, and returns their ids. No uncaptured write can
   * commit after that. It may commit a transaction of Logwake's own, so that others' definitions
   * can come between.
   *
   * @param logged whether a holder needs their records, as opposed to a view their changes
   * @param listed those that a reader lists the columns of; if new, they store only their keys at
   *     first
   */
  List<Integer> capture(List<Relation> relations, boolean logged, Set<Name> listed)
      throws SQLException;

  /**
   * Within {@link Backend#define}, has a source store what its views and subscriptions want, and
   * one that is {@code coming}. If that is something else, it waits for the open writers, and
   * seals.
   *
   * @param history whether that one is a change table's
   */
  void fitStorage(StoredSource source, @Nullable Subscription coming, boolean history)
      throws SQLException;

  /**
   * Within {@link Backend#define}, the tables that ALL TABLES stands for, in a schema or in all.
   */
  List<Name> allTables(@Nullable String schema) throws SQLException;

  /**
   * Whether a bookmark for ALL TABLES lacks one, even after sealing, that reconciling would add.
   */
  default boolean lacksTables(String bookmark) throws SQLException {
    return false;
  }

  /** A position, and a time if one is known. */
  record HistoryStart(long position, @Nullable OffsetDateTime time) {}

  /**
   * Within {@link Backend#define}, has a source's history start now, if a column was ever withheld.
   */
  void restartHistoryIfPartial(int source) throws SQLException;

  /** From where on a source's records lead to its table's rows, unless they are purged. */
  HistoryStart historyStart(int source) throws SQLException;

  /**
   * A FROM item with the images of a source that has a change table, as far as the statement sees
   * them and no record has them: the weight {@code w}, and the copies.
   */
  String unsealed(StoredSource source) throws SQLException;

  /**
   * Why a source's writes are no longer captured, if its table or triggers were changed outside.
   */
  Optional<String> problem(int source) throws SQLException;

  /** Gives positions to all committed changes, and returns the log's end. */
  long seal() throws SQLException;

  /**
   * Where a bookmark and the log stand.
   *
   * @param version differs from an earlier one if the bookmark or a source is defined otherwise
   * @param end the transaction sees no record after this position
   */
  record BookmarkState(String version, long acknowledged, long end) {}

  /**
   * In one question, for a bookmark that has not expired, and whose source is intact and may be
   * read. Otherwise empty.
   *
   * @param source as the user named it; null for all
   */
  Optional<BookmarkState> bookmarkState(String bookmark, @Nullable Name source) throws SQLException;

  /**
   * Whether a query that is run again and again should take its range as parameters. That saves
   * parsing, but PostgreSQL would keep a plan that was made while the log was short.
   */
  default boolean bindsPositions() {
    return false;
  }

  /**
   * Moves the user's own bookmark forward in one statement, where that is quicker than checking
   * first. If it returns false, nothing was done.
   */
  default boolean advance(String bookmark, long position, @Nullable Boolean keepsPlace)
      throws SQLException {
    return false;
  }

  /**
   * Like {@link #seal}, for a reader: it gives 0 if the database lacks Logwake's schema, and may
   * leave records for {@link #complete} to write.
   */
  long sealIfInstalled() throws SQLException;

  /**
   * The position up to which this transaction sees all records of some sources, and of a holder's.
   */
  long end(List<Integer> sources, int holder) throws SQLException;

  /** Whether positions before the log's end lack their records for that reader. */
  default boolean isIncomplete(List<Integer> sources, int holder) throws SQLException {
    return false;
  }

  /** Has those written, if it can. */
  default void complete(List<Integer> sources, int holder) throws SQLException {}

  /**
   * Of some sources, all that may have a record or a DDL record after a position, or have one in a
   * transaction that goes on past it.
   */
  Set<Integer> grownAfter(List<Integer> sources, long position) throws SQLException;

  /** In how many logs a query may search for each record's neighbours before a sort is cheaper. */
  default int mostNeighbourSearches() {
    return Integer.MAX_VALUE;
  }

  /**
   * Recomputes those of these sources that are views and owe it to a changed setting, or fails with
   * the cause. Returns the log's end if it has sealed again for that, and otherwise 0.
   */
  default long catchUp(List<Integer> sources) throws SQLException {
    return 0;
  }

  /** Waits up to {@code millis} for the log to grow past {@code position}; returns its end. */
  long await(long position, int millis) throws SQLException;

  /** Seals, then logs the sources' rows as they are at that same moment, for one holder alone. */
  Start snapshot(List<Integer> sources, boolean reset) throws SQLException;

  /** Identifies the physical connection, for as long as it lives. */
  String session() throws SQLException;

  WatchState watch(int holder) throws SQLException;

  /**
   * Moves a watch, whatever becomes of the open transaction: to {@code position}, or with {@code
   * revive} to the present, forgetting an overflow.
   */
  void moveWatch(int holder, long position, boolean revive) throws SQLException;

  /**
   * A FROM item with the net effect of a range of records: {@code source_id}, {@code op}, {@code
   * old_pos}, {@code new_pos}, {@code changed}, {@code is_first} and {@code is_last}, in order.
   *
   * @param holder whose subscriptions the parts are, or 0
   * @param parts one, or all of the holder's
   */
  String net(int holder, List<Subscription> parts, long after, long through);

  /** An expression for a row as JSON text. */
  String json(List<String> names, List<Dialect.Value> values);

  /** An expression that is true if {@code condition} is, and raises an error otherwise. */
  String require(String condition, SqlState state, String message);

  /**
   * A string literal or NULL, as text of any length.
   *
   * @param like an expression that has that type
   */
  default String text(String literal, String like) {
    return "CAST(" + literal + " AS VARCHAR)";
  }

  /** The session's settings, in the form in which a filter keeps its author's. */
  String settings() throws SQLException;

  /** A query that may stand for {@code query}, whose values have the same text in every session. */
  default String inFixedFormats(String query) {
    return query;
  }

  /** Once such a query's result is read, gives the session its own formats back. */
  default void restoreFormats() throws SQLException {}

  /** The name under which an earlier format stored the bookmark that has this one. */
  default Optional<String> storedName(String bookmark) throws SQLException {
    return Optional.empty();
  }

  /**
   * Within {@link Backend#define}, fails if records were purged that this transaction still sees.
   */
  default void requireCurrentHorizon() throws SQLException {}
}
