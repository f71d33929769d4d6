package io.logwake.internal.db;

import io.logwake.internal.catalog.StoredView;
import io.logwake.internal.connection.SqlWork;
import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.delta.DeltaProgram;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Creates, loads and checks the tables of Logwake views. */
public interface ViewStore {
  /** The session's time zone, in which a view created now is kept whoever writes. */
  String timeZone() throws SQLException;

  /** Creates one of a program's tables, without its indexes, as the compiler asks for it. */
  void createTable(String name, String definition, boolean delta) throws SQLException;

  /** Where the session looks up unqualified names. */
  String defaultSchema() throws SQLException;

  /** Runs work with the schema and time zone that a view was created with. */
  void asCreator(StoredView view, SqlWork.Action work) throws SQLException;

  /**
   * Runs work with the settings by which the view's creator read SQL, if sessions differ in any.
   */
  default void readingItsQuery(StoredView view, SqlWork.Action work) throws SQLException {
    work.run();
  }

  /**
   * Creates the rest of a view. Where DDL commits, the visible table gets its name later.
   *
   * @param old the view whose visible table this one takes over, if any
   */
  void create(StoredView view, List<String> columns, DeltaProgram program, @Nullable StoredView old)
      throws SQLException;

  /** The relations that a published view's query reads, at any depth. */
  List<Name> reads(int view) throws SQLException;

  /**
   * Waits out writers that do not know the published view, loads it, and puts it in its place.
   *
   * @param check runs once it is loaded, and may refuse it
   */
  void activate(
      StoredView view, DeltaProgram program, SqlWork.Action check, @Nullable StoredView old)
      throws SQLException;

  /**
   * Whether a view that is being activated is certain to have other rows than its query. A deferred
   * one is not, once it is behind.
   *
   * @param ignored the numbers of the columns to leave out
   * @param probes queries on the view's tables that had no row; if writers have given one a row
   *     since, nothing is certain
   * @param time how long H2 may run the query, after which only the rows so far are looked for
   */
  boolean differs(int view, Set<Integer> ignored, List<String> probes, Duration time)
      throws SQLException;

  /** Within {@link Backend#define}, computes an immediate view anew, and applies the difference. */
  void reload(int view) throws SQLException;

  /**
   * Refreshes a deferred view. A failure is noted in the catalog, and returned so that the note
   * stays.
   */
  Optional<SQLException> refresh(int view, boolean whole) throws SQLException;

  /**
   * Refreshes the deferred views that a view reads at any depth, each up to one position in the
   * tables' logs, and with {@code itself} that view too if it is deferred. Returns whether it did
   * so.
   */
  boolean refreshWithUpstream(StoredView view, boolean itself) throws SQLException;

  /** Has a view that reads the clock take in the rows that time has changed. */
  default void tick(int view) throws SQLException {}

  /** Mends the stale views that need no compiler, and leaves a task for each that does. */
  default void reconcile() throws SQLException {}

  /**
   * Does that for a view which is about to be refreshed, even if it has waited for that. Returns
   * whether it was stale.
   */
  default boolean mendToRefresh(int view) throws SQLException {
    return false;
  }

  /** Why a view is stale or broken, if it is. */
  default Optional<String> problem(int view) throws SQLException {
    return Optional.empty();
  }

  /** Within {@link Backend#define}, notes that a stale view could not be compiled again. */
  default void markBroken(int view, SQLException failure, Duration took) throws SQLException {}

  /**
   * Creates a change table's ordinary view. A database that follows its tables while no Logwake
   * process runs writes the query itself.
   */
  void createChangeTable(Name name, SqlWork<String> query, SqlWork<Integer> holder)
      throws SQLException;

  /** Gives that view its source's present columns, and keeps its grants. */
  void renewChangeTable(Name name, SqlWork<String> query) throws SQLException;

  /**
   * A query for one row: how many rows the view is {@code missing}, and how many are {@code extra}.
   * The first is negative if the clock has kept it from telling, which a {@link #tick} may mend.
   */
  String check(int view) throws SQLException;

  /** A published view's query as the database writes it back, with each {@code *} expanded. */
  String resolved(int view) throws SQLException;

  /** Whether the database looks up a view's columns by name each time, so a new one can clash. */
  boolean resolvesByName();

  /** The database's own views that read this relation directly. */
  List<Name> readersOf(Name relation) throws SQLException;

  /** Fails with LW005 if there is such a view. */
  default void refuseIfRead(Name relation) throws SQLException {
    refuseIfRead(relation, List.of());
  }

  /** The same, where these views are dropped along with it. */
  default void refuseIfRead(Name relation, List<Name> along) throws SQLException {
    Optional<Name> reader =
        readersOf(relation).stream().filter(view -> !along.contains(view)).findFirst();
    if (reader.isPresent()) {
      throw SqlState.WOULD_BREAK.error(
          "Cannot drop %s, because view %s reads it; drop that first", relation, reader.get());
    }
  }

  /** Stops a view's maintenance and drops its visible table. Its other tables may go later. */
  void drop(int view) throws SQLException;
}
