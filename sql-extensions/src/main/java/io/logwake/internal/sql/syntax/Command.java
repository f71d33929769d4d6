package io.logwake.internal.sql.syntax;

import io.logwake.internal.sql.Name;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of Logwake's own statements, parsed. */
public sealed interface Command {
  /** A source with the condition, as written, that filters it. */
  record FilteredSource(Name source, Selection selection, @Nullable String condition) {}

  /** {@code ALL TABLES}, of one schema or with null of all. */
  record AllTables(@Nullable String schema, Selection selection) {}

  /**
   * When a view is brought up to date.
   *
   * @param deferred whether that is after its writers' commits, as it also is with {@code onRead}
   */
  record Mode(boolean deferred, boolean full, @Nullable Duration every, boolean onRead) {
    public static final Mode IMMEDIATE = new Mode(false, false, null, false);
    public static final Mode ON_READ = new Mode(true, false, null, true);

    /** Whether only REFRESH changes the view. */
    public boolean awaitsRefresh() {
      return deferred && every == null && !onRead;
    }
  }

  /** A statement about the named bookmark. */
  sealed interface OnBookmark extends Command {
    String name();
  }

  /** A statement about the named view, which may turn out to be the database's own. */
  sealed interface OnView extends Command {
    Name name();

    /** Whether it does nothing if there is no such view. */
    default boolean ifExists() {
      return false;
    }
  }

  record CreateBookmark(
      String name,
      boolean ifNotExists,
      List<FilteredSource> sources,
      @Nullable AllTables all,
      boolean snapshot)
      implements OnBookmark {}

  record AddSource(String name, FilteredSource source, boolean snapshot) implements OnBookmark {}

  record DropSource(String name, Name source) implements OnBookmark {}

  record Reset(String name, boolean snapshot) implements OnBookmark {}

  record ResetToPosition(String name, CallArgument position) implements OnBookmark {}

  record ResetToTime(String name, String timestamp) implements OnBookmark {}

  record SetMaxLag(String name, @Nullable Duration lag) implements OnBookmark {}

  /** {@code owner} is null for CURRENT_USER. */
  record SetOwner(String name, @Nullable String owner) implements OnBookmark {}

  record DropBookmark(String name, boolean ifExists) implements OnBookmark {}

  record LockBookmark(String name, boolean noWait) implements OnBookmark {}

  record Acknowledge(String name, CallArgument position) implements OnBookmark {}

  /** {@code ACKNOWLEDGE} with a scalar subquery, given as the statement that selects it. */
  record AcknowledgeQuery(String name, SqlPart query) implements OnBookmark {}

  record Watch(FilteredSource source, long buffer) implements Command {}

  record Unwatch(Name source) implements Command {}

  /** A {@code local} tag ends with the transaction. */
  record SetOrigin(CallArgument origin, boolean local) implements Command {}

  record RepairSource(Name source) implements Command {}

  /** {@code records} is 0 for NONE. */
  record SetLogWarning(long records) implements Command {}

  record CreateChangeTable(
      Name name, boolean ifNotExists, FilteredSource source, boolean snapshot, Duration retain)
      implements Command {}

  record AlterChangeTable(Name name, Duration retain) implements Command {}

  record DropChangeTable(Name name, boolean ifExists) implements Command {}

  /** {@code withData} tells that it ends as the database's own statement may. */
  record CreateView(
      Name name,
      boolean orReplace,
      boolean ifNotExists,
      List<String> columns,
      @Nullable Mode mode,
      boolean rewrite,
      String query,
      boolean withData)
      implements Command {}

  record AlterView(Name name, boolean ifExists, Mode mode) implements OnView {}

  /**
   * Any other ALTER, which means on a Logwake view what it means on a table.
   *
   * @param action what would follow the name in ALTER TABLE
   * @param moves whether it gives the view another owner or schema
   */
  record AlterViewTable(Name name, boolean ifExists, String action, boolean moves)
      implements OnView {}

  /** {@code comment} is what follows IS. */
  record CommentOnView(Name name, String comment) implements OnView {}

  /** {@code REFRESH … WITH NO DATA}. */
  record EmptyView(Name name) implements OnView {}

  /** With neither of the first two flags, the view's own mode decides. */
  record RefreshView(Name name, boolean incremental, boolean full, boolean cascade)
      implements OnView {}

  /** Some of the views may be the database's own. */
  record DropViews(List<Name> names, boolean ifExists, boolean cascade) implements Command {}

  record ExplainView(Name name) implements OnView {}

  /** ENABLE or DISABLE QUERY REWRITE. */
  record SetRewrite(Name name, boolean ifExists, boolean enabled) implements OnView {}

  record ExplainRewrite(SqlPart query) implements Command {}

  record CheckView(Name name) implements OnView {}

  /** A statement on a materialized view in a form that only the database itself has. */
  record Native() implements Command {}

  /** A CREATE with a clause that only the database's own materialized views have. */
  record CreateNativeView(Name name, String clause) implements Command {}
}
